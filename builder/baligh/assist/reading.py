"""A reading: all that models have said of one book, by position in its source file. docs/readings.md has the format."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import orjson
from pydantic import AfterValidator, ConfigDict, TypeAdapter, ValidationError

from baligh.arabic.dialects import DIALECTS, MSA
from baligh.assist.positions import Position
from baligh.claims.aspects import KINDS
from baligh.errors import BalighError, file_errors
from baligh.resources import settings

FORMAT = 2  # format 1 had no `rule`, and is read as it is
RIGHT = "right"
MENDED, UNANSWERED = "mended", "unanswered"  # why a rule's proposal fell, if for none of the rubric's faults
GlossTask = Literal["gloss_context", "gloss", "gloss_reverse"]


def _is_possible(position: Position) -> Position:
    if position.skip < 0 or position.length < 1:
        raise ValueError("a position has one letter or more, and none before its line")
    return position


def _one_of(known: Any) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(f"should be one of {', '.join(known)}")
        return name

    return AfterValidator(check)


At = Annotated[Position, AfterValidator(_is_possible)]
Persona = Annotated[str, _one_of(settings("personas"))]


@dataclass(frozen=True, slots=True)
class _Line:
    __pydantic_config__: ClassVar[ConfigDict] = ConfigDict(extra="forbid")


@dataclass(frozen=True, slots=True)
class Item(_Line):
    at: At
    verdict: str | None = field(default=None, kw_only=True)  # the judge's: `right`, or the rubric's kind of fault


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer(Item):
    """A slice of the book, put forward as the answer to a question."""

    verses: tuple[At, ...] = ()
    question: str | None = None
    by_rule: bool = False  # a rule proposed it
    rule: str | None = None  # which
    veto: str | None = None  # why the reader did not confirm the rule's proposal


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadClaim(Answer):
    id: str
    aspect: Annotated[str, _one_of(KINDS)]
    term: At | None = None
    definition: At | None = None
    cue: At | None = None  # the words that bring in another speaker
    speaker: At | None = None
    persona: Persona | None = None
    glosses: dict[GlossTask, str | None] = field(default_factory=dict)  # the tasks proposed for it, with verdicts


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage(Answer):
    """A `sharh`: mined if it has no question, and inverted if it has."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Rewrite(Item):
    variety: Annotated[str, _one_of((MSA, *DIALECTS))]
    text: str
    granularity: Literal["sentence", "block"]
    self_contained: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Dialogue(Item):
    """A `hiwar`: a question for each claim."""

    persona: Persona
    turns: tuple[tuple[str, str], ...]  # a claim's id, and its question


@dataclass(frozen=True, slots=True, kw_only=True)
class Outline(Item):
    """A `sharh_kamil`, whose first claim is the meaning."""

    claims: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Mend(Item):
    after: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Role(Item):
    role: Literal["base", "cited"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Lost(Item):
    """A proposal that could not be placed in the book."""

    reason: str
    detail: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadStretch(_Line):
    """One request's text, and what came of it. Inside it, the rules alone make no record."""

    ranges: tuple[tuple[At, At], ...]  # the two ends of each unbroken piece
    reader: str
    judges: tuple[str, ...] = ()
    prompts: tuple[str, ...]
    failure: str | None = None  # why the reader's reply could not be used
    edition: int = 0  # where two stretches overlap, the higher speaks
    items: tuple[Item, ...] = ()


@dataclass(frozen=True, slots=True)
class _Header(_Line):
    format: int
    source_sha256: str | None
    models: tuple[str, ...]
    prompts: tuple[str, ...]
    lines: int


_LINES: dict[str, type[_Line]] = {
    "reading": _Header, "stretch": ReadStretch, "claim": ReadClaim, "sharh": Passage, "rewrite": Rewrite,
    "hiwar": Dialogue, "sharh_kamil": Outline, "edit": Mend, "role": Role, "lost": Lost,
}  # fmt: skip
_NAMES = {shape: name for name, shape in _LINES.items()}


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_LINES[name])


@dataclass(frozen=True)
class Reading:
    source_sha256: str | None  # None for a Hub dataset, which is no file
    stretches: tuple[ReadStretch, ...] = ()

    @property
    def readers(self) -> list[str]:
        return sorted({stretch.reader for stretch in self.stretches if not stretch.failure})

    @property
    def judges(self) -> list[str]:
        return sorted({judge for stretch in self.stretches for judge in stretch.judges})

    @property
    def prompts(self) -> list[str]:
        return sorted({prompt for stretch in self.stretches for prompt in stretch.prompts})

    def check_source(self, sha256: str | None) -> None:
        if sha256 != self.source_sha256:
            raise BalighError(
                f"The reading is of another file (SHA-256 {str(self.source_sha256)[:12]}, not {str(sha256)[:12]}). "
                "Use the file that was read, read this one with --model, or build with --rules-only."
            )


def _lines(reading: Reading) -> Iterator[_Line]:
    count = 1 + sum(1 + len(stretch.items) for stretch in reading.stretches)
    models = tuple(sorted({*reading.readers, *reading.judges}))
    yield _Header(FORMAT, reading.source_sha256, models, tuple(reading.prompts), count)
    for stretch in reading.stretches:
        yield replace(stretch, items=())
        yield from stretch.items


