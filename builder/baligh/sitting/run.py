"""A marked run of the exam, and its file."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from baligh.errors import BalighError
from baligh.release.decisions import wilson
from baligh.sitting.paper import Choice, Item

FORMAT = 1
_GENERATOR = "baligh exam"
T = TypeVar("T")


class Mark(Struct, frozen=True):
    item: Item
    reply: str
    chosen: Choice | None
    unreadable: str | None = None  # why nothing was chosen

    @property
    def is_right(self) -> bool:
        return self.chosen == self.item.answer


class Score(NamedTuple):
    items: int
    right: int
    unreadable: int
    accuracy: float
    low: float  # Wilson's 95% interval
    high: float


def score_of(marks: Sequence[Mark]) -> Score:
    right, unreadable = sum(mark.is_right for mark in marks), sum(mark.chosen is None for mark in marks)
    return Score(len(marks), right, unreadable, right / len(marks), *wilson(right, len(marks)))


def grouped(things: Iterable[T], name_of: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for thing in things:
        groups[name_of(thing)].append(thing)
    return dict(sorted(groups.items()))


class _Heading(Struct, frozen=True):
    generator: str
    format: int


class Run(Struct, frozen=True, kw_only=True):
    generator: str = _GENERATOR
    format: int = FORMAT
    name: str
    model: str
    answered_by: tuple[str, ...]
    prompts: str
    marks: tuple[Mark, ...]

    def _scores(self, column: str) -> dict[str, Score]:
        return {name: score_of(marks) for name, marks in grouped(self.marks, attrgetter(f"item.{column}")).items()}

    @property
    def score(self) -> Score:
        return score_of(self.marks)

    @property
    def by_kind(self) -> dict[str, Score]:
        return self._scores("kind")

    @property
    def by_book(self) -> dict[str, Score]:
        return self._scores("book_slug")

    @property
    def misses(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.is_right]

    @property
    def unreadable(self) -> Counter[str]:
        return Counter(mark.unreadable for mark in self.marks if mark.unreadable)


def save(run: Run, path: Path) -> None:
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(run)) + b"\n")
    draft.replace(path)


def read(path: Path) -> Run:
    content = path.read_bytes()
    try:
        heading = msgspec.json.decode(content, type=_Heading)
        if heading.generator == _GENERATOR and heading.format > FORMAT:
            raise BalighError(f"{path} is a run in format {heading.format}, which is unknown here. Upgrade Balīgh.")
        if heading.generator == _GENERATOR and (run := msgspec.json.decode(content, type=Run)).marks:
            return run
    except (msgspec.DecodeError, UnicodeDecodeError):
        pass
    raise BalighError(f"{path} is not a whole run of the exam. Name a file that `baligh exam` saved.")
