"""Taking books and poems over from the earlier release."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import orjson
import pyarrow.compute as pc
import pyarrow.parquet as pq

from baligh.assembly import withheld_poems
from baligh.assembly.packing import Staged, base_verses, marks_of, stage
from baligh.assembly.withheld_poems import Poems
from baligh.errors import BalighError
from baligh.executors import without_cycle_collection
from baligh.licences import combined_licence
from baligh.records import Record
from baligh.release import book_files, folder, manifest, migration, schema
from baligh.release.book_files import WITHHELD_AS, BookFiles
from baligh.release.facts import Manifest
from baligh.release.shards import read_shard, write_shard
from baligh.release.verdicts import key_before_mending


def check_carriable(out: Path, earlier: Manifest, parts: list[str]) -> None:
    """What comes over from an earlier release must be as it was written."""
    if lost := manifest.damaged(out, earlier, parts):
        raise BalighError(
            f"{out / lost[0]} was edited or lost. Build {', '.join(parts)} again too, or use another --out."
        )


def stored_records(release: Path, listed: Manifest, slug: str) -> tuple[list[Record], list[Record]]:
    """A book's records, and those that were withheld."""
    sizes = {name: facts["jsonl_bytes"] for name, facts in listed["books"].items()}
    with (release / manifest.ALL).open("rb") as file:
        file.seek(sum(size for name, size in sizes.items() if name < slug))
        lines = file.read(sizes[slug]).splitlines()
    withheld = BookFiles(release, slug).rows(book_files.WITHHELD)
    withheld = [{key: value for key, value in row.items() if key != WITHHELD_AS} for row in withheld]
    read = partial(migration.stored_record, slug)
    return [*map(read, map(orjson.loads, lines))], [*map(read, withheld)]


@without_cycle_collection()
def restage(staged: Path, release: Path, listed: Manifest, slug: str, facts: dict[str, Any]) -> Staged:
    """Take a book over, with the records that it left out, which may now belong."""
    for name in manifest.files_of(listed, slug):
        folder.copy(name, release, staged)
    shards = []
    for shard in manifest.shards_of(listed, slug, manifest.VERSES):
        if pq.read_schema(release / shard["path"]).equals(schema.VERSES):
            folder.copy(shard["path"], release, staged)
            shards.append(shard)
        else:
            table = migration.upgraded_table(slug, read_shard(release / shard["path"]), schema.VERSES)
            shards.append(write_shard(staged, slug, manifest.VERSES, shard["split"], table))
    records, withheld = stored_records(release, listed, slug)
    as_mined = [record for record in records + withheld if not key_before_mending(record)]
    marks = marks_of(as_mined, BookFiles(release, slug).text, base_verses(staged, shards))
    # A book's own `format` is the one in which it was mined, and says which files and facts it can have.
    return Staged({"format": listed["format"], **facts}, shards, stage(staged, slug, as_mined, marks))


def terms_of(books: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The licence and credit of poems taken from these books."""
    books = list(books)
    credit = "; ".join(sorted({book["credit"] for book in books if book["credit"]}))
    return {"licence": combined_licence(book["licence"] for book in books) if books else "unknown", "credit": credit}


def books_behind_poems(release: Path, listed: Manifest) -> list[str]:
    """Empty if the poems came from a table."""
    _, name = withheld_poems.stored_files(listed)[0]
    has_books = {"book_slug", "entry_id"} <= set(pq.read_schema(release / name).names)
    return list(manifest.poems_of(listed)["source"].split(", ")) if has_books else []


def stated_terms(listed: Manifest) -> dict[str, Any]:
    """The licence and credit that the user gave the poems. In format 1, they are those that no book explains."""
    facts = manifest.poems_of(listed)
    derived = terms_of(book for slug, book in listed["books"].items() if slug in facts["source"].split(", "))
    return dict(facts.get("stated", {key: facts[key] for key in derived if facts[key] and facts[key] != derived[key]}))


def _without(listed: Manifest, rows: int, left: list[str], gone: list[str]) -> dict[str, Any]:
    facts, is_known = manifest.poems_of(listed), all(slug in listed["books"] for slug in left)
    return {
        **facts,
        **(terms_of(listed["books"][slug] for slug in left) | stated_terms(listed) if is_known else {}),
        "source": ", ".join(left),
        "lineage": [*withheld_poems.steps_before(facts), [f"not from a removed book ({', '.join(gone)})", rows]],
    }


def carried_poems(staged: Path, release: Path, listed: Manifest, removed: Collection[str]) -> Poems | None:
    """All but those taken from a removed book. They have yet to be settled, and counted."""
    if not listed["poems"] or manifest.POEMS in removed:
        return None
    check_carriable(release, listed, [manifest.POEMS])
    files, books = withheld_poems.stored_files(listed), books_behind_poems(release, listed)
    if not (gone := [slug for slug in books if slug in removed]):
        for _, name in files:
            folder.copy(name, release, staged)
        return listed["poems"], manifest.shards_of(listed, manifest.POEMS, manifest.POEMS)
    tables = [(split, read_shard(release / name).filter(~pc.field("book_slug").isin(gone))) for split, name in files]
    if not (tables := [(split, table) for split, table in tables if len(table)]):
        return None
    left = [slug for slug in books if slug not in gone]
    facts = _without(listed, sum(len(table) for _, table in tables), left, gone)
    return facts, [write_shard(staged, manifest.POEMS, manifest.POEMS, split, table) for split, table in tables]
