"""Recurrent networks that read a whole bayt, with whatever diacritics it has, and name its pattern or call it prose.

The quick judge reads every bayt. The careful one is for those left in doubt, and also says how each letter sounds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from baligh.arabic.prosody.meters import PATTERNS
from baligh.arabic.prosody.network import BOTH, SILENT, STILL

Floats = NDArray[np.float32]
Weights = dict[str, Floats]
QUICK, CAREFUL = "quick", "careful"
PROSE = len(PATTERNS)  # the last class
MAX_LETTERS = 96
STRIDE = 2  # letters to a step
PADDED_TO = 4  # a bayt's padding depends on its own length alone, so its neighbours cannot change its result
TOKENS, MARKINGS, WORD_BUCKETS = 43 * 8, 16, 65521
SHADDA = 8  # a marking is this or 0, plus one of the seven vowel signs or 0
_MARKING = np.zeros(0x700, np.uint8)
_MARKING[0x64B:0x653] = 1, 2, 3, 4, 5, 6, SHADDA, 7
_MIXERS = np.random.RandomState(0).randint(1, 1 << 30, MAX_LETTERS)
WORDS_KEPT = 0.6  # in training, where the rest are hidden so that new words can be read too
_BATCH = 128
_FATHA, _DAMMA, _KASRA = 4, 5, 6  # as markings
_AGAINST_THE_VOWELS = 2.0  # less than a break costs, since a printed vowel may be wrong


@dataclass(frozen=True)
class Batch:
    """Bayts of about one length. The arrays are by letter and bayt, with zeros below each bayt's end."""

    indexes: NDArray[np.intp]
    tokens: NDArray[np.int64]  # the letter, and whether it opens a word, ends one and ends a hemistich
    markings: NDArray[np.int64]
    words: NDArray[np.int64]  # a hash of the word and the letter's place in it


