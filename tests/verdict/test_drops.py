import pytest

from gate.records.policy import Policy, Thresholds
from gate.records.sample import ANCHOR, BASELINE, CANDIDATE, NO_PROMPT
from tests.support.trials import decide, fails, scored, suite

HUNDRED = suite(a=20, b=20, c=20, d=20, e=20)
DEMO = suite(a=6, b=6, c=6, d=6)


@pytest.mark.parametrize(("mode", "calls"), [("quick", 3), ("standard", 6), ("full", 10)])
def test_a_harmless_change_stops_after_screening(mode, calls):
    decided = decide(DEMO, lambda draw: draw.case_id != "a0", mode=mode)
    assert decided.verdict == "pass"
    assert [len(samples) for samples in decided.rounds] == [calls * 24]


def test_mending_a_case_needs_no_confirming():
    decided = decide(DEMO, fails("a0", variant=BASELINE))
    assert len(decided.rounds) == 1
    assert decided.comparison.cases[0].status == "mended"


def test_a_collapsed_category_is_named_first_and_cheaply():
    decided = decide(DEMO, fails(*(f"b{n}" for n in range(6))))
    assert decided.outcome.reason == (
        'Category "b" fell 100 points, from 100% to 0%, '
        "a confirmed drop beyond its threshold of 5 points."
    )
    assert decided.outcome.findings[0].case_ids == tuple(f"b{n}" for n in range(6))
    assert len(decided.samples) <= 4 * 24


@pytest.mark.parametrize(
    "sizes", [{"a": 1}, {"a": 3}, {"a": 1, "b": 1}, {"a": 3, "b": 500}, {"a": 1, "b": 500}]
)
def test_a_tiny_category_that_breaks_for_good_fails(sizes):
    decided = decide(suite(**sizes), fails("a0", "a1", "a2"))
    assert decided.verdict == "fail"
    assert decided.comparison.categories[0].status == "regressed"


def test_a_drop_exactly_at_the_threshold_is_only_a_remark():
    decided = decide(HUNDRED, fails("a0", "b0"))
    assert decided.verdict == "pass"
    assert decided.comparison.overall.change == pytest.approx(-0.02)
    assert decided.one("case_broke").case_ids == ("a0", "b0")


def test_the_whole_suite_fails_where_no_category_does():
    decided = decide(HUNDRED, fails("a0", "b0", "c0"))
    assert decided.one("regression").category is None


def test_every_broken_category_is_confirmed_worst_first():
    decided = decide(HUNDRED, fails("a0", "a1", *(f"c{n}" for n in range(15))))
    assert [finding.category for finding in decided.all("regression")] == ["c", "a", None]


def test_a_category_has_its_own_threshold():
    policy = Policy(thresholds=Thresholds(categories={"a": 0.02}))
    assert decide(HUNDRED, fails("a0"), policy).one("regression").category == "a"


def test_gains_elsewhere_do_not_excuse_a_drop_but_are_noted():
    def script(draw):
        return fails("a0", "a1")(draw) and fails("b0", "b1", variant=BASELINE)(draw)

    decided = decide(HUNDRED, script)
    assert decided.verdict == "fail"
    assert decided.one("trade_off").case_ids == ("b0", "b1")


def test_added_cases_cannot_offset_a_drop_of_the_whole_suite():
    added = [case.model_copy(update={"added": True}) for case in suite(new=100)]
    decided = decide(HUNDRED + added, fails("a0", "b0", "c0"))
    assert decided.one("regression").category is None
    assert decided.comparison.overall.cases == 100


def test_a_small_drop_beyond_noise_is_a_remark():
    decided = decide(suite(a=400, b=800), fails(*(f"a{n}" for n in range(16))))
    assert decided.verdict == "pass"
    assert decided.one("small_drop").category == "a"


def test_a_drop_that_the_budget_cannot_confirm_is_conditional():
    decided = decide(suite(a=2), lambda d: fails("a0")(d) or d.repeat % 5 != 0)
    assert decided.verdict == "conditional"
    assert "told from noise" in decided.one("unconfirmed_drop").message
    assert len(decided.samples) == 2 * 12 * 2


def test_across_cases_asks_for_a_drop_that_many_cases_share():
    policy = Policy(thresholds=Thresholds(evidence="across_cases"))
    assert decide(HUNDRED, fails("a0", "a1", "a2"), policy).verdict == "conditional"
    assert decide(HUNDRED, fails(*(f"a{n}" for n in range(12))), policy).verdict == "fail"


@pytest.mark.parametrize(
    ("lower", "score", "varied_text", "verdict"),
    [(4, 0.5, False, "conditional"), (4, 0.5, True, "fail"), (20, 0.5, False, "fail")],
)
def test_a_judge_repeating_itself_is_no_new_evidence(lower, score, varied_text, verdict):
    worse = fails(*(f"a{n}" for n in range(lower)))

    def script(draw):
        text = str(draw) if varied_text else draw.variant
        return scored(draw, 0.9 if worse(draw) else score, judged=True, text=text)

    assert decide(suite(a=20, b=20), script).verdict == verdict


def test_sides_that_share_their_answers_differ_by_nothing():
    # The second run, which only the candidate makes, fails throughout.
    decided = decide(DEMO, lambda draw: scored(draw, draw.repeat == 0, seconds=0.25))
    assert len(decided.rounds) == 1
    assert decided.comparison.overall.could_miss == 0


def test_a_category_whose_scores_never_differ_has_a_limit_but_no_interval():
    broken, quiet = decide(suite(a=4, b=4), fails("a0")).comparison.categories
    assert broken.interval[0] < -0.25 < broken.interval[1]
    assert quiet.interval is None
    # Eight clean answers are what a drop of 31 points gives one time in twenty.
    assert 0.31 <= quiet.could_miss < 0.5


def test_a_judges_taste_for_one_repeated_text_widens_the_interval():
    def script(draw):
        disliked = draw.variant == CANDIDATE and draw.case_id in ("a0", "a1", "a2")
        return scored(draw, 0.3 if disliked else 0.9, judged=True, text=draw.variant)

    (category,) = decide(suite(a=20), script).comparison.categories
    assert category.status == "unconfirmed"
    assert category.interval[1] > 0


@pytest.mark.parametrize(
    ("terms", "level"),
    [({}, "fail"), ({"primary": False}, "remark"), ({"primary": False, "release": True}, "fail")],
)
def test_worse_than_no_prompt(terms, level):
    decided = decide(suite(a=4), lambda d: d.variant != CANDIDATE, reference=NO_PROMPT, **terms)
    assert decided.one("worse_than_none").level == level


def test_a_further_comparison_looks_for_drops_alone():
    cases = suite(a=4, critical=["a0"])
    decided = decide(cases, fails("a0", "a1"), Policy(floor=0.9), reference=ANCHOR, primary=False)
    (finding,) = decided.comparison.findings
    assert "against the anchor" in finding.message


@pytest.mark.parametrize("reference", [BASELINE, NO_PROMPT, None])
def test_a_suite_in_which_nothing_scores_is_no_clean_pass(reference):
    decided = decide(DEMO, lambda draw: False, reference=reference)
    assert decided.verdict == "conditional"
    assert decided.one("never_passes").message.startswith("Every answer scored 0")
    assert decide(DEMO, lambda draw: draw.case_id == "a0", reference=reference).verdict == "pass"
