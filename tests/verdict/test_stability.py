import random

import pytest

from gate.records.sample import BASELINE
from tests.support.trials import decide, scored, suite


def test_full_runs_that_differ_are_unstable():
    decided = decide(
        suite(a=40), lambda d: d.repeat == 0 or int(d.case_id[1:]) >= 12, reference=None
    )
    assert decided.one("unstable").message == (
        "The candidate is unstable: its full runs differ by 30 points, from 70% to 100%."
    )


def test_a_gap_between_runs_that_chance_explains_is_not():
    decided = decide(suite(a=5), lambda d: d.repeat == 0 or d.case_id > "a1", reference=None)
    assert decided.verdict == "pass"


@pytest.mark.parametrize("mode", ["quick", "full"])
@pytest.mark.parametrize(("spread", "unstable"), [(0.25, True), (0.07, False)])
def test_scores_that_spread_over_twice_as_widely_are_unstable(mode, spread, unstable):
    rng = random.Random(1)

    def script(draw):
        width = 0.05 if draw.variant == BASELINE else spread
        return scored(draw, 0.75 + rng.uniform(-width, width), judged=True, text=str(draw))

    assert bool(decide(suite(a=60), script, mode=mode).all("unstable")) == unstable


def test_a_coin_in_place_of_fixed_answers_is_unstable_at_the_same_mean():
    rng = random.Random(1)

    def script(draw):
        return int(draw.case_id[1:]) % 2 if draw.variant == BASELINE else rng.random() < 0.52

    assert "spread" in decide(suite(a=600), script).one("unstable").message
