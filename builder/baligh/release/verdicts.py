"""Which records a reviewer's decisions are about. docs/review.md has the rules."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from baligh.arabic.letters import fingerprints
from baligh.records import Record, whole_entry
from baligh.release import decisions
from baligh.release.decisions import Decision

MENDED = "mended "  # in `meta.verdicts`, before the key of the record as it was mined


def _key(record: Record, *subject: bytes) -> str:
    meta = record.meta
    said = b" ".join([*fingerprints([*record.answers, meta.term or "", meta.definition or ""]), *subject])
    return hashlib.sha256(f"{record.book_slug} {record.task} {meta.variant or ''} ".encode() + said).hexdigest()[:24]


def key_before_mending(record: Record) -> str | None:
    return next((said.removeprefix(MENDED) for said in record.meta.verdicts or () if said.startswith(MENDED)), None)


def format_1_key(record: Record) -> str:
    return _key(record)


def key_of(record: Record, text: str) -> str:
    """Names a record by what it says, and of what. That outlasts its id, its repairs and its question's wording."""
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
    """An old key may fit several records. Its line is about the one that it names, or else that one's neighbours."""
    name = line.get("id") or ""
    same = [row for row, record in twins.items() if record.id == name]
    near = [row for row, record in twins.items() if name.startswith(whole_entry(record.meta.entry_id))]
    return same or near or list(twins)


def verdicts_on(records: Mapping[int, Record], text: str, decided: Iterable[Decision]) -> Verdicts:
    """`records` are one book's, by row, and `decided` are its decisions."""
    lines, by_key = list(decided), defaultdict[str, list[int]](list)
    by_old_key: dict[str, dict[int, Record]] = defaultdict(dict)
    has_old = not all(line.get("format") for line in lines)
    for row, record in records.items():
        by_key[key_of(record, text)].append(row)
        if has_old:
            by_old_key[format_1_key(record)][row] = record
    by_row, unplaced = defaultdict(list), defaultdict(list)
    for line in lines:
        rows = by_key.get(line["key"]) or _named(line, by_old_key.get(line["key"], {}))
        for row in rows:
            by_row[row].append(line)
        if not rows:
            unplaced[line["key"]].append(line)
    false_facts: set[str] = set()
    for at, own in (*((None, own) for own in unplaced.values()), *by_row.items()):
        if (last := decisions.standing(own)) and last["decision"] == decisions.REJECT:
            # A claim's id has its line in the file, so a corrected edition gives it another. Its letters stay.
            letters = {str(name).partition("-")[2] for name in last.get("claims") or ()}
            today = () if at is None else records[at].meta.claims or ()
            false_facts |= {*(last.get("claims") or ()), *(name for name in today if name.partition("-")[2] in letters)}
    return Verdicts(dict(by_row), false_facts)
