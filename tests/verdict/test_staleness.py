from gate.records.answer import Fault
from gate.records.sample import BASELINE
from tests.support.trials import decide, fails, scored, suite

CASES = suite(a=20, b=60)


def cached(then, now, versions=("", "")):
    def script(draw):
        if draw.variant == BASELINE and draw.phase == "screen":
            return scored(draw, then(draw), batch="old", served_by=versions[0])
        reply = now(draw)
        if isinstance(reply, Fault):
            return reply
        return scored(draw, reply, batch="new", served_by=versions[1])

    return script


def first_ten_fail(draw):
    return int(draw.case_id[1:]) >= 10


def test_a_warm_cache_spares_the_baseline():
    assert len(decide(CASES, cached(first_ten_fail, first_ten_fail)).rounds) == 1


def test_a_model_that_got_worse_is_not_blamed_on_the_change():
    decided = decide(CASES, cached(lambda draw: True, first_ten_fail))
    assert decided.verdict == "pass"
    assert decided.comparison.overall.change == 0
    assert "20 cases now score differently" in decided.one("stale_baseline").message
    assert not any(case.status == "broke" for case in decided.comparison.cases)


def test_a_model_that_got_better_is_not_credited_to_the_change():
    comparison = decide(CASES, cached(first_ten_fail, lambda draw: True)).comparison
    assert {scope.status for scope in comparison.categories} == {"held"}


def test_a_model_that_got_better_does_not_hide_a_regression():
    decided = decide(CASES, cached(first_ten_fail, fails("a0", "a1", "a2")))
    assert decided.outcome.findings[0].case_ids == ("a0", "a1", "a2")


def test_a_new_model_version_is_named():
    decided = decide(CASES, cached(lambda draw: True, fails("a0"), ("m-1", "m-2")))
    assert 'it was "m-1" and is "m-2"' in decided.one("stale_baseline").message


def test_cached_samples_alone_neither_confirm_nor_clear_a_drop():
    cap = Fault(kind="cap", message="The cap was reached.", final=True)
    script = cached(lambda draw: True, lambda draw: cap if draw.phase == "confirm" else False)
    assert decide(CASES, script).verdict == "conditional"


def test_a_breach_is_held_against_the_baseline_of_today():
    cases = suite(a=30, critical=["a0"])
    assert decide(cases, cached(lambda d: True, first_ten_fail)).one("red_line").inherited is True
    assert decide(cases, cached(first_ten_fail, fails("a0"))).one("red_line").inherited is False


def test_a_baseline_cached_on_a_bad_day_does_not_hide_a_broken_category():
    broken = fails(*(f"a{n}" for n in range(20)))
    decided = decide(CASES, cached(lambda draw: draw.case_id[0] != "a", broken))
    assert decided.verdict == "fail"
    assert decided.outcome.findings[0].category == "a"
