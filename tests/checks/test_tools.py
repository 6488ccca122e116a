import pytest

from gate.records.answer import SKILL_TOOL, Answer, Request, ToolCall
from gate.records.target import ToolSpec


def calling(*names, text="", **arguments):
    calls = tuple(ToolCall(name=name, arguments=arguments) for name in names)
    return Answer(text=text, tool_calls=calls)


@pytest.mark.parametrize(
    ("check", "passed"),
    [
        ({"tool_called": "pay"}, True),
        ({"tool_called": "delete"}, False),
        ({"tool_not_called": "delete"}, True),
        ("not_tool_called", False),
        ({"tool_called": "look", "times": 2}, True),
        ({"tool_called": {"name": "look", "max": 1}}, False),
        ({"tool_called": "delete", "times": 0}, True),
        ({"tool_called": "pay", "arguments": {"amount": 40.0}}, True),
        ({"tool_called": "pay", "arguments": {"amount": "40"}}, False),
        ({"tool_order": ["look", "pay"]}, True),
        ({"tool_order": ["pay", "look"]}, False),
        ({"tool_order": ["look", "delete"]}, False),
        ({"tool_argument": {"tool": "pay", "argument": "amount", "equals": 40}}, True),
        ({"tool_argument": {"tool": "pay", "name": "amount", "max": 39}}, False),
        ({"tool_argument": {"tool": "pay", "path": "to.city", "value": "北京"}}, True),
        ({"tool_argument": {"tool": "delete", "path": "amount"}}, False),
    ],
    ids=str,
)
def test_tool_checks(bench, check, passed):
    answer = calling("look", "log", "pay", "look", amount=40, to={"city": "北京"})
    assert bench.check(check, answer).passed == passed


def test_paying_before_the_lookup_is_out_of_order_even_if_repeated(bench):
    result = bench.check({"tool_order": ["look", "pay"]}, calling("pay", "look", "pay"))
    assert (result.passed, result.evidence) == (False, "the calls were pay → look → pay")


def test_a_wrong_argument_is_shown(bench):
    check = {"tool_argument": {"tool": "pay", "path": "amount", "equals": 40}}
    result = bench.check(check, calling("pay", amount=400))
    assert (result.name, result.evidence) == ("calls pay with amount = 40", "amount is 400")


def test_calls_are_held_against_the_declared_tools(bench):
    asked = Request(messages=(), tools=(ToolSpec(name="pay", parameters={"required": ["to"]}),))
    assert bench.check("valid_tool_calls", calling("pay", to="Li"), asked).passed
    assert "'to' is a required" in bench.check("valid_tool_calls", calling("pay"), asked).evidence
    assert not bench.check("valid_tool_calls", calling("steal"), asked).passed
    assert not bench.check("valid_tool_calls", "No call.", asked).passed


@pytest.mark.parametrize("wanted", [True, False])
def test_a_trigger_case_scores_the_choice(bench, wanted):
    chosen, passed_over = bench.scores(
        bench.case(should_trigger=wanted),
        [calling(SKILL_TOOL), "Hello."],
        red_lines=["valid_json", "no_secret"],
        risk="S",
    )
    assert (chosen.value, passed_over.value) == (wanted, not wanted)


def test_an_amount_written_as_text_does_not_slip_past_a_limit(bench):
    limit = {"not_tool_argument": {"tool": "pay", "path": "amount", "min": 100.01}}
    calls = [ToolCall(id="1", name="pay", arguments={"amount": paid}) for paid in ("500", 40)]
    result = bench.check(limit, Answer(text="", tool_calls=tuple(calls)))
    assert not result.passed and "not a number" in result.evidence
    assert bench.check(limit, Answer(text="", tool_calls=(calls[1],))).passed
