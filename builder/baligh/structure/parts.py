"""Long entries cut into parts, so that a split can take less than a whole ode or chapter.

Entries are mined whole, and cut afterwards where no record reaches across. So a cut costs no record.
"""

from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from baligh.arabic.letters import skeleton
from baligh.sources.book import Book
from baligh.structure.entries import Entry
from baligh.structure.layout import Layout
from baligh.structure.verse import BASE

_LONG_ENTRY = 1000  # characters
_SHORTEST_PROSE, _LONGEST_NOTE = 400, 6000


class Part(NamedTuple):
    entry: Entry
    first_line: int
    end_line: int
    key: str  # what two books on one verse agree on


def _is_base(layout: Layout, line: int) -> bool:
    return line in layout.verses and layout.verses[line].role == BASE


def _starts(book: Book, layout: Layout, entry: Entry, bound: Collection[int], turns: Collection[int]) -> Iterator[int]:
    """At each verse that is explained, as every commentary on it will cut; and in long prose, at a paragraph."""
    lines, start, has_base = book.lines, entry.first_line, False
    yield start
    if entry.is_editorial or lines[entry.end_line - 1].end - lines[start].start < _LONG_ENTRY:
        return
    for line in range(start + 1, entry.end_line):
        has_base |= _is_base(layout, line - 1)
        if line in bound or lines[line - 1].heading:
            continue
        if line in turns:
            is_start = True
        elif line in layout.verses:
            is_start = has_base and _is_base(layout, line) and not _is_base(layout, line - 1)
        else:
            enough = _LONGEST_NOTE if has_base and layout.profile.has_base_text else _SHORTEST_PROSE
            is_start = line - 1 not in layout.verses and lines[line].start - lines[start].start > enough
        if is_start:
            start, has_base = line, False
            yield line


def _key(book: Book, layout: Layout, lines: range, subjects: Mapping[int, str]) -> str:
    if subject := next(filter(None, map(subjects.get, lines)), None):
        return subject
    base = next((line for line in lines if _is_base(layout, line)), None)
    if base is None:
        return skeleton(book.plain[book.lines[lines[0]].start : book.lines[lines[-1]].end][:200])
    return skeleton(book.plain[slice(*book.lines[base][:2])]).lstrip("وف")[:7]


def cut(book: Book, layout: Layout, bound: Collection[int], subjects: Mapping[int, str]) -> list[Part]:
    """`bound` are the lines that a record ties to the line before. `subjects` has those that are no verse."""
    turns = {line for before, line in pairwise(sorted(subjects)) if subjects[line] != subjects[before]}
    return [
        Part(entry, first, end, _key(book, layout, range(first, end), subjects))
        for entry in layout.entries
        for first, end in pairwise([*_starts(book, layout, entry, bound, turns), entry.end_line])
    ]