def dumps(reading: Reading) -> bytes:
    rows = []
    for line in _lines(reading):
        name = _NAMES[type(line)]
        rows.append(orjson.dumps({"is": name, **_adapter(name).dump_python(line, mode="json", exclude_defaults=True)}))
    return b"\n".join([*rows, b""])


def dump(reading: Reading, path: Path) -> None:
    """Paid work is at stake, so the old file stands until the new one is whole."""
    with file_errors():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.new")
        draft.write_bytes(dumps(reading))
        draft.replace(path)


def _parse(text: bytes) -> Any:
    row = orjson.loads(text)
    name = row.pop("is", None) if isinstance(row, dict) else None
    if not isinstance(name, str) or name not in _LINES:
        raise ValueError(f"`is` should be one of {', '.join(_LINES)}")
    if name == "reading" and row.get("format") not in range(1, FORMAT + 1):
        raise ValueError(f"its format, {row.get('format')!r:.20}, is newer than this Balīgh's {FORMAT}; upgrade Balīgh")
    if "items" in row:
        raise ValueError("each item has a line of its own")
    return _adapter(name).validate_python(row)


def loads(data: bytes, where: object = "The reading") -> Reading:
    def fault(why: str) -> BalighError:
        return BalighError(f"{where}{' '.join(why.split())}. Restore the file, or build with --rules-only.")

    header, stretches, count = None, list[tuple[ReadStretch, list[Item]]](), 0
    for number, text in enumerate(data.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        try:
            line = _parse(text) if text.strip() else None
        except ValidationError as error:
            first = error.errors()[0]
            raise fault(f", line {number}: `{'.'.join(map(str, first['loc'])):.60}`: {first['msg']}") from None
        except ValueError as error:
            raise fault(f", line {number}: {error}") from None
        count += line is not None
        if isinstance(line, Item) and stretches:
            stretches[-1][1].append(line)
        elif isinstance(line, ReadStretch) and header:
            stretches.append((line, []))
        elif isinstance(line, _Header) and not header:
            header = line
        elif line is not None:
            raise fault(f", line {number}: a reading has its header first, and each item after its stretch")
    if header is None or header.lines != count:
        raise fault(f": it has {count} lines, where its header says {header.lines}" if header else ": it is empty")
    return Reading(header.source_sha256, tuple(replace(stretch, items=tuple(items)) for stretch, items in stretches))


def load(path: Path) -> Reading:
    with file_errors():
        return loads(path.read_bytes(), path)


def in_book_order(sha256: str | None, stretches: list[ReadStretch]) -> Reading:
    return Reading(sha256, tuple(sorted(stretches, key=lambda stretch: (stretch.ranges[:1], stretch.edition))))


def _overlap(one: ReadStretch, other: ReadStretch) -> bool:
    return any(a[:2] <= d[:2] and c[:2] <= b[:2] for a, b in one.ranges for c, d in other.ranges)


def _said(stretch: ReadStretch) -> set[str]:
    """What its readers said, whatever a judge has said since."""
    items = [replace(item, glosses={}) if isinstance(item, ReadClaim) else item for item in stretch.items]
    return {repr(replace(item, verdict=None)) for item in items}


def _is_same_reply(one: ReadStretch, other: ReadStretch) -> bool:
    """One of the two may have been gleaned since."""
    if one.items == other.items:
        return True
    fewer, more = sorted([one, other], key=lambda stretch: len(stretch.items))
    if (one.reader, one.failure) != (other.reader, other.failure):
        return False
    return _said(fewer) <= _said(more) if set(fewer.prompts) < set(more.prompts) else _said(fewer) == _said(more)


def _progress(stretch: ReadStretch) -> tuple[int, int, int]:
    glosses = [said for item in stretch.items if isinstance(item, ReadClaim) for said in item.glosses.values()]
    verdicts = sum(map(bool, [*glosses, *(item.verdict for item in stretch.items)]))
    return len(stretch.items), len(stretch.prompts), verdicts


def merge(stored: Reading, new: Reading) -> Reading:
    """Every usable stretch of both. Where they read the same text, the new one speaks and the old stays in the file."""
    new.check_source(stored.source_sha256)
    kept = list(stored.stretches)
    for stretch in sorted(new.stretches, key=lambda stretch: stretch.edition):
        met = [old for old in kept if _overlap(old, stretch)]
        alike = [old for old in met if old.ranges == stretch.ranges]
        twin = next((old for old in alike if _is_same_reply(old, stretch)), None)
        if twin and not (twin.failure or stretch.failure):
            kept[kept.index(twin)] = max(twin, replace(stretch, edition=twin.edition), key=_progress)
        elif not (stretch.failure and alike):
            kept = [old for old in kept if not (old.failure and old in alike)]
            kept.append(replace(stretch, edition=max((old.edition + 1 for old in met if not old.failure), default=0)))
    return in_book_order(stored.source_sha256, kept)
