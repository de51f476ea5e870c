"""Checks on the `exam` config, read from disk and held against the books and the records."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from baligh.arabic.letters import cuts_word
from baligh.checks.tally import Results, Tally, guarded
from baligh.release import manifest, schema
from baligh.release.book_files import BookFiles
from baligh.release.facts import Manifest
from baligh.release.shards import exam_shards_on_disk, read_meta, read_shard, shards_on_disk

Items = Callable[[], dict[str, list[dict[str, Any]]]]  # by book
_CHOICES = 4


def _key(item: dict[str, Any]) -> str | None:
    return item["choices"][item["answer"]] if item["answer"] in range(len(item["choices"])) else None


def _meters(release: Path, slug: str, entries: list[str]) -> set[tuple[str, str, str]]:
    tables = (read_shard(path) for path in shards_on_disk(release, slug) if path.parent.name == manifest.VERSES)
    tables = (table.filter(pc.field("entry_id").isin(entries)) for table in tables)
    columns = ([table[name].to_pylist() for name in ("entry_id", "text", "meter")] for table in tables)
    return {verse for column in columns for verse in zip(*column, strict=True)}


def _keys_stand(release: Path, items: Items) -> Results:
    """A meter is not in the book. Its bayt is, and the verse index has the meter."""
    for slug, own in items().items():
        files, meters = BookFiles(release, slug), _meters(release, slug, [item["entry_id"] for item in own])
        for item in own:
            (start, end), entry = item["span"], files.entries[item["entry_id"]]
            words = files.text[start:end]
            if item["kind"] == "meter":
                is_key = item["question"].startswith(f"{words}\n") and (entry["id"], words, _key(item)) in meters
            else:
                is_key = words == _key(item) and not cuts_word(files.text, start, end)
            is_tested = item["book_slug"] == slug and entry["split"] == "test" and not entry["editorial"]
            is_placed = files.place_at(start) == [item["source_line"], item["volume"], item["page"]]
            yield item["id"], is_key and is_tested and is_placed and entry["start"] <= start < end <= entry["end"]


def _choices_stand(items: Items) -> Results:
    every = [item for own in items().values() for item in own]
    keys, ids = {(item["kind"], _key(item)) for item in every}, Counter(item["id"] for item in every)
    for item in every:
        choices = item["choices"]
        are_keys = all((item["kind"], choice) in keys for choice in choices)
        yield item["id"], are_keys and len(set(choices)) == len(choices) == _CHOICES and ids[item["id"]] == 1


def _unseen(release: Path, listed: Manifest, items: Items) -> Results:
    claimed = {slug: [item for item in own if item["kind"] != "meter"] for slug, own in items().items()}
    keys = pa.array([_key(item) for own in claimed.values() for item in own], pa.string())
    splits, glossed = defaultdict(set), defaultdict(set)
    for path in (path for book in listed["books"] for path in shards_on_disk(release, book)):
        slug, task, split = path.parents[1].name, path.parent.name, path.name.partition("-")[0]
        if task not in ("qa", "gloss", "gloss_context"):
            continue
        table = read_meta(path, ("claims",) if task == "qa" else ("claims", "term", "definition"))
        if "claims" in table.column_names and claimed.get(slug):
            claims, ours = pc.list_flatten(table["claims"]), pa.array([item["claim"] for item in claimed[slug]])
            for claim in claims.filter(pc.is_in(claims, ours)).to_pylist():
                splits[slug, claim].add(split)
        if task != "qa" and split != "test":
            for row in table.filter(pc.field("term").isin(keys) | pc.field("definition").isin(keys)).to_pylist():
                glossed["word", row["term"]].add(row["definition"])
                glossed["sense", row["definition"]].add(row["term"])
    for slug, item in ((slug, item) for slug, own in claimed.items() for item in own):
        is_taught = any(f"«{other}»" in item["question"] for other in glossed.get((item["kind"], _key(item)), ()))
        yield (
            item["id"],
            "test" in splits[slug, item["claim"]] and len(splits[slug, item["claim"]]) == 1 and not is_taught,
        )


def check_exam(release: Path, listed: Manifest) -> dict[str, Tally]:
    """Empty if there is no exam."""
    paths = {slug: own for slug in listed["books"] if (own := exam_shards_on_disk(release, slug))}

    @cache
    def items() -> dict[str, list[dict[str, Any]]]:
        return {
            slug: [item for path in own for item in read_shard(path).cast(schema.EXAM).to_pylist()]
            for slug, own in paths.items()
        }

    checks = {
        "exam_keys": partial(_keys_stand, release, items),
        "exam_choices": partial(_choices_stand, items),
        "exam_unseen": partial(_unseen, release, listed, items),
    }
    return {name: guarded(check) for name, check in checks.items() if paths}
