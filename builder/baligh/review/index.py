"""A release's records and refusals, held in memory for quick filtering."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from baligh.arabic.letters import fingerprints
from baligh.errors import BalighError
from baligh.records import Record, TextSpan
from baligh.release import book_files, decisions, folder, manifest, migration, schema
from baligh.release.book_files import REJECTED, WITHHELD_AS, BookFiles
from baligh.release.shards import read_shard
from baligh.release.verdicts import key_before_mending
from baligh.review.exam_items import as_record, items_in, rejected_items
from baligh.review.listing import Listing

_FACETS = {"subject": "subject", "kind": "fact_kind", "rule": "rule", "persona": "persona", "dialect": "dialect"}
_UNSTATED = "withheld"  # format 1 gave no reason
_RULE_AND_SCORE = r"^(?P<rule>\w+) \d\.\d+$"  # the detail of a rule's proposal
_BATCH = 20_000


class Refusal(msgspec.Struct, gc=False):
    reason: str
    span: TextSpan
    detail: str | None = None
    book: str = ""
    row: int | None = None  # of the record, if one was made and withheld


def _records_in(path: Path) -> pa.Table:
    table = read_shard(path)
    return table if table.schema.equals(schema.RECORDS) else table.cast(schema.RECORDS)


def _refusals_in(files: BookFiles) -> list[Refusal]:
    found = msgspec.json.Decoder(Refusal).decode_lines((files.folder / book_files.REFUSALS).read_bytes())
    for refusal in found:
        refusal.book = files.slug
    return found


def answer_hashes(answers: Sequence[str]) -> list[str]:
    """Records with one key have one first answer. Its hash is much quicker to make than the key, and so finds them."""
    return [f"{zlib.crc32(letters):08x}" for letters in fingerprints(answers)]


def _in_order(**columns: pa.Array) -> NDArray[np.int64]:
    keys = [(name, "ascending") for name in columns]
    return np.asarray(pc.sort_indices(pa.table(columns), keys).to_numpy(), np.int64)


class Index:
    """Everything is read at once, since a rebuild may replace the folder. Records, exam items, then withheld ones."""

    def __init__(self, release: Path) -> None:
        folder.settle(release)
        self.manifest = manifest.need(release)
        self.books = {slug: BookFiles(release, slug) for slug in self.manifest["books"]}
        with ThreadPoolExecutor(2) as pool:  # Arrow reads the shards while Python reads the books
            shards = pool.map(_records_in, [release / one["path"] for one in manifest.record_shards(self.manifest)])
            withheld = [(slug, row) for slug, files in self.books.items() for row in files.rows(book_files.WITHHELD)]
            self.reasons: list[str] = [row.pop(WITHHELD_AS, _UNSTATED) for _, row in withheld]
            last = [migration.stored_record(*pair) for pair in withheld]
            refusals = [*chain.from_iterable(map(_refusals_in, self.books.values()))]
            for files in self.books.values():
                _ = files.text, files.places, files.entries
            self.items = {item["id"]: item for item in items_in(release, self.manifest)}
            exam, logged = [*map(as_record, self.items.values())], decisions.read(release).values()
            gone = {item["id"]: item for item in rejected_items(logged, self.books) if item["id"] not in self.items}
            self.items |= gone
            self.reasons += [REJECTED] * len(gone)
            last += map(as_record, gone.values())
            self._table = pa.concat_tables([*shards, schema.table_of(exam + last)]).combine_chunks()
        if not len(self._table):
            raise BalighError(f"{release} has no records of books to review. Build some with `baligh build`.")
        self.shipped = len(self._table) - len(last)
        self.is_exam = pc.equal(self._table["task"], manifest.EXAM).to_numpy()
        self._meta, self._slugs = self._table["meta"].chunk(0), self._table["book_slug"].chunk(0)
        self.ids: list[str] = self._table["id"].to_pylist()
        self.row_of = dict(zip(reversed(self.ids), reversed(range(len(self.ids))), strict=True))
        self.records = Listing(self._facets(), self._texts(0))
        self.refused = [
            Refusal(reason, record.meta.spans[0], record.id, record.book_slug, at)
            for at, (record, reason) in enumerate(zip(last, self.reasons, strict=True), self.shipped)
        ] + refusals
        self.refusals, self.refusal_order = self._refusal_listing()
        self.orders = self._orders()
        self._claims = self._meta.field("claims").flatten()
        self._claim_rows = pc.list_parent_indices(self._meta.field("claims"))
        self._by_answer: dict[str, dict[str, list[int]]] = {}

    def _facets(self) -> dict[str, pa.Array]:
        columns = {"book": self._slugs, "task": self._table["task"].chunk(0)}
        return columns | {name: self._meta.field(key) for name, key in _FACETS.items()}

    def _turns(self) -> pa.Array:
        messages = self._table["messages"].chunk(0)
        return pa.ListArray.from_arrays(messages.offsets, messages.values.field("content"))

    def _texts(self, first: int) -> Iterator[str]:
        """Each record's id and turns, from a given row on."""
        ids, turns = self._table["id"].chunk(0), self._turns()
        for at in range(first, len(ids), _BATCH):
            said = pc.binary_join(pc.list_slice(turns.slice(at, _BATCH), 1), "\1")
            yield from pc.binary_join_element_wise(ids.slice(at, _BATCH), said, "\1").to_pylist()

    def _refusal_listing(self) -> tuple[Listing, NDArray[np.int64]]:
        """A refusal that made no record has only a book, a reason and perhaps a rule to be filtered by."""
        rows = pa.array([one.row for one in self.refused], pa.int64())
        facets = {name: column.take(rows) for name, column in self._facets().items()}
        book, reason, detail = (
            pa.array([getattr(one, name) for one in self.refused], pa.string()) for name in ("book", "reason", "detail")
        )
        rule = pc.coalesce(facets["rule"], pc.struct_field(pc.extract_regex(detail, _RULE_AND_SCORE), "rule"))
        unmade = (f"{self.words_of(one)}\1{one.detail or ''}" for one in self.refused[len(self.reasons) :])
        facets |= {"book": book, "reason": reason, "rule": rule}
        order = _in_order(book=book, start=pa.array([one.span[0] for one in self.refused], pa.int64()))
        return Listing(facets, chain(self._texts(self.shipped), unmade)), order

    def _orders(self) -> dict[str, NDArray[np.int64]]:
        """The rows in the book's order, and from the least confident. One with no confidence comes last."""
        starts = pc.list_element(pc.list_element(self._meta.field("spans"), 0), 0)
        in_book = _in_order(book=self._slugs, start=starts, id=self._table["id"])
        confidence = self._meta.field("confidence").fill_null(2).to_numpy()
        return {"book": in_book, "doubt": in_book[np.argsort(confidence[in_book], kind="stable")]}

    def words_of(self, refusal: Refusal) -> str:
        return self.books[refusal.book].text[refusal.span[0] : refusal.span[1]]

    def take(self, rows: Iterable[int]) -> dict[int, Record]:
        rows = list(rows)
        found = self._table.take(pa.array(rows, pa.int64())).to_pylist()
        return {row: migration.stored_record(one["book_slug"], one) for row, one in zip(rows, found, strict=True)}

    def rows_of(self, slug: str) -> list[int]:
        return list(pc.indices_nonzero(pc.equal(self._slugs, slug)).to_pylist())

    def rows_with_claims(self, slug: str, claims: Iterable[str]) -> list[int]:
        """A claim's id is unique only within a book."""
        rows = pc.unique(self._claim_rows.filter(pc.is_in(self._claims, pa.array(list(claims), pa.string()))))
        return list(rows.filter(pc.equal(self._slugs.take(rows), slug)).to_pylist())

    def rows_with_answer(self, slug: str, answer_hash: str) -> list[int]:
        """And the mended records that stand in their place."""
        if slug not in self._by_answer:
            rows, found = self.rows_of(slug), self._by_answer.setdefault(slug, defaultdict(list))
            answers = pc.list_element(self._turns().take(pa.array(rows, pa.int64())), 2).to_pylist()
            for row, name in zip(rows, answer_hashes(answers), strict=True):
                found[name].append(row)
        rows = self._by_answer[slug].get(answer_hash, [])
        return sorted({*rows, *(self.row_of[self.ids[row]] for row in rows)})

    def as_mined(self, row: int) -> Record:
        """A record that was mended is withheld under the same id."""
        rows = [at for at in range(self.shipped, len(self.ids)) if self.ids[at] == self.ids[row]]
        found = self.take([*rows, row])
        return next((one for one in found.values() if not key_before_mending(one)), found[row])
