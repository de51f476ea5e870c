"""From a book's candidate records to its shards. Which are left out depends on the other books, so this runs last."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import orjson
import pyarrow as pa

from baligh.assembly.mending import mended
from baligh.checks import leaks
from baligh.checks.book import Checked, check_book
from baligh.claims.claim import Refused
from baligh.executors import without_cycle_collection
from baligh.records import Record
from baligh.release import book_files, decisions, jsonl, manifest, schema
from baligh.release.book_files import FAILED, FALSE_FACT, LEAKS, REJECTED, REPLACED, WITHHELD_AS, BookFiles
from baligh.release.decisions import Decision
from baligh.release.facts import Shard
from baligh.release.shards import read_shard, write_shard
from baligh.release.verdicts import Verdicts, key_before_mending, verdicts_on

_BUFFER = 1 << 20
_BATCH = 1000  # records, which stay in the processor's cache while each of their columns is made


class Staged(NamedTuple):
    facts: dict[str, Any]
    verse_shards: list[Shard]
    marks: leaks.Marks


class Packed(NamedTuple):
    shards: list[Shard]
    left_out: dict[str, int]
    checked: Checked
    is_audited: bool  # whether any record that an audit judged is still among its own


def work_file(staged: Path, slug: str, kind: str) -> Path:
    return staged.parent / f"{slug}.{kind}"


def marks_of(records: list[Record], text: str, verses: Iterable[tuple[str, str]]) -> leaks.Marks:
    return leaks.marks_on(records, leaks.exposed_by(records, text), verses)


def stage(staged: Path, slug: str, records: list[Record], marks: leaks.Marks) -> leaks.Marks:
    """Kept twice until it is known which stay: as the lines of all.jsonl, and as the shards' columns.

    They are put in the order of their ids, and so are their marks.
    """
    order = sorted(range(len(records)), key=[record.id for record in records].__getitem__)
    records = [records[at] for at in order]
    with (
        work_file(staged, slug, "lines").open("wb") as lines,
        pa.ipc.new_file(work_file(staged, slug, "columns"), schema.RECORDS) as columns,
    ):
        for batch in (records[first : first + _BATCH] for first in range(0, len(records), _BATCH)):
            lines.write(msgspec.json.Encoder().encode_lines(batch))
            columns.write(schema.table_of(batch))
    return marks.reordered(order)


def base_verses(release: Path, shards: Iterable[Shard]) -> list[tuple[str, str]]:
    verses = (verse for shard in shards for verse in read_shard(release / shard["path"]).to_pylist())
    return [(verse["entry_id"], verse["text"]) for verse in verses if verse["role"] == "base"]


def unstage(staged: Path, slug: str) -> None:
    for top in ("books", "data"):
        shutil.rmtree(staged / top / slug, ignore_errors=True)


def leak_test(leaked: Collection[int], entry_at: Callable[[int], str]) -> Callable[[int], bool]:
    """From what `leaks.leaking` gives a book: whether the record of a given number must go."""
    entries = {entry_at(~at) for at in leaked if at < 0}
    return lambda at: at in leaked or (bool(entries) and entry_at(at) in entries)


class _Candidates(NamedTuple):
    lines: list[bytes]
    table: pa.Table

    @classmethod
    def read(cls, staged: Path, slug: str) -> "_Candidates":
        with (
            work_file(staged, slug, "lines").open("rb", _BUFFER) as lines,
            pa.OSFile(str(work_file(staged, slug, "columns"))) as columns,
        ):
            return cls(lines.readlines(), pa.ipc.open_file(columns).read_all().combine_chunks())


def _write(staged: Path, slug: str, candidates: _Candidates, reasons: Mapping[int, str]) -> list[Shard]:
    """`reasons` has the numbers of the records to withhold."""
    for task in (staged / "data" / slug).glob("*"):  # from an earlier round
        if task.name != manifest.VERSES:
            shutil.rmtree(task)
    lines, table = candidates
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, shard in enumerate(zip(table["task"].to_pylist(), table["split"].to_pylist(), strict=True)):
        if at not in reasons:
            groups[shard].append(at)
    with work_file(staged, slug, "kept").open("wb", _BUFFER) as kept:
        kept.writelines(line for at, line in enumerate(lines) if at not in reasons)
    withheld = ({**orjson.loads(lines[at]), WITHHELD_AS: reasons[at]} for at in sorted(reasons))
    jsonl.write(BookFiles(staged, slug).folder / book_files.WITHHELD, withheld)
    return [write_shard(staged, slug, *shard, table.take(rows)) for shard, rows in sorted(groups.items())]


def _reviewed(records: dict[int, Record], found: Verdicts) -> Iterator[tuple[int, str]]:
    """A record that a reviewer has passed or mended stays, even if another with its fact was rejected."""
    for at, record in records.items():
        verdict = (found.standing(at) or {}).get("decision")
        if verdict == decisions.REJECT:
            yield at, REJECTED
        elif verdict == decisions.MEND and not key_before_mending(record):
            yield at, REPLACED
        elif verdict in (None, decisions.FLAG) and not found.false_facts.isdisjoint(record.meta.claims or ()):
            yield at, FALSE_FACT


def _left_out(
    candidates: _Candidates, text: str, leaked: set[int], decided: Mapping[str, Decision]
) -> tuple[dict[int, str], bool]:
    """The reasons, by a record's number, and whether an audit judged any of the records."""
    entries = [name for chunk in candidates.table["meta"].chunks for name in chunk.field("entry_id").to_pylist()]
    records = dict(enumerate(map(msgspec.json.Decoder(Record).decode, candidates.lines if decided else ())))
    found = verdicts_on(records, text, decided.values())
    reasons = dict(_reviewed(records, found))
    reasons |= dict.fromkeys(filter(leak_test(leaked, entries.__getitem__), range(len(entries))), LEAKS)
    return reasons, any(line["audit"] for lines in found.by_row.values() for line in lines)


