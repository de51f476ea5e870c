"""Gemini's Batch API. A job is noted before it is created, so that a killed run finds it again and pays once."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from google import genai
from google.genai import types
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from baligh.models.backends import Endpoint
from baligh.models.costs import Budget
from baligh.models.faults import refusal
from baligh.models.gemini import Thinking, config_for, open_client, reply_from, translated_errors
from baligh.models.request import BLOCKED, FINISHED, Attempt, Failed, NotFound, Rejected, Reply, Stop
from baligh.models.schemas import openapi_schema, schema_bytes
from baligh.models.store import OpenBatch, Store

_INLINE_BYTES = 18_000_000  # an inline batch must stay under 20 MB
_LONGEST_POLL = 60
_MOST_QUEUE_WAITS = 10
_ENDED = {f"JOB_STATE_{state}" for state in ("SUCCEEDED", "PARTIALLY_SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")}
_HTTP_STATUS = {3: 400, 7: 403, 8: 429, 16: 401}  # a row's error has a gRPC code


def _patiently(*unless: int) -> Any:
    def is_passing(error: BaseException) -> bool:
        return isinstance(error, Failed) and not isinstance(error, Rejected) and error.status not in unless

    return retry(
        retry=retry_if_exception(is_passing), stop=stop_after_attempt(7), wait=wait_exponential(0.5), reraise=True
    )


def _first_chunk(attempts: Sequence[Attempt]) -> Sequence[Attempt]:
    size = 0
    for at, (request, _) in enumerate(attempts):
        # The SDK sends each Arabic letter as a six-byte escape.
        shape: Any = request.shape
        size += 6 * request.size.characters + 2 * schema_bytes(shape) + 500
        if at and size > _INLINE_BYTES:
            return attempts[:at]
    return attempts


class Batches:
    def __init__(self, client: genai.Client, endpoint: Endpoint, store: Store, budget: Budget) -> None:
        self._client, self._endpoint, self._store, self._budget = client.aio, endpoint, store, budget
        self._worst: dict[str, float] = {}
        self._thinking = Thinking()
        self._most_requests: int | None = None  # in one job, once the queue has proved small
        self.last_failure: str | None = None

    @_patiently()  # type: ignore[untyped-decorator]
    async def _find(self, label: str) -> str | None:
        with translated_errors(self._endpoint):
            jobs = await self._client.batches.list()
            return next(iter([job.name async for job in jobs if job.display_name == label]), None)

    async def reconcile(self) -> None:
        """Settle whether the provider has each job whose creation was never confirmed."""
        for batch in self._store.open_batches():
            if name := batch.name or await self._find(batch.label):
                self._store.note_batch(batch._replace(name=name))
            else:
                self._store.forget_batch(batch.label)

    def _inlined(self, attempt: Attempt) -> types.InlinedRequest:
        request, way = attempt.request, self._thinking.way
        # Batches are reported to ignore response_json_schema.
        config = config_for(attempt, way, response_schema=request.schema and openapi_schema(request.schema))
        metadata = {"key": request.key, "cap": str(attempt.cap), "thinking": str(way)}
        return types.InlinedRequest(contents=request.user, config=config, metadata=metadata)

    @_patiently(429)  # type: ignore[untyped-decorator]
    async def _create(self, batch: OpenBatch, attempts: Sequence[Attempt]) -> None:
        # A note that is still there is of a try whose fate is unknown.
        name = await self._find(batch.label) if batch in self._store.open_batches() else None
        if name is None:
            self._store.note_batch(batch)
            inlined = [self._inlined(attempt) for attempt in attempts]
            try:
                with translated_errors(self._endpoint):
                    job = await self._client.batches.create(
                        model=self._endpoint.name, src=inlined, config={"display_name": batch.label}
                    )
            except (Stop, Failed) as error:
                if isinstance(error, Stop | Rejected) or error.status == 429:  # turned down, so nothing is open
                    self._store.forget_batch(batch.label)
                raise
            name = job.name
        self._store.note_batch(batch._replace(name=name))

    def _affordable(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        affordable, total = [], 0.0
        for attempt in attempts:
            worst = self._worst[attempt.request.key] = self._budget.worst_case(attempt)
            if self._budget.fits(total + worst):
                affordable.append(attempt)
                total += worst
        if not affordable:
            raise self._budget.exhausted()
        return affordable

    async def submit(self, attempts: Sequence[Attempt]) -> None:
        """As many as the queue will take, and the budget could pay for at worst."""
        left, waits = self._affordable(attempts), 0
        while left:
            chunk = _first_chunk(left[: self._most_requests])
            try:
                await self._create(OpenBatch(f"baligh-{uuid.uuid4().hex}", None, [a.request.key for a in chunk]), chunk)
                del left[: len(chunk)]
            except Rejected as error:
                if not self._thinking.gives_way(self._thinking.way, str(error)):
                    raise Stop(
                        f"Gemini refused the batch ({error}). Check the account, or leave out --batch."
                    ) from None
            except Failed as error:
                if error.status != 429:
                    raise
                if self._store.open_batches():  # our own jobs fill the queue, so the rest waits for them
                    return
                if len(chunk) > 1:
                    self._most_requests = len(chunk) // 2
                    continue
                if (waits := waits + 1) > _MOST_QUEUE_WAITS:
                    raise Stop("Gemini's batch queue stays full. Try again later, or leave out --batch.") from None
                await asyncio.sleep(min(2**waits, _LONGEST_POLL) if error.retry_after is None else error.retry_after)
                self._most_requests = None  # others' jobs filled it, and it may be empty by now

    @_patiently()  # type: ignore[untyped-decorator]
    async def _get(self, name: str) -> types.BatchJob | None:
        try:
            with translated_errors(self._endpoint):
                return await self._client.batches.get(name=name)
        except NotFound:  # the job is gone
            return None

    async def _why_it_ended(self, job: types.BatchJob) -> str:
        reason = job.error and job.error.message
        if not reason:
            # The SDK drops a job's error, but keeps that of the same resource read as a long-running operation.
            with suppress(Stop, Failed), translated_errors(self._endpoint):
                named = types.GenerateVideosOperation.model_validate({"name": job.name})
                operation = await self._client.operations.get(named)
                reason = (operation.error or {}).get("message")
        state = (job.state.value if job.state else "").removeprefix("JOB_STATE_").lower()
        return self._endpoint.without_secrets(f"{job.name} ended as {state}: {reason or 'no reason given'}")

    def _reply(self, row: types.InlinedResponse) -> Reply:
        if row.response and not row.error:
            return reply_from(row.response)
        error = row.error or types.JobError()
        return refusal(self._endpoint, _HTTP_STATUS.get(error.code or 0, 500), f"{error.message} {error.details or ''}")

    def _sort_out(self, batch: OpenBatch, rows: list[types.InlinedResponse]) -> tuple[dict[str, Reply], Stop | None]:
        replies: dict[str, Reply] = {}
        rejected: dict[str, Reply] = {}
        stop, keys = None, set(batch.keys)
        for row in rows:
            # Rows come back in any order, so one is known only by its key.
            noted = row.metadata or {}
            key, cap = noted.get("key", batch.keys[0] if len(keys) == 1 else ""), int(noted.get("cap", 0)) or None
            try:
                if key not in keys:
                    raise Stop("Gemini's replies do not say which request each answers. Leave out --batch.")
                replies[key] = self._reply(row)._replace(cap=cap)
            except Stop as error:
                stop = error
            except Failed as error:
                self.last_failure = str(error)
                used = int(noted.get("thinking", 0))
                if isinstance(error, Rejected) and not self._thinking.gives_way(used, str(error)):
                    rejected[key] = Reply(str(error), BLOCKED, 0, 0, cap=cap)
        # Where other rows were answered, a rejection is the fault of its own passage.
        answered = sum(reply.finish == FINISHED for reply in replies.values())
        return (replies | rejected if answered >= len(rejected) else replies), stop

    async def _collect(self, batch: OpenBatch) -> tuple[int, Stop | None]:
        delay = 0.2
        while (job := await self._get(batch.name)) and (job.state and job.state.value) not in _ENDED:
            delay = min(delay * 1.5, _LONGEST_POLL)
            await asyncio.sleep(delay)
        rows = (job and job.dest and job.dest.inlined_responses) or []
        if not rows:
            self.last_failure = await self._why_it_ended(job) if job else f"{batch.name} is gone"
        replies, stop = self._sort_out(batch, rows)
        self._store.add_all(replies.items(), closing_batch=batch.label)
        self._budget.spent += sum(self._budget.cost(reply, self._worst.get(key, 0)) for key, reply in replies.items())
        return len(replies), stop

    async def collect(self) -> int:
        """Wait for every open job, and return how many replies came."""
        ended = [await self._collect(batch) for batch in self._store.open_batches()]
        for stop in filter(None, (stop for _, stop in ended)):
            raise stop
        return sum(count for count, _ in ended)

    async def answer(self, attempts: Sequence[Attempt]) -> int:
        """One round, which stores at least one reply."""
        while True:
            way = self._thinking.way
            await self.submit(attempts)
            if count := await self.collect():
                return count
            if way == self._thinking.way:
                raise Stop(f"A batch gave no answers ({self.last_failure}). Run again, or leave out --batch.")


@asynccontextmanager
async def connect(endpoint: Endpoint, store: Store, budget: Budget) -> AsyncIterator[Batches]:
    async with open_client(endpoint, beta=True) as client:
        if client.vertexai:
            raise Stop(
                "Vertex takes batches only from Cloud Storage or BigQuery. Leave out --batch, or use an API key."
            )
        batches = Batches(client, endpoint, store, budget)
        await batches.reconcile()
        yield batches
