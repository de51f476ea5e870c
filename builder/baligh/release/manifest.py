"""manifest.json: what a release holds, and the hash of each file."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import Any, cast

import msgspec
import orjson

from baligh.errors import BalighError
from baligh.release.facts import FileFacts, Manifest, Shard
from baligh.sources.files import sha256

FORMAT = 3  # what is written; every earlier one is read
MANIFEST, VALIDATION, CARD, CHART, ALL = "manifest.json", "validation.json", "README.md", "composition.svg", "all.jsonl"
POEMS, VERSES, EXAM = "poems", "verses", "exam"
_TASKS_OF_CONFIG = {
    "qa": ("qa",), "tahwil": ("tahwil",), "sharh": ("sharh",), "sharh_kamil": ("sharh_kamil",), "hiwar": ("hiwar",),
    "gloss": ("gloss", "gloss_context", "gloss_reverse"), POEMS: (POEMS,), VERSES: (VERSES,),
    EXAM: (EXAM,),
}  # fmt: skip
FIXED_CONFIGS = ("all", *_TASKS_OF_CONFIG)


class Damaged(BalighError):
    @classmethod
    def at(cls, where: object, how: str) -> "Damaged":
        return cls(f"The {MANIFEST} of {where} is damaged: {how}. Restore it, or build again in a new folder.")


def _check_shape(found: object, where: object) -> None:
    """The dictionary itself is kept, so that a key which a later version wrote is carried along."""
    try:
        msgspec.convert(found, Manifest)
    except msgspec.ValidationError as error:
        missing, wrong = re.search(r"field `(\w+)`", str(error)), re.findall(r"\.(\w+)", str(error))
        raise Damaged.at(where, f"it has no valid `{missing[1] if missing else wrong[-1]}`") from None


def parse(content: bytes, where: object, beside: Collection[str]) -> Manifest | None:
    """None if Balīgh did not write it, unless the files `beside` it show that it did."""
    try:
        manifest = orjson.loads(content)
    except orjson.JSONDecodeError:
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("generator") != "baligh":
        if VALIDATION in beside and ALL in beside:
            raise Damaged.at(where, "it has no valid `generator`" if manifest else "it is cut short or not JSON")
        return None
    if not isinstance(manifest.get("format"), int):
        raise Damaged.at(where, "it has no valid `format`")
    if manifest["format"] not in range(1, FORMAT + 1):
        raise BalighError(f"{where} is in release format {manifest['format']}, which is unknown here. Upgrade Balīgh.")
    _check_shape(manifest, where)
    names = [*manifest["files"], *manifest["books"], *(shard["path"] for shard in manifest["shards"])]
    if any(PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts or "\\" in name for name in names):
        raise BalighError(f"The manifest of {where} names a file outside the release. Do not use this release.")
    return cast(Manifest, manifest)


def find(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    return parse(path.read_bytes(), folder, os.listdir(folder)) if path.is_file() else None


def need(folder: Path) -> Manifest:
    if manifest := find(folder):
        return manifest
    raise BalighError(f"{folder} is not a release: it has no Balīgh {MANIFEST}. Make one with `baligh build`.")


def describe(folder: Path, names: Iterable[str]) -> dict[str, FileFacts]:
    return {name: {"sha256": sha256(folder / name), "bytes": (folder / name).stat().st_size} for name in names}


def damaged(folder: Path, manifest: Manifest, parts: Collection[str] | None = None) -> list[str]:
    """Of all its files, or of those that carrying these books, or the poems, would need."""
    needed = [f"{top}/{part}/" for part in parts or () for top in ("books", "data")]
    prefixes = ("",) if parts is None else (*needed, *[ALL] * bool(set(parts) - {POEMS}))
    files = [(name, facts) for name, facts in manifest["files"].items() if name.startswith(prefixes)]
    return [name for name, facts in files if not (folder / name).is_file() or sha256(folder / name) != facts["sha256"]]


def poems_of(manifest: Manifest) -> Mapping[str, Any]:
    """Their facts, or none."""
    return manifest["poems"] or {}


def taken_for(profile: Mapping[str, Any]) -> str:
    """What to tell someone whose book gave nothing."""
    if subjects := profile.get("subjects"):
        return f"It was taken for a {profile['genre']} on {' and '.join(subjects)}, but no rule found a sound claim."
    return "It was taken for prose that explains no verse, āya, proverb or word. A config can state its genre."


def shards_of(manifest: Manifest, book: str, task: str) -> list[Shard]:
    return [shard for shard in manifest["shards"] if (shard["book"], shard["task"]) == (book, task)]


def files_of(manifest: Manifest, part: str) -> list[str]:
    """What is kept of a book, or of the poems, beside its shards."""
    return [name for name in manifest["files"] if name.startswith(f"books/{part}/")]


def record_shards(manifest: Manifest) -> list[Shard]:
    return [shard for shard in manifest["shards"] if shard["task"] not in (POEMS, VERSES, EXAM)]


def row_count(manifest: Manifest) -> int:
    """Records and poems; the verse index and the exam are no training data."""
    return sum(shard["rows"] for shard in manifest["shards"] if shard["task"] not in (VERSES, EXAM))


def rows_by(shards: Iterable[Shard], *keys: str) -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for shard in shards:
        counts[itemgetter(*keys)(shard)] += shard["rows"]
    return counts


def configs(manifest: Manifest) -> dict[str, dict[str, list[Shard]]]:
    """Each config's shards by split; the first is the default. `datasets` fails on an empty one, so none is listed."""
    records = record_shards(manifest)
    chosen = {"all": records}
    chosen |= {name: [s for s in manifest["shards"] if s["task"] in tasks] for name, tasks in _TASKS_OF_CONFIG.items()}
    chosen |= {slug: [shard for shard in records if shard["book"] == slug] for slug in sorted(manifest["books"])}
    return {
        name: {
            split: part
            for split in ("train", "validation", "test")
            if (part := [s for s in shards if s["split"] == split])
        }
        for name, shards in chosen.items()
        if shards
    }


def refusals(manifest: Manifest) -> Counter[str]:
    counts: Counter[str] = Counter()
    for facts in manifest["books"].values():
        counts.update({**facts["refusals"], **facts["left_out"]})
    return Counter(dict(sorted(counts.items())))
