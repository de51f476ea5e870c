"""Which āya a book is at. It is found from the words that the book quotes, and from their order."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, reduce
from itertools import accumulate
from typing import NamedTuple

from baligh.arabic.letters import WORD, plain
from baligh.sources.book import Book, Span
from baligh.sources.mushaf import Aya

# Editions spell a word with and without its alif, and seat its hamza as they like.
_SPELLING = str.maketrans("ةئؤ", "هءء", "ا")
_ARTICLE = re.compile("^([وف]?[بك]?)ال")
_PARTICLES = ("", "و", "ف", "ب", "ل", "ك", "وب", "ول", "وك", "فب", "فل", "فك")
_OPENS_ON_ALIF = re.compile("[وف]?ا")
# The muṣḥaf's older spellings: an open tāʾ, David's second wāw, and the nūn of "that not", "from what", "about what".
_OLDER = {"ة": "ت", "وو": "و", "انلا": "الا", "منما": "مما", "عنما": "عما"}
_CLOSES_ON_A_COLON = re.compile(r" ?[)}»﴾]:")
_AUTHORS_AND = re.compile(r"[.\n] ?[({«﴿] ?و\w\w$")  # which an edition has set inside the marks
_LAG = 12  # āyāt by which a citation may have carried the window past a title's
_RUN = 3  # words that must be found together in just one āya, to show where the book is
_WIDEST = 60  # āyāt; between two such sightings that lie further apart, only a long quotation is believed


@lru_cache(1 << 17)
def spelled(word: str) -> str:
    """Of plain text. The article keeps a mark of its alif, or "the sign" would be "surely a sign"."""
    return _ARTICLE.sub(r"\1-ل", word).translate(_SPELLING).replace("ء", "")


class Found(NamedTuple):
    aya: Aya
    words: str  # the quoted ones, as the muṣḥaf has them


class _Place(NamedTuple):
    number: int  # of the āya, counted through the muṣḥaf
    first: int
    end: int  # words of the āya


def _in_order(numbers: Sequence[int]) -> list[int]:
    """The places of a longest run that never goes back. What it leaves out are citations from elsewhere."""
    tails, places, before = list[int](), list[int](), []
    for at, number in enumerate(numbers):
        length = bisect_right(tails, number)
        before.append(places[length - 1] if length else -1)
        tails[length : length + 1], places[length : length + 1] = [number], [at]
    run = places[-1:]
    while run and before[run[-1]] >= 0:
        run.append(before[run[-1]])
    return run[::-1]


def _spelling(words: Sequence[str]) -> list[str]:
    return [spelled(word) or "ا" for word in words]


def _is_the_word(written: str, own: str) -> bool:
    """Of two that are spelled alike. Editions differ over an alif inside a word; one at either end makes another."""
    ends = {(bool(_OPENS_ON_ALIF.match(form)), form.endswith("ا")) for form in (written, own)}
    return len(ends) == 1 or any(particle + written == own for particle in _PARTICLES)


def _run_together(words: Sequence[str]) -> str:
    """Editions differ over the space in "O Noah", and over the older spellings."""
    return reduce(lambda text, pair: text.replace(*pair), _OLDER.items(), "".join(words))


class Track:
    def __init__(self, book: Book, ayat: Sequence[Aya]) -> None:
        self._book, self._ayat = book, ayat
        self._plain = [plain(aya.text).split() for aya in ayat]
        self.words, self._joined = [*map(_spelling, self._plain)], [*map(_run_together, self._plain)]
        self.firsts = [0, *accumulate(map(len, self.words))]  # each āya's first word, counted through the muṣḥaf
        self._texts = [f" {' '.join(words)} " for words in self.words]
        self._titled = cache(self._set_out)  # a title has many notes
        sightings = list(self._sightings())
        kept = [sightings[at] for at in _in_order([number for _, number in sightings])]
        is_followed = len(kept) > len(sightings) / 3
        self.offsets, self.numbers = ([pair[side] for pair in kept if is_followed] for side in range(2))

    def _sightings(self) -> Iterator[tuple[int, int]]:
        """An offset and an āya's number, once for each quotation."""
        owner: dict[tuple[str, ...], int] = {}
        for number, words in enumerate(self.words):
            for run in zip(*(words[step:] for step in range(_RUN)), strict=False):
                owner[run] = number if owner.get(run, number) == number else -1
        found = list(WORD.finditer(self._book.letters))
        words, last = [spelled(word[0]) for word in found], (-1, -1)
        for at, run in enumerate(zip(*(words[step:] for step in range(_RUN)), strict=False)):
            if (number := owner.get(run, -1)) >= 0:
                if number != last[1] or at > last[0] + _RUN:
                    yield found[at].start(), number
                last = at, number

    def window(self, offset: int) -> range:
        """The āyāt from the last sighting to the next."""
        at = bisect_right(self.offsets, offset)
        return range(
            self.numbers[at - 1] if at else 0, self.numbers[at] + 1 if at < len(self.numbers) else len(self._ayat)
        )

    def _written(self, span: Span) -> list[str]:
        return self._book.letters[slice(*span)].split()

    def _set_out(self, title: Span) -> range:
        """The āyāt that a title quotes: where just one passage nearby has all its words, or else its sightings."""
        window, words = self.window(title.start), _spelling(self._written(title))
        near = range(max(window.start - _LAG, 0), min(window.stop + _LAG, len(self._ayat)))
        if len(words) >= _RUN and len(window) <= _WIDEST:
            passage, wanted = " " + "".join(self._texts[number][1:] for number in near), f" {' '.join(words)} "
            if passage.count(wanted) == 1:
                first = self.firsts[near.start] + passage.count(" ", 0, passage.find(wanted))
                return range(bisect_right(self.firsts, first) - 1, bisect_left(self.firsts, first + len(words)))
        seen = self.numbers[bisect_left(self.offsets, title.start) : bisect_left(self.offsets, title.end)]
        return range(seen[0], seen[-1] + 1) if seen else range(0)

    def _places(self, written: Sequence[str], numbers: range, particles: Sequence[str] = ("",)) -> list[_Place]:
        """Those that have the very letters, if any has."""
        words = _spelling(written)
        wanted, size = " ".join(words) + " ", len(words)
        places = [
            _Place(number, first, first + size)
            for number in numbers
            if wanted in self._texts[number]
            for particle in particles
            for first, word in enumerate(self.words[number])
            if word == particle + words[0] and self.words[number][first + 1 : first + size] == words[1:]
            if size > 1 or _is_the_word(written[0], self._plain[number][first])
        ]
        return [at for at in places if self._plain[at.number][at.first : at.end] == written] or places

    def _written_otherwise(self, written: Sequence[str], numbers: range) -> list[_Place]:
        wanted = _run_together(written)
        return [
            _Place(number, first, first + size)
            for number in numbers
            if wanted in self._joined[number]
            for size in range(len(written) - 1, len(written) + 2)
            for first in range(len(self._plain[number]) - size + 1)
            if _run_together(self._plain[number][first : first + size]) == wanted
        ]

    def _searches(self, quotation: Span, window: range, title: Span | None) -> Iterator[list[_Place]]:
        """Where the words may stand, from the surest way of looking to the least sure."""
        written, titled = self._written(quotation), self._titled(title) if title else range(0)
        if titled.stop > window.start:
            yield self._places(written, titled)
        yield self._places(written, window)
        yield self._places(written, window, _PARTICLES)  # the book may leave out a particle
        yield self._written_otherwise(written, window)
        if not (title and self._has_a_note(quotation)):
            return
        # A citation of a later āya carries the window on, while the notes are still on those before it.
        passed = range(titled.start if titled else self.window(title.start).start, max(titled.stop, window.start))
        if len(passed) > _WIDEST:
            return
        yield self._places(written, passed)
        yield self._places(written, passed, _PARTICLES)
        yield self._written_otherwise(written, passed)
        if _AUTHORS_AND.search(self._book.plain, max(quotation.start - 5, 0), quotation.start + 3):
            yield self._places([written[0][1:], *written[1:]], titled)

    def _has_a_note(self, quotation: Span) -> bool:
        return bool(_CLOSES_ON_A_COLON.match(self._book.plain, quotation.end))

    def find(self, quotation: Span, title: Span | None = None) -> Found | None:
        """None unless just one āya has these very words: of those in the title above, or else of the window."""
        size = len(self._written(quotation))
        window = self.window(quotation.end - 1 if size >= _RUN else quotation.start)
        if not (size and self.offsets) or (len(window) > _WIDEST and size < _RUN):
            return None
        places = next(filter(None, self._searches(quotation, window, title)), [])
        if len({at.number for at in places}) != 1:
            return None
        aya = self._ayat[places[0].number]
        return Found(aya, " ".join(aya.text.split()[places[0].first : places[0].end]))
