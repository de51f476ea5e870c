"""Any server with OpenAI's chat completions: OpenAI, vLLM, Ollama, llama.cpp."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import orjson

from baligh.models.faults import fault, without_secrets
from baligh.models.request import (
    BLOCKED,
    FINISHED,
    MAX_REPLY_BYTES,
    TRUNCATED,
    Failed,
    Reply,
    Request,
    Send,
)

OPENAI = "https://api.openai.com/v1"


def chat_body(model: str, request: Request[Any], is_openai: bool) -> dict[str, Any]:
    schema = {"name": request.stage, "strict": True, "schema": request.schema}
    return {
        "model": model,
        "messages": [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
        "response_format": {"type": "json_schema", "json_schema": schema},
        # OpenAI's reasoning models refuse the older name, and Ollama knows no other.
        "max_completion_tokens" if is_openai else "max_tokens": request.max_tokens,
    }


def chat_reply(body: Any) -> Reply:
    try:
        choice, usage = body["choices"][0], body.get("usage") or {}
        text, reason = choice["message"].get("content") or "", choice.get("finish_reason")
        is_blocked = reason == "content_filter" or choice["message"].get("refusal")
        tokens = [usage.get(key) for key in ("prompt_tokens", "completion_tokens")]
    except (LookupError, TypeError, AttributeError):
        raise Failed("the reply is not a chat completion", 502) from None
    finish = BLOCKED if is_blocked else TRUNCATED if reason == "length" else FINISHED
    used = [count if isinstance(count, int) and 0 <= count < 1 << 31 else None for count in tokens]
    return Reply(text if isinstance(text, str) else "", finish, used[0], used[1])


@asynccontextmanager
async def connect(model: str, base_url: str | None, timeout: float) -> AsyncIterator[Send]:
    import aiohttp

    base = (base_url or OPENAI).rstrip("/").removesuffix("/chat/completions")
    url = base + ("/v1" if base.count("/") == 2 else "") + "/chat/completions"
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    headers = {"Content-Type": "application/json", **({"Authorization": f"Bearer {key}"} if key else {})}
    async with aiohttp.ClientSession(
        headers=headers,
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=timeout),
        trust_env=url.startswith("https"),  # for proxies; looking them up is too slow to do for a local server
    ) as session:

        async def send(request: Request[Any]) -> Reply:
            content = bytearray()
            try:
                async with session.post(url, data=orjson.dumps(chat_body(model, request, base == OPENAI))) as response:
                    async for chunk in response.content.iter_any():
                        content += chunk
                        if len(content) > MAX_REPLY_BYTES:
                            return Reply("", TRUNCATED)
            except (aiohttp.ClientError, TimeoutError) as error:
                raise Failed(without_secrets(str(error)) or "timed out") from error
            if response.status == 400 and b"content_filter" in content:
                return Reply("", BLOCKED, 0, 0)
            if response.status != 200:
                wait = response.headers.get("Retry-After")
                raise fault(response.status, content.decode(errors="replace"), wait, model, "OPENAI_API_KEY")
            try:
                return chat_reply(orjson.loads(content))
            except orjson.JSONDecodeError:
                raise Failed("the reply is not JSON", 502) from None

        yield send
