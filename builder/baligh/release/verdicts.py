"""Which records a reviewer's decisions are about. docs/review.md has the rules."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from baligh.arabic.letters import fingerprints
from baligh.records import Record, whole_entry
from baligh.release import decisions
from baligh.release.decisions import Decision
from baligh.release.manifest import EXAM

MENDED = "mended "  # in `meta.verdicts`, before the key of the record as it was mined


def _key(record: Record, *subject: bytes) -> str:
    meta = record.meta
    said = b" ".join([*fingerprints([*record.answers, meta.term or "", meta.definition or ""]), *subject])
    return hashlib.sha256(f"{record.book_slug} {record.task} {meta.variant or ''} ".encode() + said).hexdigest()[:24]


def key_before_mending(record: Record) -> str | None:
    return next((said.removeprefix(MENDED) for said in record.meta.verdicts or () if said.startswith(MENDED)), None)


def format_1_key(record: Record) -> str:
    return _key(record)


def exam_key(book: str, question: str, answer: str) -> str:
    """The wrong choices are no part of it, since they change from build to build."""
    return hashlib.sha256(f"{book} {EXAM} ".encode() + b" ".join(fingerprints([question, answer]))).hexdigest()[:24]


def key_of(record: Record, text: str) -> str:
    """Names a record by what it says, and of what. That outlasts its id, its repairs and its question's wording."""
    if record.task == EXAM:
        return exam_key(record.book_slug, record.messages[1].content, record.answers[0])
    meta = record.meta
    shown = text[slice(*meta.context_span)] if meta.context_span else ""
    aya = str(meta.subject_ref) if meta.subject == "aya" else ""
    return key_before_mending(record) or _key(record, *fingerprints([shown]), aya.encode())


class Verdicts(NamedTuple):
    by_row: dict[int, list[Decision]]  # in the order in which they were made
    false_facts: set[str]  # the ids of rejected claims

    def standing(self, row: int) -> Decision | None:
        return decisions.standing(self.by_row.get(row, ()))


def _named(line: Decision, twins: Mapping[int, Record]) -> list[int]:
    """Of the records that fit its key, a line is about the one that it names, or else those of that one's entry.

    Where ids have moved so far that there is no telling, a fault counts against them all and a pass for none.
    """
    name = line.get("id") or ""
    same = [row for row, record in twins.items() if record.id == name]
    near = [row for row, record in twins.items() if name.startswith(whole_entry(record.meta.entry_id))]
    if any(record.task == EXAM for record in twins.values()):  # under another id it has other choices
        return list(twins) if same or line["decision"] == decisions.REJECT else []
    is_a_guess = name and len({record.id for record in twins.values()}) > 1
    is_fault = line["decision"] in (decisions.REJECT, decisions.MEND)
    return same or near or (list(twins) if is_fault or not is_a_guess else [])


def claims_like(claims: Collection[str], twins: Iterable[Record]) -> set[str]:
    """A claim's id has its line in the file. So a corrected edition, or a repetition, has its letters under another."""
    letters = {name.partition("-")[2] for name in claims}
    return {*claims, *(name for one in twins for name in one.meta.claims or () if name.partition("-")[2] in letters)}


def verdicts_on(records: Mapping[int, Record], text: str, decided: Iterable[Decision]) -> Verdicts:
    """`records` are one book's, by row, and `decided` are its decisions."""
    lines, by_key = list(decided), defaultdict[str, dict[int, Record]](dict)
    has_old = not all(line.get("format") for line in lines)
    for row, record in records.items():
        by_key[key_of(record, text)][row] = record
        if has_old:
            by_key[format_1_key(record)][row] = record
    return placed(by_key, lines)


def placed(by_key: Mapping[str, Mapping[int, Record]], lines: Iterable[Decision]) -> Verdicts:
    by_row, unplaced = defaultdict(list), defaultdict(list)
    for line in lines:
        rows = _named(line, by_key.get(line["key"], {}))
        for row in rows:
            by_row[row].append(line)
        if not rows:
            unplaced[line["key"]].append(line)
    false_facts: set[str] = set()
    for own in (*unplaced.values(), *by_row.values()):
        if (last := decisions.standing(own)) and last["decision"] == decisions.REJECT:
            false_facts |= claims_like(last.get("claims") or (), by_key.get(last["key"], {}).values())
    return Verdicts(dict(by_row), false_facts)
