"""What each record teaches, so that a mix can tell its repeats."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache

import pyarrow as pa

from baligh.arabic.letters import plain
from baligh.arabic.words import without_article

_PASSAGE_TASKS = ("sharh", "tahwil")  # a passage says more than the claims that were found in it


@dataclass(frozen=True)
class Lessons:
    """Each list has a place for each record."""

    tasks: list[str]
    books: list[str | None]
    subjects: list[str | None]
    kinds: list[str | None]
    facts: list[tuple[int, ...]]  # numbered
    passages: list[int | None]  # numbered too, for a record whose answer is a whole passage


def _column(table: pa.Table, name: str) -> pa.ChunkedArray:
    """Null where an earlier format, or the caller, has left it out."""
    return table[name] if name in table.column_names else pa.chunked_array([pa.nulls(len(table))])


@cache
def _wording(text: str) -> str:
    return " ".join([without_article(word.strip(".،")) for word in plain(text).split()])


def _places(table: pa.Table, rows: list[int]) -> dict[int, list[Hashable]]:
    """The spans of these records' answers. Without them, each record stands alone."""
    spans = _column(table, "meta.spans").take(pa.array(rows, pa.int64())).to_pylist()
    return {row: [*map(tuple, found)] if found else [row] for row, found in zip(rows, spans, strict=True)}


def lessons_of(records: pa.Table) -> Lessons:
    """A claim's id is its book's own. Claims that give one word one definition are one fact, whatever their books.

    A record with no claims, as in format 1, teaches its sense, or else the spans of its answer.
    """
    table = records.flatten()
    tasks, books, subjects, kinds, claims, terms, definitions = (
        _column(table, name).to_pylist()
        for name in (
            "task",
            "book_slug",
            "meta.subject",
            "meta.fact_kind",
            "meta.claims",
            "meta.term",
            "meta.definition",
        )
    )
    senses = [
        (_wording(term), _wording(said)) if term and said else None
        for term, said in zip(terms, definitions, strict=True)
    ]
    _wording.cache_clear()
    sense_of: dict[Hashable, Hashable] = {}
    for book, ids, sense in zip(books, claims, senses, strict=True):
        if sense and ids:
            sense_of.setdefault((book, ids[0]), ("sense", *sense))
    places = _places(table, [row for row, task in enumerate(tasks) if task in _PASSAGE_TASKS or not claims[row]])
    numbers: dict[Hashable, int] = {}
    facts, passages = [], list[int | None]()
    for row, (task, book, ids, sense) in enumerate(zip(tasks, books, claims, senses, strict=True)):
        keys, is_passage = [sense_of.get((book, claim), (book, claim)) for claim in ids or ()], task in _PASSAGE_TASKS
        if not (keys or is_passage):
            keys = [("sense", *sense)] if sense else [(book, place) for place in places[row]]
        facts.append(tuple({numbers.setdefault(key, len(numbers)): None for key in keys}))
        passages.append(numbers.setdefault((book, *places[row]), len(numbers)) if is_passage else None)
    return Lessons(tasks, books, subjects, kinds, facts, passages)
