"""What a run has spent, and the caps that end its spending."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass

from gate.records.answer import Answer, Fault
from gate.records.policy import Caps
from gate.records.result import Spend

_ROUNDING = 1e-12


@dataclass(slots=True)
class _Tally:
    calls: int = 0
    cached: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0


@dataclass(frozen=True, slots=True)
class Quote:
    """What is known of a call's price before it is made."""

    # Calls from one source cost about alike: a model, or a program.
    source: str
    # The most that it should cost, in US dollars; None where the price is unknown.
    most: float | None


class Budget:
    def __init__(self, caps: Caps) -> None:
        self._caps = caps
        self._tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
        now = asyncio.get_running_loop().time()
        self._deadline = None if caps.seconds is None else now + caps.seconds
        self._ended: Fault | None = None
        self._started = 0
        self._spent = 0.0
        self._held: list[float] = []
        self._dearest: dict[str, float] = {}
        self._settled = asyncio.Event()

    def spend(self) -> dict[str, Spend]:
        return {account: Spend(**asdict(tally)) for account, tally in self._tallies.items()}

    def note_cached(self, account: str) -> None:
        self._tallies[account].cached += 1

    def refusal(self) -> Fault | None:
        """Why the next call will not be made, where the cap on calls says so already."""
        if self._caps.calls is not None and self._started >= self._caps.calls:
            return self._end(f"The cap of {self._caps.calls} calls was reached.")
        return None

    async def pay(
        self,
        produce: Callable[[], Awaitable[Answer | Fault]],
        quote: Callable[[], Quote],
        account: str,
    ) -> Answer | Fault:
        """Make one call, if the caps allow it, and charge it to `account`."""
        if self._deadline is None:
            return await self._pay(produce, quote, account)
        try:
            if asyncio.get_running_loop().time() < self._deadline:
                async with asyncio.timeout_at(self._deadline):
                    return await self._pay(produce, quote, account)
        except TimeoutError:
            pass
        return self._end(f"The cap of {self._caps.seconds:g} seconds was reached.")

    async def _pay(
        self,
        produce: Callable[[], Awaitable[Answer | Fault]],
        quote: Callable[[], Quote],
        account: str,
    ) -> Answer | Fault:
        if self._caps.cost is None:
            return await self._count(produce, account)
        price = quote()
        held = await self._hold(price, self._caps.cost)
        if isinstance(held, Fault):
            return held
        try:
            outcome = await self._count(produce, account)
            if isinstance(outcome, Answer):
                self._note_cost(price.source, outcome.cost)
            return outcome
        finally:
            self._held.remove(held)
            self._settled.set()

    async def _count(
        self, produce: Callable[[], Awaitable[Answer | Fault]], account: str
    ) -> Answer | Fault:
        if refusal := self.refusal():
            return refusal
        self._started += 1
        outcome = await produce()
        if isinstance(outcome, Answer):
            tally = self._tallies[account]
            tally.calls += 1
            tally.input_tokens += outcome.input_tokens
            tally.output_tokens += outcome.output_tokens
            known = tally.cost is not None and outcome.cost is not None
            tally.cost = (tally.cost or 0) + (outcome.cost or 0) if known else None
        return outcome

    async def _hold(self, price: Quote, cap: float) -> float | Fault:
        """Set money aside for a call, waiting while those in flight might use it up."""
        if price.most is None:
            self._end(
                f"The cap of ${cap:g} cannot be enforced: the price of {price.source} is unknown. "
                "Give the model a `price`, or cap calls instead."
            )
        while not self._ended:
            left = cap - self._spent + _ROUNDING
            dearest = self._dearest.get(price.source)
            most = max(price.most or 0, dearest or 0)
            if self._held and (dearest is None or sum(self._held) + most > left):
                self._settled.clear()
                await self._settled.wait()
            elif (dearest or 0) > left or (most and self._spent >= cap):
                self._end(f"The cap of ${cap:g} was reached.")
            else:
                self._held.append(most)
                return most
        return self._ended

    def _note_cost(self, source: str, cost: float | None) -> None:
        if cost is None:
            self._end(
                f"The cap of ${self._caps.cost:g} cannot be enforced: {source} reports neither "
                "its usage nor its cost. Cap calls instead."
            )
        else:
            self._spent += cost
            self._dearest[source] = max(cost, self._dearest.get(source, 0))

    def _end(self, message: str) -> Fault:
        self._ended = self._ended or Fault(kind="cap", message=message, final=True)
        return self._ended
