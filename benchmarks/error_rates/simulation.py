"""Run the product's own trial against a simulated model, many times over."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from zlib import crc32

import numpy as np
from numpy.random import Generator

from benchmarks.error_rates.models import MakeModel, Model, pass_or_fail
from benchmarks.error_rates.scenarios import FIVE_OF_TWENTY, Change, Truth, draw_suite, unchanged
from gate.records.case import Case
from gate.records.comparison import Comparison, Terms
from gate.records.policy import Mode, Policy
from gate.records.sample import BASELINE, Sample
from gate.verdict.outcome import settle
from gate.verdict.trial import Trial


@dataclass(frozen=True)
class Scenario:
    name: str
    profile: str = "flaky"
    change: Change = unchanged
    model: MakeModel = pass_or_fail
    sizes: tuple[int, ...] = FIVE_OF_TWENTY
    policy: Policy = field(default_factory=Policy)
    mode: Mode = "quick"
    # Squeezes the profile's pass rates into the range that judges use, from 0.5 to 0.9.
    judged: bool = False
    # The first cases are critical, and pass 99 times in 100 on both sides.
    critical: int = 0
    # Large suites are slow to simulate, and run this share of the trials.
    effort: float = 1

    def truths(self, trials: int, seed: int) -> Iterator[tuple[Truth, Generator]]:
        """The same suites for every rule that is compared."""
        for trial in range(max(1, round(trials * self.effort))):
            rng = np.random.default_rng([seed, trial, crc32(f"{self.name}{self.profile}".encode())])
            truth = draw_suite(self.profile, self.sizes, rng)
            rates = 0.5 + 0.4 * truth.baseline if self.judged else truth.baseline
            rates[: self.critical] = 0.99
            yield self.change(replace(truth, baseline=rates, candidate=rates), rng), rng


@dataclass
class Measures:
    """Totals over all trials of a scenario."""

    trials: int = 0
    verdicts: Counter[str] = field(default_factory=Counter)
    # Trials with a finding of each kind.
    kinds: Counter[str] = field(default_factory=Counter)
    calls_per_case: float = 0
    # Intervals that held the true change: the first category's, and the whole suite's.
    covered: Counter[str] = field(default_factory=Counter)
    # Trials that call a scope regressed beside an interval that includes 0.
    regressed_with_zero: int = 0

    def share(self, total: float) -> float:
        return total / self.trials


@cache
def make_cases(sizes: tuple[int, ...], critical: int = 0) -> tuple[Case, ...]:
    categories = np.repeat(np.arange(len(sizes)), sizes).tolist()
    return tuple(
        Case(id=str(index), input=(), category=str(category), critical=index < critical)
        for index, category in enumerate(categories)
    )


def run_trial(trial: Trial, model: Model) -> tuple[Comparison, list[list[Sample]]]:
    """The conclusion, and the samples of each round."""
    rounds = []
    while draws := trial.next_draws():
        rounds.append([model(draw) for draw in draws])
        trial.add(rounds[-1])
    return trial.conclude(), rounds


def measure(scenario: Scenario, trials: int, seed: int) -> Measures:
    measures = Measures()
    cases = make_cases(scenario.sizes, scenario.critical)
    terms = Terms(reference=BASELINE, mode=scenario.mode)
    for truth, rng in scenario.truths(trials, seed):
        trial = Trial(cases, scenario.policy, terms)
        comparison, rounds = run_trial(trial, scenario.model(truth, rng))
        outcome = settle(comparison.findings, (), "", release=False, enforce=True)
        measures.trials += 1
        measures.verdicts[outcome.verdict] += 1
        measures.kinds.update({finding.kind for finding in comparison.findings})
        scopes = (*comparison.categories, comparison.overall)
        measures.regressed_with_zero += any(
            scope.status == "regressed" and (scope.interval or (0, 0))[1] >= 0 for scope in scopes
        )
        paid = sum(not s.answer or s.answer.batch != "earlier" for r in rounds for s in r)
        measures.calls_per_case += paid / len(cases)
        for name, category, scope in (("category", 0, scopes[0]), ("suite", None, scopes[-1])):
            low, high = scope.interval or (-(scope.could_miss or 0), 1)
            measures.covered[name] += low - 1e-9 <= truth.change(category) <= high + 1e-9
    return measures
