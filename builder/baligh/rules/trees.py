"""Boosted trees, for a second opinion on what the last network finds likely. They err in other places than it does."""

import numpy as np

from baligh.rules.network import Facets, Floats, Inputs, Weights
from baligh.rules.vocabulary import Ints

_RANK, _LENGTH, _BOOKS, _LINKED, _CLASS, _PLACE = 0, 5, 6, 8, 9, 10  # facets of a token
_TERM_AND_SENSE = [4, 5, 8, 9, 11]  # among the tokens of the evidence
_BATCH = 256


def columns(facets: Ints, rule: Ints, numbers: Floats, task: Ints) -> tuple[Floats, int]:
    """A row a case, and how many of the first columns are amounts. The rest are names."""
    amounts: list[Floats | Ints] = [numbers, *(facets[:, _TERM_AND_SENSE, facet] for facet in (_RANK, _LENGTH, _BOOKS))]
    names = [task[:, None], rule[:, None], *(facets[:, :, facet] for facet in (_CLASS, _PLACE, _LINKED))]
    return np.concatenate([*amounts, *names], 1, dtype=np.float32), sum(part.shape[1] for part in amounts)


def votes(weights: Weights, cases: Floats) -> Floats:
    """A logit a case. Each level of a tree asks one question: whether some column lies in some range."""
    column, asked = (weights[f"trees.{part}"].astype(np.intp) for part in ("column", "questions"))
    low, high, leaves = weights["trees.low"][:, None], weights["trees.high"][:, None], weights["trees.leaves"]
    first_leaf, found = np.arange(0, leaves.size, leaves.shape[1])[:, None], np.empty(len(cases), np.float32)
    for first in range(0, len(cases), _BATCH):
        values = np.ascontiguousarray(cases[first : first + _BATCH].T).take(column, 0)
        answers = ((values > low) & (values <= high)).view(np.uint8)
        leaf = np.zeros((len(leaves), answers.shape[1]), np.uint8)
        for questions in asked.T[::-1]:
            leaf += leaf
            leaf += answers.take(questions, 0)
        found[first : first + _BATCH] = leaves.take(leaf + first_leaf).sum(0)
    return found


def votes_on(weights: Weights, facets: Facets, inputs: Inputs, rows: Ints, tasks: Ints) -> Floats:
    """Of some rows of the evidence, a few at a time, so that their cases stay in the processor's cache."""
    found = np.empty(len(rows), np.float32)
    for first in range(0, len(rows), _BATCH):
        some, task = rows[first : first + _BATCH], tasks[first : first + _BATCH]
        cases = columns(facets.at(inputs.tokens[some]), inputs.rule[some], inputs.numbers[some], task)[0]
        found[first : first + _BATCH] = votes(weights, cases)
    return found
