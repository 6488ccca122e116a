import asyncio
import random

import numpy as np
import pytest

from benchmarks.blame import PLOTS, play
from benchmarks.error_rates.simulation import Scenario
from gate.workflows.blame.lab import Lab, Reverted
from gate.workflows.blame.rates import Rates
from gate.workflows.blame.search import Search


@pytest.mark.parametrize("plot", PLOTS, ids=lambda plot: plot.name)
def test_a_flaky_model_gets_the_guilty_edits_named_within_the_budget(plot):
    trials = [play(plot, *each) for each in Scenario(plot.name, "flaky", plot.change).truths(20, 7)]
    _, right, innocent, calls = zip(*trials, strict=True)
    assert sum(right) >= 16
    assert not any(innocent)
    assert max(calls) <= plot.budget


class OneBreakAndOneNoisyCase(Lab):
    """Edit 1 breaks case 0. Case 1 only looked harmed: no edit sways it."""

    def __init__(self, seed):
        super().__init__(400)
        self.random = random.Random(seed)

    def can_mix(self, reverted):
        return True

    async def answer(self, probes):
        return [self.random.random() < 0.2 if case else 1 in reverted for reverted, case in probes]


def test_a_noisy_case_does_not_cost_the_clear_cause():
    rates = Rates(healthy=np.array([0.97, 0.5]), harmed=np.array([0.03, 0.03]))
    for seed in range(20):
        search = Search(OneBreakAndOneNoisyCase(seed), rates)
        asyncio.run(search.run([Reverted([0]), Reverted([1])], [0, 1]))
        assert search.reverted == {1}, seed
