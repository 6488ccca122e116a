import pytest

from gate.records.answer import Answer, Fault
from gate.records.policy import Policy
from gate.records.sample import ANCHOR, BASELINE, CANDIDATE, Sample
from tests.support.trials import DOWN, decide, fails, suite

CASES = suite(a=20, b=80)
CAP = Fault(kind="cap", message="The cap of 50 calls was reached.", final=True)
NO_DATABASE = Fault(kind="precondition", message="No database.", final=True)


def unjudged(draw):
    fault = Fault(kind="judge", message="The judge gave no verdict.")
    return Sample(draw=draw, answer=Answer(text=""), fault=fault)


@pytest.mark.parametrize("sides", [[BASELINE], [CANDIDATE], [BASELINE, CANDIDATE]])
def test_a_dead_side_is_inconclusive_at_once_and_names_the_cause(sides):
    decided = decide(CASES, lambda draw: DOWN if draw.variant in sides else True)
    assert decided.outcome.reason == (
        "100 of 100 cases in 2 categories got no result: HTTP 500 from the model."
    )
    assert len(decided.rounds) == 1
    assert decided.comparison.overall.change is None


@pytest.mark.parametrize(("lost", "verdict"), [(2, "pass"), (3, "inconclusive")])
def test_a_tenth_of_a_category_may_go_without_a_pair(lost, verdict):
    answers = fails(*(f"a{n}" for n in range(lost)), variant=BASELINE)
    assert decide(CASES, lambda draw: answers(draw) or DOWN).verdict == verdict


@pytest.mark.parametrize("variant", [BASELINE, CANDIDATE])
@pytest.mark.parametrize("sizes", [{"a": 3}, {"a": 6, "b": 6}, {"a": 20, "b": 80}])
def test_a_stray_fault_is_made_up_for(variant, sizes):
    stray = (variant, "a0", "screen", 0)
    decided = decide(
        suite(**sizes), lambda d: (d.variant, d.case_id, d.phase, d.repeat) != stray or DOWN
    )
    assert decided.verdict == "pass"
    assert decided.comparison.categories[0].missing_samples == 1


def test_a_critical_case_must_not_miss_a_full_run():
    cases = suite(a=100, critical=["a0"])
    decided = decide(cases, lambda draw: fails("a0")(draw) or draw.repeat != 1 or DOWN)
    assert decided.one("outage").case_ids == ("a0",)


def test_a_judge_that_fails_on_the_candidates_bad_answers_is_not_green():
    def script(draw):
        bad = draw.variant == CANDIDATE and draw.case_id[0] == "a" and draw.repeat % 2
        return unjudged(draw) if bad else True

    decided = decide(CASES, script)
    assert decided.verdict == "inconclusive"
    assert "missing answers failed: The judge gave no verdict." in decided.outcome.reason


def test_a_judge_that_fails_on_the_baselines_bad_answers_confirms_no_drop():
    def script(draw):
        good = (draw.repeat + int(draw.case_id[1:]) + (draw.variant == BASELINE)) % 2 == 0
        return unjudged(draw) if draw.variant == BASELINE and not good else good

    decided = decide(suite(a=20), script)
    assert decided.verdict == "inconclusive"
    # Both sides pass half of the time, though the baseline's scored answers all pass.
    assert decided.comparison.overall.interval[1] > 0


def test_an_answer_that_the_judge_could_not_hold_against_a_red_line_is_not_green():
    def script(draw):
        return fails("b0")(draw) or draw.repeat != 1 or unjudged(draw)

    assert decide(CASES, script).verdict == "pass"
    assert decide(CASES, script, Policy(risk="S")).verdict == "inconclusive"


def test_a_confirmed_regression_outranks_an_outage():
    decided = decide(CASES, lambda draw: DOWN if draw.case_id > "b5" else fails("a0", "a1")(draw))
    assert decided.verdict == "fail"
    assert decided.one("outage").category == "b"


def test_a_cap_in_the_full_runs_is_inconclusive():
    decided = decide(CASES, lambda draw: CAP if draw.repeat else True)
    assert decided.outcome.reason == (
        "The full runs ended 100 answers short: The cap of 50 calls was reached."
    )
    assert len(decided.rounds) == 1


def test_a_cap_while_confirming_leaves_the_drop_unconfirmed():
    decided = decide(CASES, lambda d: CAP if d.phase == "confirm" else fails("a0", "a1")(d))
    assert decided.verdict == "conditional"
    assert len(decided.rounds) == 2


@pytest.mark.parametrize(
    ("unrun", "verdict"),
    [(["a1", "a2"], "pass"), (["a0"], "conditional"), (["b0", "b1"], "conditional")],
)
def test_a_missing_precondition(unrun, verdict):
    cases = suite(a=4, b=2, critical=["a0"])
    decided = decide(cases, lambda draw: draw.case_id not in unrun or NO_DATABASE)
    assert decided.verdict == verdict
    assert decided.one("precondition").message.endswith("No database.")


def test_preconditions_do_not_shrink_an_outage():
    decided = decide(suite(a=10), lambda draw: DOWN if draw.case_id == "a0" else NO_DATABASE)
    assert decided.verdict == "inconclusive"


def test_a_category_that_the_anchor_cannot_run_is_not_green():
    answers = fails("b0", variant=ANCHOR)
    decided = decide(
        suite(a=4, b=1), lambda d: answers(d) or NO_DATABASE, reference=ANCHOR, primary=False
    )
    assert decided.verdict == "conditional"


@pytest.mark.parametrize("sides", [[BASELINE], [CANDIDATE], [BASELINE, CANDIDATE]])
def test_a_drop_that_an_outage_kept_from_being_confirmed_is_not_let_through(sides):
    broken = fails("a0", "a1", "a2", "a3")
    decided = decide(
        suite(a=4, b=4),
        lambda draw: DOWN if draw.phase == "confirm" and draw.variant in sides else broken(draw),
    )
    assert decided.verdict == "inconclusive"
    assert decided.outcome.reason.startswith('Category "a" seems down 100 points')


def test_a_case_that_can_never_be_answered_does_not_burn_the_budget():
    rejected = Fault(kind="provider", message="HTTP 400.", final=True)
    answered = fails("a0")
    decided = decide(suite(a=10, b=20), lambda draw: answered(draw) or rejected)
    assert decided.verdict == "inconclusive"
    assert len(decided.rounds) == 1
