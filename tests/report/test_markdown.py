from dataclasses import replace

import pytest
from hypothesis import assume, given

from gate.records.answer import ToolCall
from gate.records.blame import Blame
from gate.records.check import Check
from gate.records.comparison import Terms, TriggerRates
from gate.records.finding import Acceptance
from gate.records.policy import Policy
from gate.records.result import Coverage, Revision, Spend, SuiteResult
from gate.report.markdown import render_markdown
from tests.report.rendering import ALL_AT_ONCE, LIVE, Rendered, hostile, obeyed_by_a_runner, saying
from tests.report.results import BAD, GOOD, case, failing, finding, passing, result, suite

PATCH = "--- a/p.md\n+++ b/p.md\n@@ -1 +1 @@\n-Never refund.\n+Refund within 30 days.\n"


def unfolded(comment):
    return comment.split("<details>")[0]


def test_a_failure_is_told_before_anything_is_folded():
    comment = render_markdown(failing())
    assert comment.startswith("## ❌ Prompt gate: FAIL\n")
    top = unfolded(comment)
    assert top.count("refunds fell by 50 points.") == 1
    assert "| refunds | 2 | 100% | 50% | **−50** (−54 to −46) | ❌ regressed |" in top
    for fact in ("exact checks 75% → 75%", "Red lines", "Stability", "5e1f0c9a77b2"):
        assert fact in top
    folded = comment.removeprefix(top)
    for evidence in (GOOD, BAD, "not found", "`customs`", "The worst cases", "16 calls", "800 ms"):
        assert evidence in folded
    for origin in ("a1b2c3d", "e4f5a6b", "gate run --base main"):
        assert origin in comment


def test_a_pass_says_what_it_could_have_missed():
    top = unfolded(render_markdown(passing()))
    assert "up to 6 points overall, or 12 points in a category" in top


def test_missing_samples_are_counted_with_their_cause():
    top = unfolded(render_markdown(result(suite([case("a"), case("b", after=None)]))))
    assert "2 of 8 samples got no result (candidate 2). Cause: HTTP 529" in top
    assert "held, 2 samples missing" in top


def test_with_no_answer_the_red_lines_are_not_called_clear():
    policy = Policy(red_lines=(Check(kind="no_secret"),))
    down = suite([case("a")], subject={"missing": 2}, policy=policy)
    assert "**Red lines:** not checked (1 rule)" in render_markdown(result(down))


def test_of_the_cases_that_slid_only_those_beyond_the_threshold_are_shown():
    def slid(name, after):
        record, samples, change = case(name)
        return record, samples, replace(change, subject=after)

    comment = render_markdown(result(suite([slid("far", 0.75), slid("a-little", 0.99)])))
    assert "Cases that broke or got worse (1)" in comment
    assert "`far` in refunds: scored 100%, now 75%" in comment


def test_names_in_a_message_are_set_as_code():
    message = "Unknown key `promt`. Did you mean `prompt`?"
    assert message in render_markdown(result(findings=[finding(message=message, suite=None)]))


def test_an_unknown_price_is_never_a_number():
    spend = {"baseline": Spend(calls=1, cost=0.5), "judge": Spend(calls=1, cost=None)}
    comment = render_markdown(passing({"subject": {"cost": None}}, spend=spend))
    assert "2 calls, cost unknown" in comment
    assert "| Candidate | 4 | 480 | 36 | unknown |" in comment


def test_the_worst_suite_comes_first_and_unchanged_ones_share_a_line():
    idle = [SuiteResult(name=name, status="unchanged") for name in ("faq", "triage")]
    suites = suite([case("a")], "billing"), suite([case("b", after=0)]), *idle
    comment = render_markdown(result(*suites, findings=[finding()]))
    assert comment.index("| support |") < comment.index("| billing |")
    assert "**Unchanged, so not run:** faq, triage" in comment


def test_a_new_prompt_has_no_baseline_column_but_meets_its_further_comparisons():
    compared = suite([case("a")])
    main = compared.comparisons[0]
    comparisons = (
        main.model_copy(update={"reference": None, "terms": Terms(reference=None)}),
        main.model_copy(update={"terms": Terms(reference="no prompt")}),
        main.model_copy(update={"terms": Terms(reference="anchor")}),
    )
    new = compared.model_copy(update={"comparisons": comparisons})
    top = unfolded(render_markdown(result(new, anchor=Revision(name="v1.2"))))
    assert "| Category | Cases | Candidate | Status |" in top
    assert "| Category | Cases | No prompt | Candidate |" in top
    assert "Against the anchor, v1.2" in top


def test_harm_that_only_the_anchor_shows_comes_with_the_anchors_answers():
    crept = suite([case("a", after=0)])
    samples = tuple(
        replace(s, draw=replace(s.draw, variant="anchor")) if s.score.passed else s
        for s in crept.samples
    )
    anchored = {"terms": Terms(reference="anchor"), "findings": (finding(),)}
    comparisons = (
        suite([case("a", before=0, after=0)]).comparisons[0],
        crept.comparisons[0].model_copy(update=anchored),
    )
    crept = crept.model_copy(update={"samples": samples, "comparisons": comparisons})
    assert f"Anchor    │ {GOOD}" in render_markdown(result(crept, findings=[finding()]))


