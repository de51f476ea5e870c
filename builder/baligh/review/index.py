"""A release's records and refusals, held in memory for quick filtering."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from baligh.errors import BalighError
from baligh.records import Record, TextSpan
from baligh.release import book_files, folder, manifest, migration, schema
from baligh.release.book_files import WITHHELD_AS, BookFiles
from baligh.release.shards import read_shard
from baligh.review.listing import Listing

FACETS = {"subject": "subject", "kind": "fact_kind", "rule": "rule", "persona": "persona", "dialect": "dialect"}
_UNSTATED = "withheld"  # format 1 gave no reason


class Refused(NamedTuple):
    book: str
    reason: str
    span: TextSpan
    detail: str
    row: int | None  # of the record, if one was made and withheld


def _in_todays_columns(table: pa.Table) -> pa.Table:
    return table if table.schema.equals(schema.RECORDS) else table.cast(schema.RECORDS)


class Index:
    """Everything is read at once, since a rebuild may replace the folder. Withheld records come last."""

    def __init__(self, release: Path) -> None:
        folder.settle(release)
        self.manifest = manifest.need(release)
        self.books = {slug: BookFiles(release, slug) for slug in self.manifest["books"]}
        tables = [
            _in_todays_columns(read_shard(release / one["path"])) for one in manifest.record_shards(self.manifest)
        ]
        withheld = [(slug, row) for slug, files in self.books.items() for row in files.rows(book_files.WITHHELD)]
        if not (tables or withheld):
            raise BalighError(f"{release} has no records of books to review. Build some with `baligh build`.")
        self.shipped = sum(map(len, tables))
        self.reasons = [row.pop(WITHHELD_AS, _UNSTATED) for _, row in withheld]
        self._withheld = [migration.stored_record(*pair) for pair in withheld]
        self._table = pa.concat_tables([*tables, schema.table_of(self._withheld)]).combine_chunks()
        self.meta = self._table["meta"].chunk(0)
        self.ids: list[str] = self._table["id"].to_pylist()
        self.row_of = {name: row for row, name in reversed([*enumerate(self.ids)])}
        self.records = Listing(self._facets(), self._texts())
        self.refused = [*self._refused()]
        self.refusals = self._refusal_listing()
        for files in self.books.values():
            _ = files.places, files.entries

    def _facets(self) -> dict[str, pa.Array]:
        columns = {"book": self._table["book_slug"].chunk(0), "task": self._table["task"].chunk(0)}
        return columns | {name: self.meta.field(key) for name, key in FACETS.items()}

    def _texts(self) -> Iterable[str]:
        messages = self._table["messages"].chunk(0)
        turns = pc.list_slice(pa.ListArray.from_arrays(messages.offsets, messages.values.field("content")), 1)
        texts = pc.binary_join_element_wise(self._table["id"].chunk(0), pc.binary_join(turns, "\1"), "\1")
        return chain.from_iterable(texts.slice(at, 20_000).to_pylist() for at in range(0, len(texts), 20_000))

    def _refused(self) -> Iterable[Refused]:
        for row, (record, reason) in enumerate(zip(self._withheld, self.reasons, strict=True), self.shipped):
            yield Refused(record.book_slug, reason, record.meta.spans[0], record.id, row)
        for slug, files in self.books.items():
            for one in files.rows(book_files.REFUSALS):
                yield Refused(slug, one["reason"], one["span"], one.get("detail") or "", None)

    def _refusal_listing(self) -> Listing:
        """A refusal that made no record has only a book and a reason to be filtered by."""
        rows = pa.array([one.row for one in self.refused], pa.int64())
        facets = {name: column.take(rows) for name, column in self._facets().items()}
        facets |= {
            name: pa.array([getattr(one, name) for one in self.refused], pa.string()) for name in ("book", "reason")
        }
        return Listing(facets, (f"{self.books[one.book].text[slice(*one.span)]}\1{one.detail}" for one in self.refused))

    def take(self, rows: Iterable[int]) -> dict[int, Record]:
        rows = list(rows)
        found = self._table.take(pa.array(rows, pa.int64())).to_pylist()
        return {row: migration.stored_record(one["book_slug"], one) for row, one in zip(rows, found, strict=True)}

    def rows_in(self, filters: Mapping[str, str]) -> list[int]:
        return list(np.flatnonzero(self.records.chosen(filters)).tolist())

    @cached_property
    def orders(self) -> dict[str, Any]:
        """The rows in the book's order, and from the least confident. One with no confidence comes last."""
        starts = pc.list_element(pc.list_element(self.meta.field("spans"), 0), 0)
        keys = pa.table({"book": self._table["book_slug"], "start": starts, "id": self._table["id"]})
        in_book = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]).to_numpy().astype(np.int64)
        confidence = self.meta.field("confidence").fill_null(2).to_numpy()
        return {"book": in_book, "doubt": in_book[np.argsort(confidence[in_book], kind="stable")]}

    @cached_property
    def rows_with_claim(self) -> dict[str, list[int]]:
        """By a claim's id, which is unique within a book."""
        claims, found = self.meta.field("claims"), defaultdict(list)
        for name, row in zip(
            claims.flatten().to_pylist(), pc.list_parent_indices(claims).to_numpy().tolist(), strict=True
        ):
            found[name].append(row)
        return found
