"""How often blame names the guilty edits among 16, with the product's own trial and search.

Usage: python -m benchmarks.blame [TRIALS]
"""

import asyncio
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from benchmarks.error_rates.models import pass_or_fail
from benchmarks.error_rates.scenarios import Change, Truth, broken, slips
from benchmarks.error_rates.simulation import Scenario, make_cases, run_trial
from gate.records.comparison import Terms
from gate.records.policy import Policy
from gate.records.sample import BASELINE
from gate.verdict.trial import Trial
from gate.workflows.blame.lab import Lab, Probe, Reverted
from gate.workflows.blame.search import Search
from gate.workflows.blame.symptoms import Symptoms, harms

EDITS, SEED = 16, 7919


@dataclass(frozen=True)
class Plot:
    name: str
    change: Change
    budget: int
    guilty: int
    # From whether each guilty edit applies, and the case's place among the harmed ones.
    harms: Callable[[list[bool], int], bool]


PLOTS = (
    Plot("one edit breaks cases", broken, 60, 1, lambda applied, _: applied[0]),
    Plot("one edit, a diffuse slip", slips(0, 0.15), 400, 1, lambda applied, _: applied[0]),
    Plot("two edits, each its own cases", broken, 400, 2, lambda applied, at: applied[at % 2]),
    Plot("either of two edits", broken, 400, 2, lambda applied, _: any(applied)),
    Plot("two edits, only together", broken, 400, 2, lambda applied, _: all(applied)),
    Plot("none of the edits", broken, 400, 0, lambda *_: True),
)


class SimulatedLab(Lab):
    def __init__(self, plot: Plot, truth: Truth, cases: list[int], rng: Generator) -> None:
        super().__init__(plot.budget)
        self.guilty: list[int] = rng.choice(EDITS, plot.guilty, replace=False).tolist()
        self._plot, self._truth, self._cases, self._rng = plot, truth, cases, rng
        self._place = np.cumsum(truth.candidate < truth.baseline)

    def can_mix(self, reverted: Reverted) -> bool:
        return True

    async def answer(self, probes: Sequence[Probe]) -> list[bool | None]:
        outcomes: list[bool | None] = []
        for reverted, index in probes:
            case, applied = self._cases[index], [edit not in reverted for edit in self.guilty]
            harmed = self._plot.harms(applied, self._place[case])
            rates = self._truth.candidate if harmed else self._truth.baseline
            outcomes.append(bool(self._rng.random() < rates[case]))
        return outcomes


def play(plot: Plot, truth: Truth, rng: Generator) -> tuple[bool, bool, bool, int]:
    """Whether the gate failed, blame was exactly right, it named an innocent edit; its calls."""
    cases, policy = make_cases(tuple(np.bincount(truth.category).tolist())), Policy()
    trial = Trial(cases, policy, Terms(reference=BASELINE))
    comparison, rounds = run_trial(trial, pass_or_fail(truth, rng))
    if not harms(comparison):
        return False, False, False, 0
    symptoms = Symptoms(cases, policy, comparison, [sample for each in rounds for sample in each])
    lab = SimulatedLab(plot, truth, [int(case.id) for case in symptoms.cases], rng)
    search = Search(lab, symptoms.rates)
    asyncio.run(search.run([Reverted([edit]) for edit in range(EDITS)], symptoms.suspects()))
    guilty = set(lab.guilty)
    return True, search.reverted == guilty, bool(search.reverted - guilty), lab.calls


def main(trials: int = 1000) -> None:
    print(f"{trials} trials each; one that the gate does not fail counts as a miss.\n")
    print("| Cause | Budget | Gate failed | Exactly right | An innocent edit named | Mean calls |")
    print("|---|--:|--:|--:|--:|--:|")
    for plot in PLOTS:
        truths = Scenario(plot.name, "flaky", plot.change).truths(trials, SEED)
        failed, right, innocent, calls = np.mean([play(plot, *each) for each in truths], axis=0)
        shares = " | ".join(f"{share:.1%}" for share in (failed, right, innocent))
        print(f"| {plot.name} | {plot.budget} | {shares} | {calls / failed:.0f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
