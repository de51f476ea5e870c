"""The card's examples: for each task, a record that a visitor can take in at a glance."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from baligh.arabic.letters import bare, plain_words
from baligh.checks.apparatus import markup_in
from baligh.records import TASKS
from baligh.release import manifest
from baligh.release.book_files import BookFiles
from baligh.release.facts import Manifest

_CANDIDATES, _COMMON = 150, 10
_LENGTHS = {"gloss": 60, "gloss_reverse": 70, "gloss_context": 130, "qa": 200}  # characters, in all the turns
_LENGTH = 380
_STRAY = re.compile(r"(?<![ء-ي«»])[ء-ي](?![ء-ي«»])|\d")  # a lone letter or a digit
_PLAIN_GLOSS = re.compile(r"ال\w+: ال\w+(?: \w+){1,4}")
_ALSO = re.compile(r"\b(?:أيضا|آخر|أخرى)\b")  # it asks for another answer than one that the visitor has not seen


def _flaws(row: dict[str, Any], book: str, counts: Counter[bytes]) -> tuple[int, int, int]:
    """What would puzzle a visitor; then the words that its book has only once, which are often misprints."""
    turns = [message["content"] for message in row["messages"][1:]]
    text = bare("\n".join(turns))
    puzzles = bool(_STRAY.search(text)) + any(map(markup_in, turns))
    if row["task"].startswith("gloss"):
        term, meaning, (start, end) = (
            row["meta"]["term"] or "",
            row["meta"]["definition"] or "",
            row["meta"]["spans"][0],
        )
        # The surest sort is a sentence of its own, "the X: the Y.", in the author's own voice.
        puzzles += f"{term}: {meaning}." not in book[max(start - 100, 0) : end + 100] or bool(row["meta"]["said_by"])
        puzzles += not _PLAIN_GLOSS.fullmatch(bare(f"{term}: {meaning}"))
        puzzles += any(counts[word] > _COMMON for word in plain_words(term))  # then the gloss is seldom its plain sense
    puzzles += bool(_ALSO.search(bare(turns[0])))
    rare = sum(counts[word] < 2 for word in plain_words(" ".join(turns[1::2])))
    return puzzles, rare, abs(len(text) - _LENGTHS.get(row["task"], _LENGTH))


def examples(release: Path, listed: Manifest) -> dict[str, dict[str, Any]]:
    """From the training split where there is one, since a card is read by crawlers too."""
    texts = cache(lambda slug: BookFiles(release, slug).text)
    counts = cache(lambda slug: Counter(plain_words(texts(slug))))
    sizes = manifest.rows_by((shard for shard in listed["shards"] if shard["split"] == "train"), "book")
    found = {}
    for task in (*TASKS, manifest.POEMS):
        if shards := [shard for shard in listed["shards"] if shard["task"] == task]:
            shard = max(shards, key=lambda shard: (shard["split"] == "train", sizes[shard["book"]], shard["rows"]))
            rows = next(pq.ParquetFile(release / shard["path"]).iter_batches(_CANDIDATES)).to_pylist()
            if task == manifest.POEMS:
                found[task] = min(rows, key=lambda row: abs(len(row["sft_completion"]) - _LENGTH // 2))
            else:
                found[task] = min(rows, key=lambda row: _flaws(row, texts(row["book_slug"]), counts(row["book_slug"])))
    return found
