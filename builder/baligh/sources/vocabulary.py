"""A text's words as numbers, so that work on a word is done once, however often the word occurs."""

from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from baligh.arabic.letters import are_letters, codes_of, fold, text_of
from baligh.sources.signs import Offsets

_KEY = 8  # letters that fit in an integer, a byte each
_FIRST_BYTES = np.array([256**size - 1 for size in range(_KEY + 1)], np.uint64)


def _ranges(starts: Offsets, sizes: Offsets) -> Offsets:
    """The ranges, one after another."""
    shifts: Offsets = np.repeat(starts - (sizes.cumsum() - sizes), sizes)
    return shifts + np.arange(len(shifts))


def _words_at(codes: NDArray[np.uint32], starts: Offsets, ends: Offsets) -> list[str]:
    sizes = ends - starts + 1
    spaced = codes.take(_ranges(starts, sizes), mode="clip")
    spaced[sizes.cumsum() - 1] = ord(" ")
    return text_of(spaced).split()


class Vocabulary(NamedTuple):
    words: list[str]  # each once
    numbers: NDArray[np.intp]  # for each occurrence, in the text's order: its place in `words`
    starts: Offsets  # and where it stands
    ends: Offsets

    def folded(self) -> "Vocabulary":
        """With the words as plain text has them, so that some come twice."""
        return self._replace(words=fold(" ".join(self.words)).split())

    def are_among(self, wanted: Container[str]) -> NDArray[np.bool]:
        """For each occurrence."""
        return np.fromiter(map(wanted.__contains__, self.words), bool, len(self.words))[self.numbers]

    def within(self, text: str, starts: Offsets, ends: Offsets) -> tuple[list[str], Offsets, Offsets]:
        """The words of some spans, as `text` spells them, and for each occurrence its number and its span.

        A span starts between two words. If it ends inside one, it has that word's first letters.
        """
        firsts = self.starts.searchsorted(starts)
        sizes = self.starts.searchsorted(ends) - firsts
        at, owners = _ranges(firsts, sizes), np.repeat(np.arange(len(starts)), sizes)
        word_ends = np.minimum(self.ends[at], ends[owners])
        keys = np.where(word_ends == self.ends[at], self.numbers[at], len(self.words) + owners)
        words, numbers, _, _ = _numbered(codes_of(text), keys, self.starts[at], word_ends)
        return words, numbers, owners


def _numbered(codes: NDArray[np.uint32], keys: NDArray[np.integer], starts: Offsets, ends: Offsets) -> Vocabulary:
    distinct, numbers = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), np.intp)
    examples[numbers] = np.arange(len(numbers))
    return Vocabulary(_words_at(codes, starts[examples], ends[examples]), numbers, starts, ends)


def _keys(codes: NDArray[np.uint32], starts: Offsets, ends: Offsets) -> NDArray[np.uint64]:
    """An integer for each word: its letters' low bytes, or for a long word, a serial number above a zero byte."""
    windows = np.ndarray(len(codes), "<u8", np.pad(codes.astype(np.uint8), (0, _KEY)), strides=(1,))
    keys: NDArray[np.uint64] = windows[starts] & _FIRST_BYTES[np.minimum(ends - starts, _KEY)]
    long, serials = np.flatnonzero(ends - starts > _KEY), dict[str, int]()
    keys[long] = [serials.setdefault(word, len(serials)) << 8 for word in _words_at(codes, starts[long], ends[long])]
    return keys


@lru_cache(1)  # a book's layout and its repair both ask for it
def vocabulary_of(bare_text: str) -> Vocabulary:
    codes = codes_of(bare_text)
    starts, ends = np.flatnonzero(np.diff(are_letters(codes), prepend=False, append=False)).reshape(-1, 2).T.copy()
    return _numbered(codes, _keys(codes, starts, ends), starts, ends)
