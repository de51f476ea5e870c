"""A mined book's records dealt into splits. A part that is held out becomes an entry of its own."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from baligh.arabic.letters import skeleton
from baligh.checks import leaks
from baligh.records import PART_SIGN, SPLITS, Record
from baligh.sources.book import Book
from baligh.structure.entries import Entry
from baligh.structure.layout import Layout
from baligh.structure.parts import Part, cut
from baligh.structure.splits import deal, split_of
from baligh.structure.verse import BASE

_FEWEST_RECORDS = 200  # a smaller book has too few parts for a share to mean much


def _reach(text: str, line_starts: list[int], record: Record, entry: Entry) -> tuple[int, int]:
    """The first and last line of what a record shows: its answer, its verse, and the word that it defines."""
    meta = record.meta
    edges = sum(meta.spans, meta.context_span or ())
    first, last = bisect_right(line_starts, min(edges)) - 1, bisect_right(line_starts, max(edges) - 1) - 1
    for words in (meta.term, meta.definition) if meta.term and meta.definition else ():
        at = text.rfind(words, line_starts[entry.first_line], line_starts[last + 1])
        at = at if at >= 0 else text.find(words, line_starts[first], line_starts[entry.end_line])
        if at >= 0:
            first = min(first, bisect_right(line_starts, at) - 1)
            last = max(last, bisect_right(line_starts, at + len(words) - 1) - 1)
    return first, last


def _subject_key(book: Book, record: Record) -> str:
    meta = record.meta
    if meta.subject == "proverb" and meta.context_span:
        return skeleton(book.text[slice(*meta.context_span)])
    return leaks.subject_key(meta.subject, meta.subject_ref)


def _splits(book: Book, layout: Layout, parts: list[Part], shown: leaks.Exposed, homes: list[int]) -> list[str]:
    base_verses = [
        (str(at), book.slice(*book.lines[line][:2]))
        for at, part in enumerate(parts)
        for line in range(part.first_line, part.end_line)
        if line in layout.verses and layout.verses[line].role == BASE
    ]
    marks, home_of = leaks.marks(shown, [*map(str, homes)], ["train"] * len(homes), base_verses), np.array(homes)
    owners, sizes = home_of[marks.owners], np.bincount(home_of, minlength=len(parts))

    def kept(splits: list[str]) -> list[int]:
        dealt = marks._replace(splits=np.array([*map(SPLITS.index, splits)], np.uint8)[owners])
        leaked = np.fromiter(leaks.leaking({"": dealt})[""], np.intp)
        counts = sizes - np.bincount(home_of[leaked[leaked >= 0]], minlength=len(parts))
        counts[home_of[~leaked[leaked < 0]]] = 0
        return [*map(int, counts)]

    return deal(layout, parts, sizes.tolist(), kept)


def _as_entries(parts: Sequence[Part], splits: Sequence[str]) -> list[tuple[Entry, str]]:
    """Parts for training join up again. Held-out ones stay small, since one shared verse withholds a whole entry."""
    entries: list[tuple[Entry, str]] = []
    count: Counter[str] = Counter()
    for part, split in zip(parts, splits, strict=True):
        if count[part.entry.id] and entries[-1][1] == split == "train":
            entries[-1] = replace(entries[-1][0], end_line=part.end_line), split
            continue
        count[part.entry.id] += 1
        name = part.entry.id + f"{PART_SIGN}{count[part.entry.id]:02d}" * (count[part.entry.id] > 1)
        entries.append((replace(part.entry, id=name, first_line=part.first_line, end_line=part.end_line), split))
    return entries


def _in_parts(
    book: Book, layout: Layout, records: list[Record], shown: leaks.Exposed, line_starts: list[int]
) -> list[tuple[Entry, str]]:
    mined_in = {entry.id: entry for entry in layout.entries}
    reaches = [_reach(book.text, line_starts, record, mined_in[record.meta.entry_id]) for record in records]
    keys = ((first, _subject_key(book, record)) for (first, _), record in zip(reaches, records, strict=True))
    subjects = {line: key for line, key in reversed([*keys]) if key}
    parts = cut(book, layout, {line for first, last in set(reaches) for line in range(first + 1, last + 1)}, subjects)
    part_starts = [part.first_line for part in parts]
    homes = [bisect_right(part_starts, first) - 1 for first, _ in reaches]
    return _as_entries(parts, _splits(book, layout, parts, shown, homes))


def _filed(record: Record, entry: Entry, split: str, poet: str | None) -> Record:
    meta = structs.replace(record.meta, entry_id=entry.id, poet=poet)
    return structs.replace(record, id=entry.id + record.id.removeprefix(record.meta.entry_id), split=split, meta=meta)


def partition(
    book: Book, layout: Layout, records: list[Record], shown: leaks.Exposed
) -> tuple[dict[Entry, str], list[Record]]:
    """The entries of the release, each with its split; and the records, with their entry, id, split and poet."""
    line_starts = [*(book.text_span(line.start, 0)[0] for line in book.lines), len(book.text)]
    if book.config.hold_out or len(records) < _FEWEST_RECORDS:
        entries = [(entry, split_of(entry)) for entry in layout.entries]
    else:
        entries = _in_parts(book, layout, records, shown, line_starts)
    entry_starts, filed = [line_starts[entry.first_line] for entry, _ in entries], []
    for record in records:
        meta, poet = record.meta, record.meta.poet
        if meta.context_span:  # a verse cited as evidence is not by the entry's poet
            verse = layout.verses.get(bisect_right(line_starts, meta.context_span[0]) - 1)
            poet = verse.poet if verse else None
        filed.append(_filed(record, *entries[bisect_right(entry_starts, meta.spans[0][0]) - 1], poet))
    return dict(entries), filed
