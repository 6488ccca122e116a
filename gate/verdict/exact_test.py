"""A permutation test for samples whose number was fixed before anyone looked at them."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from gate.verdict.tally import Floats

# Scores of one case: the reference's, then the subject's.
Sides = tuple[Sequence[float], Sequence[float]]

# Rounding both sides alike keeps the test valid, and makes totals whole numbers.
_STEPS = 50
_MOST_EXACT_SAMPLES, _MOST_EXACT_RUNS = 400, 40


def drop_p_value(cases: Sequence[Sides]) -> float:
    """The chance of so low a total for the subject, were each case's scores dealt out at random."""
    pools, total = [], 0
    for reference, subject in cases:
        steps = [round(score * _STEPS) for score in (*subject, *reference)]
        lowest = min(steps)
        if max(steps) > lowest:
            pools.append((tuple(sorted(step - lowest for step in steps)), len(subject)))
            total += sum(steps[: len(subject)]) - lowest * len(subject)
    sizes = [len(pool) for pool, _ in pools]
    if sum(sizes) > _MOST_EXACT_SAMPLES or max(sizes, default=0) > _MOST_EXACT_RUNS:
        return _normal_tail(pools, total)
    chances: Floats = np.ones(1)
    for pool, dealt in pools:
        chances = np.convolve(chances, _totals(pool, dealt))[: total + 1]
    return float(chances.sum())


@lru_cache(maxsize=1024)
def _totals(pool: tuple[int, ...], dealt: int) -> Floats:
    """The chance of each total when `dealt` scores are taken from the pool."""
    ways = np.zeros((dealt + 1, dealt * pool[-1] + 1))
    ways[0, 0] = 1
    for step in pool:
        ways[1:, step:] += ways[:-1, : ways.shape[1] - step].copy()
    chances: Floats = ways[dealt] / math.comb(len(pool), dealt)
    return chances


def _normal_tail(pools: Sequence[tuple[tuple[int, ...], int]], total: int) -> float:
    mean = variance = 0.0
    for pool, dealt in pools:
        size = len(pool)
        centre = sum(pool) / size
        spread = sum((step - centre) ** 2 for step in pool) / size
        mean += dealt * centre
        variance += spread * dealt * (size - dealt) / (size - 1)
    # Half of the widest step, for continuity.
    margin = max(pool[-1] for pool, _ in pools) / 2
    return NormalDist().cdf((total + margin - mean) / math.sqrt(variance))
