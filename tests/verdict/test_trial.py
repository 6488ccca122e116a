import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from gate.records.answer import Answer, Fault
from gate.records.comparison import Comparison
from gate.records.policy import Policy
from gate.records.sample import Draw, Sample
from gate.verdict.evidence import Evidence, student_tail
from gate.verdict.history import History
from gate.verdict.power import call_range
from gate.verdict.tally import Ledger
from gate.verdict.trial import redecide
from tests.support.trials import DOWN, check, decide, scored, suite

FAULTS = [DOWN, *(Fault(kind=kind, message=kind) for kind in ("judge", "precondition", "cap"))]


@settings(max_examples=250, deadline=None, derandomize=True, database=None)
@given(
    sizes=st.lists(st.sampled_from([1, 2, 7, 45]), min_size=1, max_size=3),
    seed=st.integers(0, 2**32),
    faults=st.lists(st.sampled_from(FAULTS), max_size=2),
    fault_rate=st.sampled_from([0.02, 0.3, 1]),
    cached=st.sampled_from([None, "baseline", "candidate"]),
    policy=st.sampled_from([Policy(), Policy(risk="S", floor=0.5)]),
    mode=st.sampled_from(["quick", "standard", "full"]),
    reference=st.sampled_from(["baseline", "baseline", None]),
)
def test_any_run_ends_within_budget_and_replays_alike(
    sizes, seed, faults, fault_rate, cached, policy, mode, reference
):
    rng = random.Random(seed)
    cases = suite(critical=["a0"] if seed % 2 else [], **dict(zip("abc", sizes, strict=False)))

    def script(draw):
        if faults and rng.random() < fault_rate:
            fault = rng.choice(faults)
            return Sample(
                draw=draw, fault=fault, answer=Answer(text="") if fault.kind == "judge" else None
            )
        rate = random.Random(f"{seed}{draw.variant}{draw.case_id}").choice([0, 0.5, 1, 1])
        passed = rng.random() < rate
        old = draw.variant == cached and draw.phase == "screen"
        return scored(draw, passed, check(passed), batch="old" if old else "")

    decided = decide(cases, script, policy, mode=mode, reference=reference)
    comparison, samples = decided.comparison, decided.samples
    fewest, most = call_range(cases, policy, comparison.terms)
    assert len(decided.rounds[0]) == fewest
    assert len(samples) <= most or (faults and reference is None)
    assert len({sample.draw for sample in samples}) == len(samples)
    assert len(decided.rounds) <= 10
    assert redecide(cases, policy, comparison.terms, reversed(samples)) == comparison
    assert Comparison.model_validate_json(comparison.model_dump_json()) == comparison
    for scope in (*comparison.categories, comparison.overall):
        if scope.interval:
            assert scope.interval[0] <= scope.change <= scope.interval[1]
        if scope.status == "regressed":
            assert scope.interval[1] < 0
        if scope.status in ("incomplete", "regressed", "unconfirmed"):
            assert decided.verdict != "pass"


def test_the_e_value_averages_one_when_nothing_changed():
    """Every outcome of three pairs of coin flips, the first two in one case."""
    total = 0
    for flips in itertools.product([0, 1], repeat=6):
        histories = [History(n, case, compared=True) for n, case in enumerate(suite(a=2))]
        rows = [
            histories[n // 2].add(
                scored(Draw("candidate", "", "confirm", n), flips[2 * n]),
                scored(Draw("baseline", "", "confirm", n), flips[2 * n + 1]),
            )
            for n in range(3)
        ]
        ledger = Ledger(2)
        ledger.extend(rows, np.array([0.4, 1.0]))
        total += np.exp(Evidence(ledger).log_e_value(np.arange(2), "plain"))
    assert total / 64 == pytest.approx(1)


@pytest.mark.parametrize("freedom", [4, 23, 50_000])
@pytest.mark.parametrize("t", [-1, 0, 2, 5, 12])
def test_student_tail_agrees_with_scipy(t, freedom):
    assert student_tail(t, freedom) == pytest.approx(stats.t.sf(t, freedom), rel=0.002)