def test_blame_stands_above_the_table_with_its_patch():
    blame = Blame(
        outcome="found", message="Reverting this mends it.", patch=PATCH, parts=3, calls=9
    )
    comment = render_markdown(failing({"blame": blame}))
    assert (
        f"Reverting this mends it. The patch that reverts it:\n\n```diff\n{PATCH}```"
        in comment.split("| Category")[0]
    )


def test_the_sign_off_line_suits_the_place():
    open_ = failing(can_sign_off=True)
    assert "\n/gate accept 9f86d081884c <reason" in render_markdown(open_, sign_off_line=True)
    assert "--accept 9f86d081884c --reason" in render_markdown(open_)
    assert "accept" not in render_markdown(failing(), sign_off_line=True)


def test_it_records_who_accepted_what_and_why():
    given = Acceptance(fingerprint="f", by="ana", reason="New policy", url="https://x.example/1")
    found = [finding(accepted=True), finding("loosening", "conditional", "Case 7 is deleted.")]
    top = unfolded(render_markdown(failing(findings=found, acceptances=(given,), signed_off=True)))
    for said in ("FAIL (signed off)", "(accepted) refunds fell", "`ana`", "New policy", "Case 7"):
        assert said in top


@pytest.mark.parametrize(
    ("shown", "said"),
    [
        (failing(enforce=False, exit_code=0), "this verdict blocks nothing"),
        (passing(partial="tag smoke"), "partial (tag smoke) and cannot stand in for the gate"),
        (passing(expected_suites=("support", "faq")), "It says nothing of faq."),
        (passing({"subject": {"simulated_tools": True}}), "Tools were simulated"),
    ],
)
def test_the_banner_qualifies_the_verdict(shown, said):
    assert said in render_markdown(shown).split("###")[0]


def test_what_applications_add_is_shown_and_advice_is_folded():
    fields = {
        "subject": {"unsupported_claims": 3, "slow_answers": 2},
        "comparison": {
            "triggers": TriggerRates(should_fire=10, should_not_fire=5, true_rate=0.8, false_rate=0)
        },
        "coverage": Coverage(covered=("A",), uncovered=("B",), changed_uncovered=("B",), aim=0.4),
    }
    call = ToolCall(name="file_claim", arguments={"amount": 12}, result="filed")
    found = [
        finding("self_judging", "advice", "The model judges itself."),
        finding("never_passes", "advice", "Case x never passes."),
    ]
    comment = render_markdown(
        result(suite([case("a", after=0, tool_calls=(call,))], **fields), findings=found)
    )
    top = Rendered(unfolded(comment)).text
    for said in (
        "Unsupported claims: – → 3",
        "0 → 2 over 15 s",
        "fired on 80% of 10 cases",
        "50% of 2 prompt sections (aim 40%); changed but not covered: B",
        "The model judges itself.",
    ):
        assert said in top
    assert "never passes" in comment and "never passes" not in top
    assert '1. file_claim({"amount": 12}) → filed' in comment


def many_failures():
    return [suite([case(f"c{n}", f"k{n % 200}", after=0) for n in range(2000)])]


def many_suites():
    cases = [case(f"c{n}", f"类别{n}", after=0, text="退款`" * 900) for n in range(5)]
    return [suite(cases, f"s{n}") for n in range(45)]


def giant_texts():
    giant = "`" * 100_000 + "退" * 100_000
    blame = Blame(outcome="found", message=giant, patch=giant, parts=1, calls=1)
    cases = [case(f"{giant}{n}", giant, after=0, text=giant, evidence=giant) for n in range(30)]
    return [suite(cases, giant, blame=blame)]


@pytest.mark.parametrize("make", [many_failures, many_suites, giant_texts])
def test_it_fits_and_is_never_cut_open(make):
    suites = make()
    found = [finding(message="落" * 5000, suite=each.name) for each in suites]
    large = result(*suites, findings=found, can_sign_off=True)
    for limit in (64_000, 20_000, 5_000):
        comment = render_markdown(large, limit=limit, sign_off_line=True)
        assert len(comment.encode()) <= limit
        page = Rendered(comment)
        assert "/gate accept 9f86d081884c" in page.text
        assert page.tags[-3:] == ["sub", "code", "code"]
        assert limit < 64_000 or "Cases that broke" in comment
    assert render_markdown(large, limit=10) == "FAIL"


@given(hostile)
def test_no_text_changes_the_layout_or_reaches_anyone(text):
    assume(text[:10].strip())
    comment = render_markdown(saying(text))
    page = Rendered(comment)
    plain = Rendered(render_markdown(saying("word")))
    assert [t for t in page.tags if t != "code"] == [t for t in plain.tags if t != "code"]
    assert not any(map(LIVE.search, page.prose))
    assert not obeyed_by_a_runner(comment)


def test_an_address_links_only_to_the_web():
    given = Acceptance(fingerprint="f", by="ana", reason="ok", url="javascript:alert(1)")
    comment = render_markdown(
        saying(ALL_AT_ONCE).model_copy(update={"acceptances": (given,)}),
        run_url="https://x.example/a b)![i](x",
    )
    tags = Rendered(comment).tags
    assert (tags.count("a"), tags.count("img")) == (1, 0)
