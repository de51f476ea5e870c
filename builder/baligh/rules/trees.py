"""Boosted trees, for a second opinion on what the last network finds likely. They err in other places than it does."""

import numpy as np

from baligh.rules.network import Floats, Weights
from baligh.rules.vocabulary import Ints

_RANK, _LENGTH, _BOOKS, _LINKED, _CLASS, _PLACE = 0, 5, 6, 8, 9, 10  # facets of a token
_TERM_AND_SENSE = [4, 5, 8, 9, 11]  # among the tokens of the evidence
_BATCH = 512


def columns(facets: Ints, rule: Ints, numbers: Floats, task: Ints) -> tuple[Floats, int]:
    """A row a case, and how many of the first columns are amounts. The rest are names."""
    amounts = np.column_stack([numbers, *(facets[:, _TERM_AND_SENSE, facet] for facet in (_RANK, _LENGTH, _BOOKS))])
    names = (facets[:, :, facet] for facet in (_CLASS, _PLACE, _LINKED))
    return np.column_stack([amounts, task, rule, *names]).astype(np.float32), amounts.shape[1]


def votes(weights: Weights, cases: Floats) -> Floats:
    """A logit a case. Each level of a tree asks one question: whether some column lies in some range."""
    column, asked = (weights[f"trees.{part}"].astype(np.intp) for part in ("column", "questions"))
    low, high, leaves = weights["trees.low"][:, None], weights["trees.high"][:, None], weights["trees.leaves"]
    first_leaf, found = np.arange(0, leaves.size, leaves.shape[1])[:, None], np.empty(len(cases), np.float32)
    for first in range(0, len(cases), _BATCH):
        values = cases[first : first + _BATCH].T[column]
        answers = ((values > low) & (values <= high)).view(np.uint8)
        leaf = sum(answers[questions] * np.uint8(1 << level) for level, questions in enumerate(asked.T))
        found[first : first + _BATCH] = leaves.take(leaf + first_leaf).sum(0)
    return found
