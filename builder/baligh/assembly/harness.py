"""The exam as tasks of EleutherAI's lm-evaluation-harness: one for each kind of item, and a group of them all."""

from pathlib import Path

import pyarrow.parquet as pq
from jinja2 import StrictUndefined, Template

from baligh.release.facts import Manifest
from baligh.release.manifest import EXAM
from baligh.resources import CARD

FOLDER, GROUP = "harness", "baligh_exam"


def write_task_files(release: Path, listed: Manifest) -> None:
    """None without an exam, and none for a kind with no items, on which the harness would fail."""
    paths = [release / shard["path"] for shard in listed["shards"] if shard["task"] == EXAM]
    kinds = sorted({kind for path in paths for kind in pq.ParquetFile(path).read(["kind"])["kind"].to_pylist()})
    if not kinds:
        return
    files = [(f"{GROUP}.yaml", "group.yaml", None), (f"{GROUP}_items.py", "items.py", None)]
    files += [(f"{GROUP}_{kind}.yaml", "task.yaml", kind) for kind in kinds]
    (release / FOLDER).mkdir(exist_ok=True)
    for name, template, kind in files:
        source = (CARD / f"harness_{template}.jinja").read_text("utf-8")
        text = Template(source, undefined=StrictUndefined, trim_blocks=True).render(group=GROUP, kinds=kinds, kind=kind)
        (release / FOLDER / name).write_bytes(f"{text}\n".encode())
