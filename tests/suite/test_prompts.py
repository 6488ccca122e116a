from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import Environment

from gate.errors import InputError
from gate.suite.python_constants import read_constant
from gate.suite.templates import Includes, Passage, compile_template
from tests.support.projects import config

CASE = {"input": "Q", "expected": "A"}
TURNS = ["first", "reply", "Q"]
MODULE = '''\
import textwrap
raise SystemExit("never run")
RULE = "Be brief."
SYSTEM: str = textwrap.dedent(f"""
    Hello.
    {RULE}
""").strip()
SYSTEM += " Bye."
class Prompts:
    ASK = "Ask: " "{{ input }}"
LIVE = open("x").read()
MAYBE = "a"
if RULE:
    MAYBE = "b"
'''


@pytest.fixture
def send(load):
    def send(files, case=None, **settings):
        suite = load(config(**settings) | files | {"cases.jsonl": [CASE | (case or {})]})
        return [f"{m.role}: {m.content}" for m in suite.variant.request(suite.cases[0]).messages]

    return send


@pytest.mark.parametrize(
    ("prompt", "case", "messages"),
    [
        ("Help.\n", {}, ["system: Help.", "user: Q"]),
        ("", {}, ["user: Q"]),
        ("Ask: {{ input }}", {}, ["user: Ask: Q"]),
        ("Ask: {{ input | lower }}", {}, ["user: Ask: q"]),
        ("Help.", {"context": ["C", "D"]}, ["system: Help.", "user: C\n\nD\n\nQ"]),
        ("Ask: {{ input }}", {"context": "C"}, ["user: C\n\nAsk: Q"]),
        ("Use {{ context }}", {"context": "C"}, ["system: Use C", "user: Q"]),
        ("Hi{% if context %}!{% endif %}", {}, ["system: Hi", "user: Q"]),
        ("Hi", {"input": TURNS}, ["system: Hi", "user: first", "assistant: reply", "user: Q"]),
        ("<{{input}}>", {"input": TURNS}, ["user: first", "assistant: reply", "user: <Q>"]),
        ("{{ v }} {{ input }}", {"input": "{{ v }}", "vars": {"v": "{#"}}, ["user: {# {{ v }}"]),
        ("{{ v | trim }}", {"vars": {"v": "{{ 1+1 }}"}}, ["system: {{ 1+1 }}", "user: Q"]),
    ],
)
def test_text_prompts(send, prompt, case, messages):
    assert send({"prompt.md": prompt}, case) == messages


def test_chat_prompts(send):
    shots = [{"role": "system", "content": "S"}, {"user": "U"}, {"assistant": "A"}]
    start = ["system: S", "user: U", "assistant: A"]
    assert send({"p.yml": shots}, {"context": "C"}, prompt="p.yml") == [*start, "user: C\n\nQ"]
    placed = {"p.json": {"messages": [*shots, {"user": '"{{ input }}"'}]}}
    assert send(placed, {"input": TURNS}, prompt="p.json")[3:] == [
        "user: first",
        "assistant: reply",
        'user: "Q"',
    ]
    by_vars = {"input": None, "vars": {"city": "Oslo"}}
    assert send({"p.yml": [{"user": "{{ city }}?"}]}, by_vars, prompt="p.yml") == ["user: Oslo?"]


def test_a_key_picks_one_prompt(send):
    files = {"p.yml": {"a": {"b": "AB", "c": "other"}, "x.y": "XY"}, "p.py": MODULE}
    assert send(files, prompt="p.yml#a.b")[0] == "system: AB"
    assert send(files, prompt="p.yml#x.y")[0] == "system: XY"
    assert send(files, prompt="p.py#SYSTEM")[0] == "system: Hello.\nBe brief. Bye."
    assert send(files, prompt="p.py#Prompts.ASK") == ["user: Ask: Q"]


def test_other_template_styles(send):
    files, case = {"prompt.md": '{{"n": {n:.1f}}} {shop}'}, {"vars": {"n": 2}}
    assert send(files, case, template="format", vars={"shop": "S"})[0] == 'system: {"n": 2.0} S'
    assert send(files, template="none")[0] == f"system: {files['prompt.md']}"


