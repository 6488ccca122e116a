import pytest

from gate.records.check import Check
from gate.records.policy import Policy
from tests.support.trials import DOWN, check, decide, scored, suite

CASES = suite(a=100)


def passing(number):
    return lambda draw: scored(draw, ok := int(draw.case_id[1:]) < number, check(ok))


@pytest.mark.parametrize(
    ("policy", "passed", "verdict"),
    [
        (Policy(), 10, "pass"),
        (Policy(risk="S"), 95, "pass"),
        (Policy(risk="S"), 94, "conditional"),
        (Policy(risk="A"), 87, "conditional"),
        (Policy(risk="A"), 86, "fail"),
        (Policy(risk="B"), 80, "pass"),
        (Policy(floor=0.6), 59, "conditional"),
        (Policy(floor=0.6), 50, "fail"),
    ],
)
@pytest.mark.parametrize("reference", ["baseline", None])
def test_floors(policy, passed, verdict, reference):
    assert decide(CASES, passing(passed), policy, reference=reference).verdict == verdict


def test_red_lines_that_hold_do_not_lift_a_suite_over_its_floor():
    def script(draw):
        ok = int(draw.case_id[1:]) < 50
        return scored(draw, ok, check(ok), *[check(True, source="red_lines")] * 3)

    decided = decide(CASES, script, Policy(risk="B"), reference=None)

    assert decided.outcome.reason.startswith("Exact checks pass at 50%")


def test_an_empty_answer_fails_all_checks_of_its_case():
    cases = [case.model_copy(update={"checks": (Check(kind="valid_json"),) * 4}) for case in CASES]

    def script(draw):
        if int(draw.case_id[1:]) < 50:
            return scored(draw, 1, *[check(True)] * 4)
        return scored(draw, 0, check(False, source="answer"))

    assert decide(cases, script, Policy(risk="B"), reference=None).verdict == "fail"


def test_a_plain_miss_needs_no_more_runs():
    decided = decide(CASES, passing(50), Policy(risk="B"), reference=None)
    assert decided.outcome.reason == (
        "Exact checks pass at 50%, 30 points under risk B's floor of 80%."
    )
    assert len(decided.rounds) == 1
    assert decided.comparison.overall.status == "no_reference"


def test_two_unlucky_runs_do_not_miss_a_floor():
    def script(draw):
        return draw.case_id != "a0" or draw.phase == "confirm"

    assert decide(suite(a=5), script, Policy(floor=0.9), reference=None).verdict == "pass"


def test_missing_answers_cannot_lift_a_suite_over_its_floor():
    def script(draw):
        return int(draw.case_id[1:]) >= 9 or DOWN

    assert decide(CASES, script, Policy(floor=0.95), reference=None).verdict == "inconclusive"
    assert decide(CASES, script, Policy(floor=0.9), reference=None).verdict == "pass"
