"""The scenarios, grouped as they are printed."""

from benchmarks.error_rates import models
from benchmarks.error_rates.scenarios import (
    CHANGES,
    broken,
    reshuffled,
    slips,
    undone,
    uneven_sizes,
)
from benchmarks.error_rates.simulation import Scenario
from gate.records.policy import FULL_RUNS, Mode, Policy, Thresholds
from gate.records.sample import BASELINE, CANDIDATE
from gate.verdict.power import detectable_drop

_ACROSS = Policy(thresholds=Thresholds(evidence="across_cases"))
_SLIP = slips(0, 0.15)

HEADLINE = [
    Scenario(name, profile, change)
    for profile in ("steady", "flaky")
    for name, change in CHANGES.items()
]


def _sized(cases: int, categories: int, effort: float = 1) -> Scenario:
    name = f"{cases:,} cases, {categories} {'category' if categories == 1 else 'categories'}"
    return Scenario(name, sizes=uneven_sizes(cases, categories), effort=effort)


UNCHANGED = [
    Scenario("graded scores", model=models.graded, judged=True),
    Scenario("much flakier model", "very flaky"),
    Scenario("0.2% of samples missing", model=models.faulty(0.002)),
    Scenario("5% of samples missing", model=models.faulty(0.05)),
    Scenario("warm cache", model=models.warm_cache),
    Scenario("full mode", mode="full"),
    _sized(10, 1),
    _sized(10, 3),
    Scenario("24 cases, 4 categories", sizes=(6,) * 4),
    _sized(100, 1),
    _sized(150, 50),
    _sized(1000, 50, 0.5),
    _sized(5000, 1, 0.3),
    _sized(5000, 50, 0.3),
]

TRAPS = [
    Scenario("stale cache, model got worse; no change", model=models.model_got_worse),
    Scenario("stale cache, model got better; no change", model=models.model_got_better),
    Scenario(
        "stale cache, model got better; cases break", "flaky", broken, models.model_got_better
    ),
    Scenario("warm cache; category slips by 15", "flaky", _SLIP, models.warm_cache),
    Scenario("graded; category slips by 15", "flaky", _SLIP, models.graded, judged=True),
    Scenario(
        "graded; a fifth of a category's answers score 0",
        change=slips(0, 0.16),
        model=models.graded_with_zeros,
        judged=True,
    ),
    Scenario("repeated text, biased judge; no change", model=models.repeated_text, judged=True),
    Scenario(
        "repeated text, biased judge; category slips by 30",
        change=slips(0, 0.3),
        model=models.repeated_text,
        judged=True,
    ),
    Scenario("stability rules, 12 cases; no change", "very flaky", sizes=(12,), mode="standard"),
    Scenario("five 99%-reliable critical cases; no change", critical=5),
    *(
        Scenario(
            f"judge fails on the {side}'s bad answers; cases break",
            change=broken,
            model=models.judge_fails_on_bad_answers(side),
            effort=0.3,
        )
        for side in (CANDIDATE, BASELINE)
    ),
]

LIMITS = [
    Scenario("category gains 15", change=undone(_SLIP)),
    Scenario("suite gains 6", change=undone(slips(None, 0.06))),
    Scenario("category slips by 2.5", change=slips(0, 0.025)),
    Scenario("category slips by 10", change=slips(0, 0.1)),
    Scenario("category slips by 10, full mode", change=slips(0, 0.1), mode="full", effort=0.5),
    Scenario("20 cases; category slips by 15", "perfect", _SLIP, sizes=(5,) * 4),
    Scenario("20 cases; category slips by 35", "perfect", slips(0, 0.35), sizes=(5,) * 4),
    Scenario("24 cases; category slips by 15", change=_SLIP, sizes=(6,) * 4),
    Scenario(
        "1,000 cases; suite slips by 1", change=slips(None, 0.01), sizes=(20,) * 50, effort=0.2
    ),
    Scenario(
        "1,000 cases; suite slips by 3", change=slips(None, 0.03), sizes=(20,) * 50, effort=0.2
    ),
    Scenario("1,000 cases; category slips by 15", change=_SLIP, sizes=(200,) * 5, effort=0.3),
    Scenario("across_cases; reshuffle", change=reshuffled, policy=_ACROSS, effort=0.5),
    Scenario("across_cases; cases break", change=broken, policy=_ACROSS, effort=0.5),
    Scenario(
        "across_cases; category slips by 40", change=slips(0, 0.4), policy=_ACROSS, effort=0.5
    ),
]


def planned(size: int, categories: int, mode: Mode) -> Scenario:
    """A category slips by as much as `gate plan` says that it takes."""
    drop = detectable_drop(size, Thresholds().category, mode, categories)
    name = f"{categories} x {size} cases, {mode} mode; category slips by {100 * drop:.0f}"
    return Scenario(name, change=slips(0, drop), sizes=(size,) * categories, mode=mode, effort=0.3)


PLAN = [
    planned(size, categories, mode)
    for mode in FULL_RUNS
    for size, categories in ((3, 10), (6, 4), (20, 5), (10, 1), (80, 3))
]

GROUPS = {
    "headline": HEADLINE,
    "unchanged": UNCHANGED,
    "traps": TRAPS,
    "limits": LIMITS,
    "plan": PLAN,
}
