from contextlib import suppress
from typing import get_args

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.records.check import CheckKind
from gate.suite.check_forms import FORMS
from gate.suite.check_syntax import (
    cannot_fail,
    checks_schema,
    describe,
    parse_checks,
    parse_criteria,
)

FILES = {"order.json": '{"type": "object"}', "c.py": "def short(answer): ...", "bad.py": "def ("}


def parse(raw):
    return parse_checks(raw, "checks", lambda path: FILES.get(path, ""))


@pytest.mark.parametrize(
    ("cell", "meaning"),
    [
        ('not_contains: ["a, b", "c"]', 'contains none of "a, b", "c"'),
        ("not_contains: [a, 1.50]", 'contains none of "a", "1.50"'),
        ("not_contains: [INTERNAL]", 'does not contain "[INTERNAL]"'),
        ("not_contains: “sorry”", 'does not contain "sorry"'),
        ('[{"not_equals": 1.50}]', 'does not equal "1.50"'),
        ("supported_claims: 0.8", "makes 80% supported claims"),
    ],
)
def test_a_cell_means_what_it_would_in_yaml(cell, meaning):
    assert [describe(check) for check in parse(cell)] == [meaning]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ({"json_path": "$.status", "not_equals": "denied"}, "put not_ before its own name"),
        ({"not_regex": "/secret/i"}, "as in JavaScript"),
        ("not_contains: sorry; max_length: 9", "one check to a line"),
    ],
)
def test_what_would_be_misread_and_always_pass_is_refused(written, words):
    with pytest.raises(ValueError, match=words):
        parse(written)


@pytest.mark.parametrize(
    ("written", "meaning"),
    [
        ('not_contains: "{order_id}"', 'does not contain "{order_id}"'),
        ("notContains: x", 'does not contain "x"'),
        ("{type: not-icontains, value: x}", 'does not contain "x" (any case)'),
        ("{contains: x, ignore_case: true}", 'contains "x" (any case)'),
        ("contains: {value: x, ignoreCase: yes}", 'contains "x" (any case)'),
        ("contains_any: [a, 2]", 'contains one of "a", "2"'),
        ("not_contains: [a, b]", 'contains none of "a", "b"'),
        ("valid_json: true", "is valid JSON"),
        ("is-json", "is valid JSON"),
        ("length: {max: '200'}", "has at most 200 characters"),
        ("min_words: 3", "has at least 3 words"),
        ("number: {value: -3, tolerance: 0.5}", "is the number -3 ± 0.5"),
        ("json_schema: order.json", "fits the JSON Schema"),
        ("json_path: {path: $.a, value: null}", "has $.a = null"),
        ("{json_path: $.a, contains: x}", 'has $.a containing "x"'),
        ("{type: json_path, path: $.a, value: 1}", "has $.a = 1"),
        ("latency: 1500 ms", "takes at most 1.5 s"),
        ("tool_called: {name: pay, times: 1}", "calls pay exactly 1 time"),
        ("python: c.py:short", "passes c.py:short"),
    ],
)
def test_spellings(written, meaning):
    listed = [yaml.safe_load(written)]
    assert [describe(check) for check in parse(listed)] == [meaning]


