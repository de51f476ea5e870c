"""What a manifest says. Every format has the required keys; later formats added the rest."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

if TYPE_CHECKING:
    from typing_extensions import ReadOnly
else:

    class ReadOnly:
        """The type checker holds the keys frozen. msgspec, which checks a stored manifest, does not know the mark."""

        def __class_getitem__(cls, kind):
            return kind


class Shard(TypedDict):
    path: ReadOnly[str]
    book: ReadOnly[str]
    task: ReadOnly[str]
    split: ReadOnly[str]
    rows: ReadOnly[int]
    bytes: ReadOnly[int]  # in memory


class FileFacts(TypedDict):
    sha256: ReadOnly[str]
    bytes: ReadOnly[int]


class _Source(TypedDict):
    licence: ReadOnly[str]
    credit: ReadOnly[str | None]
    limit: ReadOnly[int | None]
    model: ReadOnly[str | None]
    refusals: ReadOnly[Mapping[str, int]]


class BookFacts(_Source):
    title: ReadOnly[str | None]
    author: ReadOnly[str | None]
    died_ah: ReadOnly[int | None]
    source_sha256: ReadOnly[str | None]
    model_written: ReadOnly[bool]
    left_out: ReadOnly[Mapping[str, int]]
    jsonl_bytes: ReadOnly[int]
    inputs: ReadOnly[str]
    entries: ReadOnly[int]
    profile: ReadOnly[Mapping[str, Any]]
    prompts: ReadOnly[Sequence[str] | None]
    format: ReadOnly[NotRequired[int]]  # the one in which it was mined
    origin: ReadOnly[NotRequired[Mapping[str, Any]]]
    hold_out: ReadOnly[NotRequired[bool]]
    account: ReadOnly[NotRequired[Mapping[str, int]]]
    unrepaired_sha256: ReadOnly[NotRequired[str]]
    judges: ReadOnly[NotRequired[Sequence[str] | None]]
    shows_ayat: ReadOnly[NotRequired[bool]]
    unread_share: ReadOnly[NotRequired[float]]


class PoemFacts(_Source):
    source: ReadOnly[str]
    rows: ReadOnly[int]
    scanned: ReadOnly[int]
    max_bayts: ReadOnly[int]
    max_tokens: ReadOnly[int]
    tatweel_before: ReadOnly[int]
    tatweel_after: ReadOnly[int]
    meters: ReadOnly[Mapping[str, Any]]
    descriptions: ReadOnly[Mapping[str, int]]
    lineage: ReadOnly[Sequence[Sequence[Any]]]  # each step, and the rows left after it
    dropped_meters: ReadOnly[Sequence[str]]
    prompts: ReadOnly[Sequence[str]]
    describe_prompt: ReadOnly[str]
    tokenizer: ReadOnly[str | None]
    has_chat_template: ReadOnly[bool]
    stated: ReadOnly[NotRequired[Mapping[str, Any]]]
    dropped_rows: ReadOnly[NotRequired[Mapping[str, int]]]
    withheld: ReadOnly[NotRequired[int]]


class Manifest(TypedDict):
    generator: ReadOnly[str]
    format: ReadOnly[int]
    version: ReadOnly[str]
    books: ReadOnly[Mapping[str, BookFacts]]
    poems: ReadOnly[PoemFacts | None]
    shards: ReadOnly[Sequence[Shard]]
    files: ReadOnly[Mapping[str, FileFacts]]
    audit: ReadOnly[Mapping[str, Any] | None]
    review: ReadOnly[str]
