"""Floors: the least that the subject must score, whatever the reference does."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gate.records.finding import Finding, Level
from gate.records.policy import Policy, Risk
from gate.records.sample import Sample
from gate.verdict.history import History, is_lost, rated_checks
from gate.verdict.outages import outage
from gate.verdict.scopes import EPSILON
from gate.verdict.wording import sentence
from gate.wording import percent, points

EXACT_FLOORS: dict[Risk, float] = {"S": 0.95, "A": 0.9, "B": 0.8}
_NEAR_MISS = 0.03
# One-sided, at about 0.5% for each look.
_NOISE_ERRORS = 2.6
# Further runs of every case, step by step, while a floor is missed but maybe only by chance.
MOST_FLOOR_RUNS = 6
_DEPTHS = (2, MOST_FLOOR_RUNS)

# What a sample adds to a rate: its points and the points possible, or None if it has no result.
Measure = Callable[[History, Sample], tuple[float, float] | None]


class Rate(NamedTuple):
    value: float
    error: float
    possible: float


class Floor(NamedTuple):
    least: float
    measure: Measure
    # Such as "the mean score is", and whose floor it is.
    subject: str
    owner: str

    def level(self, rate: Rate | None) -> Level | None:
        if rate is None or rate.value + _NOISE_ERRORS * rate.error >= self.least - EPSILON:
            return None
        return "conditional" if self.least - rate.value <= _NEAR_MISS + EPSILON else "fail"


class Floors:
    def __init__(self, histories: Sequence[History], policy: Policy) -> None:
        # A skill's triggers have rates of their own to meet.
        self._histories = [each for each in histories if each.case.should_trigger is None]
        self._floors = []
        if policy.risk:
            least, owner = EXACT_FLOORS[policy.risk], f"risk {policy.risk}'s"
            self._floors.append(Floor(least, _exact_checks, "exact checks pass at", owner))
        if policy.floor is not None:
            self._floors.append(Floor(policy.floor, _score, "the mean score is", "the suite's"))
        self._depth = 0
        self._settled = not self._floors

    def deepen(self) -> int:
        """The number of confirming draws that every case should have by the next round."""
        if not self._settled:
            deeper = [depth for depth in _DEPTHS if depth > self._depth]
            if deeper and any(map(self._is_in_doubt, self._floors)):
                self._depth = deeper[0]
            else:
                self._settled = True
        return self._depth

    def _is_in_doubt(self, floor: Floor) -> bool:
        rate = self._rate(floor, worst=True)
        if rate is None or rate.value >= floor.least - EPSILON:
            return False
        # A few runs can agree by chance, so the first look allows for noise it has not seen.
        unseen = 0 if self._depth else 1 / rate.possible
        clear = floor.level(rate._replace(error=math.hypot(rate.error, unseen)))
        return not clear

    def findings(self) -> Iterator[Finding]:
        for floor in self._floors:
            rate = self._rate(floor, worst=False)
            level = floor.level(rate)
            limit = f"{floor.owner} floor of {percent(floor.least)}"
            if rate and level:
                gap = points(floor.least - rate.value)
                message = f"{floor.subject} {percent(rate.value)}, {gap} under {limit}"
                yield Finding(kind="floor", level=level, message=sentence(message))
            lost = [h for h in self._histories if h.faulty and any(map(is_lost, h.subject))]
            if lost and level != "fail":
                worst = floor.level(self._rate(floor, worst=True))
                if worst not in (None, level):
                    yield outage(f"{limit} would be missed had the missing answers failed", lost)

    def _rate(self, floor: Floor, *, worst: bool) -> Rate | None:
        """Every case counts alike. The error is the model's noise: the cases are a fixed list."""
        earned = possible = variance = trials = 0.0
        for history in self._histories:
            results = [
                result
                for sample in history.subject
                if (sample.score or (worst and is_lost(sample)))
                and (sample.draw.phase == "screen" or sample.draw.repeat < self._depth)
                and (result := floor.measure(history, sample))
            ]
            if not results:
                continue
            runs = len(results)
            earned += sum(got for got, _ in results) / runs
            trials += (most := sum(out_of for _, out_of in results))
            possible += most / runs
            slack = [got - floor.least * out_of for got, out_of in results]
            mean = sum(slack) / runs
            variance += sum((value - mean) ** 2 for value in slack) / max(runs - 1, 1) / runs
        return Rate(earned / possible, math.sqrt(variance) / possible, trials) if possible else None


def _score(history: History, sample: Sample) -> tuple[float, float]:
    return sample.score.value if sample.score else 0.0, 1.0


def _exact_checks(history: History, sample: Sample) -> tuple[float, float] | None:
    checks = len(history.case.checks)
    if sample.score is None:
        # An answer that reached the judge had passed its rules.
        return (0, checks) if checks and sample.answer is None else None
    if any(check.source == "answer" for check in sample.score.checks):
        # With no answer to check, all of them fail.
        return 0, max(checks, 1)
    passed = [check.passed for check in rated_checks(sample.score) if check.strength == "exact"]
    return (sum(passed), len(passed)) if passed else None
