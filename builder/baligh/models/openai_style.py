"""Any server with OpenAI's chat completions: OpenAI, Azure, OpenRouter, vLLM, Ollama, llama.cpp."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

import orjson

from baligh.models.backends import Endpoint
from baligh.models.context import filled_the_context, may_have_been_cut
from baligh.models.faults import refusal
from baligh.models.request import (
    BLOCKED,
    FINISHED,
    MAX_REPLY_BYTES,
    TOO_LONG,
    TRUNCATED,
    Attempt,
    Failed,
    Rejected,
    Reply,
    Send,
    Stop,
    model_name,
)

if TYPE_CHECKING:
    import aiohttp

_OPENAI = urlsplit("https://api.openai.com/v1")
_OPENAI_HOST = re.compile(r"(?:^|\.)(?:openai\.com|azure\.com)$")
_WANTS_NEWER_CAP = re.compile(r"(?:unsupported|not supported).*max_completion_tokens", re.IGNORECASE)
_CANNOT_THINK = re.compile(r"reasoning[._ ]?effort|support thinking", re.IGNORECASE)
_PADDING = "1 2 3 4 5 6 7 8 9 " * 8  # 72 tokens or more, in any tokenizer
_LEAST_GROWTH = 32


class Dialect(NamedTuple):
    """The parameters on which servers differ."""

    cap_name: str  # OpenAI's reasoning models refuse max_tokens, and Ollama knows no other
    sets_effort: bool
    sets_temperature: bool = True  # for prose; OpenAI's reasoning models take none

    def after(self, complaint: str) -> "Dialect":
        if _WANTS_NEWER_CAP.search(complaint):
            return self._replace(cap_name="max_completion_tokens")
        if "temperature" in complaint:
            return self._replace(sets_temperature=False)
        return self._replace(sets_effort=False) if _CANNOT_THINK.search(complaint) else self


def chat_body(model: str, attempt: Attempt, dialect: Dialect) -> dict[str, Any]:
    request = attempt.request
    schema = {"name": request.stage, "strict": True, "schema": request.schema}
    return {
        "model": model,
        "messages": [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
        **({"response_format": {"type": "json_schema", "json_schema": schema}} if request.schema else {}),
        **({"temperature": 0} if dialect.sets_temperature and not request.schema else {}),
        dialect.cap_name: attempt.cap,
        **({"reasoning_effort": "low"} if dialect.sets_effort else {}),
    }


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 1 << 31 else None


def error_reply(endpoint: Endpoint, error: Any, status: int = 502) -> Reply:
    """For an error object with no HTTP status of its own."""
    code = error.get("code") if isinstance(error, dict) else None
    stated = int(code) if re.fullmatch(r"[45][0-9][0-9]", str(code)) and code else status
    return refusal(endpoint, stated, orjson.dumps(error).decode())


def chat_reply(endpoint: Endpoint, body: Any) -> Reply:
    try:
        # OpenRouter has already sent its 200 when the model behind it fails.
        if error := body.get("error") or body["choices"][0].get("error"):
            return error_reply(endpoint, error)
        choice, usage = body["choices"][0], body.get("usage") or {}
        text, reason = choice["message"].get("content") or "", choice.get("finish_reason")
        is_blocked = reason == "content_filter" or choice["message"].get("refusal")
        thinking = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
        counts = _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens")), _count(thinking)
    except (LookupError, TypeError, AttributeError):
        raise Failed("the reply is not a chat completion", 502) from None
    if reason in ("error", "abort"):
        raise Failed("the server broke off its reply", 502)
    finish = BLOCKED if is_blocked else TRUNCATED if reason == "length" else FINISHED
    return Reply(text if isinstance(text, str) else "", finish, *counts, model_name(body.get("model")))


class _Chat:
    def __init__(self, endpoint: Endpoint, url: str, session: "aiohttp.ClientSession") -> None:
        self._endpoint, self._url, self._session = endpoint, url, session
        self._is_openai = bool(_OPENAI_HOST.search(urlsplit(url).hostname or ""))
        self._dialect = Dialect("max_completion_tokens" if self._is_openai else "max_tokens", sets_effort=True)
        self._cut_to: set[int] = set()

    async def _post(self, body: dict[str, Any]) -> Reply:
        import aiohttp

        content = bytearray()
        try:
            async with self._session.post(self._url, data=orjson.dumps(body)) as response:
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        return Reply("", TRUNCATED)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Failed(self._endpoint.without_secrets(str(error)) or "timed out") from error
        if response.status != 200:
            said = content.decode(errors="replace")
            return refusal(self._endpoint, response.status, said, response.headers.get("Retry-After"))
        try:
            return chat_reply(self._endpoint, orjson.loads(content))
        except (Failed, orjson.JSONDecodeError) as error:
            failure = error if isinstance(error, Failed) else Failed("the reply is not JSON", 502)
            failure.was_accepted = failure.status != 429
            raise failure from None

    async def _complete(self, attempt: Attempt) -> Reply:
        while True:
            used = self._dialect
            try:
                return await self._post(chat_body(self._endpoint.name, attempt, used))
            except Rejected as error:
                if used.after(str(error)) == used:
                    raise
                self._dialect = self._dialect.after(str(error))

    async def _unless_cut(self, attempt: Attempt, reply: Reply, count: int) -> Reply:
        """A prompt was cut if a longer one counts no more tokens. Asking for one token finds that out."""
        if count not in self._cut_to:
            longer = replace(attempt.request, system=_PADDING + attempt.request.system)
            try:
                probe = await self._complete(Attempt(longer, 1))
            except Rejected:  # a server that turns prompts down does not cut them
                return reply
            except (Failed, Stop):  # the doubt stands, and the reply is paid for
                return reply._replace(finish=TOO_LONG)
            reply = reply._replace(input_tokens=count + (probe.input_tokens or 0))
            if not 0 < (probe.input_tokens or 0) < count + _LEAST_GROWTH:
                return reply
            self._cut_to.add(count)
        return reply._replace(finish=TOO_LONG)

    async def send(self, attempt: Attempt) -> Reply:
        reply = await self._complete(attempt)
        if filled_the_context(reply, attempt.cap):
            return reply._replace(finish=TOO_LONG)
        count = reply.input_tokens or 0
        if not self._is_openai and (count in self._cut_to or may_have_been_cut(attempt.request, count)):
            return await self._unless_cut(attempt, reply, count)
        return reply


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[Send]:
    import aiohttp

    address = endpoint.address if endpoint.base_url else _OPENAI
    path = address.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    headers = {"Content-Type": "application/json"}
    # There is one header for both, and credentials in the address were given for this very server.
    if endpoint.basic_credentials:
        headers["Authorization"] = f"Basic {endpoint.basic_credentials}"
    elif key := endpoint.read_key():
        headers["Authorization"] = f"Bearer {key}"
    async with aiohttp.ClientSession(
        headers=headers,
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=endpoint.timeout),
        trust_env=address.scheme == "https",  # for proxies; looking them up is too slow to do for a local server
    ) as session:
        yield _Chat(endpoint, address._replace(path=f"{path}/chat/completions").geturl(), session).send
