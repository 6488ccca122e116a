"""Single out the guilty among some units of a change, and confirm them with fresh pairs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import ceil, log

import numpy as np

from gate.workflows.blame.belief import Belief, Explanation, Flags, Kind
from gate.workflows.blame.lab import Lab, Reverted
from gate.workflows.blame.rates import Floats, Rates

_SURE_ENOUGH = 0.95
# Reverting a harmless unit passes this e-value at most once in 20 tries.
_LOG_CONFIRMED = log(20)
_SHARE_FOR_A_SECOND_CAUSE = 0.25
_RANDOM_MIXTURES = 45
_MOST_IN_A_ROUND = 12


@dataclass(frozen=True)
class Isolated:
    kind: Kind
    # Each guilty unit with the cases that it harms.
    guilty: dict[Reverted, list[int]]


class Isolation:
    def __init__(
        self, lab: Lab, units: Sequence[Reverted], already: Reverted, cases: list[int], rates: Rates
    ) -> None:
        """`already` stays reverted in every mixture."""
        self._lab, self._units, self._already, self._cases = lab, units, already, cases
        self._belief = Belief(len(units), rates.of(cases))
        self._random = np.random.default_rng(len(units))
        self._log_evidence: dict[tuple[Reverted, int], float] = defaultdict(float)

    async def run(self, most_calls: int) -> Isolated | None:
        """None where the calls run out first."""
        limit = settle_at = self._lab.calls + most_calls
        while True:
            best = self._belief.best()
            # A noisy case can keep a second cause open for ever; it must not cost us the first.
            if clear := self._clear_cause():
                patience = (limit - self._lab.calls) * _SHARE_FOR_A_SECOND_CAUSE
                settle_at = min(settle_at, self._lab.calls + ceil(patience))
                if self._lab.calls >= settle_at:
                    best = clear
            contrasts = {unit: self._contrast(best, unit) for unit in best.units}
            unconfirmed = [
                (unit, contrast)
                for unit, contrast in contrasts.items()
                if self._log_evidence[self._reverted(contrast[0]), unit] < _LOG_CONFIRMED
            ]
            if best.chance >= _SURE_ENOUGH and not unconfirmed:
                guilty = {self._units[unit]: self._harmed(c) for unit, c in contrasts.items()}
                return Isolated(best.kind, guilty)
            if self._lab.calls >= limit:
                return None
            step = (
                self._confirm(*unconfirmed[0]) if best.chance >= _SURE_ENOUGH else self._explore()
            )
            if not await step:
                return None

    def _clear_cause(self) -> Explanation | None:
        """A unit that surely harms, and whose revert alone mends a case."""
        surest = self._belief.surest_unit()
        mends = self._sway(self._contrast(surest, *surest.units)).max()
        return surest if min(surest.chance, mends) >= _SURE_ENOUGH else None

    def _reverted(self, applied: Flags) -> Reverted:
        return self._already.union(*compress(self._units, ~applied))

    def _contrast(self, best: Explanation, unit: int) -> Flags:
        """Two mixtures that differ in the unit alone: with it, then without."""
        contrast = np.ones((2, len(self._units)), bool)
        if best.kind == "either":
            contrast[:, best.units] = False
        contrast[:, unit] = True, False
        return contrast

    def _sway(self, contrast: Flags) -> Floats:
        with_unit, without = self._belief.chance_of_harm(contrast)
        return np.asarray(with_unit - without)

    def _harmed(self, contrast: Flags) -> list[int]:
        sway = self._sway(contrast)
        return [self._cases[case] for case in np.flatnonzero(sway >= 0.75 * sway.max())]

    async def _explore(self) -> bool:
        mixtures = self._mixtures_to_try()
        information = self._belief.information(mixtures)
        worth = np.sort(information, axis=1)[:, -3:].sum(axis=1)
        for choice in np.argsort(-worth):
            if worth[choice] > 1e-3 and self._lab.can_mix(self._reverted(mixtures[choice])):
                cases = _most_telling(information[choice], enough=1.0)
                outcomes = await self._ask([(mixtures[choice], case) for case in cases])
                return any(good is not None for good in outcomes)
        return False

    def _mixtures_to_try(self) -> Flags:
        count, best = len(self._units), self._belief.best()
        density = np.resize([0.25, 0.5, 0.75], (_RANDOM_MIXTURES, 1))
        random = self._random.random((_RANDOM_MIXTURES, count)) < density
        alone = np.eye(count, dtype=bool)
        halved = np.zeros(count, bool)
        halved[np.argsort(-self._belief.suspicion())[::2]] = True
        named = alone[list(best.units)].any(axis=0)
        chosen = np.vstack([alone, halved, named, np.zeros(count, bool)])
        return np.vstack([chosen, ~chosen, random])

    async def _confirm(self, unit: int, contrast: Flags) -> bool:
        if not all(self._lab.can_mix(self._reverted(mixture)) for mixture in contrast):
            return False
        healthy, harmed = self._belief.rates.healthy, self._belief.rates.harmed
        mends, mars = healthy * (1 - harmed), harmed * (1 - healthy)
        stake = (mends / (mends + mars)).clip(0.55, 0.95)
        growth = mends * np.log(2 * stake) + mars * np.log(2 - 2 * stake)
        key = self._reverted(contrast[0]), unit
        cases = _most_telling(
            growth * self._sway(contrast), enough=(_LOG_CONFIRMED - self._log_evidence[key]) / 2
        )
        outcomes = await self._ask([(mixture, case) for case in cases for mixture in contrast])
        pairs = [
            (case, before, after)
            for case, before, after in zip(cases, outcomes[::2], outcomes[1::2], strict=False)
            if before is not None and after is not None
        ]
        for case, before, after in pairs:
            if before != after:
                self._log_evidence[key] += log(2 * (stake[case] if after else 1 - stake[case]))
        return bool(pairs)

    async def _ask(self, tests: list[tuple[Flags, int]]) -> list[bool | None]:
        probes = [(self._reverted(applied), self._cases[case]) for applied, case in tests]
        outcomes = await self._lab.ask(probes)
        answered = zip(tests, outcomes, strict=False)
        self._belief.observe([(*test, good) for test, good in answered if good is not None])
        return outcomes


def _most_telling(worth: Floats, enough: float) -> list[int]:
    """The best cases, some more than once, until their worth should add up to `enough`."""
    ranked = np.argsort(-worth)
    good = ranked[worth[ranked] >= worth.max() - abs(worth.max()) / 2]
    count = ceil(enough / max(float(worth[good].mean()), 1e-6))
    return [int(case) for case in np.resize(good, min(max(count, 1), _MOST_IN_A_ROUND))]
