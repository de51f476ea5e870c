"""Poems from a table, a Hub dataset, or the base verses of a release."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import orjson

from baligh.arabic.verse import SEPARATOR
from baligh.assembly.carrying import terms_of
from baligh.errors import BalighError
from baligh.hub import HUB_ID
from baligh.records import whole_entry
from baligh.release import manifest
from baligh.release.facts import Manifest
from baligh.release.shards import read_shard
from baligh.sources import tables
from baligh.sources.files import check_size

VERSES, METER, POET, DESCRIPTION, FORM = "poem verses", "poem meter", "poet name", "description", "form"
MAX_TABLE_BYTES = 4 << 30
_NAMES = {VERSES: (VERSES,), METER: (METER, "meter"), POET: (POET,), DESCRIPTION: (DESCRIPTION,), FORM: (FORM,)}
_QUOTED_ITEM = re.compile(r"'((?:[^'\\]|\\.)*)'|\"((?:[^\"\\]|\\.)*)\"")


@dataclass(frozen=True)
class Table:
    name: str
    rows: Iterator[tables.Row]
    licence: str = "unknown"
    credit: str | None = None
    books: tuple[str, ...] = ()  # if it is a release
    release: Path | None = None


def _base_poems(release: Path, listed: Manifest) -> Iterator[tables.Row]:
    for shard in (shard for shard in listed["shards"] if shard["task"] == manifest.VERSES):
        verses = [verse for verse in read_shard(release / shard["path"]).to_pylist() if verse["role"] == "base"]
        for (_, meter, _), members in groupby(
            verses, lambda verse: (whole_entry(verse["entry_id"]), verse["meter"], verse["rhyme"])
        ):
            lines = list(members)
            halves = [line["text"].split(SEPARATOR) for line in lines]
            if all(len(bayt) == 2 for bayt in halves):  # where an edition does not mark the middle, it is not guessed
                poem = [half for bayt in halves for half in bayt]
                yield {
                    VERSES: poem,
                    METER: meter,
                    POET: lines[0]["poet"],
                    "book_slug": shard["book"],
                    "entry_id": lines[0]["entry_id"],
                }


def open_table(table: str) -> Table:
    path = Path(table).expanduser()
    if path.is_dir():
        listed = manifest.need(path)
        books = listed["books"].values()
        if any(book["model_written"] for book in books):
            raise BalighError(
                f"{path} holds the model-written sample, whose poems are not for training. Build real books."
            )
        slugs = tuple(listed["books"])
        return Table(
            ", ".join(slugs), _base_poems(path, listed), books=slugs, release=path.resolve(), **terms_of(books)
        )
    if not path.exists() and HUB_ID.fullmatch(table) and path.suffix.lower() not in tables.TABLE_SUFFIXES:
        return Table(table, tables.hub_rows(table))
    check_size(path, MAX_TABLE_BYTES)
    return Table(path.name, tables.file_rows(path, _NAMES[VERSES]))


def _as_list(value: Any) -> Any:
    """CSV holds a list as text: JSON, or as Python or NumPy prints one."""
    if not isinstance(value, str) or not (text := value.strip()).startswith("["):
        return [] if value is None or value == "" else value
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(text)
    if _QUOTED_ITEM.sub("", text).strip("[], \n\t"):
        return value
    items = (single or double for single, double in _QUOTED_ITEM.findall(text))
    return [item.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace") for item in items]


@lru_cache(16)
def _renaming(columns: tuple[str, ...], where: str) -> dict[str, str]:
    tables.need_column(columns, _NAMES[VERSES], where)
    return {found: name for name, spellings in _NAMES.items() if (found := tables.find_column(columns, spellings))}


def checked_rows(table: Table) -> Iterator[tables.Row]:
    """With the usual column names, and `poem verses` a list of strings."""
    for number, given in enumerate(table.rows, 1):
        if tables.is_blank(given):
            continue
        names = _renaming(tuple(given), table.name)
        row = {names.get(name, name): None if value == "" else value for name, value in given.items()}
        verses = _as_list(row[VERSES])
        if not isinstance(verses, list) or not all(verse is None or isinstance(verse, str) for verse in verses):
            raise BalighError(
                f"{table.name}, row {number}: `{VERSES}` is not a list of hemistichs. Store it as a list of strings."
            )
        yield {**row, VERSES: [verse or "" for verse in verses]}
