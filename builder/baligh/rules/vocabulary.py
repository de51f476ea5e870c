"""What the catalogue's books know of words, as hashes: which are real or common, and what they are said to mean."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

Ints = NDArray[np.int64]


def keys_of_bytes(words: Iterable[bytes]) -> Ints:
    """31 bits each, which leaves room for a token's number beside one."""
    return np.fromiter(map(xxh32_intdigest, words), np.int64) >> 1


def keys_of(words: Iterable[str]) -> Ints:
    return keys_of_bytes(map(str.encode, words))


def paired(first: Ints, second: Ints) -> Ints:
    return (first * 1_000_003 + second) % 2_147_483_647


def places_in(ordered: Ints, keys: Ints) -> Ints:
    """`searchsorted`, which is so much faster for keys in order that it pays to sort them."""
    order, places = keys.argsort(None), np.empty(keys.size, np.int64)
    places[order] = np.searchsorted(ordered, keys.ravel()[order])
    return places.reshape(keys.shape)


@dataclass(frozen=True)
class Table:
    keys: Ints  # sorted
    values: Ints

    def __getitem__(self, keys: Ints) -> Ints:
        """Zero for a key that it lacks."""
        if not len(self.keys):
            return np.zeros_like(keys)
        at = places_in(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.values[at], 0)


@dataclass(frozen=True)
class Vocabulary:
    common: Table  # the rank, from 1, of each of the commonest words
    # The rest count books, and hold only what two or more have.
    words: Table
    cores: Table
    defined: Table  # that define a word
    senses: Table  # that define a word by one of a given root

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray[np.generic]]) -> Self:
        def table(name: str) -> Table:
            return Table(arrays[f"{name}.steps"].cumsum(dtype=np.int64), arrays[f"{name}.values"].astype(np.int64))

        return cls(*(table(field.name) for field in fields(cls)))

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        """Keys are stored as their differences, which compress."""
        found: dict[str, NDArray[np.generic]] = {}
        for name, table in vars(self).items():
            found[f"{name}.steps"] = np.diff(table.keys, prepend=0).astype(np.uint32)
            found[f"{name}.values"] = table.values.astype(np.uint16)
        return found
