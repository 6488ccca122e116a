import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gate.report import escaping
from tests.report.rendering import LIVE, Rendered, hostile, obeyed_by_a_runner

texts = hostile | st.text()
PLACES = ["{}", "- {}", "> {}", "### {}", "| a | b |\n|--|--|\n| {} | z |"]


@settings(max_examples=300)
@given(texts, st.sampled_from(PLACES))
def test_text_renders_as_it_reads_and_as_nothing_more(text, place):
    assume(text.strip())
    page = Rendered(place.format(escaping.markdown_text(text)))
    assert page.tags == Rendered(place.format("word")).tags
    assert escaping.one_line(text).replace("\u2060", "") in page.text
    assert not any(map(LIVE.search, page.prose))


@given(texts, texts, texts)
def test_a_sentence_gains_nothing_but_code(before, name, after):
    page = Rendered(escaping.markdown_sentence(f"Case {before} `{name}` {after}"))
    assert set(page.tags) <= {"p", "code"}
    assert not any(map(LIVE.search, page.prose))
    assert escaping.markdown_sentence("Deletes `a_*` (`@b`).") == "Deletes `a_*` (`@b`)."


@given(texts)
def test_a_summary_holds_only_its_text(text):
    page = Rendered(f"<details><summary>{escaping.summary_text(text)}</summary>\n\nx\n\n</details>")
    assert page.tags == ["details", "summary", "p"]
    assert not any(map(LIVE.search, page.prose))


@settings(max_examples=200)
@given(texts)
def test_code_cannot_be_left(text):
    assert Rendered(f"a {escaping.code_span(text)} b").tags == ["p", "code"]
    assert Rendered(f"{escaping.fence(text)}\n\nafter").tags == ["pre", "code", "p"]
    row = Rendered(PLACES[-1].format(escaping.code_cell(text)))
    assert row.tags == Rendered(PLACES[-1].format("`word`")).tags
    assert row.text.split()[-1] == "z"
    assert escaping.one_line(text) in row.text


@settings(max_examples=300)
@given(texts)
def test_a_log_gets_no_command_and_no_control_code(text):
    shown = escaping.log_text(text)
    assert not obeyed_by_a_runner(shown)
    assert not set(shown) & set("\x1b\r\x00\x85\u202e")


@pytest.mark.parametrize("text", ["must_contain costs $5 at 10:30", "退款 (30 天), +4", "a.md:12"])
def test_ordinary_text_is_left_alone(text):
    assert escaping.markdown_text(text) == escaping.log_text(text) == text
