"""Finding single characters in a whole book. A table in NumPy is several times as fast as a regex's class."""

import re
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from baligh.arabic.letters import codes_of

Offsets = NDArray[np.intp]


def offsets_of(sign: re.Pattern[str], text: str) -> Offsets:
    """Where `sign`, a pattern of one character, is found."""
    codes = codes_of(text)
    table = np.zeros(int(codes.max(initial=0)) + 1, bool)
    alphabet = np.arange(len(table), dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    table[[found.start() for found in sign.finditer(alphabet)]] = True
    return np.flatnonzero(table[codes])


def matches_at(pattern: re.Pattern[str], text: str, offsets: Offsets) -> Iterator[re.Match[str]]:
    """The pattern is tried at these offsets only."""
    return filter(None, map(pattern.match, repeat(text), offsets.tolist()))


def _holders(offsets: Offsets, texts: Sequence[str], spacing: int) -> set[int]:
    ends = (np.fromiter(map(len, texts), np.intp, len(texts)) + spacing).cumsum()
    return set(np.flatnonzero(np.diff(offsets.searchsorted(ends), prepend=0)).tolist())


def holders_of(sign: re.Pattern[str], texts: Sequence[str]) -> set[int]:
    """The indexes of the texts that have the sign."""
    return _holders(offsets_of(sign, "".join(texts)), texts, 0)


def holders_of_clue(clue: re.Pattern[str], texts: Sequence[str], lead: str) -> set[int]:
    """The indexes of the texts in which a match starts, when each has `lead` before it."""
    starts = [found.start() for found in clue.finditer(lead.join(["", *texts]))]
    return _holders(np.array(starts, np.intp), texts, len(lead))
