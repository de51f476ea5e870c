"""Weights by task, book, subject and kind of fact."""

import math
from collections.abc import Collection, Mapping
from numbers import Real
from statistics import fmean

import numpy as np

from baligh.errors import BalighError
from baligh.loading.lessons import Lessons
from baligh.loading.names import KINDS, SUBJECTS, chosen
from baligh.records import TASKS

Weights = dict[str, dict[str, float]]  # by `task`, `book`, `subject` or `kind`, and then by name


def _meant(key: str, known: Mapping[str, Collection[str]]) -> tuple[str, str]:
    what, colon, name = key.partition(":")
    if colon:
        chosen("sort of weight", what, known)
        chosen(what, name, known[what])
        return what, name
    chosen("task, book, subject or kind of fact", key, [name for names in known.values() for name in names])
    sorts = [what for what, names in known.items() if key in names]
    if sorts[0] != "task" and len(sorts) > 1:  # `gloss` is a kind of fact too, but has always meant the task
        raise BalighError(f"`{key}` is a {sorts[0]} and a {sorts[1]}. Write `{sorts[0]}:{key}` or `{sorts[1]}:{key}`.")
    return sorts[0], key


def understood(given: Mapping[str, float], lessons: Lessons) -> Weights:
    known = {"task": TASKS, "book": sorted(filter(None, set(lessons.books))), "subject": SUBJECTS, "kind": KINDS}
    weights: Weights = {what: {} for what in known}
    for key, weight in given.items():
        what, name = _meant(str(key), known)
        if not (isinstance(weight, Real) and 0 <= weight < math.inf):
            raise BalighError(f"The weight of `{key}` must be a number, and cannot be negative. Use 0 to leave it out.")
        weights[what][name] = float(weight)
    return weights


def _by_kind(weights: Mapping[str, float], lessons: Lessons) -> list[float]:
    """A record of several facts has no kind. It takes their mean weight, or 0 if one of them is to be left out."""
    kind_of = {facts[0]: kind for facts, kind in zip(lessons.facts, lessons.kinds, strict=True) if kind and facts}
    found = []
    for facts, kind in zip(lessons.facts, lessons.kinds, strict=True):
        parts = [weights.get(name, 1) for name in ([kind] if kind else map(kind_of.get, facts)) if name] or [1]
        found.append(round(fmean(parts), 2 if len(parts) > 1 else 12) * all(parts))
    return found


def of_each_record(weights: Weights, lessons: Lessons) -> np.ndarray:
    product = np.array(_by_kind(weights["kind"], lessons)) if weights["kind"] else np.ones(len(lessons.tasks))
    for what, names in (("task", lessons.tasks), ("book", lessons.books), ("subject", lessons.subjects)):
        if weights[what]:
            product *= [weights[what].get(name or "", 1) for name in names]
    return product