def batches(bayts: Sequence[tuple[str, str]], size: int = _BATCH) -> Iterator[Batch]:
    """The hemistichs are spelled. A bayt with no letters, or with more than MAX_LETTERS, is left out."""
    text = "\n" + "".join([f"{first}|{second}\n" for first, second in bayts])
    codes = np.frombuffer(text.encode("utf-16-le"), np.uint16)
    kept = np.flatnonzero(codes < 0x64B)
    signs = _MARKING[codes]
    vowels, shaddas = np.maximum.reduceat(signs & 7, kept), np.maximum.reduceat(signs & SHADDA, kept)
    codes = codes[kept].astype(np.int64)
    is_letter = codes > 0x620
    at = np.flatnonzero(is_letter)
    if not len(at):
        return
    letters, opens, ends = codes[at] - 0x620, ~is_letter[at - 1], ~is_letter[at + 1]
    word_starts, word = np.flatnonzero(opens), np.cumsum(opens) - 1
    place = np.minimum(np.arange(len(at)) - word_starts[word], MAX_LETTERS - 1)
    word_hash = np.add.reduceat(letters * _MIXERS[place], word_starts)
    columns = np.zeros((3, len(at) + 1), np.int64)  # the last is the padding
    columns[0, :-1] = letters * 8 + opens * 4 + ends * 2 + (ends & (codes[at + 1] != ord(" ")))
    columns[1, :-1] = (vowels | shaddas)[at]
    columns[2, :-1] = (word_hash[word] + place * 7919) % (WORD_BUCKETS - 1) + 1
    bounds = np.searchsorted(at, np.flatnonzero(codes == ord("\n")))
    lengths = np.diff(bounds)
    heights = -(-lengths // PADDED_TO) * PADDED_TO
    for height in sorted({*heights.tolist()} & {*range(1, MAX_LETTERS + 1)}):
        alike, rows = np.flatnonzero(heights == height), np.arange(height)[:, None]
        for indexes in np.array_split(alike, -(-len(alike) // size)):
            yield Batch(indexes, *columns[:, np.where(rows < lengths[indexes], bounds[indexes] + rows, -1)])


@cache
def _weights(judge: str) -> Weights:
    """From PyTorch's layout to one in which a step of both directions is a few whole-array operations."""
    with np.load(Path(__file__).with_name(f"{judge}.npz")) as stored:
        found = {name: stored[name].astype(np.float32) for name in stored.files}
    if judge == CAREFUL:  # it would trust its words too far, now that none is hidden; the quick one needs them more
        found["words.weight"] *= np.float32(WORDS_KEPT)
    hidden = found["lstm.weight_hh_l0"].shape[1]
    # The gates are input, forget, cell and output. A sigmoid is (1 + tanh(x / 2)) / 2, so one tanh serves all four.
    halved = np.array([0.5, 0.5, 1, 0.5], np.float32)[:, None, None]
    for layer in range(sum(name.startswith("lstm.weight_hh") for name in found) // 2):
        both = [
            np.column_stack([found[f"lstm.{part}_l{layer}{way}"] for part in ("weight_ih", "weight_hh", "bias_ih")])
            for way in ("", "_reverse")
        ]
        for matrix, way in zip(both, ("", "_reverse"), strict=True):
            matrix[:, -1] += found[f"lstm.bias_hh_l{layer}{way}"]
        found[f"gates.{layer}"] = np.ascontiguousarray((np.reshape(both, (2, 4, hidden, -1)) * halved).swapaxes(2, 3))
    return found


def _linear(weights: Weights, name: str, inputs: Floats) -> Floats:
    outputs = inputs.reshape(-1, inputs.shape[-1]) @ weights[f"{name}.weight"].T
    outputs += weights[f"{name}.bias"]
    return outputs.reshape(*inputs.shape[:-1], -1)


def _lstm(gates: Floats, inputs: Floats) -> Floats:
    steps, count, width = inputs.shape
    hidden = gates.shape[-1]
    outputs = np.empty((steps, count, 2 * hidden), np.float32)
    fed = np.zeros((2, 1, count, width + hidden + 1), np.float32)  # by direction: the input, the last state, and 1
    fed[..., -1] = 1
    cell, state = np.zeros((2, count, hidden), np.float32), fed[:, 0, :, width:-1]
    for step in range(steps):
        fed[0, 0, :, :width], fed[1, 0, :, :width] = inputs[step], inputs[-1 - step]
        opened = fed @ gates
        np.tanh(opened, out=opened)
        admit, keep, new, show = opened.swapaxes(0, 1)
        cell = (cell * (keep + 1) + new * (admit + 1)) * 0.5
        state[:] = np.tanh(cell) * (show + 1) * 0.5
        outputs[step, :, :hidden], outputs[-1 - step, :, hidden:] = state
    return outputs


def _read(weights: Weights, batch: Batch) -> tuple[Floats, Floats]:
    """By step and bayt: what the letters nearby show, and what the whole bayt does."""
    height, count = batch.tokens.shape
    letters = weights["tokens.weight"][batch.tokens] + weights["markings.weight"][batch.markings]
    letters = np.concatenate([letters, weights["words.weight"][batch.words] * (batch.words > 0)[..., None]], 2)
    width = letters.shape[2]
    window = weights["dense.0.weight"].shape[1] // width
    margin = (window - STRIDE) // 2
    padded = np.zeros((count, height + 2 * margin, width), np.float32)
    padded[:, margin:-margin] = letters.swapaxes(0, 1)
    near = sliding_window_view(padded.reshape(count, -1), window * width, 1)[:, :: STRIDE * width].swapaxes(0, 1)
    for layer in range(sum(name.startswith("dense.") for name in weights) // 2):
        near = np.maximum(_linear(weights, f"dense.{layer}", near), 0)
    states = near
    for layer in range(sum(name.startswith("gates.") for name in weights)):
        states = _lstm(weights[f"gates.{layer}"], states)
    return near, states


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)), np.float32)


def shares() -> Floats:
    """How often each class came up in training."""
    return _weights(QUICK)["shares"]


def hear(judge: str, bayts: Sequence[tuple[str, str]]) -> Floats:
    """Log-probabilities, by bayt and class. What is too long for a bayt is prose."""
    weights = _weights(judge)
    found = np.full((len(bayts), PROSE + 1), -30, np.float32)
    found[:, PROSE] = 0
    for batch in batches(bayts):
        summary = np.maximum(_linear(weights, "summary", _read(weights, batch)[1].mean(0)), 0)
        found[batch.indexes] = log_softmax(_linear(weights, "patterns", summary))
    return found


def _heed_vowels(logs: Floats, batch: Batch) -> None:
    """A letter with a vowel is not still. An alif is not silent between a fatḥa and a vowel, save in the article."""
    tokens, markings = batch.tokens.T, batch.markings.T
    has_vowel = np.isin(markings, (_FATHA, _DAMMA, _KASRA))
    logs[has_vowel, STILL] -= _AGAINST_THE_VOWELS
    is_inner_alif, is_lam = tokens == (ord("ا") - 0x620) * 8, tokens // 8 == ord("ل") - 0x620
    is_long = (markings == _FATHA)[:, :-2] & is_inner_alif[:, 1:-1] & (has_vowel & ~is_lam)[:, 2:]
    logs[:, 1:-1][is_long, SILENT] -= _AGAINST_THE_VOWELS


def sounds(bayts: Sequence[tuple[str, str]]) -> dict[int, Floats]:
    """For each bayt, by its index: log-probabilities by letter and by the outputs of `network`. Padding follows."""
    weights, found = _weights(CAREFUL), dict[int, Floats]()
    for batch in batches(bayts):
        near, states = _read(weights, batch)
        scores = _linear(weights, "sounds", np.concatenate([states, near], 2)).swapaxes(0, 1)
        parts = np.split(scores.reshape(len(scores), len(batch.tokens), -1), [BOTH + 1], 2)
        logs = np.concatenate([*map(log_softmax, parts)], 2)
        _heed_vowels(logs, batch)
        found |= zip(batch.indexes.tolist(), logs, strict=True)
    return found
