"""A short run of the benchmark, with bounds wide enough for its few trials."""

import pytest
from click.testing import CliRunner

from benchmarks.error_rates.__main__ import main
from benchmarks.error_rates.catalogue import HEADLINE, planned
from benchmarks.error_rates.scenarios import slips
from benchmarks.error_rates.simulation import Scenario, measure

# The least and most that may fail, and the most calls a case.
BOUNDS = {
    "none": (0, 0.01, 6),
    "reshuffle": (0, 0.02, 6.5),
    "cases break, category -15": (0.99, 1, 8.5),
    "category slips by 15": (0.92, 1, 11),
    "suite slips by 6": (0.92, 1, 14),
}


@pytest.mark.parametrize("scenario", HEADLINE[5:], ids=lambda scenario: scenario.name)
def test_headline_rates_on_the_flaky_profile(scenario):
    least, most, calls = BOUNDS[scenario.name]
    found = measure(scenario, trials=150, seed=11)
    assert least <= found.share(found.verdicts["fail"]) <= most
    assert found.share(found.calls_per_case) <= calls
    assert found.share(min(found.covered.values())) >= 0.92
    assert found.regressed_with_zero == 0


def test_resampling_noisy_cases_hides_no_drop_in_a_large_suite():
    found = measure(Scenario("large", change=slips(None, 0.035), sizes=(20,) * 50), 20, seed=11)
    assert found.verdicts["fail"] >= 18
    assert found.covered["suite"] >= 18


@pytest.mark.parametrize(("mode", "size"), [("quick", 6), ("quick", 80), ("full", 20)])
def test_the_drop_that_a_plan_calls_detectable_is_detected(mode, size):
    found = measure(planned(size, 3, mode), 170, seed=11)
    assert found.share(found.verdicts["fail"]) >= 0.9


def test_the_benchmark_prints_every_table():
    result = CliRunner().invoke(main, ["--trials", "1"], catch_exceptions=False)
    assert "| test within cases | 20 |" in result.output
    assert "| 5,000 cases, 50 categories | flaky | 1 | 0.0% |" in result.output
