"""Retries towards one endpoint, and the breaker that gives up on it for all requests at once."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

from gate.records.answer import Fault
from gate.targets.throttle import Throttle

T = TypeVar("T")

# Where a fifth of requests fail, all ten attempts fail once in ten million calls.
ATTEMPTS = 10
FIRST_PAUSE = 0.1
LONGEST_PAUSE = 4.0
# Seconds of nothing but failures after which requests are no longer repeated.
OUTAGE_SECONDS = 15.0
# Longer, since most rate limits count by the minute.
RATE_LIMIT_SECONDS = 90.0
# The longest that one request is repeated while others get through.
REQUEST_SECONDS = 300.0
# So many different inputs must fail before the endpoint is blamed rather than a case.
INPUTS_TO_BLAME_ENDPOINT = 10


@dataclass(frozen=True, slots=True)
class Failure:
    """One failed attempt."""

    fault: Fault
    retry: bool = False
    # Seconds that the server asked us to wait.
    wait: float | None = None
    timed_out: bool = False
    # Every other request would fail alike: a wrong key, a spent quota.
    hits_all: bool = False


class Lane:
    def __init__(self, throttle: Throttle, *, timeout: float) -> None:
        self._throttle = throttle
        # A server that queues requests shows its limit only by answering ever later.
        self._slow_seconds = timeout / 3
        self._broken: Fault | None = None
        self._answered_at: float | None = None
        self._failing_since: float | None = None
        self._failed_inputs: set[Hashable] = set()
        self._resume_at = 0.0
        self._pauses: set[asyncio.Future[None]] = set()

    async def run(
        self, attempt: Callable[[], Awaitable[T | Failure]], about: Hashable
    ) -> T | Fault:
        """Repeat `attempt` until it works or is hopeless. `about` is equal for equal inputs."""
        started, tries, counted = time.monotonic(), 0, 0
        while True:
            async with self._throttle:
                while not self._broken and (wait := self._resume_at - time.monotonic()) > 0:
                    await self._pause(wait)
                if self._broken:
                    return self._broken
                sent_at = time.monotonic()
                outcome = await attempt()
                if not isinstance(outcome, Failure):
                    self._note_success(sent_at)
                    return outcome
                patient = self._note_failure(outcome, sent_at, about)
            tries += 1
            # Being told to slow down uses up time, not attempts. A time-out is repeated once.
            if outcome.fault.kind != "rate_limit":
                counted += ATTEMPTS // 2 if outcome.timed_out else 1
            spent = counted >= ATTEMPTS or time.monotonic() - started > REQUEST_SECONDS
            if self._broken or spent or not (patient and outcome.retry):
                return self._broken or outcome.fault
            pause = min(LONGEST_PAUSE, FIRST_PAUSE * 2 ** min(tries - 1, 10))
            await self._pause(max(outcome.wait or 0, pause * random.uniform(0.5, 1)))

    def _note_success(self, sent_at: float) -> None:
        self._answered_at, self._failing_since = time.monotonic(), None
        self._failed_inputs.clear()
        if self._answered_at - sent_at > self._slow_seconds:
            self._throttle.back_off(sent_at)
        else:
            self._throttle.speed_up()

    def _note_failure(self, failure: Failure, sent_at: float, about: Hashable) -> bool:
        """Trips the breaker where that is due, and says whether a retry is still worth the wait."""
        now, limited = time.monotonic(), failure.fault.kind == "rate_limit"
        if self._failing_since is None:
            self._failing_since = max(sent_at, self._answered_at or 0)
        self._failed_inputs.add(about)
        if limited or failure.timed_out:
            self._throttle.back_off(sent_at)
        patience = RATE_LIMIT_SECONDS if limited else OUTAGE_SECONDS
        patient = now + (failure.wait or 0) - self._failing_since < patience
        if failure.hits_all or (not patient and self._endpoint_is_to_blame(failure)):
            self._trip(failure.fault)
        elif limited and failure.retry and failure.wait:
            self._resume_at = max(self._resume_at, now + failure.wait)
        return patient

    def _endpoint_is_to_blame(self, failure: Failure) -> bool:
        if failure.retry and failure.fault.kind in ("unreachable", "rate_limit"):
            return True
        if failure.timed_out:
            # Each further try would take the whole time-out again.
            return self._answered_at is None or len(self._failed_inputs) >= 3
        return len(self._failed_inputs) >= INPUTS_TO_BLAME_ENDPOINT

    def _trip(self, fault: Fault) -> None:
        self._broken = self._broken or replace(fault, final=True)
        for pause in self._pauses:
            if not pause.done():
                pause.set_result(None)

    async def _pause(self, seconds: float) -> None:
        """Sleep, but no longer than until the breaker trips."""
        pause = asyncio.get_running_loop().create_future()
        self._pauses.add(pause)
        try:
            await asyncio.wait([pause], timeout=seconds)
        finally:
            self._pauses.discard(pause)
