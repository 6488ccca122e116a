import pytest

from gate.records.check import Check
from gate.records.policy import Policy
from gate.records.sample import CANDIDATE, NO_PROMPT
from tests.support.trials import check, decide, fails, scored, suite


def test_cases_that_became_flaky_or_never_pass():
    def script(draw):
        return draw.case_id != "a0" and (fails("a1")(draw) or draw.repeat % 2 == 0)

    decided = decide(suite(a=100), script, mode="full")
    assert decided.verdict == "pass"
    assert decided.one("never_passes").case_ids == ("a0",)
    assert decided.one("became_flaky").case_ids == ("a1",)


def test_a_case_with_only_presence_checks():
    cases = [case.model_copy(update={"checks": (Check(kind="present"),)}) for case in suite(a=2)]

    def script(draw):
        return scored(
            draw, 1, check(True, strength="exact" if draw.case_id == "a0" else "presence")
        )

    assert decide(cases, script).one("presence_only").case_ids == ("a1",)


def test_a_category_in_which_one_case_outweighs_the_threshold():
    assert decide(suite(a=19, b=20), fails()).one("small_category").category == "a"


def test_answers_over_fifteen_seconds_are_flagged():
    def script(draw):
        slow = not fails("a1")(draw)
        return scored(draw, 1, text=draw.variant, seconds=15.5 if slow else 15, cost=0.5)

    decided = decide(suite(a=20), script)
    assert decided.one("slow_answers").case_ids == ("a1",)
    side = decided.comparison.subject
    assert (side.slow_answers, side.median_seconds, side.cost) == (2, 15, 20)


def trigger_cases(should, should_not):
    return [
        case.model_copy(update={"should_trigger": case.category == "y"})
        for case in suite(y=should, n=should_not)
    ]


@pytest.mark.parametrize(
    ("sizes", "wrong", "verdict"),
    [
        ((10, 3), ["y0", "y1", "y2"], "pass"),
        ((10, 3), ["y0", "y1", "y2", "y3"], "conditional"),
        ((10, 3), ["n0"], "conditional"),
        ((4, 3), [], "conditional"),
        ((5, 2), [], "conditional"),
    ],
)
def test_trigger_rates_bind_at_high_risk_only(sizes, wrong, verdict):
    cases = trigger_cases(*sizes)
    assert decide(cases, fails(*wrong), Policy(risk="A"), reference=None).verdict == verdict
    assert decide(cases, fails(*wrong), reference=None).verdict == "pass"


def test_a_risky_skill_owes_trigger_cases():
    assert decide(suite(a=5), fails(), Policy(risk="S"), skill=True).verdict == "conditional"


def test_trigger_cases_are_not_held_against_no_skill():
    decided = decide(trigger_cases(5, 4) + suite(a=2), fails("n0"), reference=NO_PROMPT)
    assert decided.verdict == "pass"
    assert decided.comparison.triggers.false_rate == 0.25
    asked = {sample.draw.case_id for sample in decided.samples if sample.draw.variant != CANDIDATE}
    assert asked == {"a0", "a1"}
