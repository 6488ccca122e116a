import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gate.errors import InputError
from gate.suite.documents import read_document
from gate.suite.values import line_of

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("abc: "), inner, max_size=3)
    ),
    max_leaves=10,
)
PIECES = ["- ", "a", ": ", "\n", "  ", "[", "]", "{", "}", ",", '"', "&a ", "*a", "<<", "!", "1.0"]
PIECES += ["? ", "|", "---", "\\ud800", "\t", "#", "\x01", "1e999", '"a":', "%"]


def test_yaml_text_stays_the_text_it_is():
    text = b"[007, no, on, 12:30, 2024-01-02, 1_000, 0x1F, +49, 1e3, .inf, 1.50, 3, true, ~, '4']"
    values = read_document(text, "a.yml")
    assert values[:10] == text.decode()[1:].split(", ")[:10]
    assert values[10:] == [1.5, 3, True, None, "4"]
    assert str(values[10]) == "1.50"


def test_true_is_a_word_to_equals_and_a_value_after_a_path():
    text = b"[{not_equals: True}, {json_path: a, equals: True}]"
    assert read_document(text, "a.yml") == [
        {"not_equals": "True"},
        {"json_path": "a", "equals": True},
    ]


def test_anchors_merge_and_keep_their_lines():
    document = read_document(b"a: &x\n  k: 1\n  j: 1\nb:\n  <<: *x\n  j: 2\n", "a.yml")
    assert document["b"] == {"k": 1, "j": 2}
    assert [line_of(document, "b", key) for key in ("k", "j", "absent")] == [2, 6, 4]


def alias_bomb():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["l0: &l0 lol", *levels])


@pytest.mark.parametrize(
    ("file", "text", "line", "words"),
    [
        ("a.yml", "a: 1\nb: 2\na: 3", 3, "given twice, first on line 1"),
        ("a.json", '[{"a": 1},\n{"a": 1,\n"a": 2}]', 3, "given twice"),
        ("a.yml", "a: 1\n\tb: 2", 2, "Not valid YAML"),
        ("a.yml", 'a: 1\nb: "open\nc: 2\n', 2, "Not valid YAML"),
        ("a.yml", "a: {{ x }}", 1, "in quotes"),
        ("a.yml", "a: !!python/object/apply:os.getcwd []", 1, "tag"),
        ("a.yml", "a: &a [*a]", 1, "no complete anchor"),
        ("a.yml", "a: 1\n---\nb: 2", 3, "second YAML document"),
        ("a.yml", alias_bomb(), 7, "aliases"),
        ("a.yml", "[" * 100_000, 1, "nested"),
        ("a.json", "[" * 100_000, 1, "nested"),
        ("a.json", "[" * 60 + "]" * 60, 1, "nested"),
        ("a.json", '{\n"a": 1,\n}', 3, "Not valid JSON"),
        ("a.json", '["NaN",\nNaN]', 2, "not a JSON number"),
        ("a.json", "1e999x}", 1, "not a JSON number"),
        ("a.json", "```json\n[]\n```", 1, "Remove the ``` lines"),
        ("a.yml", "```yaml\na: 1\n```", 1, "Remove the ``` lines"),
        ("a.yml", "a:\n  b:\u00a01\n  c: 2", 3, "no-break space on line 2"),
        ("a.yml", r'regex: "\d"', 1, "single quotes"),
        ("a.json", '["\\ud800"]', 1, "half a character"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_line(file, text, line, words):
    with pytest.raises(InputError, match=words) as caught:
        read_document(text.encode(), file)
    assert (caught.value.file, caught.value.line) == (file, line)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "gbk"])
def test_another_encoding_is_refused_not_misread(encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_document("a: 退款".encode(encoding), "a.yml")


@given(VALUES)
def test_what_a_library_writes_is_read_back(value):
    assert read_document(json.dumps(value).encode(), "a.json") == value
    assert read_document(yaml.safe_dump(value).encode(), "a.yaml") == value


@given(st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(["a.yml", "a.json"]))
def test_anything_is_plain_json_or_a_clear_error(pieces, file):
    with suppress(InputError):
        value = read_document("".join(pieces).encode(), file)
        assert json.loads(json.dumps(value, ensure_ascii=False, allow_nan=False).encode()) == value
