"""Requests, replies, and what can go wrong between them."""

import hashlib
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from baligh.errors import BalighError
from baligh.models.schemas import Schema, json_schema, schema_digest

T = TypeVar("T", bound=BaseModel)
MAX_REPLY_BYTES = 1 << 20
_FENCE = re.compile(r"\A```[a-zA-Z]*\s*|```\Z")

# How a reply ended. These words are stored.
FINISHED, TRUNCATED, BLOCKED = "finished", "truncated", "blocked"
RECITED = "recited"  # blocked as a quotation of a known text, which another try may not be
OVERFLOW = "overflow"  # turned down, since prompt and cap together do not fit
TOO_LONG = "too_long"  # no cap could help


class Size(NamedTuple):
    """What a request is expected to take."""

    stage: str
    characters: int
    output_tokens: int


class Prose(BaseModel):
    """The shape of a reply in the model's own words. No schema is sent, and a reply cut at its cap still counts."""

    text: str
    is_cut: bool = False


@dataclass(frozen=True)
class Request(Generic[T]):
    stage: str
    system: str
    user: str
    shape: type[T]
    max_tokens: int  # the first cap, thinking included
    expected_tokens: int
    leads_to: Size | None = None  # a later request that cannot be written until this one is answered
    occasion: str = ""  # the same words, asked on another occasion, have their own answer

    @cached_property
    def prompt_key(self) -> str:
        """The key of format 1, under which older stores, batches and exports hold their answers."""
        return hashlib.sha256(orjson.dumps([self.system, self.user])).hexdigest()

    @cached_property
    def key(self) -> str:
        shape: Any = self.shape
        facts = f"{self.prompt_key} {schema_digest(shape)} {self.max_tokens} {self.occasion}".rstrip()
        return hashlib.sha256(facts.encode()).hexdigest()

    @property
    def schema(self) -> Schema | None:
        shape: Any = self.shape
        return None if shape is Prose else json_schema(shape)

    @property
    def size(self) -> Size:
        return Size(self.stage, len(self.system) + len(self.user), self.expected_tokens)


class Attempt(NamedTuple):
    """A request, and the cap to send it with this time."""

    request: Request[Any]
    cap: int


class Reply(NamedTuple):
    text: str  # or the service's reason, if it turned the request down
    finish: str = FINISHED
    input_tokens: int | None = None
    output_tokens: int | None = None  # thinking included
    thinking_tokens: int | None = None
    answered_by: str | None = None
    cap: int | None = None


class Unusable(NamedTuple):
    reason: str


PROMPT_TOO_LONG = Unusable("prompt_too_long")  # the caller may split what it asked about, and ask again
REPLY_BLOCKED = Unusable("reply_blocked")
REPLY_TRUNCATED = Unusable("reply_truncated")
REPLY_EMPTY = Unusable("reply_empty")
REPLY_MALFORMED = Unusable("reply_malformed")
_UNFINISHED = {
    TRUNCATED: REPLY_TRUNCATED,
    BLOCKED: REPLY_BLOCKED,
    RECITED: REPLY_BLOCKED,
    OVERFLOW: PROMPT_TOO_LONG,
    TOO_LONG: PROMPT_TOO_LONG,
}


def parse(reply: Reply, shape: type[T]) -> T | Unusable:
    text = reply.text.rpartition("</think>")[2].strip()
    if shape is Prose and reply.finish in (FINISHED, TRUNCATED) and text and "<think>" not in text:
        return shape(text=text, is_cut=reply.finish == TRUNCATED)
    if reply.finish != FINISHED:
        return _UNFINISHED[reply.finish]
    if not text:
        return REPLY_EMPTY
    try:
        return shape.model_validate_json(_FENCE.sub("", text))
    except ValidationError:
        return REPLY_MALFORMED


def model_name(reported: object) -> str | None:
    """A service's name for its model, made fit for a release. llama.cpp gives the path of the weights."""
    if not isinstance(reported, str):
        return None
    is_path = re.match(r"[/\\~.]|[A-Za-z]:[/\\]", reported) or reported.endswith(".gguf")
    name = re.split(r"[/\\]", reported)[-1] if is_path else reported.removeprefix("models/")
    return re.sub(r"[^A-Za-z0-9_.:/@+-]+", "-", name).strip("-")[:100] or None


class Ask(Protocol):
    """Gives the answer, the reason why there will be none, or None if the request is still to be answered."""

    def __call__(self, request: Request[T], /) -> Awaitable[T | Unusable | None]: ...

    def answered_by(self, request: Request[Any], /) -> str:
        """The model that gave the answer, as `back end:name`. A service may hand a request to another model."""


Send = Callable[[Attempt], Awaitable[Reply]]


class Stop(BalighError):
    """No later request could fare better."""


class NotFound(Stop):
    """The provider has no such model, or no such batch."""


class Failed(Exception):
    """One attempt failed."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after
        self.was_accepted = False  # the error came inside an HTTP 200

    @property
    def may_be_billed(self) -> bool:
        """The request left, and nothing came back to say that it was turned down."""
        never_left = hasattr(self.__cause__, "os_error")  # aiohttp's mark of a failed connect
        return self.was_accepted or (self.status is None and not never_left)


class Rejected(Failed):
    """Turned down for a reason that we do not know: the fault of this passage, or of every request."""

    def __init__(self, message: str, status: int, if_general: Stop) -> None:
        super().__init__(message, status)
        self.if_general = if_general
