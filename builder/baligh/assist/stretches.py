"""A book as a model sees it: stretches of numbered headings, verses and sentences."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from baligh.arabic.dialects import DIALECTS
from baligh.assist.sentences import sentences_of, verses_explained
from baligh.choice import stable_hash
from baligh.claims.excerpt import Excerpt
from baligh.sources.book import Span
from baligh.structure.verse import BASE

STRETCH = 9000  # characters
HEADING, BASE_VERSE, CITED_VERSE = "H", "V", "C"
_CHARACTERS_PER_REWRITE = 1150
_MOST_CONTEXT = 6  # verses


class Unit(NamedTuple):
    start: int
    end: int
    line: int
    entry: str
    mark: str  # nothing for prose

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def is_verse(self) -> bool:
        return self.mark in (BASE_VERSE, CITED_VERSE)


@dataclass(frozen=True)
class Stretch:
    own: Sequence[Unit]
    context: Sequence[Unit] = ()  # the verses of a commentary that began in the stretch before

    @property
    def units(self) -> list[Unit]:
        return [*self.context, *self.own]

    @property
    def size(self) -> int:
        return sum(unit.end - unit.start for unit in self.own)

    @property
    def ranges(self) -> list[Span]:
        found: list[Span] = []
        for before, unit in zip([None, *self.own], self.own, strict=False):
            start = found.pop().start if before and unit.line <= before.line + 1 else unit.start
            found.append(Span(start, unit.end))
        return found

    @property
    def dialects(self) -> list[str]:
        """One for each passage to be rewritten. Stretches start on different ones, which spreads them evenly."""
        prose = sum(unit.end - unit.start for unit in self.own if not unit.mark)
        first = stable_hash(f"{len(self.own)} {self.own[0].line}")
        count = 1 + min(self.size, 3 * prose // 2) // _CHARACTERS_PER_REWRITE
        return [DIALECTS[(first + at) % len(DIALECTS)] for at in range(count)]


def _verse(excerpt: Excerpt, line: int) -> Unit:
    mark = BASE_VERSE if excerpt.layout.verses[line].role == BASE else CITED_VERSE
    return Unit(*excerpt.book.lines[line][:2], line, excerpt.entry.id, mark)


def _passages(excerpt: Excerpt) -> Iterator[list[Unit]]:
    """Base verses with their heading and commentary, which a stretch keeps together if it can."""
    entry, lines = excerpt.entry, excerpt.book.lines
    units = [Unit(*sentence, entry.id, "") for sentence in sentences_of(excerpt)]
    if units:
        units += [_verse(excerpt, line) for line in excerpt.verses]
        headings = (at for at in range(entry.first_line, entry.end_line) if lines[at].heading)
        units += [Unit(*lines[at][:2], at, entry.id, HEADING) for at in headings]
    passage: list[Unit] = []
    for unit in sorted(units):
        if unit.mark == BASE_VERSE and passage and passage[-1].mark not in (BASE_VERSE, HEADING):
            held = [passage.pop()] if excerpt.text[passage[-1].end - 1] == ":" else []  # it brings in the verse
            yield from filter(None, [passage])
            passage = held
        passage.append(unit)
    yield from filter(None, [passage])


def stretch_of(units: Sequence[Unit], excerpts: Mapping[str, Excerpt]) -> Stretch:
    first, excerpt = units[0], excerpts[units[0].entry]
    prose = next((unit for unit in units if not unit.mark and unit.entry == first.entry), None)
    group = verses_explained(excerpt, prose.line) if prose else ()
    return Stretch(units, [_verse(excerpt, line) for line in group if line < first.line][-_MOST_CONTEXT:])


def stretches(excerpts: Mapping[str, Excerpt]) -> list[Stretch]:
    packed: list[list[Unit]] = [[]]
    size = 0
    for passage in (passage for excerpt in excerpts.values() for passage in _passages(excerpt)):
        if size + passage[-1].end - passage[0].start > STRETCH and size > STRETCH / 2:
            packed.append([])
            size = 0
        for unit in passage:
            opens_paragraph = not unit.mark and bool(packed[-1]) and packed[-1][-1].line != unit.line
            if size > (1.1 if opens_paragraph else 1.3) * STRETCH:
                packed.append([])
                size = 0
            packed[-1].append(unit)
            size += unit.end - unit.start
    return [stretch_of(units, excerpts) for units in packed if units]


def without(stretch: Stretch, is_read: Callable[[Span], bool], excerpts: Mapping[str, Excerpt]) -> Iterator[Stretch]:
    """The pieces that are still to be read."""
    for was_read, members in groupby(stretch.own, lambda unit: is_read(unit.span)):
        units = list(members)
        if not was_read and (len(units) == len(stretch.own) or not all(unit.mark for unit in units)):
            yield stretch_of(units, excerpts)


def halves(stretch: Stretch, excerpts: Mapping[str, Excerpt]) -> list[Stretch]:
    """Cut near the middle, before a base verse if one is there. Nothing if it is a single line."""
    units, middle = stretch.own, len(stretch.own) // 2
    openings = [at for at in range(1, len(units)) if units[at].mark in (BASE_VERSE, HEADING) and not units[at - 1].mark]
    near = [at for at in openings if abs(at - middle) <= len(units) / 4]
    cut = min(near, key=lambda at: abs(at - middle), default=middle)
    return [stretch_of(part, excerpts) for part in (units[:cut], units[cut:])] if cut else []


Choice = Callable[[int], Iterable[int]]  # from how many stretches a book has, the numbers (from 0) of those to read


def sample(size: int, seed: int | str = 0) -> Choice:
    """A larger sample with the same seed holds the smaller."""
    return lambda count: random.Random(str(seed)).sample(range(count), count)[:size]
