from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given

from gate.records.result import SuiteResult
from gate.report.junit import render_junit
from tests.report.rendering import hostile, saying
from tests.report.results import BAD, case, failing, finding, result, suite

NOISY = suite([case("a"), case("b", after=0), case("c", after=None)], status="held")
UNSURE = [finding("unconfirmed_drop", "conditional", case_ids=("b",))]


def marked(shown, outcome):
    root = fromstring(render_junit(shown))
    tests = list(root.iter("testcase"))
    assert int(root.get("tests")) == len(tests)
    assert int(root.get("failures")) == len(list(root.iter("failure")))
    assert int(root.get("errors")) == len(list(root.iter("error")))
    return [test.get("name") for test in tests if test.find(outcome) is not None]


def test_a_regression_fails_its_category_and_the_cases_that_broke():
    assert marked(failing(), "failure") == ["verdict", "category refunds", "late-return"]
    assert BAD in render_junit(failing())


@pytest.mark.parametrize(
    "shown",
    [
        result(NOISY),
        result(NOISY, findings=UNSURE),
        result(NOISY, findings=[finding(accepted=True)], signed_off=True, exit_code=0),
    ],
)
def test_a_gate_that_lets_the_change_through_shows_no_failure(shown):
    assert marked(shown, "failure") == marked(shown, "error") == []
    assert marked(shown, "skipped")[-2:] == ["b", "c"]


@pytest.mark.parametrize(
    ("shown", "outcome"),
    [
        (result(findings=[finding("crash", "inconclusive", suite=None)]), "error"),
        (result(NOISY, findings=[finding("outage", "inconclusive")]), "error"),
        (result(NOISY, findings=UNSURE, release=True, exit_code=1), "failure"),
        (result(NOISY, findings=[finding("floor")], enforce=False, exit_code=0), "failure"),
        (result(NOISY, partial="tag smoke"), "skipped"),
    ],
)
def test_any_other_gate_is_never_all_green(shown, outcome):
    assert "verdict" in marked(shown, outcome)


def test_a_suite_that_could_not_run_is_an_error_and_an_unchanged_one_is_skipped():
    idle = SuiteResult(name="support", status="not_run"), SuiteResult(name="b", status="unchanged")
    shown = result(*idle, findings=[finding("untrusted_code", "inconclusive")])
    assert marked(shown, "error") == ["verdict", "overall"]
    assert marked(shown, "skipped") == ["overall"]


@given(hostile)
def test_any_text_leaves_it_well_formed(text):
    assert "verdict" in marked(saying(text), "failure")
