import pytest

from benchmarks.blame import PLOTS, play
from benchmarks.error_rates.simulation import Scenario


@pytest.mark.parametrize("plot", PLOTS, ids=lambda plot: plot.name)
def test_a_flaky_model_gets_the_guilty_edits_named_within_the_budget(plot):
    trials = [play(plot, *each) for each in Scenario(plot.name, "flaky", plot.change).truths(20, 7)]
    _, right, innocent, calls = zip(*trials, strict=True)
    assert sum(right) >= 16
    assert not any(innocent)
    assert max(calls) <= plot.budget
