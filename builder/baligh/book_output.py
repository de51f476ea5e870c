"""One book written into a staged release. This is the unit of work that an executor is given."""

import hashlib
import shutil
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from baligh.account import account
from baligh.assembly.packing import Staged, stage
from baligh.assist.reading import loads
from baligh.book_mining import MinedBook, mine_book, model_facts
from baligh.checks import leaks
from baligh.claims.claim import RULES
from baligh.partition import partition
from baligh.release import book_files, jsonl, manifest, schema
from baligh.release.book_files import BookFiles
from baligh.release.shards import write_shard
from baligh.sources.book import Book
from baligh.sources.config import BookConfig
from baligh.sources.mushaf import mushaf_file
from baligh.sources.read import read_book
from baligh.structure.entries import Entry
from baligh.structure.layout import Layout
from baligh.structure.verse import BASE

_FACTS = {"title", "author", "died_ah", "licence", "credit", "model_written", "hold_out"}


def _verse_index(book: Book, layout: Layout, entries: list[Entry]) -> list[dict[str, Any]]:
    return [
        {
            "book_slug": book.config.slug,
            "entry_id": entry.id,
            "source_line": book.place(book.lines[line].start).source_line,
            "text": book.slice(*book.lines[line][:2]),
            "role": verse.role,
            "poet": verse.poet,
            "meter": verse.meter,
            "rhyme": verse.rhyme,
        }
        for entry in entries
        for line in range(entry.first_line, entry.end_line)
        if (verse := layout.verses.get(line))
    ]


def _write_book_files(folder: Path, mined: MinedBook, splits: dict[Entry, str]) -> None:
    book, entries = mined.repaired.book, list(splits)
    edges = [0, *(book.text_span(book.lines[entry.first_line].start, 0)[0] for entry in entries[1:]), len(book.text)]
    rows = {
        book_files.ENTRIES: (
            {"id": e.id, "start": start, "end": end, "split": splits[e], "poet": e.poet, "editorial": e.is_editorial}
            for e, start, end in zip(entries, edges, edges[1:], strict=False)
        ),
        book_files.REPAIRS: mined.repaired.log,
        book_files.PLACES: (
            (book.text_span(at, 0)[0], *place) for at, place in zip(book.place_starts, book.places, strict=True)
        ),
        book_files.REFUSALS: (
            {**refusal._asdict(), "span": book.text_span(*refusal.span)} for refusal in mined.refusals
        ),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / book_files.TEXT).write_bytes(book.text.encode())
    for name, content in rows.items():
        jsonl.write(folder / name, content)


def build_book(
    staged: Path, config: BookConfig, path: Path | None, sha256: str | None, stored: bytes | None, limit: int | None
) -> Staged:
    """`stored` is the book's reading, as its file has it."""
    reading = loads(stored, f"The reading of {config.slug}") if stored else None
    if reading:
        reading.check_source(sha256)
    original = read_book(config, path)
    mined = mine_book(original, reading, limit)
    book, slug = mined.repaired.book, config.slug
    shown = leaks.exposed_by(mined.records, book.text)
    splits, records = partition(book, mined.layout, mined.records, shown)
    _write_book_files(BookFiles(staged, slug).folder, mined, splits)
    if stored:
        (BookFiles(staged, slug).folder / book_files.READING).write_bytes(stored)
    if shows_ayat := any(record.meta.subject == "aya" for record in records):
        shutil.copyfile(mushaf_file(config), BookFiles(staged, slug).folder / book_files.MUSHAF)
    verses = _verse_index(book, mined.layout, list(splits))
    tables = [pa.Table.from_pylist(verses, schema.VERSES)] if verses else []
    unread = sum(record.meta.miner == RULES for record in mined.records)
    facts = {
        **book.config.model_dump(include=_FACTS),
        "profile": asdict(mined.layout.profile),
        "entries": len(splits),
        "refusals": dict(Counter(refusal.reason for refusal in mined.refusals)),
        "limit": limit,
        "shows_ayat": shows_ayat,
        "account": account(book, mined.layout, mined.records),
        "unrepaired_sha256": hashlib.sha256(original.text.encode()).hexdigest(),
        **model_facts(reading),
        "unread_share": round(unread / max(len(mined.records), 1), 4),  # of its records, those that rules alone made
    }
    base_verses = [(verse["entry_id"], verse["text"]) for verse in verses if verse["role"] == BASE]
    shards = [write_shard(staged, slug, manifest.VERSES, "train", table) for table in tables]
    return Staged(facts, shards, stage(staged, slug, records, leaks.marks_on(records, shown, base_verses)))