def with_mends(staged: Path, slug: str, book: Staged, decided: Mapping[str, Decision]) -> Staged:
    """A mended record joins the candidates beside the mined one, which is kept so that a mend can be undone."""
    if not any(line["decision"] == decisions.MEND for line in decided.values()):
        return book
    files, lines = BookFiles(staged, slug), _Candidates.read(staged, slug).lines
    records = [record for record in map(msgspec.json.Decoder(Record).decode, lines) if not key_before_mending(record)]
    found = verdicts_on(dict(enumerate(records)), files.text, decided.values())
    for at in found.by_row:
        if (line := found.standing(at)) and line["decision"] == decisions.MEND:
            with suppress(Refused):  # the book has changed under it, so the record stays out
                records.append(mended(records[at], line, files))
    marks = marks_of(records, files.text, base_verses(staged, book.verse_shards))
    return book._replace(marks=stage(staged, slug, records, marks))


@without_cycle_collection()
def pack(
    staged: Path, slug: str, leaked: set[int], decided: Mapping[str, Decision], facts: Mapping[str, Any]
) -> Packed:
    """A record that fails a check is withheld. If most do, the fault is the book's, and its checks stay failed."""
    candidates = _Candidates.read(staged, slug)
    reasons, is_audited = _left_out(candidates, BookFiles(staged, slug).text, leaked, decided)
    shards = _write(staged, slug, candidates, reasons)
    del candidates  # the checks read the shards again, and need the memory
    checked = check_book(staged, slug, facts)
    if 0 < len(checked.faulty) <= len(checked.ids) / 2:
        candidates = _Candidates.read(staged, slug)
        for at, name in enumerate(candidates.table["id"].to_pylist()):
            if check := checked.faulty.get(name):
                reasons.setdefault(at, FAILED + check)
        shards = _write(staged, slug, candidates, reasons)
        del candidates
        checked = check_book(staged, slug, facts)
    return Packed(shards, dict(Counter(reasons.values())), checked, is_audited)
