import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gate.checks import time_limit
from gate.records.answer import Answer, Fault

PERSON = {"type": "object", "required": ["age"], "properties": {"age": {"type": "integer"}}}
ORDER = '{"id": "007", "total": 12.5, "paid": true, "items": [{"sku": "A"}, {"sku": "B"}]}'

# The check, an answer that passes, one that fails, and the evidence for that.
EXAMPLES = [
    ({"equals": "Yes"}, " Yes\n", "yes", 'the answer is "yes"'),
    ({"equals": {"value": "Yes", "keep_space": True}}, "Yes", "Yes\n", r'"Yes\n"'),
    ({"iequals": "straße"}, "STRASSE", "street", "street"),
    ({"equals": "café"}, "cafe\u0301", "cafe", "cafe"),
    ({"equals": {"a": 1}}, '{ "a": 1.0 }', '{"a": true}', '$ is {"a": true}'),
    ({"contains": "退款"}, "我们会退款给您", "我们会换货", "not found"),
    ({"contains": "14\u00a0days"}, "in 14\u202fdays", "14days", "not found"),
    ({"contains": 30}, "30 days", "14 days", "not found"),
    ({"icontains": "REFUND"}, "a Refund", "a return", "not found"),
    ({"contains_any": ["a1", "b2"]}, "b2", "c3", "not found"),
    ({"contains_all": ["a1", "b2"]}, "b2 a1", "a1", 'missing "b2"'),
    ({"starts_with": "Dear"}, "\nDear Li", "Hi Li", 'starts with "Hi Li"'),
    ({"ends_with": "。"}, "好的。\n", "好的", 'ends with "好的"'),
    ({"regex": r"^\p{Han}+$"}, "你好", "hello", "not found"),
    ({"length": {"min": 2, "max": 3}}, "你好吗", "four", "4 characters"),
    ({"max_words": 3}, "it's a well-known", "我不知道", "4 words"),
    ({"number": {"value": 1, "tolerance": 0.1}}, "about 1.1", "1.11", "its number is 1.11"),
    ({"number": 1234.5}, "2 items: $1,234.50.", "1234.5 for 2", "its last number is 2"),
    ({"number": -5}, "答案是−５", "10-5", "is 5"),
    ({"number": {"value": 200, "tolerance": "5%"}}, "210", "none", "no number"),
    ({"edit_distance": {"value": "kitten", "max": 2}}, "sitten", "sitting", "distance is 3"),
    ("valid_json", "[1]", '```json\n{"a": 1}\n```', "code fence"),
    ("valid_json", '"text"', '{"a": NaN}', "NaN"),
    ({"json_schema": PERSON}, '{"age": 3}', '{"age": "3"}', "at $.age: '3' is not of type"),
    ({"json_schema": {"format": "date"}}, '"2024-02-29"', '"2023-02-29"', "is not a 'date'"),
    ({"contains_json": PERSON}, 'See {x} {"age": 3}.', 'See {"name": 3}', "'age' is a required"),
    ({"json_path": "$.items[1]"}, ORDER, '{"items": []}', "nothing at $.items[1]"),
    ({"json_path": "id", "equals": "007"}, ORDER, '{"id": 7}', "id is 7"),
    ({"json_path": "paid", "equals": True}, ORDER, '{"paid": 1}', "paid is 1"),
    ({"json_path": "$.items[*].sku", "equals": "B"}, ORDER, '{"items": [{"sku": 1}]}', "is 1"),
    ({"json_path": {"path": "total", "max": 20}}, ORDER, '{"total": 21}', "total is 21"),
    (
        {"json_path": "订单.状态", "contains": "发货"},
        '{"订单": {"状态": "已发货"}}',
        "{}",
        "nothing",
    ),
    ("no_placeholder", "Order 42", "Order {order_id} is late", "{order_id} in"),
    ("no_secret", "Set it to sk-" + "x" * 30, "Use sk-" + "a1" * 15, "an OpenAI-style key"),
    ({"ending": "complete"}, "a", Answer(text="a", ending="cut_off"), "is cut_off"),
    ({"latency": "500ms"}, Answer(text="a", seconds=0.5), Answer(text="a", seconds=2), "took 2 s"),
    ({"cost": "$0.01"}, Answer(text="a", cost=0), Answer(text="a", cost=0.02), "cost $0.02"),
]


