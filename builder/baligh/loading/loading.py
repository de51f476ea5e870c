"""Reading a release for training."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from datasets import Dataset, DatasetDict

from baligh.arabic.letters import plain
from baligh.errors import BalighError
from baligh.loading.location import Location
from baligh.loading.names import KINDS, SUBJECTS, Names, chosen
from baligh.records import TASKS
from baligh.release import manifest
from baligh.release.facts import Shard
from baligh.resources import settings


@dataclass(frozen=True)
class Filters:
    books: Names = None
    tasks: Names = None
    personas: Names = None
    subjects: Names = None
    kinds: Names = None
    poets: Names = None
    min_fidelity: float | None = None
    min_confidence: float | None = None


def shards_of(location: Location, config: str) -> dict[str, list[Shard]]:
    configs = manifest.configs(location.manifest)
    chosen("config", config, configs)
    return configs[config]


def _spellings(poets: Names, paths: list[Path]) -> list[str] | None:
    """Editions differ in a name's vowels and hamzas."""
    if poets is None:
        return None
    columns = (pq.ParquetFile(path).read(["meta.poet"]).flatten()["meta.poet"] for path in paths)
    known = {name for column in columns for name in column.unique().drop_null().to_pylist()}
    wanted = {plain(name): name for name in ([poets] if isinstance(poets, str) else poets)}
    found = {plain(name) for name in known}
    chosen("poet", [name for key, name in wanted.items() if key not in found], sorted(known))
    return sorted(name for name in known if plain(name) in wanted)


def _condition(filters: Filters, paths: list[Path]) -> pc.Expression:
    one_of = {
        "persona": chosen("persona", filters.personas, settings("personas")),
        "subject": chosen("subject", filters.subjects, SUBJECTS),
        "fact_kind": chosen("kind of fact", filters.kinds, KINDS),
        "poet": _spellings(filters.poets, paths),
    }
    least = {"fidelity": filters.min_fidelity, "confidence": filters.min_confidence}
    tests = {k: pc.field("meta", k).isin(pa.array(v, pa.string())) for k, v in one_of.items() if v is not None}
    tests |= {key: pc.field("meta", key) >= value for key, value in least.items() if value is not None}
    wanted = pc.scalar(True)
    for key, test in tests.items():
        if key not in pq.read_schema(paths[0]).field("meta").type.names:
            raise BalighError(f"This release is older than `meta.{key}`. Leave that filter out, or build it again.")
        wanted &= test
    return wanted


def _without_system_turn(table: pa.Table) -> pa.Table:
    if "messages" not in table.column_names:
        return table
    return table.set_column(table.schema.get_field_index("messages"), "messages", pc.list_slice(table["messages"], 1))


def load(
    release: str | Path, revision: str | None, config: str, split: str | None, filters: Filters, system: bool
) -> DatasetDict | Dataset:
    location = Location(release, revision)
    splits = shards_of(location, config)
    chosen("split", split, splits)
    books, tasks = chosen("book", filters.books, location.manifest["books"]), chosen("task", filters.tasks, TASKS)
    has_records = next(iter(splits.values()))[0]["task"] in TASKS
    if not has_records and filters != Filters(books=filters.books):
        raise BalighError(f"`{config}` has its own columns, and can be filtered only by book. Leave the others out.")
    names = {
        name: [
            s["path"] for s in shards if (books is None or s["book"] in books) and (tasks is None or s["task"] in tasks)
        ]
        for name, shards in splits.items()
        if split in (None, name)
    }
    paths = {name: location.paths(part) for name, part in names.items() if part}
    wanted = _condition(filters, [path for part in paths.values() for path in part]) if paths else None
    loaded: dict[str, Dataset] = {}
    for name, part in paths.items():
        if len(table := pa.concat_tables(pq.read_table(path, filters=wanted) for path in part)):
            fingerprint = hashlib.sha256(repr([names[name], filters, system]).encode()).hexdigest()[:16]
            loaded[name] = Dataset(
                table if system else _without_system_turn(table), split=name, fingerprint=fingerprint
            )
    if not loaded:
        raise BalighError(f"No record of `{config}` passes these filters. Loosen them.")
    return loaded[split] if split else DatasetDict(loaded)
