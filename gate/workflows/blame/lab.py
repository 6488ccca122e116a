"""Experiments on mixtures of a change, within a budget of calls."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence

# The parts of the change that are taken back; all others apply.
Reverted = frozenset[int]
Probe = tuple[Reverted, int]


class Lab(ABC):
    def __init__(self, budget: int) -> None:
        self.budget, self.calls = budget, 0
        self.outcomes: dict[Probe, list[bool]] = defaultdict(list)

    @abstractmethod
    def can_mix(self, reverted: Reverted) -> bool:
        """False where the mixture is no valid prompt, such as half of an `{% if %}` block."""

    @abstractmethod
    async def answer(self, probes: Sequence[Probe]) -> list[bool | None]:
        """Whether a fresh answer to each case is good; None where there is no result."""

    def price(self, case: int) -> int:
        """The most calls that one answer to the case takes."""
        return 1

    async def ask(self, probes: Sequence[Probe]) -> list[bool | None]:
        """Answers as many of the probes as the budget allows, from the first on."""
        affordable = []
        for probe in probes:
            if self.calls + self.price(probe[1]) > self.budget:
                break
            self.calls += self.price(probe[1])
            affordable.append(probe)
        outcomes = await self.answer(affordable) if affordable else []
        for probe, good in zip(affordable, outcomes, strict=True):
            if good is not None:
                self.outcomes[probe].append(good)
        return outcomes
