"""One reviewer at work on a release: what the page is shown, and what it decides."""

import random
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from baligh.assembly.mending import can_be_mended, mended
from baligh.card.card import meanings
from baligh.claims.claim import Refused
from baligh.records import FAULTS, Record
from baligh.release import decisions, manifest
from baligh.release.book_files import LEAKS, REPLACED
from baligh.release.decisions import Decision
from baligh.release.verdicts import Verdicts, format_1_key, key_before_mending, key_of, verdicts_on
from baligh.review.index import Index
from baligh.review.listing import PAGE, window
from baligh.review.printed import printed_page, subject_span

_STATES = ["undecided", decisions.ACCEPT, decisions.REJECT, decisions.FLAG, decisions.MEND, "removed"]


class Changed(Exception):
    """The record that the page shows is no longer in the release."""


class Sent(msgspec.Struct, frozen=True):
    id: str
    key: str
    decision: str
    audit: bool = False
    kind: str | None = None
    note: str | None = None
    claims: tuple[str, ...] = ()  # those that a rejection calls false
    question: str | None = None
    answer: str | None = None


def _stamp(*paths: Path) -> list[tuple[int, int]]:
    return [(status.st_mtime_ns, status.st_size) for status in (path.stat() for path in paths if path.exists())]


class Desk:
    def __init__(self, release: Path, reviewer: str = "unnamed") -> None:
        self.release, self.reviewer = release, reviewer
        self._seen: list[object] = [None, None]
        self.keep_up()

    def keep_up(self) -> None:
        """A rebuild, or another reviewer, may have written since the last request."""
        built = _stamp(self.release / manifest.MANIFEST)
        if built != self._seen[0] and (built or self._seen[0] is None):
            self.index, self._seen = Index(self.release), [built, None]
            _ = self.index.orders, self.index.rows_with_claim
            self.version = manifest.describe(self.release, [manifest.MANIFEST])[manifest.MANIFEST]["sha256"][:16]
            self._judged: dict[str, dict[int, Record]] = {slug: {} for slug in self.index.books}
            self._sought: set[tuple[str, str]] = set()
        if (logs := _stamp(self.release / decisions.NAME, decisions.path_for(self.release))) != self._seen[1]:
            self._decided, self._seen[1] = decisions.read(self.release), logs
            self._apply()

    def _key(self, record: Record) -> str:
        return key_of(record, self.index.books[record.book_slug].text)

    def _find(self, slug: str, lines: list[Decision]) -> dict[int, Record]:
        """The records that a book's decisions may be about. Keys are slow to make, so ids are tried first."""
        index, known = self.index, self._judged[slug]
        new = [line for line in lines if (slug, line["key"]) not in self._sought]
        self._sought |= {(slug, line["key"]) for line in new}
        named = index.take({index.row_of[line["id"]] for line in new if line.get("id") in index.row_of})
        keys = {key for record in named.values() for key in (self._key(record), format_1_key(record))}
        if lost := {line["key"] for line in new} - keys:
            everything = index.take(index.rows_in({"book": slug})).items()
            named |= {row: one for row, one in everything if self._key(one) in lost or format_1_key(one) in lost}
        known |= {row: record for row, record in named.items() if record.book_slug == slug}
        return known

    def _apply(self) -> None:
        self._verdicts: dict[str, Verdicts] = {}
        self._states = np.zeros(len(self.index.ids), np.int32)
        for slug, files in self.index.books.items():
            lines = list(decisions.of_book(self._decided, slug).values())
            found = self._verdicts[slug] = verdicts_on(self._find(slug, lines), files.text, lines)
            self._states[self._rows_with(slug, [*found.false_facts])] = _STATES.index("removed")
            for row in found.by_row:
                if line := found.standing(row):
                    self._states[row] = _STATES.index(line["decision"])
        self.index.records.set("decision", self._states, _STATES)

    def _rows_with(self, slug: str, claims: list[str]) -> list[int]:
        rows = dict.fromkeys(row for name in claims for row in self.index.rows_with_claim.get(name, ()))
        books = self.index.meta.field("book_slug")
        return [row for row in rows if books[row].as_py() == slug]

    def _reason(self, row: int) -> str | None:
        return self.index.reasons[row - self.index.shipped] if row >= self.index.shipped else None

    def _shown(self, row: int, record: Record, is_blind: bool = False) -> dict[str, Any]:
        """An auditor sees no other reviewer's decision."""
        lines = self._verdicts[record.book_slug].by_row.get(row, [])
        line = decisions.standing(
            [one for one in lines if not is_blind or (one["audit"] and one["by"] == self.reviewer)]
        )
        state = (line["decision"] if line else _STATES[0]) if is_blind else _STATES[self._states[row]]
        facts = {"key": self._key(record), "decision": state, "line": line, "withheld": self._reason(row)}
        return {**msgspec.to_builtins(record), **facts, "can_mend": can_be_mended(record)}

    def _answer(self, total: int, offset: int, items: list[dict[str, Any]], **more: Any) -> dict[str, Any]:
        return {"version": self.version, "total": total, "offset": offset, "page_size": PAGE, "items": items, **more}

    def records(self, filters: Mapping[str, str]) -> dict[str, Any]:
        """A withheld record is listed only if it was asked for, or has the decision that was."""
        index, wanted = self.index, self.index.row_of.get(filters.get("record", ""))
        chosen = index.records.chosen(filters)
        withheld = np.array([reason not in (REPLACED, LEAKS) for reason in index.reasons], bool)
        counted = chosen & np.append(np.ones(index.shipped, bool), withheld & (self._states[index.shipped :] > 0))
        chosen = counted if filters.get("decision") else chosen & (np.arange(len(chosen)) < index.shipped)
        counts = index.records.counts(chosen) | {"decision": index.records.counts(counted)["decision"]}
        total, order = int(chosen.sum()), index.orders.get(filters.get("order", ""), index.orders["book"])
        if wanted is not None:
            chosen[wanted] = True
        offset, rows = window(order[chosen[order]], wanted, filters)
        items = [self._shown(*pair) for pair in index.take(rows).items()]
        return self._answer(total, offset, items, listed=int(chosen.sum()), counts=counts)

    def refusals(self, filters: Mapping[str, str]) -> dict[str, Any]:
        index, name = self.index, filters.get("record", "").removeprefix("refusal-")
        chosen = index.refusals.chosen(filters)
        offset, numbers = window(np.flatnonzero(chosen), int(name) if name.isdigit() else None, filters)
        records, items = index.take(row for at in numbers if (row := index.refused[at].row) is not None), []
        for number in numbers:
            book, reason, span, detail, row = index.refused[number]
            said = {"withheld": reason, "text": index.books[book].text[slice(*span)], "detail": detail}
            record = {} if row is None else self._shown(row, records[row])
            items.append({**record, **said, "address": f"refusal-{number}"})
        return self._answer(int(chosen.sum()), offset, items, counts=index.refusals.counts(chosen))

    def _audited(self) -> list[int]:
        """The rows that this reviewer has judged in an audit, in the order in which he did."""
        mine = [line for line in self._decided.values() if self._is_my_audit(line)]
        place = {line["key"]: at for at, line in enumerate(mine)}
        lines = (pair for found in self._verdicts.values() for pair in found.by_row.items())
        return [
            row
            for _, row in sorted(
                (place[one["key"]], row) for row, own in lines for one in own if self._is_my_audit(one)
            )
        ]

    def _is_my_audit(self, line: Decision) -> bool:
        return bool(line["audit"]) and line["by"] == self.reviewer and line["decision"] != decisions.CLEAR

    def audit(self, filters: Mapping[str, str]) -> dict[str, Any]:
        """This reviewer's last verdicts, then a fresh draw from the records that he has not judged."""
        index, judged = self.index, self._audited()
        unjudged = np.setdiff1d(np.arange(index.shipped), judged).tolist()
        drawn = [row for row in [index.row_of.get(filters.get("drawn", ""), -1)] if row in unjudged]
        drawn = drawn or random.SystemRandom().sample(unjudged, min(len(unjudged), 1))  # a reload draws nothing new
        items = [self._shown(*pair, is_blind=True) for pair in index.take([*judged[-PAGE:], *drawn]).items()]
        figures = decisions.audit(self._decided, index.books)
        return self._answer(len(items), 0, items, audit=figures, drawn=items[-1]["id"] if drawn else None)

    def page(self, filters: Mapping[str, str]) -> dict[str, Any]:
        """The printed page, and for each of a record's facts the other records that repeat it."""
        index, name = self.index, filters["record"]
        if filters.get("version", self.version) != self.version:
            raise Changed
        refused = (
            index.refused[int(name.removeprefix("refusal-"))]
            if name.startswith("refusal-") and name not in index.row_of
            else None
        )
        if refused and refused.row is None:
            return printed_page(index.books[refused.book], [refused.span]) | {"repeats": {}}
        [(row, record)] = index.take([index.row_of[refused.detail if refused else name]]).items()
        files, repeats = index.books[record.book_slug], {}
        for claim in record.meta.claims or ():
            others = index.take(at for at in self._rows_with(files.slug, [claim]) if at != row and at < index.shipped)
            words = next((one.answers[0] for one in (record, *others.values()) if one.meta.claims == (claim,)), "")
            repeats[claim] = {"tasks": Counter(one.task for one in others.values()), "words": words}
        is_made_up = index.manifest["books"][files.slug]["model_written"]
        return printed_page(files, record.meta.spans, subject_span(record, files)) | {
            "repeats": repeats,
            "model_written": is_made_up,
        }

    def _check_mend(self, record: Record, line: Decision) -> None:
        """A mend is of the record as it was mined."""
        index = self.index
        rows = (row for row in range(index.shipped, len(index.ids)) if index.ids[row] == record.id)
        mined = next((one for one in index.take(rows).values() if not key_before_mending(one)), record)
        try:
            mended(mined, line, index.books[record.book_slug])
        except Refused as refused:
            raise ValueError(refused.reason) from None

    def decide(self, sent: Sent) -> None:
        row = self.index.row_of.get(sent.id)
        if row is None or self._key(record := self.index.take([row])[row]) != sent.key:
            raise Changed
        is_sound = sent.decision in decisions.VERDICTS and sent.kind in (None, *FAULTS)
        if not is_sound or not set(sent.claims) <= set(record.meta.claims or ()):
            raise ValueError("no such decision")
        said = {key: value for key, value in msgspec.structs.asdict(sent).items() if value}
        line = {"format": decisions.FORMAT, **said, "book": record.book_slug, "by": self.reviewer, "audit": sent.audit}
        if sent.decision == decisions.MEND:
            self._check_mend(record, line)
        earlier = self._verdicts[record.book_slug].by_row.get(row, ())
        # A change of mind stays in the sample, and so does an old line's verdict, which is replaced under its own key.
        for own in filter(self._is_my_audit, earlier):
            if not own.get("format"):
                decisions.append(self.release, {**own, "decision": decisions.CLEAR})
            if not sent.audit:
                decisions.append(self.release, {**line, "audit": True})
        decisions.append(self.release, line)
        self.keep_up()

    @staticmethod
    def words() -> dict[str, Any]:
        return {"faults": FAULTS, "meanings": meanings()}
