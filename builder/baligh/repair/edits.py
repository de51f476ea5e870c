"""Applying edits to a book, each through the guard."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from baligh.arabic.letters import bare
from baligh.repair.guard import differences
from baligh.sources.book import Book, Line, made_of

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
    origin: Callable[[int], int]  # and the reverse


def _moved_inside(before: str, after: str, offset: int) -> int:
    """The place in `after` that has as many letters before it."""
    if offset == 0:
        return 0
    wanted = sum(char.isalpha() for char in before[:offset])
    letters = [at for at, char in enumerate(after) if char.isalpha()]
    if before[offset].isalpha() and wanted < len(letters):
        return letters[wanted]
    return letters[wanted - 1] + 1 if 0 < wanted <= len(letters) else len(after)


def _mover(old: str, new: str, edges: list[int], new_edges: list[int]) -> Callable[[int], int]:
    """`edges` are the starts and ends of the edits in turn, and `new_edges` the same after editing."""

    def moved(offset: int) -> int:
        at = bisect_right(edges, offset)
        if at % 2 and offset > edges[at - 1]:
            before, after = old[edges[at - 1] : edges[at]], new[new_edges[at - 1] : new_edges[at]]
            return new_edges[at - 1] + _moved_inside(before, after, offset - edges[at - 1])
        return offset + new_edges[at - 1] - edges[at - 1] if at else offset

    return moved


def _all_moved(offsets: list[int], moved: Callable[[int], int], edges: list[int]) -> list[int]:
    """Offsets that lie between the same two edits move alike, so `moved` is asked for one of them."""
    old = np.array(offsets, np.intp)
    after = np.searchsorted(edges, old, "right")
    leads = (np.diff(after, prepend=-1) != 0) | (after % 2 == 1)
    shifts = np.array([moved(offset) - offset for offset in old[leads].tolist()], np.intp)
    return [*(old + shifts[leads.cumsum() - 1]).tolist()]


def apply(book: Book, edits: Iterable[Edit]) -> Repaired:
    """Of two edits that overlap, the earlier in the text stands."""
    pieces, refused = [], []
    log: list[dict[str, object]] = []
    edges, new_edges = list[int](), list[int]()
    copied = length = shift = 0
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
        edges += [edit.start, edit.end]
        new_edges += [edit.start + shift, end := edit.start + shift + len(bare(edit.after))]
        shift = end - edit.end
    text = "".join([*pieces, book.text[copied:]])
    new_bare = replace(book, text=text).bare
    moved = _mover(book.bare, new_bare, edges, new_edges)
    starts, ends, place_starts, gaps = (
        _all_moved(each, moved, edges) for each in (book.line_starts, book.line_ends, book.place_starts, book.gaps)
    )
    headings, numbered = [line.heading for line in book.lines], [line.numbered for line in book.lines]
    lines = made_of(Line, zip(starts, ends, headings, numbered, strict=True))
    new = replace(book, text=text, lines=lines, place_starts=place_starts, gaps=gaps)
    return Repaired(new, log, refused, moved, _mover(new_bare, book.bare, new_edges, edges))
