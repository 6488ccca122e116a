from dataclasses import replace

import pytest

from gate.records.answer import ToolCall
from gate.records.blame import Blame
from gate.records.sample import CheckResult, Claim, CriterionScore, Score
from gate.report.html import render_html
from tests.report.rendering import ALL_AT_ONCE, saying
from tests.report.results import case, failing, finding, result, suite


@pytest.fixture
def show(page, tmp_path):
    def open_report(shown):
        path = tmp_path / "report.html"
        path.write_bytes(render_html(shown))
        page.goto(path.as_uri())

    return open_report


def listed(page):
    return page.locator(".case > summary code").all_text_contents()


def open_first(page):
    page.locator(".case > summary").first.click()
    return page.wait_for_selector(".detail").inner_text()


def test_the_decider_gets_verdict_cause_chart_and_next_step(page, show):
    blame = Blame(outcome="found", message="Line 3 did it.", patch="-Never.\n", parts=2, calls=4)
    show(failing({"blame": blame}))
    assert page.inner_text("h1") == "FAIL"
    assert "75%" in page.inner_text(".cards")
    for said in ("Do not merge", "Line 3 did it.", "-Never."):
        assert said in page.inner_text("#next")
    row = page.locator(".scopes tbody tr").first
    marks = ("circle", ".limit", ".zero")
    estimate, threshold, zero = (row.locator(m).bounding_box()["x"] for m in marks)
    assert estimate < threshold < zero
    assert "Run 2" in page.inner_text("#suite-0")
    assert "Threshold" in page.inner_text("#glossary")
    assert len(page.requested) == 1


def test_an_outage_shows_no_reassuring_zero(page, show):
    show(result(suite([case("a")], subject={"missing": 2})))
    assert "Cases that got worse" not in page.inner_text(".cards")


def test_cases_are_filtered_searched_and_opened_by_keyboard(page, show):
    show(failing())
    assert listed(page) == ["late-return", "customs", "receipt", "tracking"]
    page.click("a[data-category=shipping]")
    assert listed(page) == ["customs", "tracking"]
    page.select_option("#status", "mended")
    assert listed(page) == ["customs"]
    page.reload()
    page.keyboard.type("/NO right")
    assert listed(page) == ["late-return", "customs"]
    for key in ("Tab", "Tab", "Tab", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector(".detail")
    assert page.locator("del").all_inner_texts() == ["30 days"]
    assert page.locator("ins").all_inner_texts() == ["no right"]


def test_each_run_shows_its_checks_judge_tools_tokens_and_time(page, show):
    call = ToolCall(name="look_up", arguments={"id": 7}, result="shipped", seconds=0.25)
    record, samples, change = case("a", after=0, tool_calls=(call,), seconds=1.5, reasoning="Hm")
    claims = (Claim(text="It costs 9", supported=False),)
    grounded = CheckResult(
        name="claims hold", source="checks", strength="semantic", passed=False, claims=claims
    )
    reason = CriterionScore(name="tone", weight=1, score=0.5, reason="Too curt.")
    score = Score(value=0.5, passed=False, checks=(grounded,), criteria=(reason,))
    samples[3] = replace(samples[3], score=score)
    show(result(suite([(record, samples, change)])))
    first = open_first(page)
    for said in ("exact · from must_contain", "not found", 'look_up({"id": 7})', "9 out", "1.5 s"):
        assert said in first
    page.get_by_label("Candidate, run 2").click()
    for said in ("tone 50%", "Too curt.", "It costs 9 unsupported"):
        assert said in page.inner_text(".detail")


def test_differences_in_chinese_are_marked_by_character(page, show):
    record, samples, change = case("a", after=0)
    texts = ["三十天内可以退款"] * 2 + ["三十天内不能退款"] * 2
    samples = [
        replace(sample, answer=replace(sample.answer, text=text))
        for sample, text in zip(samples, texts, strict=True)
    ]
    show(result(suite([(record, samples, change)])))
    open_first(page)
    assert page.locator("del, ins").all_inner_texts() == ["可以", "不能"]


def test_it_follows_the_system_theme_and_can_be_switched(page, show):
    def ground():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    show(result(findings=[finding("crash", "inconclusive")]))
    light = ground()
    page.emulate_media(color_scheme="dark")
    assert ground() != light
    page.click("#theme")
    assert ground() == light


def test_text_stays_text_and_fits_a_phone(page, show):
    text = f'</script><img src="x"><script>document.title=1</script> {ALL_AT_ONCE}'
    page.set_viewport_size({"width": 380, "height": 800})
    show(saying(text))
    assert '<img src="x">' in open_first(page)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")
    assert len(page.requested) == 1


def test_of_5000_cases_only_a_page_is_drawn_and_all_are_searched(page, show):
    show(result(suite([case(f"case-{n}", f"k{n % 20}") for n in range(5000)])))
    assert len(listed(page)) == 100
    page.click("#more")
    assert len(listed(page)) == 200
    page.fill("#search", "case-4999")
    assert listed(page) == ["case-4999"]
