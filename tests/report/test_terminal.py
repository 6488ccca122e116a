import re
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from gate.records.blame import Blame
from gate.report.columns import text_width, wrap
from gate.report.terminal import render_terminal
from tests.report.rendering import hostile, obeyed_by_a_runner, saying
from tests.report.results import BAD, GOOD, case, failing, finding, result, suite


def test_it_gives_the_verdict_then_the_table_then_what_broke():
    blame = Blame(outcome="found", message="Line 3 did it.", patch="-Never.\n", parts=2, calls=4)
    shown = render_terminal(failing({"blame": blame}), color=False, width=100)
    order = ["FAIL", "refunds fell", "a1b2c3d", "regressed", "late-return", GOOD, BAD, "not found"]
    assert sorted(order, key=shown.index) == order
    assert "Line 3 did it." in shown and "-Never." in shown


def test_chinese_categories_keep_the_columns_straight():
    cases = [case("a", "退款与退货"), case("b", "shipping")]
    lines = render_terminal(result(suite(cases)), color=False, width=100).splitlines()
    assert "  退款与退货      1      100%" in "\n".join(lines)
    assert "  shipping        1      100%" in "\n".join(lines)


def test_a_large_failure_stays_short_and_inside_the_screen():
    cases = [case(f"c{n}", "很长的类别" * 9 + str(n % 200), after=0) for n in range(2000)]
    for width in (60, 80, 100):
        shown = render_terminal(
            result(suite(cases), findings=[finding()]), color=False, width=width
        )
        assert len(shown.splitlines()) < 80
        assert max(map(text_width, shown.splitlines())) <= width
        assert "1,997 more" in shown and "170 more categories" in shown


def test_colour_adds_nothing_but_colour():
    coloured = render_terminal(failing(), color=True, width=100)
    assert "\x1b[31m" in coloured
    plain = render_terminal(failing(), color=False, width=100)
    assert re.sub("\x1b\\[[\\d;]+m", "", coloured) == plain


@given(hostile, st.integers(0, 60))
def test_no_text_reaches_the_terminal_or_the_runner(text, padding):
    shown = render_terminal(saying(f"{'x' * padding} {text}"), color=False, width=50)
    assert not obeyed_by_a_runner(shown)
    assert not set(shown) & set("\x1b\r\x00\x85\u202e")


@given(st.text("ab 退款e\u0301"), st.integers(2, 20))
def test_wrapping_loses_only_spaces(text, width):
    lines = wrap(text, width)
    assert max(map(text_width, lines)) <= width
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_it_loads_no_heavy_library():
    code = "import sys, gate.report.terminal, gate.report.outputs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"jinja2", "numpy", "scipy"} & set(loaded)
