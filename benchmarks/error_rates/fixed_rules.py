"""Gates that repeat every case a fixed number of times, for comparison."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from statistics import fmean

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from benchmarks.error_rates.scenarios import Truth
from benchmarks.error_rates.simulation import Scenario
from gate.records.policy import Thresholds
from gate.verdict.scopes import EPSILON

Passes = NDArray[np.int64]
# From each side's passes in each case of a scope, out of so many runs: whether the drop is real.
# The last number is how many scopes are tested.
Test = Callable[[Passes, Passes, int, Generator, int], bool]
_RESAMPLES = 2000
# About the most lenient level at which the test blocks 1% of unchanged suites: its best showing.
_TUNED_LEVEL = 0.025
_THRESHOLDS = Thresholds()


@dataclass(frozen=True)
class FixedRule:
    name: str
    runs: int
    test: Test

    def share_blocked(self, scenario: Scenario, trials: int, seed: int) -> float:
        return fmean(self._blocks(*drawn) for drawn in scenario.truths(trials, seed))

    def _blocks(self, truth: Truth, rng: Generator) -> bool:
        before, after = (rng.binomial(self.runs, p) for p in (truth.baseline, truth.candidate))
        scopes = [*np.unique(truth.category).tolist(), None]
        for category in scopes:
            members = truth.members(category)
            threshold = _THRESHOLDS.overall if category is None else _THRESHOLDS.category
            beyond = (before - after)[members].mean() / self.runs > threshold + EPSILON
            if beyond and self.test(before[members], after[members], self.runs, rng, len(scopes)):
                return True
        return False


def _across_cases(before: Passes, after: Passes, runs: int, rng: Generator, scopes: int) -> bool:
    """Random signs for the cases' changes, at the customary 5%."""
    changes = after - before
    flipped = rng.choice((-1, 1), (_RESAMPLES, len(changes))) @ changes
    return _p_value(flipped, changes.sum()) < 0.05 / scopes


def _within_cases(before: Passes, after: Passes, runs: int, rng: Generator, scopes: int) -> bool:
    """Each case's passes dealt out at random between the sides."""
    passes = before + after
    dealt = rng.hypergeometric(passes, 2 * runs - passes, runs, (_RESAMPLES, len(passes)))
    return _p_value(dealt.sum(axis=1), after.sum()) < _TUNED_LEVEL / scopes


def _p_value(resampled: Passes, observed: int) -> float:
    return float((resampled <= observed).sum() + 1) / (_RESAMPLES + 1)


def _statgate(before: Passes, after: Passes, runs: int, rng: Generator, scopes: int) -> bool:
    """The package at its default level, once for each scope with that scope's threshold."""
    from statgate import EvalRecord, GateSettings, Verdict, evaluate_gate

    baseline, candidate = (
        [EvalRecord(case_id=str(case), score=passes / runs) for case, passes in enumerate(side)]
        for side in (before.tolist(), after.tolist())
    )
    # The headline suites have 20 cases in a category.
    margin = _THRESHOLDS.category if len(before) == 20 else _THRESHOLDS.overall
    seed = int(rng.integers(2**31))
    settings = GateSettings(margin=margin, resamples=_RESAMPLES, permutations=100, seed=seed)
    return bool(evaluate_gate(baseline, candidate, settings).verdict == Verdict.BLOCK)


def best_rule(runs: int) -> FixedRule:
    return FixedRule("test within cases", runs, _within_cases)


def fixed_rules() -> list[FixedRule]:
    rules = [
        FixedRule("thresholds alone", 1, lambda *_: True),
        FixedRule("thresholds alone", 3, lambda *_: True),
        FixedRule("test across cases", 10, _across_cases),
        *map(best_rule, (3, 5, 10)),
    ]
    # Not one of the project's dependencies: `pip install statgate` adds its row.
    if find_spec("statgate"):
        rules.append(FixedRule("statgate", 10, _statgate))
    return rules
