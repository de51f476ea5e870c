"""Choices that are the same in every process and on every machine."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import TypeVar

T = TypeVar("T")


def stable_hash(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest())


def pick(options: Sequence[T], key: str) -> T:
    return options[stable_hash(key) % len(options)]
