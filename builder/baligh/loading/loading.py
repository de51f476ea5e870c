"""Reading a release for training."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from datasets import Dataset, DatasetDict

from baligh.errors import BalighError
from baligh.loading.location import Location
from baligh.records import TASKS
from baligh.release import manifest
from baligh.release.facts import Shard
from baligh.resources import settings

# A gloss's answer is a few words, and the same gloss also stands in `qa`.
BALANCED = {"gloss": 0.2, "gloss_context": 0.3, "gloss_reverse": 0.5, "qa": 0.7}


def _chosen(kind: str, given: str | Sequence[str] | None, known: Collection[str]) -> list[str] | None:
    names = [given] if isinstance(given, str) else given
    if unknown := [name for name in names or () if name not in known]:
        raise BalighError(f"There is no {kind} `{unknown[0]}` here. Choose from: {', '.join(known)}.")
    return None if names is None else list(names)


def shards_of(location: Location, config: str) -> dict[str, list[Shard]]:
    configs = manifest.configs(location.manifest)
    _chosen("config", config, configs)
    return configs[config]


def load(
    release: str | Path,
    revision: str | None,
    config: str,
    split: str | None,
    books: str | Sequence[str] | None,
    tasks: str | Sequence[str] | None,
    personas: str | Sequence[str] | None,
    min_fidelity: float | None,
) -> DatasetDict | Dataset:
    location = Location(release, revision)
    splits = shards_of(location, config)
    _chosen("split", split, splits)
    books, tasks = _chosen("book", books, location.manifest["books"]), _chosen("task", tasks, TASKS)
    personas = _chosen("persona", personas, settings("personas"))
    if config in (manifest.POEMS, manifest.VERSES) and (tasks or personas or min_fidelity is not None):
        raise BalighError(f"`{config}` has no task, persona or fidelity to filter by. Leave those filters out.")
    wanted = pc.scalar(True)
    if personas is not None:
        wanted &= pc.field("meta", "persona").isin(pa.array(personas, pa.string()))
    if min_fidelity is not None:
        wanted &= pc.field("meta", "fidelity") >= min_fidelity
    loaded: dict[str, Dataset] = {}
    for name, shards in splits.items():
        paths = [
            s["path"] for s in shards if (books is None or s["book"] in books) and (tasks is None or s["task"] in tasks)
        ]
        if paths and split in (None, name):
            table = pa.concat_tables(pq.read_table(path, filters=wanted) for path in location.paths(paths))
            fingerprint = hashlib.sha256(repr([paths, personas, min_fidelity]).encode()).hexdigest()[:16]
            loaded |= {name: Dataset(table, split=name, fingerprint=fingerprint)} if len(table) else {}
    if not loaded:
        raise BalighError(f"No record of `{config}` passes these filters. Loosen them.")
    return loaded[split] if split else DatasetDict(loaded)


def mix(records: Dataset, weights: Mapping[str, float] | None, seed: int) -> Dataset:
    weights = BALANCED if weights is None else weights
    _chosen("task", list(weights), TASKS)
    if min(weights.values(), default=0) < 0:
        raise BalighError("A task's weight cannot be negative. Use 0 to leave the task out.")
    random, tasks = np.random.default_rng(seed), np.array(records.with_format("arrow")[:]["task"].to_pylist())
    chosen = []
    for task in np.unique(tasks):
        rows = random.permutation(np.flatnonzero(tasks == task))
        chosen.append(np.resize(rows, round(len(rows) * weights.get(task, 1))))
    return records.select(random.permutation(np.concatenate(chosen)))
