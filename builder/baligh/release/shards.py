"""Parquet shards, named by their content so that `datasets` never serves an earlier build from its cache."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from baligh.release.facts import Shard
from baligh.release.manifest import EXAM

_ROW_GROUP = 5000


def write_shard(folder: Path, book: str, task: str, split: str, table: pa.Table) -> Shard:
    sink = pa.BufferOutputStream()
    pq.write_table(
        table, sink, compression="zstd", row_group_size=_ROW_GROUP, use_dictionary=False, write_statistics=False
    )
    content = sink.getvalue()
    name = f"data/{book}/{task}/{split}-{hashlib.sha256(content).hexdigest()[:16]}.parquet"
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    return {"path": name, "book": book, "task": task, "split": split, "rows": len(table), "bytes": table.nbytes}


def read_shard(path: Path) -> pa.Table:
    return pq.ParquetFile(path).read(use_threads=False)


def read_meta(path: Path, keys: Sequence[str], *columns: str) -> pa.Table:
    """Only these keys of `meta`, each as a column of its own, after the other columns."""
    table = pq.ParquetFile(path).read([*columns, *(f"meta.{key}" for key in keys)], use_threads=False).flatten()
    return table.rename_columns([name.removeprefix("meta.") for name in table.column_names])


def shards_on_disk(folder: Path, book: str) -> Iterator[Path]:
    """Of its records and its verse index."""
    return (path for path in sorted((folder / "data" / book).glob("*/*.parquet")) if path.parent.name != EXAM)


def exam_shards_on_disk(folder: Path, book: str) -> list[Path]:
    return sorted((folder / "data" / book / EXAM).glob("*.parquet"))
