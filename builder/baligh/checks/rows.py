"""Records as the checks read them from a shard."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from baligh.release import schema

_COLUMNS = ("id", "task", "split", "book_slug")
_FORMAT_1_KEYS = frozenset(
    """book book_slug entry_id source miner poet persona register variant dialect passage_id granularity repair_distance
    similarity_to_target self_contained fidelity missing_words term definition fact_kind said_by volume page source_line
    spans context_span template verdicts""".split()  # noqa: SIM905
)
_EARLIER_KEYS = {1: _FORMAT_1_KEYS, 2: _FORMAT_1_KEYS | {"claims"}}


def record_schemas(mined_in: int) -> list[pa.Schema]:
    """Those that a book may have: its own format's, or a later one's to which it was carried."""
    earlier = (keys for number, keys in _EARLIER_KEYS.items() if number >= mined_in)
    metas = [pa.struct([field for field in schema.META if field.name in keys]) for keys in earlier]
    return [schema.RECORDS.set(len(schema.RECORDS) - 1, pa.field("meta", meta)) for meta in (schema.META, *metas)]


class Row(NamedTuple):
    id: str
    task: str
    split: str
    book_slug: str
    roles: list[str]
    contents: list[str]
    shard: tuple[str, str]  # the task and split that its file is named for
    entry_id: str
    source: str
    spans: list[list[int]]
    context_span: list[int] | None
    term: str | None
    definition: str | None
    fidelity: float
    missing_words: list[str]
    source_line: int
    volume: int | None
    page: int | None
    template: str | None
    subject: str | None
    subject_ref: str | None


_META = Row._fields[Row._fields.index("entry_id") :]


def rows_of(table: pa.Table, path: Path) -> Iterator[Row]:
    """By column, which is several times as fast as by row."""
    for batch in table.to_batches():
        messages, meta = batch["messages"], batch["meta"]
        ends = messages.offsets.to_pylist()
        cuts = [slice(start, end) for start, end in pairwise(ends)]
        turns = [messages.values.field(name).to_pylist() for name in ("role", "content")]
        yield from map(
            Row,
            *(batch[name].to_pylist() for name in _COLUMNS),
            *([values[cut] for cut in cuts] for values in turns),
            [(path.parent.name, path.name.partition("-")[0])] * len(batch),
            *(meta.field(name).to_pylist() if name in meta.type.names else [None] * len(batch) for name in _META),
        )
