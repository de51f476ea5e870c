"""Finding words in many texts at once, whatever their vowels and the seat of an alif's hamza."""

import codecs
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from baligh.arabic.letters import CODEC, MARKS, normalise

_FOLDS = bytes.maketrans(
    "أإآىABCDEFGHIJKLMNOPQRSTUVWXYZ\n".encode(CODEC), "ااايabcdefghijklmnopqrstuvwxyz ".encode(CODEC)
)
_DROPPED = (MARKS + "ـ").encode(CODEC, "ignore")
_DIGITS = str.maketrans("٠١٢٣٤٥٦٧٨٩", "0123456789")
_encode = codecs.getencoder(CODEC)


def as_sought(words: str) -> str:
    """What was typed or pasted, in the letters that a release has."""
    return " ".join(normalise(words).translate(_DIGITS).split())


def _folded(text: str) -> bytes:
    """A byte a character. Quotation marks and the rarer vowel signs are not in the codec, and so do not count."""
    return _encode(text, "ignore")[0].translate(_FOLDS, _DROPPED)


class Haystack:
    def __init__(self, texts: Iterable[str]) -> None:
        parts = [*map(_folded, texts)]
        self._ends = np.cumsum([len(part) + 1 for part in parts], dtype=np.int64)
        self._bytes = np.frombuffer(b"\0".join([*parts, b""]), np.uint8)
        self._counts = np.bincount(self._bytes[::97], minlength=256)

    def holding(self, words: str) -> NDArray[np.bool_]:
        wanted, found = np.frombuffer(_folded(as_sought(words)), np.uint8), np.zeros(len(self._ends), bool)
        if not 0 < len(wanted) <= len(self._bytes):
            return found
        # The two rarest characters are sought everywhere, and the rest only where those stand.
        order, size = np.argsort(self._counts[wanted], kind="stable"), len(self._bytes) - len(wanted) + 1
        is_there = self._bytes[order[0] : order[0] + size] == wanted[order[0]]
        for at in order[1:2]:
            is_there &= self._bytes[at : at + size] == wanted[at]
        if len(wanted) == 1:
            return np.asarray(np.logical_or.reduceat(is_there, np.append(0, self._ends[:-1])))
        starts = np.flatnonzero(is_there)
        for at in order[2:]:
            starts = starts[self._bytes[starts + at] == wanted[at]]
        found[np.searchsorted(self._ends, starts, "right")] = True
        return found
