"""What a publish would change on the Hub."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import orjson
import pyarrow.parquet as pq
from huggingface_hub.hf_api import RepoFile

from baligh.sources.files import sha256


class RecordChanges(NamedTuple):
    added: int
    changed: int
    removed: int


@dataclass
class Plan:
    send: dict[str, int]  # bytes by file
    delete: list[str] = field(default_factory=list)
    records: dict[tuple[str, str], RecordChanges] = field(default_factory=dict)  # by book and task
    removed_books: list[str] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)  # what else would go, in words
    is_foreign: bool = False
    unreachable: str | None = None  # why the Hub's copy could not be compared, in a dry run

    @property
    def bytes(self) -> int:
        return sum(self.send.values())


def is_same_file(path: Path, remote: RepoFile | None) -> bool:
    """The Hub knows a large file by its SHA-256, and a small one by its git blob id."""
    if remote is None or remote.size != path.stat().st_size:
        return False
    if remote.lfs:
        return bool(remote.lfs.sha256 == sha256(path))
    return bool(remote.blob_id == hashlib.sha1(b"blob %d\0" % remote.size + path.read_bytes()).hexdigest())


def _digests(paths: Iterable[Path]) -> dict[object, int]:
    """Rows with no id of their own, such as verses and poems, are known by their content."""
    found = {}
    for path in paths:
        for batch in pq.ParquetFile(path).iter_batches(2000):
            for row in batch.to_pylist():
                digest = hash(orjson.dumps(row, default=str))
                found[row["id"] if "task" in row and "id" in row else digest] = digest
    return found


def record_changes(old: list[Path], new: list[Path]) -> RecordChanges:
    if not old:
        return RecordChanges(sum(pq.read_metadata(path).num_rows for path in new), 0, 0)
    before, after = _digests(old), _digests(new)
    changed = sum(before[key] != after[key] for key in before.keys() & after.keys())
    return RecordChanges(len(after.keys() - before.keys()), changed, len(before.keys() - after.keys()))
