"""A book is one immutable text, and everything else is a span of it."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple, TypeVar

import numpy as np

from baligh.arabic.letters import MARK, bare, fold, letters_only
from baligh.sources.config import BookConfig
from baligh.sources.document import Aside
from baligh.sources.signs import Offsets, offsets_of


class Span(NamedTuple):
    start: int
    end: int


class Line(NamedTuple):
    """A paragraph, a verse or a heading."""

    start: int
    end: int
    heading: int  # its level, or 0
    numbered: bool  # the edition put a verse number before it

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Place(NamedTuple):
    source_line: int
    volume: int | None
    page: int | None


_Row = TypeVar("_Row", bound=tuple[object, ...])


def made_of(kind: type[_Row], rows: Iterable[tuple[object, ...]]) -> list[_Row]:
    """Three times as fast as calling the class for each row."""
    return list(map(tuple.__new__, repeat(kind), rows))


@dataclass(frozen=True)
class Book:
    """Offsets count the characters of `plain`, so that a vocalised edition and a bare one are cut alike."""

    config: BookConfig
    text: str
    lines: list[Line]
    place_starts: list[int]
    places: list[Place]
    gaps: list[int]  # where an editor's words were taken out of a paragraph
    set_as_verse: frozenset[int]  # the lines that the edition marks as verse, by brackets or a meter's name
    asides: list[Aside]
    file_size: int  # in characters

    @cached_property
    def bare(self) -> str:
        return bare(self.text) if self._diacritics else self.text

    @cached_property
    def plain(self) -> str:
        return fold(self.bare)

    @cached_property
    def letters(self) -> str:
        return letters_only(self.plain)

    @cached_property
    def line_starts(self) -> list[int]:
        return [line.start for line in self.lines]

    @cached_property
    def line_ends(self) -> list[int]:
        return [line.end for line in self.lines]

    def line_at(self, offset: int) -> int:
        """An index of `lines`."""
        return bisect_right(self.line_starts, offset) - 1

    def lines_at(self, offsets: Offsets) -> Offsets:
        return np.searchsorted(self.line_starts, offsets, "right") - 1

    def openings(self, pattern: re.Pattern[str]) -> dict[int, re.Match[str]]:
        """The pattern's match at the start of each line that has one, by line."""
        found = map(pattern.match, repeat(self.plain), self.line_starts, self.line_ends)
        return {index: match for index, match in enumerate(found) if match}

    @cached_property
    def _diacritics(self) -> list[int]:
        """For each diacritic, the offset that follows its letter."""
        offsets = offsets_of(MARK, self.text)
        return [*(offsets - np.arange(len(offsets))).tolist()]

    def text_span(self, start: int, end: int) -> tuple[int, int]:
        marks = self._diacritics
        return (start + bisect_right(marks, start), end + bisect_right(marks, end)) if marks else (start, end)

    def slice(self, start: int, end: int) -> str:
        if self._diacritics:
            start, end = self.text_span(start, end)
        return self.text[start:end]

    def place(self, offset: int) -> Place:
        return self.places[bisect_right(self.place_starts, offset) - 1]

    def has_gap(self, start: int, end: int) -> bool:
        after = bisect_right(self.gaps, start)
        return after < len(self.gaps) and self.gaps[after] < end - 1
