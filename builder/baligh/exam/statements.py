"""What a book's records say, read back from its shards."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.compute as pc

from baligh.exam.case import Case, Stems, subjects_of
from baligh.records import TextSpan
from baligh.release.book_files import FALSE_FACT, REJECTED, REPLACED, WITHHELD, WITHHELD_AS, BookFiles
from baligh.release.facts import Shard
from baligh.release.shards import read_meta

_TASKS = ("gloss_context", "gloss", "qa")
_WHOLES = ("sharh", "sharh_kamil", "hiwar", "tahwil")  # a fault in one of these need not be in each of its claims
_META = (
    "entry_id", "claims", "confidence", "subject", "subject_ref", "fact_kind", "term", "definition", "spans",
    "context_span", "said_by", "template",
)  # fmt: skip
_AYA = re.compile(r"﴿[^﴾]*﴾ \([^)]*\)")


class Statement(NamedTuple):
    book: str
    task: str
    entry_id: str
    claim: str
    subject: str | None
    fact_kind: str | None
    term: str
    definition: str
    span: TextSpan  # of its answer, without the name of whoever said it
    shown: str
    subjects: frozenset[str]
    needs_verse: bool
    is_tested: bool
    confidence: float  # 0 for one that is only a witness to what the books say

    def case(self, kind: str, shown: str, term: str, key: str, span: TextSpan, means: Stems) -> Case:
        place = self.book, self.entry_id, self.claim
        return Case(kind, *place, self.confidence, shown, term, key, span, self.subjects, means, means)


def _statement(task: str, meta: dict[str, Any], asked: str, files: BookFiles, split: str, is_kept: bool) -> Statement:
    if meta["subject"] == "aya":
        shown, subjects = "".join(_AYA.findall(asked)[:1]), frozenset([f"aya {meta['subject_ref']}"])
    else:
        shown = files.text[slice(*meta["context_span"])] if meta["context_span"] else ""
        subjects = subjects_of(shown) if shown else frozenset()
    is_hearsay = len(meta["spans"]) > 1 and not meta["said_by"]  # "it is said" marks a view beside the author's own
    return Statement(
        files.slug,
        task,
        meta["entry_id"],
        claim=(meta["claims"] or [""])[0],
        subject=meta["subject"],
        fact_kind=meta["fact_kind"],
        term=meta["term"] or "",
        definition=meta["definition"] or "",
        span=tuple(meta["spans"][-1]),
        shown=f"«{shown}»" if shown and meta["subject"] == "proverb" else shown,
        subjects=subjects,
        needs_verse=(meta["template"] or "").startswith("in_phrase"),
        is_tested=split == "test",
        confidence=(meta["confidence"] or 0) if is_kept and not is_hearsay else 0,
    )


def statements(release: Path, files: BookFiles, shards: Sequence[Shard]) -> Iterator[Statement]:
    """Those of the test split, and as witnesses those that were withheld. A reviewer's objection bars a whole claim."""
    barred: set[str] = set()
    for row in files.rows(WITHHELD):
        if row[WITHHELD_AS] in (REJECTED, FALSE_FACT, REPLACED):
            barred.update(row["meta"]["claims"] or () if row["task"] not in _WHOLES else ())
        elif row["task"] in _TASKS and (row["split"] == "test" or row["meta"]["definition"]):
            yield _statement(row["task"], row["meta"], row["messages"][1]["content"], files, row["split"], False)
    for task in _TASKS:
        for shard in (shard for shard in shards if (shard["task"], shard["split"]) == (task, "test")):
            table = read_meta(release / shard["path"], _META, "messages")
            questions = pc.list_element(table["messages"], 1).combine_chunks().field("content").to_pylist()
            for meta, asked in zip(table.select(_META).to_pylist(), questions, strict=True):
                is_kept = bool(meta["claims"]) and barred.isdisjoint(meta["claims"])
                yield _statement(task, meta, asked, files, "test", is_kept)
