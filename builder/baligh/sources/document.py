"""What every reader gives: the file's text as fragments, and a record of all that it set aside."""

import re
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from baligh.arabic.letters import has_unprintable, normalise

EDITOR, FOOTNOTE, MARKUP = "editor", "footnote", "markup"
EDITOR_HEADING = 9  # a level of its own, for a section that the file itself marks as the editor's
# A control code, or the whole of a terminal's colour code.
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff](?:(?<=\x1b)\\[[0-9;]*m)?")


class Joint(Enum):
    PARAGRAPH = "a new paragraph"
    WRAP = "the same paragraph"
    SEAM = "a page break, which says nothing of the paragraph"


@dataclass(slots=True)
class Fragment:
    """Text, where it is printed, and how it joins what came before."""

    text: str
    joint: Joint
    source_line: int
    heading: int = 0
    volume: int | None = None
    page: int | None = None


class Aside(NamedTuple):
    """Text that is in the file and not in the book."""

    kind: str
    source_line: int
    text: str


@dataclass
class Document:
    size: int  # the file's characters; for a table or an archive, those of the text in it
    fragments: list[Fragment] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)  # what the file states of the book's config

    def set_aside(self, kind: str, source_line: int, text: str) -> None:
        if text := text.strip():
            self.asides.append(Aside(kind, source_line, text))


def as_typed(text: str) -> str:
    """Normalised letters and no control codes. A tab may part two hemistichs, so it stays a wide gap."""
    text = text.replace("\t", "   ")
    return normalise(_CONTROL.sub("", text) if has_unprintable(text) else text)
