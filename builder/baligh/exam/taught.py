"""What a book's `train` and `validation` records teach, and so the exam must not ask."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from baligh.release.facts import Shard
from baligh.release.shards import read_meta

_HEAD = 100  # characters of a statement, in which its definition stands


class Taught(NamedTuple):
    claims: set[str]
    glosses: set[tuple[str, str]]  # a word and its meaning
    verses: set[str]  # that a question shows
    proverbs: set[str]


def taught_in(release: Path, text: str, shards: Sequence[Shard]) -> Taught:
    taught = Taught(set(), set(), set(), set())

    def tables(tasks: Sequence[str], *keys: str) -> Iterator[pa.Table]:
        """Notes each one's claims and subjects on the way."""
        for shard in (shard for shard in shards if shard["task"] in tasks and shard["split"] != "test"):
            table = read_meta(release / shard["path"], ("claims", "subject", "context_span", *keys))
            taught.claims.update(pc.list_flatten(table["claims"]).to_pylist())
            for subject, shown in (("verse", taught.verses), ("proverb", taught.proverbs)):
                spans = table["context_span"].filter(pc.equal(table["subject"], subject))
                edges = pc.list_flatten(spans).to_pylist()
                shown.update(text[start:end] for start, end in set(zip(edges[::2], edges[1::2], strict=True)))
            yield table

    for table in tables(("gloss", "gloss_context"), "term", "definition"):
        taught.glosses.update(zip(table["term"].to_pylist(), table["definition"].to_pylist(), strict=True))
    # A `qa` record has no bare definition. Where no gloss has its claim, the opening of its answer stands for one.
    is_new = ~pc.list_element(pc.field("claims"), 0).isin(pa.array(taught.claims, pa.string()))
    for table in tables(("qa", "sharh"), "term", "fact_kind", "spans"):
        rest = table.filter(pc.field("term").is_valid() & pc.field("fact_kind").isin(["gloss", "meaning"])).filter(
            is_new
        )
        for term, (*_, (start, end)) in zip(rest["term"].to_pylist(), rest["spans"].to_pylist(), strict=True):
            taught.glosses.add((term, text[start : min(end, start + _HEAD)]))
    return taught
