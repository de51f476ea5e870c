"""Prices, estimates, and a budget that is never exceeded."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from baligh.models.request import Reply, Request, Size, Stop
from baligh.resources import settings


class Price(NamedTuple):
    """US dollars per million tokens."""

    input: float
    output: float

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


def listed_price(model: str) -> Price | None:
    listed = settings("prices")["models"].get(model)
    return Price(*listed) if listed else None


@dataclass
class StageEstimate:
    requests: int = 0
    characters: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0


Estimate = dict[str, StageEstimate]


def estimate(sizes: Iterable[Size], price: Price) -> Estimate:
    stages: Estimate = {}
    for size in sizes:
        stage = stages.setdefault(size.stage, StageEstimate())
        stage.requests += 1
        stage.characters += size.characters
        stage.output_tokens += size.output_tokens
    for stage in stages.values():
        stage.input_tokens = round(stage.characters / settings("prices")["characters_per_token"])
        stage.dollars = price.of(stage.input_tokens, stage.output_tokens)
    return stages


class Budget:
    """A request is sent only if the most that it could cost still fits."""

    def __init__(self, limit: float | None, price: Price) -> None:
        self.limit, self.price = limit, price
        self.spent = self._held = 0.0
        self._holds = 0
        self._settled = asyncio.Event()

    def worst_case(self, request: Request[Any]) -> float:
        # No tokenizer makes more than one token of a byte.
        size = len(request.system.encode()) + len(request.user.encode()) + len(orjson.dumps(request.schema))
        return self.price.of(size + 64, request.max_tokens)

    def fits(self, dollars: float) -> bool:
        return self.limit is None or self.spent + self._held + dollars <= self.limit

    def exhausted(self) -> Stop:
        return Stop(
            f"The budget of ${self.limit:g} allows no further request (${self.spent:.4f} spent). Raise --budget."
        )

    async def hold(self, request: Request[Any]) -> float:
        dollars = self.worst_case(request)
        while not self.fits(dollars):
            if not self._holds:
                raise self.exhausted()
            self._settled.clear()
            await self._settled.wait()
        self._held += dollars
        self._holds += 1
        return dollars

    def cost(self, reply: Reply, worst_case: float) -> float:
        if reply.input_tokens is None or reply.output_tokens is None:
            return worst_case
        return self.price.of(reply.input_tokens, reply.output_tokens)

    def settle(self, held: float, cost: float) -> None:
        self._held -= held
        self._holds -= 1
        self.spent += cost
        self._settled.set()
