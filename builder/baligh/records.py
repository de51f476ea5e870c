"""The shape of a record, which the miners and the checks share. docs/release.md says what each key means."""

import re

from msgspec import Struct

from baligh.resources import settings

PART_SIGN = "p"  # hamasa-000100p02 is the second part of the entry hamasa-000100
SPLITS = ("train", "validation", "test")
TASKS = tuple(settings("tasks"))
# The kinds of fault in the rubric by which records are judged.
FAULTS = (
    "not_definition", "wrong_sense", "wrong_term", "wrong_verse", "not_verse", "wrong_kind", "runs_on", "cut_short",
    "dangling", "wrong_speaker", "debris", "bad_question", "other",
)  # fmt: skip
TextSpan = tuple[int, int]  # characters of the book's text.txt


class Message(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    role: str
    content: str


class Meta(Struct, frozen=True, gc=False, kw_only=True, forbid_unknown_fields=True):
    """A key that a later format added has a default, so an earlier release's records are read as they are."""

    book: str
    book_slug: str
    entry_id: str
    source: str = "mined"
    miner: str
    poet: str | None = None
    persona: str | None = None
    register: str | None = None
    variant: str | None = None
    dialect: str | None = None
    passage_id: str | None = None
    granularity: str | None = None
    repair_distance: int | None = None
    similarity_to_target: float | None = None
    self_contained: bool | None = None
    # Every part of an answer is a span of its entry or a fixed heading. Validation scores it again, word by word.
    fidelity: float = 1.0
    missing_words: tuple[str, ...] = ()
    term: str | None = None
    definition: str | None = None
    fact_kind: str | None = None
    said_by: str | None = None
    volume: int | None
    page: int | None
    source_line: int
    spans: tuple[TextSpan, ...]
    context_span: TextSpan | None = None
    template: str | None = None
    verdicts: tuple[str, ...] | None = None
    claims: tuple[str, ...] | None = None
    rule: str | None = None
    confidence: float | None = None
    subject: str | None = None
    subject_ref: str | None = None


class Record(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    id: str
    task: str
    split: str
    book_slug: str
    messages: tuple[Message, ...]
    meta: Meta

    @property
    def answers(self) -> list[str]:
        return [message.content for message in self.messages[2::2]]


def whole_entry(entry_id: str) -> str:
    """The entry that a part was cut from."""
    return re.sub(rf"(?<=\d){PART_SIGN}\d+$", "", entry_id)
