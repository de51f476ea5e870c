"""How likely a hemistich is in each meter.

A small network guesses what each letter sounds like. The forward algorithm then sums every reading that a meter's
chain accepts. `sounds` and `fit` take `xp`, which is NumPy here and PyTorch in the training script.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baligh.arabic.letters import MARKED_WORD

# A letter is silent, moving (1) or still (0); doubled (01); followed by an unwritten n or long vowel (10); or both.
SILENT, MOVING, STILL, DOUBLED, EXTENDED, BOTH = range(6)
# After a closed syllable only these can follow. They are outputs 6 to 8.
AFTER_CLOSED = (SILENT, MOVING, EXTENDED)
REACH = 5
TOKENS = 4 * 43
WORD_BUCKETS = 1 << 16
MAX_LETTERS = 48
DAMAGED = 1e-9  # the likelihood of a miscopied hemistich, so that one such does not outvote its bayt

_MIXERS = np.random.RandomState(0).randint(1, 1 << 30, MAX_LETTERS)


@dataclass(frozen=True)
class Letters:
    """Hemistichs as columns, padded with zeros at the top."""

    tokens: NDArray[np.int64]  # the letter, and whether it opens or ends a word
    words: NDArray[np.int64]  # a hash of the word and the letter's place in it


def spell(hemistich: str) -> str:
    """Arabic words only, with a detached و put back on its word."""
    return (" " + " ".join(MARKED_WORD.findall(hemistich.replace("ـ", "")))).replace(" و ", " و")[1:]


def encode(bare_hemistichs: Sequence[str]) -> Letters:
    """Each hemistich is spelled, has no diacritics, and has 1 to MAX_LETTERS letters."""
    codes = np.frombuffer(("\n" + "\n".join(bare_hemistichs) + "\n").encode("utf-16-le"), np.uint16).astype(np.int64)
    is_letter = codes > 0x620
    at = np.flatnonzero(is_letter)
    letters, opens, ends = codes[at] - 0x620, ~is_letter[at - 1], ~is_letter[at + 1]
    word_starts, word = np.flatnonzero(opens), np.cumsum(opens) - 1
    place = np.arange(len(at)) - word_starts[word]
    word_hash = np.add.reduceat(letters * _MIXERS[place], word_starts)
    column = np.cumsum(codes == 10)[at] - 1
    lengths = np.bincount(column)
    row = np.arange(len(at)) - np.cumsum(lengths)[column] + lengths.max()
    tokens, words = np.zeros((2, lengths.max(), len(lengths)), np.int64)
    tokens[row, column] = letters * 4 + opens * 2 + ends
    words[row, column] = (word_hash[word] + place * 7919) % 65521
    return Letters(tokens, words)


def _rows(xp: Any, table: Any, at: Any) -> Any:
    """NumPy takes rows several times as fast as it indexes them."""
    return table.take(at, 0) if xp is np else table[at]


def sounds(xp: Any, weights: Mapping[str, Any], tokens: Any, words: Any) -> Any:
    """Probabilities, by letter, output and hemistich."""
    rows, columns = tokens.shape
    margin = xp.zeros((REACH, columns), dtype=tokens.dtype)
    padded = xp.concatenate([margin, tokens, margin])
    windows = xp.stack([padded[shift : shift + rows] for shift in range(2 * REACH + 1)], 2)
    hidden = _rows(xp, weights["letters"], windows).reshape(rows * columns, -1)
    for layer in "12":
        hidden = hidden @ weights["w" + layer]
        hidden += weights["b" + layer]
        hidden *= hidden > 0
    scores = (hidden @ weights["w3"]).reshape(rows, columns, -1) + _rows(xp, weights["words"], words)
    scores += _rows(xp, weights["priors"], tokens)
    odds = xp.stack([*xp.exp(scores.clip(-12, 12)).swapaxes(1, 2)])
    after_open, after_closed = odds[:, :6], odds[:, 6:]
    return xp.concatenate([part / part.sum(1)[:, None] for part in (after_open, after_closed)], 1)


def fit(xp: Any, weights: Mapping[str, Any], letter_sounds: Any) -> Any:
    """Likelihood by place in the bayt (first or second), pattern and hemistich."""
    across = xp.ones_like(letter_sounds[0, :1])  # whole arrays multiply faster than broadcast ones
    short, long, double = (weights["moves"][:, move, None] * across for move in range(3))

    def advance(onto: Any, was_open: Any, was_closed: Any) -> Any:
        """Start a new syllable, which settles the length of the last."""
        onto[1:] += was_open[:-1] * short[:-1]
        onto[1:] += was_closed[:-1] * long[:-1]
        onto[2:] += was_closed[:-2] * double[:-2]
        return onto

    closed = weights["starts"][:, None] * across
    opened = closed * 0
    for silent, moving, still, doubled, extended, both, silent_c, moving_c, extended_c in letter_sounds:
        opened, closed = (
            advance(opened * silent + 1e-20, opened * moving, opened * doubled + closed * moving_c),
            advance(closed * silent_c + opened * still, opened * extended, opened * both + closed * extended_c),
        )  # the tiny term keeps numbers out of the slow subnormal range
    return weights["exits"] @ (opened + closed)
