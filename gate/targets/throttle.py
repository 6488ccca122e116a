"""How many requests may be in flight at once."""

import asyncio
import time
from collections import deque

FIRST_LIMIT = 8
HIGHEST_LIMIT = 64


class Throttle:
    """Doubles each round trip until the server pushes back, then halves and creeps up again."""

    def __init__(self, fixed: int | None = None) -> None:
        self._adapts = fixed is None
        self._limit: float = fixed or FIRST_LIMIT
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._backed_off_at: float | None = None

    async def __aenter__(self) -> None:
        if not self._waiting and self._in_flight + 1 <= self._limit:
            self._in_flight += 1
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        while self._waiting and self._in_flight + 1 <= self._limit:
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self._in_flight += 1
                turn.set_result(None)

    def speed_up(self) -> None:
        if self._adapts:
            step = 1 if self._backed_off_at is None else 0.5 / self._limit
            self._limit = min(HIGHEST_LIMIT, self._limit + step)

    def back_off(self, sent_at: float) -> None:
        # Requests sent before the last cut say nothing about the limit since.
        if self._adapts and (self._backed_off_at is None or sent_at > self._backed_off_at):
            self._limit = max(1, min(self._limit, self._in_flight) / 2)
            self._backed_off_at = time.monotonic()