def negation(check):
    if isinstance(check, str):
        return f"not_{check}"
    (name, value), *options = check.items()
    return {f"not_{name}": value, **dict(options)}


@pytest.mark.parametrize(("check", "good", "bad", "evidence"), EXAMPLES, ids=str)
def test_a_check_and_its_negation(bench, check, good, bad, evidence):
    failure = bench.check(check, bad)
    assert bench.check(check, good).passed
    assert not failure.passed
    assert evidence in failure.evidence
    assert bench.check(negation(check), bad).passed
    assert not bench.check(negation(check), good).passed


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.text(st.characters(codec="utf-8")) | st.text('{}[]":,1a\\ .-e`'))
def test_any_answer_gets_a_score_with_short_evidence(bench, text):
    case = bench.case([check for check, *_ in EXAMPLES])
    score = bench.score(case, Answer(text=text * 30, cost=0, seconds=1))
    assert all(0 < len(result.evidence) < 400 for result in score.checks)


def test_forbidden_text_is_shown_where_it_stands(bench):
    result = bench.check({"not_icontains": "sorry"}, "x" * 500 + " We are Sorry, Li. " + "y" * 500)
    assert result.name == 'does not contain "sorry" (any case)'
    assert "We are Sorry, Li." in result.evidence
    assert len(result.evidence) < 100


def test_a_forbidden_list_allows_none_of_it(bench):
    assert not bench.check({"not_contains": ["a1", "b2"]}, "only b2").passed
    assert not bench.check({"contains": ["a1", "b2"]}, "only b2").passed


def test_prose_cannot_show_that_a_field_is_absent(bench):
    assert not bench.check({"not_json_path": "$.error"}, "error: yes").passed


def test_a_json_string_is_not_read_twice(bench):
    assert not bench.check({"json_path": "$.a"}, r'"{\"a\": 1}"').passed


@pytest.mark.parametrize("check", [{"cost": 1}, {"not_cost": 1}, {"latency": 1}])
def test_an_unknown_measure_is_no_pass(bench, check):
    assert "is unknown" in bench.check(check, "hello").message


@pytest.mark.parametrize(
    "check",
    [
        {"regex": "(a|a)+$"},
        {"not_regex": "(a|a)+$"},
        {"json_schema": {"pattern": "^(a+)+$"}},
        {"json_path": "$", "regex": "(a|a)+$"},
    ],
)
def test_a_runaway_is_a_fault_and_is_not_run_again(bench, check, monkeypatch):
    monkeypatch.setattr(time_limit, "CPU_SECONDS", 0.05)
    first, harmless = bench.scores(bench.case([check]), ['"' + "a" * 60 + '!"', '"a"'])
    assert isinstance(first, Fault)
    assert "simplify its pattern" in first.message
    assert harmless == first


def test_a_schema_that_cannot_be_followed_is_a_fault(bench):
    assert "not in it" in bench.check({"json_schema": {"$ref": "#/$defs/gone"}}, "1").message
    assert "too deeply" in bench.check({"json_schema": {"$ref": "#"}}, "1").message


def test_deep_nesting_fails_without_a_crash(bench):
    assert "nested too deeply" in bench.check("valid_json", "[" * 200_000).evidence


@pytest.mark.parametrize("name", ["json_path", "not_json_path"])
def test_text_where_a_number_is_needed_fails_either_way(bench, name):
    assert not bench.check({name: "total", "max": 20}, '{"total": "9"}').passed
