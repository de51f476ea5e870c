"""Choosing one form for each fact: a question, a gloss, a turn of a dialogue or a part of a commentary."""

from collections import Counter

import numpy as np

from baligh.loading.lessons import Lessons

_REPEATS_ALLOWED = 0.15  # for each fact, in order to keep passages whose claims another form has taken


def _turns(lessons: Lessons, rows: list[int], random: np.random.Generator) -> list[int]:
    """The order in which records are offered. Tasks take turns, so a rare one is not crowded out by a common one."""
    tasks = [lessons.tasks[row] for row in rows]
    sizes = Counter(tasks)
    times = random.random(len(rows)) * [sizes[task] for task in tasks]
    return [rows[at] for at in np.argsort(times, kind="stable").tolist()]


def each_fact_once(lessons: Lessons, rows: list[int], random: np.random.Generator) -> list[int]:
    """First the records that repeat nothing. Then those that hold a fact still untaught, or else a passage."""
    facts, passages = lessons.facts, lessons.passages
    taught, shown, kept, passed_over = set[int](), set[int | None](), list[int](), list[int]()

    def has_new_passage(row: int) -> bool:
        return passages[row] is not None and passages[row] not in shown

    def keep(row: int) -> None:
        taught.update(facts[row])
        shown.add(passages[row])
        kept.append(row)

    for row in _turns(lessons, rows, random):
        if taught.isdisjoint(facts[row]) and (passages[row] is None or has_new_passage(row)):
            keep(row)
        else:
            passed_over.append(row)
    left = [row for row in passed_over if has_new_passage(row) or not taught.issuperset(facts[row])]
    allowance = _REPEATS_ALLOWED * len(taught)
    for row in sorted(left, key=lambda row: len(taught.intersection(facts[row]))):
        repeats = len(taught.intersection(facts[row]))
        if repeats < len(facts[row]) or (has_new_passage(row) and repeats <= allowance):
            keep(row)
            allowance -= repeats
    return sorted(kept)
