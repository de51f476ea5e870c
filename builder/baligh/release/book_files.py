"""books/<slug>/: what a release keeps of a book, so that it can be checked and reviewed with nothing else."""

from bisect import bisect_right
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from baligh.release import jsonl

TEXT, ENTRIES, REPAIRS, PLACES = "text.txt", "entries.jsonl", "repairs.jsonl", "places.jsonl"
REFUSALS, WITHHELD = "refusals.jsonl", "withheld.jsonl"
READING = "reading.jsonl"  # only where a model read the book
MUSHAF = "mushaf.txt"  # only where a record shows an āya: the pinned file, with its notice
WITHHELD_AS = "withheld_as"  # the key that a withheld record gains, for its reason
LEAKS, FAILED = "in_two_splits", "failed_"
REJECTED, FALSE_FACT, REPLACED = "rejected_in_review", "repeats_a_rejected_fact", "mended_in_review"


class BookFiles:
    def __init__(self, release: Path, slug: str) -> None:
        self.slug, self.folder = slug, release / "books" / slug

    def rows(self, name: str) -> list[Any]:
        return jsonl.read(self.folder / name)

    @cached_property
    def text(self) -> str:
        return (self.folder / TEXT).read_bytes().decode()

    @cached_property
    def entries(self) -> dict[str, dict[str, Any]]:
        return {entry["id"]: entry for entry in self.rows(ENTRIES)}

    @cached_property
    def places(self) -> list[list[Any]]:
        """Start, source line, volume and page."""
        return self.rows(PLACES)

    @cached_property
    def _place_starts(self) -> list[int]:
        return [place[0] for place in self.places]

    @cached_property
    def _place_lines(self) -> list[bytes]:
        return (self.folder / PLACES).read_bytes().splitlines()

    def place_at(self, offset: int) -> list[Any]:
        """Source line, volume and page. For a few offsets it is far quicker than reading all the places."""
        lines = self._place_lines
        return list(orjson.loads(lines[bisect_right(lines, offset, key=lambda line: orjson.loads(line)[0]) - 1])[1:])

    def place_index(self, offset: int) -> int:
        return bisect_right(self._place_starts, offset) - 1
