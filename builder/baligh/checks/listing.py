"""Checks that the release's other files say what its shards hold: the manifest, the card and all.jsonl."""

import re
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
import yaml

from baligh.checks.tally import Results
from baligh.records import SPLITS
from baligh.release import manifest
from baligh.release.facts import Manifest
from baligh.release.shards import exam_shards_on_disk, shards_on_disk

_COUNT_ROW = re.compile(r"^\| `(\w+)` \|.*\| ([\d,]+) \|$", re.MULTILINE)


def _filed_as(name: str) -> tuple[str, str, str]:
    """A shard's book, task and split."""
    _, book, task, file = name.split("/")
    return book, task, file.partition("-")[0]


def _card_matches(card: str, rows: dict[str, int], tasks: Counter[str]) -> Results:
    _, header, body = card.split("---\n", 2)
    try:
        configs = yaml.load(header, getattr(yaml, "CSafeLoader", yaml.SafeLoader))["configs"]
    except yaml.YAMLError:
        yield "the card's metadata", False
        return
    for config in configs:
        name, paths = config["config_name"], {part["split"]: part["path"] for part in config["data_files"]}
        cells = " | ".join(f"{sum(rows[path] for path in paths.get(split, ())):,}" for split in SPLITS)
        is_filed = all(_filed_as(path)[2] == split for split in paths for path in paths[split])
        yield f"the card's config {name}", is_filed and f"\n| `{name}` | {cells} |\n" in body
    table = body.partition("\n## Composition\n")[2].partition("\n## ")[0].partition("\n### By book")[0]
    stated = {task: int(count.replace(",", "")) for task, count in _COUNT_ROW.findall(table)}
    yield "the card's table of tasks", stated == ({**tasks, "all": tasks.total()} if tasks else {})


def manifest_matches(release: Path, listed: Manifest, with_hashes: bool = True) -> Results:
    """Without hashes it is quick, and good for counting the checks."""
    damaged = set(manifest.damaged(release, listed) if with_hashes else ())
    yield from ((name, name not in damaged) for name in listed["files"])
    footers = {
        path.relative_to(release).as_posix(): pq.read_metadata(path)
        for part in [*listed["books"], *[manifest.POEMS] * bool(listed["poems"])]
        for path in (*shards_on_disk(release, part), *exam_shards_on_disk(release, part))
    }
    rows = {name: footer.num_rows for name, footer in footers.items()}
    stated = {
        shard["path"]: (shard["book"], shard["task"], shard["split"], shard["rows"]) for shard in listed["shards"]
    }
    yield "the list of shards", stated == {name: (*_filed_as(name), count) for name, count in rows.items()}
    yield "the shards' names", all(f"-{listed['files'][name]['sha256'][:16]}." in name for name in stated)
    records = [name for name in rows if _filed_as(name)[1] not in (manifest.VERSES, manifest.POEMS, manifest.EXAM)]
    yield "the shards' columns", all(footers[name].schema.equals(footers[records[0]].schema) for name in records)
    tasks: Counter[str] = Counter()
    for name in records:
        tasks[_filed_as(name)[1]] += rows[name]
    yield from _card_matches((release / manifest.CARD).read_text("utf-8"), rows, tasks)
    size = sum(facts["jsonl_bytes"] for facts in listed["books"].values())
    yield "the size of all.jsonl", (release / manifest.ALL).stat().st_size == size


def jsonl_matches(release: Path, listed: Manifest, slug: str) -> Results:
    """A book's stretch of all.jsonl, against its shards, in every column."""
    sizes = {name: facts["jsonl_bytes"] for name, facts in listed["books"].items()}
    paths = [path for path in shards_on_disk(release, slug) if path.parent.name != manifest.VERSES]
    if not (paths and sizes[slug]):
        yield from [("all.jsonl", False)] * bool(paths or sizes[slug])
        return
    parsing = pa.json.ParseOptions(explicit_schema=pq.read_schema(paths[0]), unexpected_field_behavior="error")
    with pa.OSFile(str(release / manifest.ALL)) as file:
        stretch = file.get_stream(sum(size for name, size in sizes.items() if name < slug), sizes[slug])
        lines = pa.json.read_json(stretch, pa.json.ReadOptions(use_threads=False, block_size=1 << 24), parsing)
    shards = [pq.ParquetFile(path) for path in paths]
    if len(lines) != sum(shard.metadata.num_rows for shard in shards):
        yield "the number of lines", False
        return
    place = {name: at for at, name in enumerate(lines["id"].to_pylist())}
    lines = lines.combine_chunks()
    for shard in (file.read(use_threads=False) for file in shards):
        names = shard["id"].to_pylist()
        theirs = lines.take([place.get(name, 0) for name in names])
        if theirs.equals(shard):
            yield from ((name, True) for name in names)
        else:
            yield from (
                (row["id"], row == line) for row, line in zip(shard.to_pylist(), theirs.to_pylist(), strict=True)
            )
