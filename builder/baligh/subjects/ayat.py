"""Which āya a book is at. It is found from the words that the book quotes, and from their order."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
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
_RUN = 3  # words that must be found together in just one āya, to show where the book is
_WIDEST = 60  # āyāt; between two such sightings that lie further apart, only a long quotation is believed


@lru_cache(1 << 17)
def spelled(word: str) -> str:
    """Of plain text. The article keeps a mark of its alif, or "the sign" would be "surely a sign"."""
    return _ARTICLE.sub(r"\1-ل", word).translate(_SPELLING).replace("ء", "")


class Found(NamedTuple):
    aya: Aya
    words: str  # the quoted ones, as the muṣḥaf has them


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


def _place(words: str, aya: str) -> int:
    """The offset of the space before the words, or else before them with a particle; or -1."""
    return next((at for particle in _PARTICLES if (at := aya.find(f" {particle}{words}")) >= 0), -1)


def _own_place(word: str, aya: Sequence[str], likely: int) -> int | None:
    """Where one plain word stands. Editions differ over an alif inside it; one at either end makes another word."""
    for particle in _PARTICLES:
        if particle + word in aya:
            return aya.index(particle + word)
    ends = {(bool(_OPENS_ON_ALIF.match(form)), form.endswith("ا")) for form in (word, aya[likely])}
    return likely if len(ends) == 1 else None


class Track:
    def __init__(self, book: Book, ayat: Sequence[Aya]) -> None:
        self._book, self._ayat = book, ayat
        self.words = [[spelled(word) or "ا" for word in plain(aya.text).split()] for aya in ayat]
        self.firsts = [0, *accumulate(map(len, self.words))]  # each āya's first word, counted through the muṣḥaf
        self._texts = [f" {' '.join(words)} " for words in self.words]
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

    def _set_out(self, title: Span, window: range) -> range:
        """The āyāt that a title quotes, unless the book has been seen to move past them."""
        seen = self.numbers[bisect_left(self.offsets, title.start) : bisect_left(self.offsets, title.end)]
        return range(seen[0], seen[-1] + 1) if seen and window.start <= seen[-1] else range(0)

    def find(self, quotation: Span, title: Span | None = None) -> Found | None:
        """None unless just one āya has these very words: of those in the title above, or else of the window."""
        written = self._book.letters[slice(*quotation)].split()
        words = [spelled(word) or "ا" for word in written]
        window = self.window(quotation.end - 1 if len(words) >= _RUN else quotation.start)
        if not (words and self.offsets) or (len(window) > _WIDEST and len(words) < _RUN):
            return None
        wanted = " ".join(words) + " "
        numbers = (
            [number for number in self._set_out(title, window) if f" {wanted}" in self._texts[number]] if title else []
        )
        numbers = numbers or [number for number in window if f" {wanted}" in self._texts[number]]
        if not numbers:  # the book may leave out a particle
            numbers = [n for n in window if wanted in self._texts[n] and _place(wanted, self._texts[n]) >= 0]
        if len(numbers) != 1:
            return None
        text = self._texts[numbers[0]]
        likely, aya = text.count(" ", 0, _place(wanted, text)), self._ayat[numbers[0]]
        first = likely if len(words) > 1 else _own_place(written[0], plain(aya.text).split(), likely)
        return None if first is None else Found(aya, " ".join(aya.text.split()[first : first + len(words)]))
