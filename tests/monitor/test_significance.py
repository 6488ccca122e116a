from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from gate.monitor.significance import chance_of_drop, chance_of_spread


@pytest.mark.parametrize(("failed_before", "failed_now"), [(0, 6), (3, 12), (20, 25), (0, 30)])
def test_pass_fail_scores_give_fishers_exact_test(failed_before, failed_now):
    earlier = [0] * failed_before + [1] * (60 - failed_before)
    recent = [0] * failed_now + [1] * (30 - failed_now)
    table = [[failed_now, 30 - failed_now], [failed_before, 60 - failed_before]]
    assert chance_of_drop(earlier, recent) == pytest.approx(fisher_exact(table, "greater").pvalue)


def test_graded_scores_match_a_count_of_every_split():
    earlier, recent = [1, 1, 0.8, 0.8, 1, 0.6, 1, 0.8, 1, 0.4], [0, 0.2, 0.6, 0.2, 0.4]
    sums = [sum(picked) for picked in combinations(earlier + recent, 5)]
    by_values = np.mean([total <= sum(recent) + 1e-9 for total in sums])
    assert by_values / 2 < chance_of_drop(earlier, recent) <= 2 * by_values + 1e-12


def test_equal_scores_are_no_evidence():
    assert chance_of_drop([0.9] * 20, [0.9] * 5) == chance_of_spread([0.9] * 20, [0.9] * 5) == 1


def test_the_largest_sizes_do_not_overflow():
    assert 0 <= chance_of_drop([1, 1, 1, 0] * 250, [1, 0] * 100) < 1e-9


@given(*[st.lists(st.floats(0, 1), min_size=2, max_size=40)] * 2)
def test_chances_are_chances_whatever_the_order(earlier, recent):
    for chance in (chance_of_drop, chance_of_spread):
        assert 0 < chance(earlier, recent) <= 1
        assert chance(earlier[::-1], recent[::-1]) == pytest.approx(chance(earlier, recent))
