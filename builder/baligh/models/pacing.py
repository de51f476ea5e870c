"""Finding a provider's rate limit without being told it."""

import asyncio
import math
from collections.abc import Callable
from time import monotonic

_HEADROOM = 1.25  # a limiter that allows bursts is only used in full by a client that runs a little ahead of it
_GENTLEST_CUT = 0.85
_PROBE_SECONDS = 30  # with no refusal, the rate doubles in this time
_FIRST_WINDOW = 16


class Pacer:
    """Unpaced until the first 429. Each refusal pauses everyone, and resets the rate from what was accepted."""

    def __init__(self) -> None:
        self._rate = math.inf
        self._next = self._paused_until = 0.0
        self._since = monotonic()
        self._accepted = 0
        self._queue = asyncio.Lock()
        self.fruitless_pauses = 0

    async def turn(self, is_called_off: Callable[[], bool]) -> float:
        """Waits for leave to send, and returns the time."""
        async with self._queue:
            while (wait := max(self._next, self._paused_until) - monotonic()) > 0 and not is_called_off():
                await asyncio.sleep(min(wait, 1))
            now = monotonic()
            calm = max(0.0, now - max(self._since, self._paused_until))
            self._next = max(self._next, now - 0.02) + 1 / (self._rate * (1 + (calm / _PROBE_SECONDS) ** 2))
            self._accepted += 1
            return now

    def refused(self, sent_at: float, retry_after: float | None) -> None:
        now = monotonic()
        wait = min(2.0**self.fruitless_pauses, 60) if retry_after is None else retry_after
        if sent_at >= self._since:  # otherwise it was already in flight at the last refusal
            seen = max(self._accepted - 1, 1) / max(now - self._since, wait, 0.05)
            self._rate = max(seen * _HEADROOM, self._rate * _GENTLEST_CUT if self._rate < math.inf else 0)
            self._since, self._accepted = now, 0
            self.fruitless_pauses += 1
        self._paused_until = max(self._paused_until, now + wait)


class Window:
    """How many requests are in flight. It grows with each answer, and shrinks when they time out."""

    def __init__(self, most: int) -> None:
        self._most, self._size = most, min(most, _FIRST_WINDOW)
        self._free = asyncio.Semaphore(self._size)
        self._is_growing = True

    async def enter(self) -> None:
        await self._free.acquire()

    def leave(self, answered: bool, timed_out: bool) -> None:
        self._is_growing &= not timed_out
        change = min(2, self._most - self._size) if answered and self._is_growing else -(timed_out and self._size > 1)
        self._size += change
        for _ in range(1 + change):
            self._free.release()
