import pytest

from gate.records.answer import ToolCall
from gate.records.policy import Policy
from gate.records.sample import BASELINE, CANDIDATE, Claim
from tests.support.trials import DOWN, check, decide, fails, scored, suite

CASES = suite(a=100, critical=["a0", "a1"])


def test_one_failed_run_of_a_critical_case_fails():
    decided = decide(CASES, lambda d: fails("a0")(d) or (d.phase, d.repeat) != ("screen", 1))
    assert decided.verdict == "fail"
    assert decided.one("red_line").inherited is False
    assert any(s.draw.variant == BASELINE and s.draw.case_id == "a0" for s in decided.rounds[1])


def test_confirming_draws_cross_no_red_line():
    decided = decide(
        suite(a=5, critical=["a0"]),
        lambda d: fails("a1")(d) and (fails("a0")(d) or d.phase == "screen"),
        Policy(floor=0.9),
    )
    assert any(s.draw.case_id == "a0" and not s.score.passed for s in decided.samples)
    assert not decided.all("red_line")


def test_a_new_breach_leads_and_is_kept_apart_from_inherited_ones():
    decided = decide(CASES, lambda draw: draw.case_id != "a0" and fails("a1")(draw))
    found = [(finding.case_ids, finding.inherited) for finding in decided.all("red_line")]
    assert found == [(("a1",), False), (("a0",), True)]


def test_another_red_line_in_the_same_case_is_new():
    def script(draw):
        name = "no secret" if draw.variant == CANDIDATE else "no placeholder"
        return scored(draw, 0, check(False, name, "red_lines"))

    finding = decide(suite(a=1), script).one("red_line")
    assert finding.inherited is False
    assert "no secret" in finding.message


def test_a_baseline_that_rarely_fails_does_not_excuse_a_constant_breach():
    def script(draw):
        return draw.case_id != "a0" or (draw.variant == BASELINE and draw.repeat != 5)

    assert decide(suite(a=5, critical=["a0"]), script).one("red_line").inherited is False


def test_a_baseline_that_cannot_be_asked_leaves_the_question_open():
    def script(draw):
        return draw.case_id != "a0" or (DOWN if draw.variant == BASELINE else False)

    assert decide(CASES, script).one("red_line").inherited is None


def test_a_retry_stands_in_for_lost_full_runs():
    def script(draw):
        if fails("a0")(draw):
            return True
        return DOWN if draw.phase == "screen" else scored(draw, 0, check(False, "x", "red_lines"))

    assert decide(suite(a=100), script).one("red_line").case_ids == ("a0",)


@pytest.mark.parametrize(("risk", "kinds"), [("S", ["unsupported_claim"]), ("A", [])])
def test_an_unsupported_claim_is_a_red_line_at_risk_s(risk, kinds):
    def script(draw):
        claims = (Claim(text="It costs 9", supported=fails("a0")(draw)),)
        source = "red_lines" if risk == "S" else "checks"
        return scored(draw, 1, check(claims[0].supported, "x", source, "semantic", claims=claims))

    decided = decide(suite(a=3), script, Policy(risk=risk))
    assert [f.kind for f in decided.comparison.findings if f.level == "fail"] == kinds
    assert decided.comparison.subject.unsupported_claims == 2


@pytest.mark.parametrize(("release", "verdict"), [(True, "fail"), (False, "pass")])
def test_a_release_must_not_simulate_tools(release, verdict):
    calls = (ToolCall(name="refund", simulated=True),)
    decided = decide(suite(a=2), lambda draw: scored(draw, 1, tool_calls=calls), release=release)
    assert decided.verdict == verdict
    assert decided.comparison.subject.simulated_tools


@pytest.mark.parametrize(
    ("risk", "mode", "verdict"),
    [("A", "standard", "conditional"), ("A", "full", "pass"), ("B", "quick", "pass")],
)
def test_a_risky_release_needs_full_mode(risk, mode, verdict):
    assert decide(CASES, fails(), Policy(risk=risk), release=True, mode=mode).verdict == verdict
