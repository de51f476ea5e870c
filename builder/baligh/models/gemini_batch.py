"""Gemini's Batch API. A job is noted before it is created, so that a killed run finds it again and pays once."""

import asyncio
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

import orjson
from google import genai
from google.genai import types
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from baligh.models.costs import Budget
from baligh.models.gemini import config_for, reply_from, translated_errors
from baligh.models.request import Failed, NotFound, Request, Stop
from baligh.models.store import Store

_INLINE_BYTES = 18_000_000  # an inline batch must stay under 20 MB
_LONGEST_POLL = 60
_ENDED = {f"JOB_STATE_{state}" for state in ("SUCCEEDED", "PARTIALLY_SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")}
_patiently = retry(
    retry=retry_if_exception_type(Failed), stop=stop_after_attempt(7), wait=wait_exponential(0.5), reraise=True
)


def _chunks(requests: Sequence[Request[Any]]) -> Iterator[list[Request[Any]]]:
    chunk: list[Request[Any]] = []
    size = 0
    for request in requests:
        # The SDK sends each Arabic letter as a six-byte escape.
        own = 6 * (len(request.system) + len(request.user)) + 2 * len(orjson.dumps(request.schema))
        if chunk and size + own > _INLINE_BYTES:
            yield chunk
            chunk, size = [], 0
        chunk.append(request)
        size += own
    yield from [chunk] if chunk else []


class Batches:
    def __init__(self, client: genai.Client, model: str, store: Store, budget: Budget) -> None:
        if client.vertexai:
            raise Stop(
                "Vertex takes batches only from Cloud Storage or BigQuery. Leave out --batch, or use an API key."
            )
        self._api, self._model, self._store, self._budget = client.aio.batches, model, store, budget
        self._worst: dict[str, float] = {}

    async def _find(self, label: str) -> str | None:
        return next(iter([job.name async for job in await self._api.list() if job.display_name == label]), None)

    @_patiently
    async def _create(self, label: str, requests: list[Request[Any]], tries: list[None]) -> str | None:
        with translated_errors(self._model):
            if tries and (name := await self._find(label)):  # the last try arrived, though its reply did not
                return name
            tries.append(None)
            inlined = [
                types.InlinedRequest(contents=r.user, config=config_for(r), metadata={"key": r.key}) for r in requests
            ]
            job = await self._api.create(model=self._model, src=inlined, config={"display_name": label})
            return job.name

    @_patiently
    async def _get(self, label: str, name: str | None) -> types.BatchJob | None:
        try:
            with translated_errors(self._model):
                name = name or await self._find(label)
                return await self._api.get(name=name) if name else None
        except NotFound:  # the job is gone
            return None

    async def submit(self, requests: Sequence[Request[Any]]) -> None:
        """As many as the budget could pay for at worst."""
        affordable, total = [], 0.0
        for request in requests:
            self._worst[request.key] = self._budget.worst_case(request)
            if self._budget.fits(total + self._worst[request.key]):
                affordable.append(request)
                total += self._worst[request.key]
        if not affordable:
            raise self._budget.exhausted()
        for chunk in _chunks(affordable):
            label, keys = f"baligh-{uuid.uuid4().hex}", [request.key for request in chunk]
            self._store.note_batch(label, None, keys)
            self._store.note_batch(label, await self._create(label, chunk, []), keys)

    async def collect(self) -> int:
        """Wait for every open job, and return how many replies came."""
        count = 0
        for label, name, keys in self._store.open_batches():
            delay = 0.2
            while (job := await self._get(label, name)) and (job.state and job.state.value) not in _ENDED:
                name, delay = job.name, min(delay * 1.5, _LONGEST_POLL)
                await asyncio.sleep(delay)
            results = (job and job.dest and job.dest.inlined_responses) or []
            replies = {
                (result.metadata or {}).get("key", key): reply_from(result.response)
                for key, result in zip(keys, results, strict=False)
                if result.response and (result.metadata or len(results) == len(keys))
            }
            self._store.close_batch(label, replies)
            self._budget.spent += sum(
                self._budget.cost(reply, self._worst.get(key, 0)) for key, reply in replies.items()
            )
            count += len(replies)
        return count
