"""Exact permutation tests. Scores are skewed, bounded and often pass/fail: no bell curve fits."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

# Values are rounded to this many steps, so that the splits can be counted by their sum.
_STEPS = 25
# Nearer to the middle than this many standard errors, no budget is met: skip the counting.
_WORTH_COUNTING = 2.0


def chance_of_drop(earlier: Sequence[float], recent: Sequence[float]) -> float:
    """How often noise alone puts the recent scores this low.

    The values tell when a few answers collapse, their ranks when all slip among rare outliers.
    """
    pooled = np.array([*earlier, *recent])
    _, group, sizes = np.unique(pooled, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(sizes) - sizes / 2)[group]
    chance = min(_low_tail(pooled, len(recent)), _low_tail(ranks, len(recent)))
    # With two distinct values the two tests are one and the same.
    return min(1.0, chance if len(sizes) == 2 else 2 * chance)


def chance_of_spread(earlier: Sequence[float], recent: Sequence[float]) -> float:
    """How often noise alone puts the recent scores this far from the middle."""
    pooled = np.array([*earlier, *recent])
    return _low_tail(-np.abs(pooled - np.median(pooled)), len(recent))


def _low_tail(values: Values, size: int) -> float:
    """The share of all ways to pick `size` values that sum to no more than the last `size` do."""
    span = np.ptp(values)
    if span < 1e-9:
        return 1.0
    steps = np.rint((values - values.min()) / span * _STEPS).astype(np.int64)
    steps //= np.gcd.reduce(steps)
    observed, total = int(steps[-size:].sum()), len(steps)
    error = steps.std() * np.sqrt(size * (total - size) / (total - 1))
    if size * steps.mean() - observed < _WORTH_COUNTING * error:
        return 1.0
    # ways[k, s]: the ways to pick k of the values seen so far with the sum s.
    ways = np.zeros((size + 1, observed + 1))
    ways[0, 0] = 1
    for step in steps[steps <= observed].tolist():
        ways[1:, step:] += ways[:-1, : observed + 1 - step]
    all_ways = np.prod((total - np.arange(size)) / np.arange(1, size + 1))
    return float(ways[size].sum() / all_ways)
