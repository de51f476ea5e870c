"""Finding single characters in a whole book. NumPy is several times as fast as a regex's class."""

import re
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from baligh.arabic.letters import are_letters, codes_of

Offsets = NDArray[np.intp]


def offsets_of(sign: re.Pattern[str], text: str) -> Offsets:
    """Where `sign` is found: a pattern of one character that is neither a space nor an Arabic letter."""
    codes = codes_of(text)
    offsets = np.flatnonzero(~are_letters(codes) & (codes != ord(" ")))
    codes = codes[offsets]
    table = np.bincount(codes).astype(bool)
    table[table] = [bool(sign.match(chr(code))) for code in np.flatnonzero(table).tolist()]
    return offsets.compress(table[codes])


def matches_at(pattern: re.Pattern[str], text: str, offsets: Offsets) -> Iterator[re.Match[str]]:
    """The pattern is tried at these offsets only."""
    return filter(None, map(pattern.match, repeat(text), offsets.tolist()))


def holders_of(texts: Sequence[str], sign: re.Pattern[str], *clues: re.Pattern[str], lead: str = "") -> set[int]:
    """The indexes of the texts that have the sign, or a match of a clue. A clue sees `lead` before each text."""
    whole = lead.join(["", *texts])
    ends = (np.fromiter(map(len, texts), np.intp, len(texts)) + len(lead)).cumsum()
    clued = np.array([found.start() for clue in clues for found in clue.finditer(whole)], np.intp)
    return set(ends.searchsorted(np.concatenate([offsets_of(sign, whole), clued]), "right").tolist())
