"""A training mix: each fact once, and then the caller's weights."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from datasets import Dataset

from baligh.errors import BalighError
from baligh.loading.forms import each_fact_once
from baligh.loading.lessons import lessons_of
from baligh.loading.weights import of_each_record, understood


def _table(records: Dataset) -> pa.Table:
    """After a filter or a shuffle, `records[:]` gathers row by row, which is ten times as slow as the whole mix."""
    table = records.data.table.select([name for name in ("task", "book_slug", "meta") if name in records.column_names])
    return table if records._indices is None else table.take(records._indices.column(0))


def mix(records: Dataset, given: Mapping[str, float] | None, seed: int, once: bool | None) -> Dataset:
    if not isinstance(records, Dataset) or "task" not in records.column_names:
        raise BalighError('mix() takes one split of records, with its `task` column, as from load(split="train").')
    lessons = lessons_of(_table(records))
    weights, random = understood(given or {}, lessons), np.random.default_rng(seed)
    each = of_each_record(weights, lessons)
    rows = np.flatnonzero(each).tolist()  # first, so that a fact loses only the forms that are left out
    if once or (once is None and not weights["task"]):
        rows = each_fact_once(lessons, rows, random)
    alike = defaultdict(list)
    for row, weight in zip(rows, each[rows].tolist(), strict=True):
        alike[lessons.tasks[row], weight].append(row)
    drawn = [np.resize(random.permutation(part), round(len(part) * weight)) for (_, weight), part in alike.items()]
    return records.select(random.permutation(np.concatenate(drawn)) if drawn else [])
