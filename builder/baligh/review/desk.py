"""One reviewer at work on a release: what the page is shown, and what it decides."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from baligh.assembly.mending import can_be_mended, mended
from baligh.card.card import meanings
from baligh.claims.claim import Refused
from baligh.executors import without_cycle_collection
from baligh.records import FAULTS, Record
from baligh.release import decisions, manifest
from baligh.release.book_files import LEAKS, REPLACED
from baligh.release.decisions import Decision
from baligh.review.index import Index, answer_hashes
from baligh.review.ledger import UNDECIDED, Ledger
from baligh.review.listing import PAGE, window
from baligh.review.printed import printed_page, subject_span
from baligh.review.search import as_sought

_REFUSAL = "refusal-"  # with its number, a refusal's name in an address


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


def _refusal_number(name: str) -> int | None:
    number = name.removeprefix(_REFUSAL)
    return int(number) if name.startswith(_REFUSAL) and number.isdecimal() else None


class Desk:
    def __init__(self, release: Path, reviewer: str = "unnamed") -> None:
        self.release, self.reviewer = release, reviewer
        self._built: object = None
        self._logged: object = None
        self.keep_up()

    def keep_up(self) -> None:
        """A rebuild, or another reviewer, may have written since the last request."""
        built = _stamp(self.release / manifest.MANIFEST)
        if built != self._built and (built or self._built is None):
            with without_cycle_collection():
                self.index = Index(self.release)
            self.ledger, self._built, self._logged = Ledger(self.index), built, None
            self.version = manifest.describe(self.release, [manifest.MANIFEST])[manifest.MANIFEST]["sha256"][:16]
            self._is_shipped = np.arange(len(self.index.ids)) < self.index.shipped
            self._may_ship = self._is_shipped.copy()
            self._may_ship[self.index.shipped :] = [reason not in (REPLACED, LEAKS) for reason in self.index.reasons]
        if (logged := _stamp(self.release / decisions.NAME, decisions.path_for(self.release))) != self._logged:
            self.ledger.enter(decisions.read(self.release))
            self._logged = logged

    def _is_my_audit(self, line: Decision) -> bool:
        return bool(line["audit"]) and line["by"] == self.reviewer and line["decision"] != decisions.CLEAR

    def _shown(self, row: int, record: Record, is_blind: bool = False) -> dict[str, Any]:
        """An auditor sees no other reviewer's decision."""
        lines, shipped = self.ledger.lines.get(row, []), self.index.shipped
        line = decisions.standing([*filter(self._is_my_audit, lines)] if is_blind else lines)
        return {
            **msgspec.to_builtins(record),
            "key": self.ledger.key(record),
            "decision": (line["decision"] if line else UNDECIDED) if is_blind else self.ledger.state(row),
            "line": line,
            "withheld": self.index.reasons[row - shipped] if row >= shipped else None,
            "can_mend": can_be_mended(record),
            "choices": self.index.items.get(record.id, {}).get("choices"),
        }

    def _answer(self, filters: Mapping[str, str], offset: int, items: list[Any], **more: Any) -> dict[str, Any]:
        about = {"version": self.version, "has_exam": bool(self.index.items), "sought": as_sought(filters.get("q", ""))}
        return {**about, "offset": offset, "page_size": PAGE, "items": items, **more}

    def records(self, filters: Mapping[str, str]) -> dict[str, Any]:
        """A withheld record is listed only if it was asked for, or has the decision that was."""
        index, listing = self.index, self.index.records
        part = index.is_exam == (filters.get("view") == manifest.EXAM)
        with_decided = part & (self._is_shipped | (self._may_ship & (self.ledger.states > 0)))
        within = with_decided & (self._is_shipped | bool(filters.get("decision")))
        if (sought := index.row_of.get(filters.get("q", "").strip())) is not None:
            within[sought] = True
        chosen, counts = listing.chosen(filters, within), listing.counts(filters, within)
        counts["decision"] = listing.count("decision", listing.chosen({**filters, "decision": ""}, with_decided))
        total, order = int(chosen.sum()), index.orders.get(filters.get("order", ""), index.orders["book"])
        if (wanted := index.row_of.get(filters.get("record", ""))) is not None:
            chosen[wanted] = True
        offset, rows = window(order[chosen[order]], wanted, filters)
        items = [self._shown(*pair) for pair in index.take(rows).items()]
        return self._answer(filters, offset, items, total=total, listed=int(chosen.sum()), counts=counts)

    def refusals(self, filters: Mapping[str, str]) -> dict[str, Any]:
        index, order, every = self.index, self.index.refusal_order, np.ones(len(self.index.refused), bool)
        chosen = index.refusals.chosen(filters, every)
        offset, numbers = window(order[chosen[order]], _refusal_number(filters.get("record", "")), filters)
        records, items = index.take(row for at in numbers if (row := index.refused[at].row) is not None), []
        for number in numbers:
            refusal = index.refused[number]
            said = {"withheld": refusal.reason, "text": index.words_of(refusal), "detail": refusal.detail}
            record = {} if refusal.row is None else self._shown(refusal.row, records[refusal.row])
            items.append({**record, **said, "address": f"{_REFUSAL}{number}"})
        counts = index.refusals.counts(filters, every)
        return self._answer(filters, offset, items, total=int(chosen.sum()), counts=counts)

    def _audited(self) -> list[int]:
        """The rows that this reviewer has judged in an audit, in the order in which he did."""
        place = {id(line): at for at, line in enumerate(self.ledger.decided.values()) if self._is_my_audit(line)}
        last = {row: place[id(one)] for row, own in self.ledger.lines.items() for one in own if id(one) in place}
        return sorted(last, key=last.__getitem__)

    def audit(self, filters: Mapping[str, str]) -> dict[str, Any]:
        """This reviewer's last verdicts, then a fresh draw from the records that he has not judged."""
        index, judged, is_open = self.index, self._audited(), self._is_shipped & ~self.index.is_exam
        is_open[judged] = False
        drawn = index.row_of.get(filters.get("drawn", ""))
        if drawn is None or not is_open[drawn]:  # a reload draws nothing new
            drawn = int(np.random.default_rng().choice(np.flatnonzero(is_open))) if is_open.any() else None
        rows = judged[-PAGE:] + ([] if drawn is None else [drawn])
        items = [self._shown(*pair, is_blind=True) for pair in index.take(rows).items()]
        figures, name = decisions.audit(self.ledger.decided, index.books), None if drawn is None else index.ids[drawn]
        return self._answer({}, 0, items, total=len(items), audit=figures, drawn=name)

    def _mended(self, row: int, line: Decision) -> Record:
        mined = self.index.as_mined(row)
        return mended(mined, line, self.index.books[mined.book_slug])

    def page(self, filters: Mapping[str, str]) -> dict[str, Any]:
        """The printed page, and for each of a record's facts the other records that repeat it."""
        index, number = self.index, _refusal_number(filters["record"])
        if filters.get("version", self.version) != self.version:
            raise Changed
        if number is None:
            row = index.row_of[filters["record"]]
        elif (refusal := index.refused[number]).row is None:
            return printed_page(index.books[refusal.book], [refusal.span]) | {"repeats": {}}
        else:
            row = refusal.row
        record, repeats = index.take([row])[row], {}
        files, spans = index.books[record.book_slug], record.meta.spans
        for claim in record.meta.claims or ():
            others = self.ledger.repeating(row, record, claim)
            words = next((one.answers[0] for one in (record, *others) if one.meta.claims == (claim,)), "")
            repeats[claim] = {"tasks": Counter(one.task for one in others), "words": words}
        if filters.get("mended") and (line := decisions.standing(self.ledger.lines.get(row, []))):
            with suppress(Refused):
                spans = self._mended(row, line).meta.spans
        facts = {"repeats": repeats, "model_written": index.manifest["books"][files.slug]["model_written"]}
        return printed_page(files, spans, subject_span(record, files)) | facts

    def _check(self, sent: Sent, row: int, record: Record) -> None:
        is_sound = sent.decision in decisions.VERDICTS and sent.kind in (None, *FAULTS)
        if not is_sound or not set(sent.claims) <= set(record.meta.claims or ()):
            raise ValueError("no such decision")
        if sent.decision == decisions.MEND:
            try:
                self._mended(row, msgspec.structs.asdict(sent))
            except Refused as refused:
                raise ValueError(refused.reason) from None

    def decide(self, sent: Sent) -> None:
        row = self.index.row_of.get(sent.id)
        if row is None or self.ledger.key(record := self.index.take([row])[row]) != sent.key:
            raise Changed
        self._check(sent, row, record)
        said = {key: value for key, value in msgspec.structs.asdict(sent).items() if value}
        line = {"format": decisions.FORMAT, **said, "book": record.book_slug, "by": self.reviewer, "audit": sent.audit}
        line["answer_hash"] = answer_hashes(self.index.as_mined(row).answers)[0]
        if record.task == manifest.EXAM:
            line["item"] = self.index.items[record.id]
        # A change of mind stays in the sample, and counts once, under the record's present key and id.
        for own in filter(self._is_my_audit, self.ledger.lines.get(row, ())):
            if sent.audit or sent.decision != decisions.CLEAR:
                if (own["key"], own.get("id")) != (sent.key, sent.id):
                    decisions.append(self.release, {**own, "decision": decisions.CLEAR})
                if not sent.audit:
                    decisions.append(self.release, {**line, "audit": True})
        decisions.append(self.release, line)
        self.keep_up()

    @staticmethod
    def words() -> dict[str, Any]:
        return {"faults": FAULTS, "meanings": meanings()}
