"""False alarms and catches of the monitor's drift rules, on simulated scores.

Usage: python -m benchmarks.drift [--months 500] [--seed 2027]
Exits 1 if a steady suite alerts in 5% of months or more, or a 20-point drop is caught too rarely.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gate.monitor.series import column, mean
from gate.monitor.times import DAY
from gate.monitor.tracker import Track, Tracker
from gate.records.monitor import BaselineRules, Watch
from gate.records.monitor_history import Point

Random = np.random.Generator
Scores = NDArray[np.float64]
# Draws one row a score, with one column for each criterion.
Shape = Callable[[Random, int], Scores]

PACE = 20
MONTH = 30 * PACE
DEFAULTS = Watch()
SIXTY = Watch(baseline=BaselineRules(fix_at=60, sharpen_to=60))


def bell(centre: float, spread: float) -> Shape:
    return lambda random, count: random.normal(centre, spread, (count, 1)).clip(0, 1)


def skewed(centre: float, spread: float) -> Shape:
    weight = centre * (1 - centre) / spread**2 - 1
    return lambda random, count: random.beta(centre * weight, (1 - centre) * weight, (count, 1))


def with_zeros(shape: Shape, share: float) -> Shape:
    return lambda random, count: shape(random, count) * (random.random((count, 1)) >= share)


def pass_fail(rate: float) -> Shape:
    return with_zeros(bell(1, 0), 1 - rate)


def graded(criteria: int) -> Shape:
    """Five grades for each criterion, independent of one another: the most chances to err."""
    chances = [0.02, 0.04, 0.12, 0.32, 0.5]
    return lambda random, count: random.choice(np.linspace(0, 1, 5), (count, criteria), p=chances)


def lowered(shape: Shape, drop: float) -> Shape:
    return lambda random, count: (shape(random, count) - drop).clip(0, 1)


def one_lowered(shape: Shape, drop: float) -> Shape:
    """The first criterion alone is lowered."""

    def draw(random: Random, count: int) -> Scores:
        scores = shape(random, count)
        scores[:, 0] = (scores[:, 0] - drop).clip(0, 1)
        return scores

    return draw


# A deviation of at most 15 points: the shapes that the catch rate is promised for.
NARROW = {
    "bell curve, deviation 5": bell(0.8, 0.05),
    "bell curve, deviation 10": bell(0.75, 0.10),
    "bell curve, deviation 15": bell(0.6, 0.15),
    "skewed, mean 85, deviation 15": skewed(0.85, 0.15),
    "near 90 with 2.5% zeros, deviation 15": with_zeros(bell(0.9, 0.04), 0.025),
    "3 graded criteria, deviation 14": graded(3),
}
WIDE = {
    "skewed, mean 70, deviation 25": skewed(0.7, 0.25),
    "pass/fail, 95% pass": pass_fail(0.95),
    "pass/fail, 80% pass": pass_fail(0.8),
    "pass/fail, 50% pass": pass_fail(0.5),
    "8 graded criteria": graded(8),
}
OTHER_CHANGES = {
    "10-point drop, deviation 5": (bell(0.8, 0.05), bell(0.7, 0.05)),
    "15-point drop, deviation 15": (bell(0.6, 0.15), bell(0.45, 0.15)),
    "deviation 5 to 15, same mean": (bell(0.7, 0.05), bell(0.7, 0.15)),
    "one of 3 criteria down 25": (graded(3), one_lowered(graded(3), 0.25)),
    "a fifth of answers fall to 0": (bell(0.9, 0.04), with_zeros(bell(0.9, 0.04), 0.22)),
    "pass/fail, 95% to 75%": (pass_fail(0.95), pass_fail(0.75)),
    "pass/fail, 95% to 50%": (pass_fail(0.95), pass_fail(0.5)),
}


@dataclass
class Suite:
    tracker: Tracker
    fed: int = 0
    # Whether the 10-point rule, taken literally, was ever broken.
    literal_alert: bool = False

    def feed(self, scores: Scores) -> Iterator[bool]:
        """Whether each score in turn raises an alert."""
        for row in scores.tolist():
            criteria = {str(i): value for i, value in enumerate(row)} if len(row) > 1 else {}
            reading = self.tracker.add(Point(self.fed * DAY / PACE, mean(row), criteria))
            self.fed += 1
            if reading and reading.baseline - reading.rolling >= DEFAULTS.drift.warning:
                self.literal_alert = True
            yield bool(reading and reading.signals)


def new_suite(watch: Watch) -> Suite:
    return Suite(Tracker(Track(), watch))


def false_alarms(shape: Shape, random: Random, months: int) -> tuple[float, float, float]:
    """Shares of first months, of second months, and of first months by the bare 10-point rule."""
    counts = np.zeros(3)
    for _ in range(months):
        suite = new_suite(DEFAULTS)
        first = sum(suite.feed(shape(random, MONTH))) > 0
        literal = suite.literal_alert
        counts += (first, any(suite.feed(shape(random, MONTH))), literal)
    first_month, second_month, bare = (counts / months).tolist()
    return first_month, second_month, bare


def caught(before: Shape, after: Shape, random: Random, trials: int, within: int = 30) -> float:
    """The baseline holds 60 scores, and the window is full of steady ones when the change comes."""
    catches = 0
    for _ in range(trials):
        suite = new_suite(SIXTY)
        sum(suite.feed(before(random, 60 + SIXTY.drift.window)))
        catches += any(suite.feed(after(random, within)))
    return catches / trials


def absorbed(random: Random, trials: int) -> tuple[float, float]:
    """A 20-point slide over a month: how far the baseline sinks, and how often it alerts."""
    sunk, catches = 0.0, 0
    for _ in range(trials):
        suite = new_suite(DEFAULTS)
        slide = np.linspace(0, 0.2, MONTH)[:, None]
        catches += sum(suite.feed(bell(0.75, 0.1)(random, MONTH) - slide)) > 0
        sunk += 0.75 - mean(column(suite.tracker.track.baseline, None))
    return sunk / trials, catches / trials


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--months", type=int, default=500)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    random, months, met = np.random.default_rng(options.seed), options.months, True

    print("| Steady scores | First month | Second month | Bare 10-point rule |\n|---|--:|--:|--:|")
    for name, shape in (NARROW | WIDE).items():
        first, second, bare = false_alarms(shape, random, months)
        met &= max(first, second) < 0.05
        print(f"| {name} | {first:.1%} | {second:.1%} | {bare:.1%} |", flush=True)

    print("\n| 20-point drop from | Caught within 30 scores |\n|---|--:|")
    for name, shape in NARROW.items():
        rate = caught(shape, lowered(shape, 0.2), random, 4 * months)
        met &= rate >= 0.95
        print(f"| {name} | {rate:.1%} |", flush=True)

    print("\n| Other change | Within 30 scores | Within 140 (a week) |\n|---|--:|--:|")
    for name, (before, after) in OTHER_CHANGES.items():
        soon, week = (caught(before, after, random, months, within) for within in (30, 7 * PACE))
        print(f"| {name} | {soon:.1%} | {week:.1%} |", flush=True)

    sunk, rate = absorbed(random, max(1, months // 10))
    print(f"\nA 20-point slide over a month: baseline down {100 * sunk:.1f}, caught in {rate:.0%}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
