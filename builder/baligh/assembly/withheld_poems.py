"""Poems that would leak between splits wait in books/poems/, and return when they no longer would."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from baligh.checks import poem_leaks
from baligh.release import manifest
from baligh.release.facts import Manifest, Shard
from baligh.release.manifest import POEMS
from baligh.release.shards import read_shard, write_shard

Poems = tuple[Mapping[str, Any], list[Shard]]
APART = "no hemistich in another split, of the poems or of a book"
_FOLDER = f"books/{POEMS}"


def stored_files(listed: Manifest) -> list[tuple[str, str]]:
    """The split and path of each file of poems, withheld or not."""
    shards = [shard["path"] for shard in manifest.shards_of(listed, POEMS, POEMS)]
    return [(_split_of(name), name) for name in (*shards, *manifest.files_of(listed, POEMS))]


def steps_before(facts: Mapping[str, Any]) -> list[Any]:
    return [step for step in facts["lineage"] if step[0] != APART]


def _split_of(name: str) -> str:
    return Path(name).name.partition("-")[0]


def _origins(staged: Path, shards: Iterable[Shard], has_model: bool) -> Iterator[tuple[str, str, str]]:
    """Each poem's meter, where that came from, and who described it."""
    for shard in shards:
        columns = ["base_meter", "meter_source", "enhanced_description", "description"]
        for row in pq.ParquetFile(staged / shard["path"]).read(columns).to_pylist():
            text = row["enhanced_description"]
            is_written = has_model and text != str(row.get("description")).strip()
            yield (
                row["base_meter"],
                row["meter_source"],
                "none" if text is None else "model" if is_written else "source",
            )


def _recounted(staged: Path, facts: Mapping[str, Any], shards: list[Shard], withheld: int) -> dict[str, Any]:
    origins = [*_origins(staged, shards, bool(facts["model"]))]
    meters, sources, described = (Counter(origin[at] for origin in origins) for at in range(3))
    return {
        **facts,
        "rows": len(origins),
        "withheld": withheld,
        "lineage": [*steps_before(facts), [APART, len(origins)]],
        "meters": dict(meters),
        "scanned": sources["scanned"],
        "descriptions": {origin: described[origin] for origin in ("model", "source", "none")},
    }


def settle(staged: Path, poems: Poems, slugs: Iterable[str]) -> Poems:
    """Sort the staged poems anew, against one another and the staged books. No poem changes its split."""
    facts, listed = poems[0], {staged / shard["path"]: shard for shard in poems[1]}
    paths = [*listed, *sorted((staged / _FOLDER).glob("*.parquet"))]
    keys = [
        (_split_of(path.name), poem_leaks.keys_of(verses))
        for path in paths
        for verses in pq.ParquetFile(path).read(["poem verses"])[0].to_pylist()
    ]
    leaks = iter(poem_leaks.leaking(staged, slugs, keys))
    shards, withheld = [], defaultdict(list)
    for path in paths:
        goes, split = [next(leaks) for _ in range(pq.read_metadata(path).num_rows)], _split_of(path.name)
        if path in listed and not any(goes):
            shards.append(listed[path])
            continue
        table = read_shard(path)
        path.unlink()
        if not all(goes):
            shards.append(write_shard(staged, POEMS, POEMS, split, table.filter([not gone for gone in goes])))
        if any(goes):
            withheld[split].append(table.filter(goes))
    for split, tables in withheld.items():
        (staged / _FOLDER).mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.concat_tables(tables), staged / _FOLDER / f"{split}-withheld.parquet", compression="zstd")
    return _recounted(staged, facts, shards, len(keys) - sum(shard["rows"] for shard in shards)), shards