@pytest.mark.parametrize(
    "cell",
    [
        "not_contains: {order_id}\ncontains_any: a, b\nlength: {max: 9}\nvalid_json",
        'Not Contains： "{order_id}"\n\ncontains any: ["a", "b"]\nmax_length: 9\nValid JSON\n',
        '- not_contains: "{order_id}"\n- contains_any: [a, b]\n- length: {max: 9}\n- valid_json',
        '[{"not_contains": "{order_id}"}, {"contains_any": ["a", "b"]}, {"max_length": "9"},'
        ' "valid_json"]',
    ],
)
def test_a_cell_means_the_same_as_a_list(cell):
    listed = [{"not_contains": "{order_id}", "contains_any": ["a", "b"], "length": {"max": 9}}]
    assert parse(cell) == parse([*listed, "valid_json"])


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("contians: x", 'Did you mean "contains"'),
        ("not_contains: {order_id}", "Put the value in quotes"),
        ("contains: ''", "has no value"),
        ("contains_any: []", "empty list"),
        ("{contains: x, case: 1}", 'no option "case"'),
        ("{contains: x, regex: y, ignore_case: true}", "unclear which check"),
        ("valid_json: false", "put not_ before"),
        ("length: 200", "length: {max: 200}"),
        ("length: {min: 3, max: 2}", "Swap"),
        ("number: .nan", "must be a number"),
        ("regex: (", "invalid"),
        ("regex: '((a{999}){999}){999}'", "too large"),
        ("json_schema: {type: thing}", "schema is invalid"),
        ("json_schema: {$ref: other.json}", "never fetched"),
        ("json_path: '$['", "not a JSON path"),
        ("tool_argument: {tool: pay}", 'lacks its "path"'),
        ("similar: {value: x, min: 80}", "from 0 to 1"),
        ("python: c.py:long", 'no function "long"'),
        ("python: bad.py:f", "not valid Python"),
    ],
)
def test_mistakes_come_with_their_mend(written, message):
    with pytest.raises(ValueError) as caught:
        parse([yaml.safe_load(written)])
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("written", "vacuous"),
    [
        ("regex: .*", True),
        ("regex: yes|", True),
        ("min_length: 0", True),
        ("regex: ^[^#]*$", False),
        ("regex: ^(?!Sorry)", False),
        ("not_regex: .*", False),
    ],
)
def test_checks_that_cannot_fail_are_known(written, vacuous):
    assert bool(cannot_fail(*parse(written))) == vacuous


def test_the_editor_schema_knows_every_kind():
    assert set(FORMS) == set(get_args(CheckKind))
    jsonschema.validate([*FORMS, {"not_contains": "x", "ignore_case": True}], checks_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate([{"contians": "x"}], checks_schema())


@pytest.mark.parametrize(
    ("raw", "weights"),
    [
        (
            "default",
            {"relevance": 30, "completeness": 25, "clarity": 20, "accuracy": 15, "format": 10},
        ),
        ("Relevance; tone", {"relevance": 30, "tone": 10}),
        ("accuracy: 70%, tone: 30%", {"accuracy": 70, "tone": 30}),
        ('{"accuracy": "3", "Names a date.": 1}', {"accuracy": 3, "Names a date.": 1}),
        (["clarity", "Is short, kind, clear."], {"clarity": 20, "Is short, kind, clear.": 20}),
        ("语气礼貌，不推卸责任", {"语气礼貌，不推卸责任": 20}),
        ({"dated": {"rubric": "Names a date.", "weight": 5}}, {"dated": 5}),
        ([{"name": "tone", "weight": 5}], {"tone": 5}),
    ],
)
def test_criteria(raw, weights):
    assert {one.name: one.weight for one in parse_criteria(raw)} == weights


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (["relevence"], 'Did you mean "relevance"'),
        (["tone", "Tone"], "twice"),
        ({"tone": 0}, "weight above 0"),
        ({"tone": -1}, "negative"),
    ],
)
def test_bad_criteria(raw, message):
    with pytest.raises(ValueError, match=message):
        parse_criteria(raw)


OPTIONS = sorted({option for form in FORMS.values() for option in form.options})
KEYS = st.sampled_from([*FORMS, *OPTIONS, "type", "name", "rubric", "weight"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text('a1$.{}[]:,-" \n(', max_size=8) | KEYS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(list(FORMS)), VALUES, min_size=1, max_size=1) | VALUES)
def test_anything_is_read_or_refused_with_a_value_error(raw):
    with suppress(ValueError):
        for check in parse(raw):
            assert describe(check)
            cannot_fail(check)
    with suppress(ValueError):
        assert all(one.rubric for one in parse_criteria(raw))
