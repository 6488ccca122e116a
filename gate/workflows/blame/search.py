"""Search a change for its causes: hunks first, then their lines, then what is still broken."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log

import numpy as np

from gate.workflows.blame.belief import Kind
from gate.workflows.blame.isolation import Isolation
from gate.workflows.blame.lab import Lab, Reverted
from gate.workflows.blame.rates import Rates

# The posterior has a rule for each pair of units, so a larger change is searched in bundles.
_MOST_UNITS = 32
_MOST_CASES = 24
_MOST_SEARCHES = 4
# Lines replace their hunk only if reverting them brings back this share of what was lost.
_ENOUGH_RECOVERY = 0.75
_ANSWERS_TO_CHECK = 2


@dataclass(frozen=True)
class Culprit:
    parts: Reverted
    cases: list[int]
    # Its units do no harm apart.
    only_together: bool = False


@dataclass
class Search:
    lab: Lab
    rates: Rates
    culprits: list[Culprit] = field(default_factory=list)
    # What the last search came to, where it named nothing.
    dead_end: Kind | None = None

    @property
    def reverted(self) -> Reverted:
        return Reverted().union(*(culprit.parts for culprit in self.culprits))

    async def run(self, hunks: Sequence[Reverted], suspects: list[int]) -> None:
        """`suspects` are the broken cases, the most telling first."""
        suspects = suspects[:_MOST_CASES]
        broken = suspects
        for _ in range(_MOST_SEARCHES):
            left = [hunk - self.reverted for hunk in hunks if hunk - self.reverted]
            found = await self._isolate(left, self.reverted, broken, self._calls_left())
            if not found:
                return
            self.culprits += found
            await self._check(self.reverted, suspects)
            broken = [case for case in suspects if self._still_broken(case)]
            if not broken:
                return

    def recovery(self, reverted: Reverted, cases: Sequence[int]) -> float | None:
        """The share of these cases' loss that the revert brought back, by the answers seen."""
        gained = lost = 0.0
        for case in cases:
            for good in self.lab.outcomes.get((reverted, case), ()):
                gained += good - self.rates.harmed[case]
                lost += self.rates.loss[case]
        return float(np.clip(gained / lost, 0, 1)) if lost > 0 else None

    def _calls_left(self) -> int:
        return self.lab.budget - self.lab.calls

    async def _isolate(
        self, hunks: Sequence[Reverted], already: Reverted, cases: list[int], most_calls: int
    ) -> list[Culprit]:
        if not hunks:
            return []
        bundles = np.array_split(np.arange(len(hunks)), min(len(hunks), _MOST_UNITS))
        members = {
            Reverted().union(*(hunks[i] for i in bundle)): [hunks[i] for i in bundle]
            for bundle in bundles
        }
        found = await Isolation(self.lab, list(members), already, cases, self.rates).run(most_calls)
        self.dead_end = found.kind if found and not found.guilty else None
        if not found:
            return []
        culprits: list[Culprit] = []
        for unit, harmed in found.guilty.items():
            # A second cause would hide the first one's lines; an accomplice must stay in.
            rivals = [other for other in found.guilty if other != unit and found.kind == "either"]
            culprits += await self._narrow(members[unit], already.union(*rivals), harmed)
        if found.kind == "both":
            parts = Reverted().union(*(culprit.parts for culprit in culprits))
            return [Culprit(parts, culprits[0].cases, only_together=True)]
        return culprits

    async def _narrow(
        self, hunks: Sequence[Reverted], already: Reverted, cases: list[int]
    ) -> list[Culprit]:
        whole = Culprit(Reverted().union(*hunks), cases)
        smaller = hunks if len(hunks) > 1 else [Reverted([part]) for part in sorted(whole.parts)]
        if len(smaller) == 1:
            return [whole]
        culprits = await self._isolate(smaller, already, cases, self._calls_left() // 2)
        reverted = already.union(*(culprit.parts for culprit in culprits))
        if not culprits or reverted == already | whole.parts:
            return [whole]
        await self._check(reverted, cases)
        return culprits if (self.recovery(reverted, cases) or 0) >= _ENOUGH_RECOVERY else [whole]

    async def _check(self, reverted: Reverted, cases: Sequence[int]) -> None:
        if self.lab.can_mix(reverted):
            await self.lab.ask(
                [
                    (reverted, case)
                    for answers in range(_ANSWERS_TO_CHECK)
                    for case in cases
                    if len(self.lab.outcomes[reverted, case]) <= answers
                ]
            )

    def _still_broken(self, case: int) -> bool:
        healthy, harmed = self.rates.healthy[case], self.rates.harmed[case]
        log_odds = sum(
            log(harmed / healthy) if good else log((1 - harmed) / (1 - healthy))
            for good in self.lab.outcomes[self.reverted, case]
        )
        return log_odds > log(30)