def test_includes_are_found_near_their_file_and_belong_to_the_prompt(load):
    files = config(prompt="p/main.md") | {
        "p/main.md": '{% include "parts/a.md" %} {% include lang ~ ".md" %}',
        "p/parts/a.md": 'A{% include "b.md" %}{% include "shared/c.md" %}\n',
        "p/parts/b.md": "B",
        "shared/c.md": "C",
        "p/zh.md": "你好",
        "cases.jsonl": [CASE | {"vars": {"lang": "zh"}}],
    }
    suite = load(files)
    assert suite.variant.request(suite.cases[0]).messages[0].content == "ABC 你好"
    assert set(suite.variant.prompt.files) == set(files) - {"gate.yml", "cases.jsonl"}
    digest = suite.variant.digest
    for name in ("shared/c.md", "p/zh.md"):
        assert load(files | {name: "edited"}).variant.digest != digest


def test_only_a_system_message_can_be_left_out(load):
    suite = load({})
    assert len(suite.variant.without_prompt().request(suite.cases[0]).messages) == 1
    assert load({"prompt.md": "{{ input }}"}).variant.without_prompt() is None


@pytest.mark.parametrize(
    ("reference", "text", "line", "words"),
    [
        ("p.md", "a\n{{ nmae }}", 2, "Did you mean `name`?"),
        ("p.md", "a\n\n{{ other | upper }}", 3, "`other` has no value"),
        ("p.md", "a\n{% if %}", 2, "Not a valid template"),
        ("p.md", "a\n{{ name | nosuch }}", 2, "nosuch"),
        ("p.md", 'a\n{% include "no.md" %}', 2, "`no.md` does not exist"),
        ("p.md", '{% include "../outside.md" %}', 1, "outside the repository"),
        ("p.md", '{% include ".git/config" %}', 1, "outside the repository"),
        ("p.md", "{{ name.__class__.__mro__ }}", 1, "may not"),
        ("p.md", "{{ env.HOME }}", 1, "`env` has no value"),
        ("p.md", '{% include "p.md" %}', 1, "without end"),
        ("p.md", "{{ name * 10**9 }}", 1, "256 MB"),
        ("p.md", "{{ name * 10**7 }}", 1, "characters"),
        ("p.md", "{{ 9 ** (9 ** 9) }}", 1, "2 seconds"),
        ("p.yml", "- user: hi\n- role: user\n  content: |\n    a\n    {{ b }}\n", 5, "`b`"),
        ("p.yml", "- role: sytem\n  content: a", 1, "Did you mean `system`?"),
        ("p.yml", "greeting: Hi", 1, "p.yml#greeting"),
        ("p.yml#greting", "greeting: Hi", 1, "Did you mean `greeting`?"),
        ("p.py#LIVE", MODULE, 11, "without running"),
        ("p.py#MAYBE", MODULE, 13, "without running"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_names_its_line(send, reference, text, line, words):
    file = reference.partition("#")[0]
    with pytest.raises(InputError) as caught:
        send({file: text}, {"vars": {"name": "Ada"}}, prompt=reference)
    assert (caught.value.file, caught.value.line) == (file, line)
    assert words in str(caught.value)


@pytest.mark.parametrize("text", ["{input.__class__}", "{input:>999999999}", '{"a": 1}', "}"])
def test_format_style_takes_plain_names_only(send, text):
    with pytest.raises(InputError, match="literal brace"):
        send({"prompt.md": text}, template="format")


def test_a_constant_that_doubles_without_end_is_refused():
    with pytest.raises(InputError):
        read_constant('A = "x"\n' + "A = A + A\n" * 60, "p.py", "A")


@given(st.lists(st.sampled_from(["{{ a }}", "{{a}}", "{", "}", "}}", "\n", " ", "x", "%", "#"])))
def test_the_shortcut_renders_as_jinja2_would(pieces):
    text = "".join(pieces)
    with suppress(InputError):
        rendered = compile_template(Passage(text, "p.md"), "jinja2", Includes(None, ())).render(
            {"a": "{{ A }}", "x": "X"}, lenient=False
        )
        assert rendered == Environment().from_string(text).render(a="{{ A }}", x="X")
