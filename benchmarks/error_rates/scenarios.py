"""Suites whose true pass rates are known, and changes to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Rates = NDArray[np.float64]

# How many cases pass 0, 1, ... 10 times out of ten. The first two are gpt-4-0613 in the published
# CRUXEval results (Gu et al., 2024; MIT licence): direct answers at temperature 0.8, and chain of
# thought at 0.2. The others are made up.
PROFILES = {
    "steady": (364, 56, 31, 25, 28, 16, 26, 24, 30, 69, 931),
    "flaky": (175, 41, 54, 46, 40, 31, 42, 37, 68, 108, 958),
    "very flaky": (1,) * 11,
    "perfect": (0,) * 10 + (1,),
}
FIVE_OF_TWENTY = (20,) * 5


@dataclass(frozen=True)
class Truth:
    """Each case's category, and its chance of passing on each side."""

    category: NDArray[np.intp]
    baseline: Rates
    candidate: Rates

    def members(self, category: int | None) -> NDArray[np.intp]:
        return np.flatnonzero((self.category == category) | (category is None))

    def change(self, category: int | None) -> float:
        return float((self.candidate - self.baseline)[self.members(category)].mean())


Change = Callable[[Truth, Generator], Truth]


def draw_suite(profile: str, sizes: Sequence[int], rng: Generator) -> Truth:
    counts = np.array(PROFILES[profile])
    rates = rng.choice(len(counts), sum(sizes), p=counts / counts.sum()) / 10
    return Truth(np.repeat(np.arange(len(sizes)), sizes), rates, rates)


def uneven_sizes(cases: int, categories: int) -> tuple[int, ...]:
    """The k-th largest category has about a k-th of the largest's cases, and at least one."""
    shares = 1 / np.arange(1, categories + 1)
    sizes = 1 + np.floor((cases - categories) * shares / shares.sum()).astype(int)
    sizes[0] += cases - sizes.sum()
    return tuple(sizes.tolist())


def unchanged(truth: Truth, rng: Generator) -> Truth:
    return truth


def reshuffled(truth: Truth, rng: Generator) -> Truth:
    """In each category a fifth of the cases hand their pass rates on to each other."""
    candidate = truth.baseline.copy()
    for category in np.unique(truth.category):
        members = truth.members(category)
        ring = rng.choice(members, max(2, len(members) // 5), replace=False)
        candidate[ring] = truth.baseline[np.roll(ring, 1)]
    return replace(truth, candidate=candidate)


def broken(truth: Truth, rng: Generator) -> Truth:
    """Reliable cases of the first category stop passing, until it is 15 points down."""
    members = truth.members(0)
    reliable = rng.permutation(members[truth.baseline[members] > 0.8])
    lost_before = np.cumsum(truth.baseline[reliable]) - truth.baseline[reliable]
    candidate = truth.baseline.copy()
    candidate[reliable[lost_before < 0.15 * len(members) - 1e-9]] = 0
    return replace(truth, candidate=candidate)


def slips(category: int | None, drop: float) -> Change:
    """Every case of a category, or of the suite, loses the same share of its passes."""

    def change(truth: Truth, rng: Generator) -> Truth:
        members = truth.members(category)
        candidate = truth.baseline.copy()
        candidate[members] *= 1 - drop / max(drop, truth.baseline[members].mean())
        return replace(truth, candidate=candidate)

    return change


def undone(change: Change) -> Change:
    """The same change the other way round: an improvement."""

    def reverse(truth: Truth, rng: Generator) -> Truth:
        return replace(truth, baseline=change(truth, rng).candidate)

    return reverse


CHANGES: dict[str, Change] = {
    "none": unchanged,
    "reshuffle": reshuffled,
    "cases break, category -15": broken,
    "category slips by 15": slips(0, 0.15),
    "suite slips by 6": slips(None, 0.06),
}
