"""Choices that are the same in every process and on every machine."""

from collections.abc import Sequence
from typing import TypeVar

from xxhash import xxh3_64_intdigest

T = TypeVar("T")


def stable_hash(key: str) -> int:
    return xxh3_64_intdigest(key.encode())


def pick(options: Sequence[T], key: str) -> T:
    return options[stable_hash(key) % len(options)]
