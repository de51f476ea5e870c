"""Gemini, through google-genai. The SDK reads the key and any Vertex settings from the environment."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import aiohttp
from google import genai
from google.auth.exceptions import GoogleAuthError
from google.genai import errors, types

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
    Stop,
)


@asynccontextmanager
async def open_client(
    model: str, base_url: str | None, timeout: float, beta: bool = False
) -> AsyncIterator[genai.Client]:
    # One attempt, stated: with no retry options the SDK would resend after a dropped connection.
    options = types.HttpOptions(
        base_url=base_url, timeout=int(timeout * 1000), retry_options=types.HttpRetryOptions(attempts=1)
    )
    if beta or model.endswith("-latest"):  # batches and these aliases are documented on v1beta
        options.api_version = "v1beta"
    try:
        client = genai.Client(http_options=options)
    except (ValueError, GoogleAuthError):
        raise Stop("Gemini needs an API key. Set GEMINI_API_KEY, or the SDK's Vertex settings.") from None
    async with client.aio:
        yield client


@contextmanager
def translated_errors(model: str) -> Iterator[None]:
    try:
        yield
    except errors.APIError as error:
        wait = getattr(error.response, "headers", {}).get("Retry-After")
        raise fault(error.code, str(error.details), wait, model, "GEMINI_API_KEY") from None
    except GoogleAuthError as error:
        raise Stop(
            f"Google refused the credentials ({without_secrets(str(error))}). Check the Vertex settings."
        ) from None
    except (aiohttp.ClientError, OSError, ValueError) as error:  # a body that is not JSON raises ValueError
        raise Failed(without_secrets(str(error)) or "timed out") from error


def config_for(request: Request[Any]) -> types.GenerateContentConfig:
    return types.GenerateContentConfig(
        system_instruction=request.system,
        response_mime_type="application/json",
        response_json_schema=request.schema,
        max_output_tokens=request.max_tokens,
    )


def reply_from(response: types.GenerateContentResponse) -> Reply:
    candidate = (response.candidates or [types.Candidate()])[0]
    parts = (candidate.content and candidate.content.parts) or []
    text = "".join(part.text or "" for part in parts if not part.thought)
    reason, feedback, usage = candidate.finish_reason, response.prompt_feedback, response.usage_metadata
    if reason == types.FinishReason.MAX_TOKENS or len(text) > MAX_REPLY_BYTES:
        text, finish = text[:MAX_REPLY_BYTES], TRUNCATED
    elif reason not in (None, types.FinishReason.STOP, types.FinishReason.OTHER) or (
        feedback and feedback.block_reason
    ):
        finish = BLOCKED
    else:
        finish = FINISHED
    if usage is None:
        return Reply(text, finish)
    # Thinking is billed as output.
    return Reply(
        text, finish, usage.prompt_token_count, (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
    )


@asynccontextmanager
async def connect(model: str, base_url: str | None, timeout: float) -> AsyncIterator[Send]:
    async with open_client(model, base_url, timeout) as client:

        async def send(request: Request[Any]) -> Reply:
            config = config_for(request)
            config.automatic_function_calling = types.AutomaticFunctionCallingConfig(disable=True)
            with translated_errors(model):
                return reply_from(
                    await client.aio.models.generate_content(model=model, contents=request.user, config=config)
                )

        yield send
