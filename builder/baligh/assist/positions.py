"""Places in a source file that outlive changes of reader, repair, and entry and sentence cuts."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from xxhash import xxh32_hexdigest

from baligh.arabic.letters import codes_of, cuts_word, letters_only, plain, skeletons
from baligh.sources.book import Book, Span

_REACH = 400  # letters on either side of a source line in which words that have moved are sought
_EDGE = 24  # letters that stand for one end of a long range
_FEWEST_FOR_A_NEAR_MATCH, _NEAR_MATCH = 8, 85


class Position(NamedTuple):
    """Some letters of the unrepaired book. Spaces, marks and vowels do not count."""

    line: int  # of the source file; a row or a paragraph in other formats
    skip: int  # letters before it in that line
    length: int
    digest: str  # of its skeleton, so that a position can tell when it points at other words


def _stream(letters: str) -> bytes:
    """One byte a letter, variants folded."""
    return skeletons([letters.replace("ء", "ا")])[0]


class Letters:
    """A book as a row of letters: for turning spans into positions and back, and for finding copied words."""

    def __init__(self, book: Book) -> None:
        self.book = book
        offsets = np.flatnonzero(codes_of(book.letters) != 32)
        self._offsets, self._stream = offsets.data, _stream(book.letters)
        firsts = [*np.searchsorted(offsets, book.place_starts).tolist(), len(offsets)]
        self._runs: dict[int, list[range]] = {}  # several, where each volume counts its lines anew
        at = 0
        for line, places in groupby(place.source_line for place in book.places):
            first, at = firsts[at], at + len([*places])
            self._runs.setdefault(line, []).append(range(first, firsts[at]))
        self._lines = sorted(self._runs)

    def _indexes(self, span: Span) -> tuple[int, int]:
        return bisect_left(self._offsets, span.start), bisect_left(self._offsets, span.end)

    def _span(self, first: int, end: int) -> Span:
        return Span(self._offsets[first], self._offsets[end - 1] + 1)

    def _position(self, first: int, end: int) -> Position:
        line = self.book.place(self._offsets[first]).source_line
        run = next(run for run in self._runs[line] if first in run)
        return Position(line, first - run.start, end - first, xxh32_hexdigest(self._stream[first:end]))

    def position(self, span: Span) -> Position | None:
        """None if the span has no letter."""
        first, end = self._indexes(span)
        return self._position(first, end) if first < end else None

    def edges(self, span: Span) -> tuple[Position, Position] | None:
        """The two ends of a long span, which are found again whatever becomes of the words between them."""
        first, end = self._indexes(span)
        if first >= end:
            return None
        return self._position(first, min(first + _EDGE, end)), self._position(max(end - _EDGE, first), end)

    def _runs_near(self, line: int) -> list[range]:
        return self._runs.get(line) or self._runs[self._lines[max(bisect_left(self._lines, line) - 1, 0)]]

    def _nearby(self, position: Position) -> Iterator[int]:
        for run in self._runs_near(position.line):
            stated = min(run.start + position.skip, run.stop)
            low, high = max(run.start - _REACH, 0), min(run.stop + _REACH, len(self._stream) - position.length)
            for distance in range(max(stated - low, high - stated) + 1):
                yield from (at for at in (stated - distance, stated + distance) if low <= at <= high)

    def _first_match(self, position: Position, starts: Iterable[int]) -> Span | None:
        length, digest = position[2:]
        for at in starts:
            if xxh32_hexdigest(letters := self._stream[at : at + length]) == digest and len(letters) == length:
                return self._span(at, at + length)
        return None

    def locate(self, position: Position, inside: Span | None = None) -> Span | None:
        """The stated spot if it still has these letters, or else the nearest that has; None if they are gone.

        A word may stand twice in a few lines, so `inside` can name the answer that it was part of.
        """
        found = self._first_match(position, [run.start + position.skip for run in self._runs.get(position.line, ())])
        if inside and not (found and inside.start <= found.start < inside.end):
            found = self._first_match(position, range(*self._indexes(inside))) or found
        return found or self._first_match(position, self._nearby(position))

    def about(self, position: Position) -> Span:
        """Where the letters are, or else where they were."""
        run, count = self._runs_near(position.line)[0], len(self._stream)
        first = min(run.start + position.skip, run.stop, count - 1)
        return self.locate(position) or self._span(first, min(first + position.length, count))

    def find(self, words: str, within: Span, last: bool = False, loosely: bool = True) -> Span | None:
        """Words that a model copied, whatever spaces, marks and vowels it gave them. Whole words are preferred.

        `loosely` also allows part of a fused word, and a slip that the model mended or made in copying.
        """
        wanted, (first, end) = _stream(letters_only(plain(words))), self._indexes(within)
        found, at = [], first - 1
        while wanted and (at := self._stream.find(wanted, at + 1, end)) >= 0:
            found.append(self._span(at, at + len(wanted)))
        whole = [span for span in found if not cuts_word(self.book.plain, *span)]
        if whole or not loosely:
            return whole[-last] if whole else None
        if not found and end - first >= len(wanted) - 1 >= _FEWEST_FOR_A_NEAR_MATCH - 1:
            near = fuzz.partial_ratio_alignment(wanted, self._stream[first:end], score_cutoff=_NEAR_MATCH)
            found = [self._span(first + near.dest_start, first + near.dest_end)] if near else []
        return self._whole_words(found[-last]) if found else None

    def _whole_words(self, span: Span) -> Span:
        letters = self.book.letters
        end = letters.find(" ", span.end)
        return Span(letters.rfind(" ", 0, span.start) + 1, end if end >= 0 else len(letters))
