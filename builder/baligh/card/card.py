"""The dataset card. Every count and example comes from the release, and the checks from validation.json."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from baligh import resources
from baligh.card.metadata import metadata
from baligh.checks import tally
from baligh.records import SPLITS, TASKS
from baligh.release import manifest
from baligh.release.book_files import FAILED, READING, TEXT, BookFiles
from baligh.release.decisions import wilson
from baligh.release.facts import Manifest
from baligh.release.shards import read_shard
from baligh.sources.files import sha256

_ACCOUNTS = ("used", "unused", "editor", "footnote", "markup")
_MARKUP = re.compile(r"[&<>\"'|`*_\[\]\\#~$!{}]")


def as_text(value: object) -> str:
    """Inert in Markdown, in a table and in HTML."""
    return "<br>".join(_MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", str(value)).splitlines())


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(resources.CARD)
    environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters |= {
        "text": as_text,
        "n": "{:,}".format,
        "cell": tally.cell,
        "total": tally.total,
        "percent": "{:.0%}".format,
    }
    return environment


def _vowels(text: bytes) -> str:
    """A fully vocalised text has about three marks to four letters, and a letter is two bytes."""
    codes = np.frombuffer(text, np.uint8)  # in UTF-8 the vowels are D9 8B to D9 92
    share = np.count_nonzero((codes[:-1] == 0xD9) & (codes[1:] - 0x8B < 8)) * 2 / max(len(text), 1)
    return "none" if share < 0.005 else "some" if share < 0.2 else "yes"


def _shares(account: Mapping[str, int] | None) -> list[str] | None:
    size = sum(account.values()) if account else 0
    return [f"{account.get(name, 0) / size:.1%}" for name in _ACCOUNTS] if account and size else None


def meanings() -> dict[str, str]:
    failed = {FAILED + name: f"it failed the check that {label}" for name, label in tally.CHECKS.items()}
    return failed | resources.settings("reasons")


def _recorded_audit(release: Path, listed: Manifest) -> dict[str, Any] | None:
    """The catalogue's audit, for the books that were built whole from the very readings that it judged."""
    books = {
        slug: facts
        for slug, facts in resources.settings("audit").get("books", {}).items()
        if (path := BookFiles(release, slug).folder / READING).is_file()
        and sha256(path) == facts["reading_sha256"]
        and not listed["books"][slug]["limit"]
    }
    if not books:
        return None
    right, wrong, judged = (sum(facts[key] for facts in books.values()) for key in ("right", "wrong", "judged"))
    low, high = wilson(right, judged)
    counts = {"right": right, "wrong": wrong, "judged": judged, "low": low, "high": high}
    return {**counts, "books": list(books), "method": resources.settings("audit")["method"]}


def _exam_kinds(release: Path, listed: Manifest) -> list[tuple[str, int]]:
    shards = (read_shard(release / shard["path"]) for shard in listed["shards"] if shard["task"] == manifest.EXAM)
    return sorted(Counter(kind for shard in shards for kind in shard["kind"].to_pylist()).items())


def draw_from(release: Path, listed: Manifest) -> dict[str, Any]:
    """What the card takes from the shards, but for its examples."""
    header = metadata(release, listed)
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    as_yaml = yaml.dump(header, Dumper=dumper, allow_unicode=True, sort_keys=False, width=1000)
    vowels = {slug: _vowels((BookFiles(release, slug).folder / TEXT).read_bytes()) for slug in listed["books"]}
    return {
        "header": as_yaml,
        "licence": header["license"],
        "vowels": vowels,
        "exam": _exam_kinds(release, listed),
        "recorded": _recorded_audit(release, listed),
    }


def write(release: Path, listed: Manifest, drawn: dict[str, Any]) -> list[str]:
    """Returns the names of the files written."""
    records = manifest.record_shards(listed)
    by_task = manifest.rows_by(records, "task")
    values = {
        **listed,
        **drawn,
        "configs": {
            name: manifest.rows_by(chain(*splits.values()), "split")
            for name, splits in manifest.configs(listed).items()
        },
        "tasks": {task: by_task[task] for task in TASKS if by_task[task]},
        "total": by_task.total(),
        "splits": SPLITS,
        "by_split": manifest.rows_by(records, "split"),
        "by_task_and_split": manifest.rows_by(records, "task", "split"),
        "by_book": manifest.rows_by(records, "book"),
        "by_book_and_split": manifest.rows_by(records, "book", "split"),
        "shares": {slug: _shares(facts.get("account")) for slug, facts in listed["books"].items()},
        "by_book_and_task": manifest.rows_by(records, "book", "task"),
        "refusals": manifest.refusals(listed).most_common(),
        "reasons": meanings(),
        "mushaf": any(f.get("shows_ayat") for f in listed["books"].values()) and resources.settings("mushaf"),
        "results": orjson.loads((release / manifest.VALIDATION).read_bytes())["results"],
        "checks": tally.CHECKS,
        "poem_checks": tally.POEM_CHECKS,
        "exam_checks": tally.EXAM_CHECKS,
        "the_exam": tally.THE_EXAM,
        "whole": tally.WHOLE_RELEASE,
    }
    names = [manifest.CARD, *[manifest.CHART] * bool(records)]
    for name in names:
        (release / name).write_bytes(_templates().get_template(f"{name}.jinja").render(values).encode())
    return names
