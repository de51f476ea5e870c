"""The rows of configs/aspects.toml."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from baligh.resources import settings

Shape = Literal["gloss", "note", "verse", "sequel", "alone", "name", "commentary"]
SHARH = "sharh"
HEADINGS = ("المفردات", "النحو والصرف", "الروايات", "المعنى", "البلاغة", "الخبر")  # in a full commentary's order


@dataclass(frozen=True)
class Aspect:
    kind: str
    shape: Shape
    read_as: str
    heading: str | None = None
    asks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by subject, or `alone`

    def questions(self, subject: str) -> tuple[str, ...]:
        return self.asks.get(subject, ())


def _aspect(name: str, row: dict[str, Any]) -> Aspect:
    asks = {subject: tuple(row[subject]) for subject in (*settings("subjects"), "alone") if subject in row}
    return Aspect(row["kind"], row["shape"], row.get("read_as", name), row.get("heading"), asks)


ASPECTS = {name: _aspect(name, row) for name, row in settings("aspects").items()}
KINDS = {name: aspect.kind for name, aspect in ASPECTS.items() if name != SHARH}  # of claims
