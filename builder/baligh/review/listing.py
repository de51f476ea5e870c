"""Rows that can be filtered, searched, counted and paged through."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from baligh.review.search import Haystack

PAGE = 50
Flags = NDArray[np.bool_]


class Listing:
    def __init__(self, facets: Mapping[str, pa.Array], texts: Iterable[str]) -> None:
        encoded = {name: column.cast(pa.string()).fill_null("").dictionary_encode() for name, column in facets.items()}
        self._facets = {name: (one.indices.to_numpy(), one.dictionary.to_pylist()) for name, one in encoded.items()}
        self._holding = lru_cache(16)(Haystack(texts).holding)

    def set(self, name: str, codes: NDArray[np.integer[Any]], values: list[str]) -> None:
        self._facets[name] = codes, values

    def chosen(self, filters: Mapping[str, str], within: Flags) -> Flags:
        """A record made of several claims has each one's rule, joined by +."""
        chosen = within & self._holding(filters["q"]) if filters.get("q", "").strip() else within.copy()
        for name, (codes, values) in self._facets.items():
            if wanted := filters.get(name):
                chosen &= np.array([wanted in value.split("+") for value in values], bool)[codes]
        return chosen

    def count(self, name: str, chosen: Flags) -> dict[str, int]:
        """Of one facet's values, commonest first."""
        (codes, values), counts = self._facets[name], Counter[str]()
        for value, count in zip(values, np.bincount(codes[chosen], minlength=len(values)).tolist(), strict=True):
            for part in set(value.split("+")) if value and count else ():
                counts[part] += count
        return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))

    def counts(self, filters: Mapping[str, str], within: Flags) -> dict[str, dict[str, int]]:
        """What each value would find in the place of its facet's present one."""
        chosen = self.chosen(filters, within)
        return {
            name: self.count(name, self.chosen({**filters, name: ""}, within) if filters.get(name) else chosen)
            for name in self._facets
        }


def window(rows: NDArray[np.int64], wanted: int | None, filters: Mapping[str, str]) -> tuple[int, list[int]]:
    """The page that has the wanted row, or else the one asked for; and its offset."""
    places = np.flatnonzero(rows == (-1 if wanted is None else wanted))
    place = int(places[0]) if len(places) else min(max(int(filters.get("offset") or 0), 0), max(len(rows) - 1, 0))
    offset = place // PAGE * PAGE
    return offset, rows[offset : offset + PAGE].tolist()
