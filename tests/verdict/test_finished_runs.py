import random
from collections import Counter
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.records.answer import Answer
from gate.records.case import Case
from gate.records.policy import Policy, Thresholds
from gate.records.sample import Draw, Sample, Score
from gate.verdict.exact_test import drop_p_value
from gate.verdict.finished_runs import decide_finished


def decide(runs, each=20, **thresholds):
    """`runs` holds, for each case, the baseline's scores and the candidate's."""
    cases = [Case(id=str(n), input=(), category=f"k{n // each}") for n in range(len(runs))]
    samples = [
        Sample(
            draw=Draw(variant, case.id, "screen", repeat),
            answer=Answer(text=""),
            score=Score(value=value, passed=value >= 0.7),
        )
        for case, sides in zip(cases, runs, strict=True)
        for variant, values in zip(("baseline", "candidate"), sides, strict=True)
        for repeat, value in enumerate(values)
    ]
    return decide_finished(cases, Policy(thresholds=Thresholds(**thresholds)), samples)


def verdict(runs, **more):
    levels = {finding.level for finding in decide(runs, **more).findings}
    return next((level for level in ("fail", "conditional") if level in levels), "pass")


STEADY, BROKE, MENDED = ([1], [1]), ([1], [0]), ([0], [1])
scores = st.lists(st.sampled_from([0, 0.5, 0.8, 1]), min_size=1, max_size=3)


@given(st.lists(st.tuples(scores, scores), min_size=1, max_size=3))
def test_the_p_value_is_that_of_counting_every_deal(cases):
    deals = [list(map(sum, combinations(before + after, len(after)))) for before, after in cases]
    totals = list(map(sum, product(*deals)))
    seen = sum(sum(after) for _, after in cases)
    assert drop_p_value(cases) == pytest.approx(sum(t <= seen + 1e-9 for t in totals) / len(totals))


def test_the_approximation_for_many_cases_is_close_to_the_sign_test():
    from scipy.stats import binom

    assert drop_p_value([BROKE] * 175 + [MENDED] * 125) == pytest.approx(
        binom.cdf(125, 300, 0.5), rel=0.05
    )


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([BROKE] * 10 + [STEADY] * 90, "fail"),
        ([BROKE] * 3 + [STEADY] * 97, "conditional"),
        ([([1] * 3, [0] * 3)] * 3 + [([1] * 3, [1] * 3)] * 97, "fail"),
        ([BROKE] + [STEADY] * 99, "pass"),
        ([BROKE] * 2 + [STEADY] * 18 + ([BROKE, MENDED] + [STEADY] * 18) * 4, "pass"),
        # Gains elsewhere are not noise, and no noise excuses a large drop.
        ([BROKE] * 3 + [STEADY] * 17 + [MENDED] * 20 + [STEADY] * 60, "conditional"),
        ([BROKE] * 4 + [STEADY] * 16 + [BROKE, MENDED] * 40, "conditional"),
    ],
)
def test_a_clear_drop_fails_an_unconfirmed_one_is_conditional_and_noise_passes(runs, expected):
    assert verdict(runs) == expected


def test_repeating_one_opinion_adds_no_evidence():
    assert verdict([([0.9] * 5, [0.6] * 5)] * 3, each=3) == "conditional"
    repeated = [([1] * 5, [0] * 5)] * 3
    assert verdict(repeated, each=3) == "fail"
    assert verdict(repeated, each=3, evidence="across_cases") == "conditional"


def test_every_run_counts_whatever_their_order_and_number():
    for baseline in ([1, 1, 1, 0], [0, 1, 1, 1]):
        comparison = decide([(baseline, [1])] * 4)
        assert (comparison.overall.reference, comparison.overall.change) == (0.75, 0.25)
        assert (comparison.cases[0].reference_passes, comparison.cases[0].status) == (3, "passing")


def test_a_flaky_suite_that_did_not_change_mostly_passes():
    generator = random.Random(1)
    chances = [1, 1, 1, 1, 1, 1, 1, 0.9, 0.7, 0.5] * 10
    verdicts = Counter(
        verdict([[[float(generator.random() < p)] for _ in range(2)] for p in chances])
        for _ in range(100)
    )
    assert verdicts["fail"] <= 1
    assert verdicts["pass"] >= 80


def test_a_regressed_scope_never_shows_an_interval_that_includes_zero():
    overall = decide([([1] * 10, [1] * 2 + [0] * 8)]).overall
    assert overall.status == "regressed"
    assert overall.interval[1] < 0
