"""Gemini, through google-genai. The SDK reads the key and any Vertex settings from the environment."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import aiohttp
from google import genai
from google.auth.exceptions import GoogleAuthError
from google.genai import errors, types

from baligh.models.backends import Endpoint
from baligh.models.faults import fault, refusal, suspended
from baligh.models.request import (
    BLOCKED,
    FINISHED,
    MAX_REPLY_BYTES,
    RECITED,
    TRUNCATED,
    Attempt,
    Failed,
    Reply,
    Send,
    Stop,
    model_name,
)

_Reason = types.FinishReason
# Any other reason is a filter's.
_FINISHES = {
    **dict.fromkeys((None, _Reason.STOP, _Reason.OTHER, _Reason.FINISH_REASON_UNSPECIFIED), FINISHED),
    _Reason.MALFORMED_RESPONSE: FINISHED,
    _Reason.MAX_TOKENS: TRUNCATED,
    _Reason.CONTINUATION: TRUNCATED,
    _Reason.RECITATION: RECITED,
}
# Gemini 3 takes a level, 2.5 a number of tokens, and Gemma neither.
_LITTLE_THINKING = (
    types.ThinkingConfig(thinking_level=types.ThinkingLevel.LOW),
    types.ThinkingConfig(thinking_budget=1024),
    None,
)


class Thinking:
    """The way of asking for little thinking that this model has not turned down."""

    def __init__(self) -> None:
        self.way = 0

    def gives_way(self, used: int, complaint: str) -> bool:
        if "thinking" not in complaint.lower() or used + 1 >= len(_LITTLE_THINKING):
            return False
        self.way = max(self.way, used + 1)
        return True


def _client(endpoint: Endpoint, version: str | None) -> genai.Client:
    # One attempt, stated: with no retry options the SDK would resend after a dropped connection.
    options = types.HttpOptions(
        base_url=endpoint.address.geturl() or None,
        api_version=version,
        headers={"Authorization": f"Basic {endpoint.basic_credentials}"} if endpoint.basic_credentials else None,
        timeout=int(endpoint.timeout * 1000),
        retry_options=types.HttpRetryOptions(attempts=1),
    )
    try:
        return genai.Client(http_options=options)
    except (ValueError, GoogleAuthError):
        raise Stop("Gemini needs an API key. Set GEMINI_API_KEY, or the SDK's Vertex settings.") from None


@asynccontextmanager
async def open_client(endpoint: Endpoint, beta: bool = False) -> AsyncIterator[genai.Client]:
    endpoint.read_key()  # the SDK would quote a bad one in its error
    client = _client(endpoint, None)
    # Batches and these aliases are documented on v1beta. Vertex calls its own v1beta1, and is on it already.
    if (beta or endpoint.name.endswith("-latest")) and not client.vertexai:
        client = _client(endpoint, "v1beta")
    async with client.aio:
        yield client


def _parts(error: errors.APIError) -> tuple[int, str, str | None]:
    return error.code, str(error.details), getattr(error.response, "headers", {}).get("Retry-After")


@contextmanager
def translated_errors(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except errors.APIError as error:
        raise fault(endpoint, *_parts(error)) from None
    except GoogleAuthError as error:
        said = endpoint.without_secrets(str(error))
        raise Stop(f"Google refused the credentials ({said}). Check the Vertex settings.") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:  # a body that is not JSON raises ValueError
        raise Failed(endpoint.without_secrets(str(error)) or "timed out") from error


def config_for(attempt: Attempt, thinking_way: int, **more: Any) -> types.GenerateContentConfig:
    return types.GenerateContentConfig(
        system_instruction=attempt.request.system,
        response_mime_type="application/json" if attempt.request.schema else None,
        max_output_tokens=attempt.cap,
        thinking_config=_LITTLE_THINKING[thinking_way],
        **more,
    )


def reply_from(response: types.GenerateContentResponse) -> Reply:
    feedback, usage = response.prompt_feedback, response.usage_metadata
    if not (response.candidates or feedback or usage):  # all that the SDK leaves of an error inside an HTTP 200
        raise Failed("the reply holds no answer")
    candidate = (response.candidates or [types.Candidate()])[0]
    if candidate.finish_reason == _Reason.PUP_LIMITED_DISABLED:
        raise suspended()
    parts = (candidate.content and candidate.content.parts) or []
    text = "".join(part.text or "" for part in parts if not part.thought)
    finish = BLOCKED if feedback and feedback.block_reason else _FINISHES.get(candidate.finish_reason, BLOCKED)
    if len(text) > MAX_REPLY_BYTES:
        text, finish = text[:MAX_REPLY_BYTES], TRUNCATED
    reply = Reply(text, finish, answered_by=model_name(response.model_version))
    if usage is None:
        return reply
    thinking = usage.thoughts_token_count or 0  # billed as output
    return reply._replace(
        input_tokens=usage.prompt_token_count,
        output_tokens=(usage.candidates_token_count or 0) + thinking,
        thinking_tokens=thinking,
    )


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[Send]:
    thinking = Thinking()
    async with open_client(endpoint) as client:

        async def send(attempt: Attempt) -> Reply:
            way, request = thinking.way, attempt.request
            config = config_for(
                attempt,
                way,
                response_json_schema=request.schema,
                automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
                automatic_continuation=False,  # each further call would be billed, unseen by the budget
            )
            with translated_errors(endpoint):
                try:
                    return reply_from(
                        await client.aio.models.generate_content(
                            model=endpoint.name, contents=request.user, config=config
                        )
                    )
                except errors.APIError as error:
                    if error.code != 400 or not thinking.gives_way(way, str(error.details)):
                        return refusal(endpoint, *_parts(error))
            return await send(attempt)

        yield send
