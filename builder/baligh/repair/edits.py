"""Applying edits to a book, each through the guard."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from baligh.arabic.letters import bare
from baligh.repair.guard import differences
from baligh.sources.book import Book, Line

_differences = lru_cache(4096)(differences)


class Edit(NamedTuple):
    start: int
    end: int
    after: str


@dataclass(frozen=True)
class Repaired:
    book: Book
    log: list[dict[str, object]]  # `start` counts characters of the repaired text
    refused: list[Edit]
    moved: Callable[[int], int]  # an offset of the old book, in the new one


def _moved_inside(before: str, after: str, offset: int) -> int:
    """The place in `after` that has as many letters before it."""
    if offset == 0:
        return 0
    wanted = sum(char.isalpha() for char in before[:offset])
    letters = [at for at, char in enumerate(after) if char.isalpha()]
    if before[offset].isalpha() and wanted < len(letters):
        return letters[wanted]
    return letters[wanted - 1] + 1 if 0 < wanted <= len(letters) else len(after)


def apply(book: Book, edits: Iterable[Edit]) -> Repaired:
    """Of two edits that overlap, the earlier in the text stands."""
    pieces, refused, made = [], [], []
    log: list[dict[str, object]] = []
    ends, shifts = [], [0]
    copied = length = 0
    for edit in sorted(edits):
        start, end = book.text_span(edit.start, edit.end)
        before = book.text[start:end]
        if start < copied or before == edit.after:
            continue
        kinds = _differences(before, edit.after)
        if kinds is None or "\n" in before + edit.after:
            refused.append(edit)
            continue
        pieces += [book.text[copied:start], edit.after]
        length += start - copied
        log.append({"start": length, "before": before, "after": edit.after, "kinds": kinds})
        length, copied = length + len(edit.after), end
        made.append(edit)
        ends.append(edit.end)
        shifts.append(shifts[-1] + len(bare(edit.after)) - (edit.end - edit.start))

    def moved(offset: int) -> int:
        index = bisect_left(ends, offset + 1)
        if index < len(made) and (edit := made[index]).start < offset:
            inside = _moved_inside(book.bare[edit.start : edit.end], bare(edit.after), offset - edit.start)
            return edit.start + shifts[index] + inside
        return offset + shifts[index]

    new = replace(
        book,
        text="".join([*pieces, book.text[copied:]]),
        lines=[Line(moved(line.start), moved(line.end), line.heading, line.numbered) for line in book.lines],
        place_starts=[*map(moved, book.place_starts)],
        gaps=[*map(moved, book.gaps)],
    )
    return Repaired(new, log, refused, moved)
