"""A text's words as numbers, so that work on a word is done once, however often the word occurs."""

from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from baligh.arabic.letters import are_letters, codes_of, fold
from baligh.sources.signs import Offsets

_KEY = 8  # letters that fit in an integer, a byte each
_FIRST_BYTES = np.array([256**size - 1 for size in range(_KEY + 1)], np.uint64)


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


def _slices(text: str, starts: Offsets, ends: Offsets) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _keys(text: str, starts: Offsets, ends: Offsets) -> NDArray[np.uint64]:
    """An integer for each word: its letters' low bytes, or for a long word, a serial number above a zero byte."""
    low_bytes = codes_of(text + " " * _KEY).astype(np.uint8)
    windows = np.ndarray(len(text), "<u8", low_bytes, strides=(1,))
    keys: NDArray[np.uint64] = windows[starts] & _FIRST_BYTES[np.minimum(ends - starts, _KEY)]
    long, serials = np.flatnonzero(ends - starts > _KEY), dict[str, int]()
    keys[long] = [serials.setdefault(word, len(serials)) << 8 for word in _slices(text, starts[long], ends[long])]
    return keys


def vocabulary_of(bare_text: str) -> Vocabulary:
    edges = np.flatnonzero(np.diff(are_letters(codes_of(bare_text)), prepend=False, append=False))
    starts, ends = edges.reshape(-1, 2).T.copy()
    distinct, numbers = np.unique(_keys(bare_text, starts, ends), return_inverse=True)
    examples = np.empty(len(distinct), np.intp)
    examples[numbers] = np.arange(len(numbers))
    return Vocabulary(_slices(bare_text, starts[examples], ends[examples]), numbers, starts, ends)


book_vocabulary = lru_cache(1)(vocabulary_of)  # a book's layout and its repair both ask for it
