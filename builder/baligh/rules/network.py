"""The scorer's networks. Each sees a few tokens, a rule and some numbers. scripts/scorer/ trains them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from baligh.rules.tokens import ECHOES, PLACES, Tokens
from baligh.rules.vocabulary import Ints
from baligh.rules.word_classes import CLASSES
from baligh.rules.word_types import LETTERS, LONGEST

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]
COMMON_WORDS = 1500
_BOOKS = (1, 3, 5, 9, 15, 21)  # a word is known by which of these its count of books reaches
_OF_A_WORD = (COMMON_WORDS + 1, *[LETTERS] * 4, LONGEST + 1, len(_BOOKS) + 1, len(_BOOKS) + 1, 2)
_OF_A_TOKEN = (len(CLASSES), len(PLACES) * len(ECHOES))
_OFFSETS = np.cumsum([0, *_OF_A_WORD, *_OF_A_TOKEN])
FACETS = int(_OFFSETS[-1])
_BATCH = 2048  # rows, so that their vectors stay in the processor's cache


class Inputs(NamedTuple):
    tokens: Ints  # a row of token numbers for each case
    rule: Ints
    numbers: Floats

    @classmethod
    def of(cls, tokens: Sequence[Ints], rule: Ints, numbers: Mapping[str, ArrayLike]) -> Self:
        columns = np.empty((len(numbers), len(rule)), np.float32)
        for column, values in zip(columns, numbers.values(), strict=True):
            column[:] = values
        return cls(np.stack(tokens, 1), rule, columns.T)


def size(count: ArrayLike) -> Floats:
    """A count, on a scale that suits a network."""
    return np.asarray(np.log1p(np.maximum(count, 0), dtype=np.float32) / 2)


class Facets(NamedTuple):
    """Rows of the embedding table: some for each different word, and some for each token."""

    of_words: NDArray[np.int16]
    of_tokens: NDArray[np.int16]
    word: Ints  # each token's

    @classmethod
    def of(cls, tokens: Tokens) -> Self:
        types, first = tokens.types, _OFFSETS[: len(_OF_A_WORD)]
        books = (np.searchsorted(_BOOKS, count, "right") for count in (types.books, types.core_books))
        of_words = np.column_stack([types.rank, types.spelling, *books, types.linked]) + first
        of_tokens = np.column_stack([tokens.word_class, tokens.place * len(ECHOES) + tokens.echo])
        return cls(of_words.astype(np.int16), (of_tokens + _OFFSETS[len(first) : -1]).astype(np.int16), tokens.type)

    def at(self, at: Ints) -> Ints:
        words = self.of_words.take(self.word.take(at, mode="clip"), 0)
        return np.concatenate([words, self.of_tokens.take(at, 0, mode="clip")], -1)


def embedded(table: Floats, facets: Facets) -> Floats:
    vectors: Floats = reduce(iadd, (table.take(column, 0) for column in facets.of_words.T)).take(facets.word, 0)
    for column in facets.of_tokens.T:
        vectors += table.take(column, 0)
    return vectors


@dataclass(frozen=True)
class Network:
    weights: Weights
    name: str
    vectors: Floats  # of every token

    def __call__(self, inputs: Inputs) -> Floats:
        """Logits, a row for each case."""
        of_tokens, of_rule, of_numbers, inner, inner_bias, outer, outer_bias = (
            self.weights[f"{self.name}.{part}"]
            for part in ("tokens", "rule", "numbers", "inner", "inner_bias", "outer", "outer_bias")
        )
        logits = np.empty((len(inputs.rule), len(outer_bias)), np.float32)
        for first in range(0, len(logits), _BATCH):
            rows = slice(first, first + _BATCH)
            hidden = self.vectors.take(inputs.tokens[rows], 0, mode="clip").reshape(-1, len(of_tokens)) @ of_tokens
            hidden += of_rule.take(inputs.rule[rows], 0)
            hidden += inputs.numbers[rows] @ of_numbers
            hidden = np.maximum(hidden, 0, out=hidden) @ inner + inner_bias
            logits[rows] = np.maximum(hidden, 0, out=hidden) @ outer + outer_bias
        return logits


def chance(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits.clip(-30, 30))))
