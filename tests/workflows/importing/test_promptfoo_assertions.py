import shutil

import pytest

from gate.suite.check_syntax import describe

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
FILES = {
    "schema.json": {"type": "object", "required": ["a"]},
    "word.txt": "from a file\n",
    "mine.py": "def get_assert(output, context):\n    return output == context['config']['is']",
    "mine.js": "module.exports = (output, context) => output === context.prompt;",
}


def one_test(*assertions, **fields):
    return [{"vars": {"word": "hi", "on": True}, "assert": list(assertions), **fields}]


def example(kind, value, good, bad, **fields):
    assertion = {"type": kind, "value": value, **fields}
    marks = [needs_node] if "javascript" in kind or "transform" in fields else []
    return pytest.param(assertion, good, bad, id=f"{kind} {value}", marks=marks)


@pytest.mark.parametrize(
    ("assertion", "good", "bad"),
    [
        example("contains", "{{word}} {{on}}", "hi true", "hi True"),
        example("contains", "file://word.txt", "from a file", "word.txt"),
        example("not-icontains", "SORRY", "fine", "Sorry"),
        example("contains-any", '"a, b", c', "a, b", "a"),
        example("not-contains-all", ["a", 1], "a", "a 1"),
        example("equals", "007", "007", "007\n"),
        example("equals", "hi", " hi\n", "Hi", transform="output.trim()"),
        example("equals", {"a": [1]}, '{"a":[1]}', '{"a":[1,2]}'),
        example("starts-with", "Dear", "Dear Li", " Dear Li"),
        example("regex", r"^\d+$", "12", "12\n"),
        example("regex", r"\bno\b", "是no的", "note"),
        example("levenshtein", "kitten", "sitting", "a long way off"),
        example("is-json", "file://schema.json", '{"a": 1}', "{}"),
        example("is-json", "items: [{type: string}]", '["a", 1]', "[1]"),
        example("contains-json", None, 'So: {"a": 1}', "{a"),
        example("word-count", {"max": 2}, "a b", "a b c"),
        example("python", "json.loads(output)['a'] == context['vars']['on']", '{"a": true}', "{"),
        example("python", "n = len(output)\nreturn n / 10", "abcde", "abcd", threshold=0.5),
        example("python", "file://mine.py", "x", "y", config={"is": "x"}),
        example("javascript", "output.length < 5 && !output.includes('x')", "abcd", "abcde"),
        example("javascript", "const n = Number(output);\nreturn n;", "0.1", "0"),
        example("not-javascript", "JSON.parse(output).a", '{"a": false}', "not JSON"),
        example("javascript", "file://mine.js", "Say hi", "hi"),
        example("equals", "b", '{"a": "b"}', "b", transform="JSON.parse(output).a"),
    ],
)
def test_an_assertion_keeps_its_meaning(promptfoo, assertion, good, bad):
    outcome = promptfoo(FILES, tests=one_test(assertion))
    assert outcome.losses == ""
    assert outcome.passes(good, bad) == [True, False]


def test_graded_assertions_bring_their_models(promptfoo):
    outcome = promptfoo(
        defaultTest={"options": {"provider": "anthropic:messages:claude-haiku-4-5"}},
        tests=one_test(
            {"type": "llm-rubric", "value": "Says {{word}}", "threshold": 0.9},
            {"type": "similar", "value": "hello"},
            {"type": "latency", "threshold": 1500},
        ),
    )
    checks, policy = outcome.suite.cases[0].checks, outcome.suite.policy
    assert [(check.value, check.minimum, check.maximum) for check in checks] == [
        ("Says hi", 0.9, None),
        ("hello", 0.75, None),
        (None, None, 1.5),
    ]
    assert (policy.judge.provider, policy.judge.name) == ("anthropic", "claude-haiku-4-5")
    assert policy.embedder.name == "text-embedding-3-large"


def test_simple_javascript_needs_no_node(promptfoo):
    code = "output.toLowerCase().includes('hi') && output.length >= 3"
    [case] = promptfoo(tests=one_test({"type": "javascript", "value": code})).suite.cases
    assert [describe(check) for check in case.checks] == [
        'contains "hi" (any case)',
        "has at least 3 characters",
    ]


@pytest.mark.parametrize(
    ("assertion", "named"),
    [
        ({"type": "moderation"}, "moderation: no check"),
        ({"type": "contains", "value": "x", "weight": 0}, "weight 0"),
        ({"type": "contains", "value": "{{ env.HOME }}"}, "reads `env`"),
        ({"type": "contains", "value": "file://../outside.txt"}, "outside the project"),
        ({"type": "regex", "value": ".*"}, "cannot fail"),
        ({"type": "similar", "value": "x", "transform": "output[0]"}, "`transform`"),
        ({"type": "javascript", "value": "context.logProbs[0]"}, "context.logProbs"),
        ({"type": "python", "value": "1 +"}, "not valid Python"),
        ({"type": "assert-set", "threshold": 0.5, "assert": []}, "assert-set"),
        ({"type": "cost"}, "no threshold"),
    ],
)
def test_what_is_not_carried_is_named(promptfoo, repo, assertion, named):
    (repo.path.parent / "outside.txt").write_text("private")
    kept = {"type": "contains", "value": "hi"}
    outcome = promptfoo(tests=one_test(kept, assertion) + one_test(assertion))
    [case] = outcome.suite.cases
    assert named in outcome.losses
    assert named in (repo.path / "gate.yml").read_text()
    assert (len(case.checks), case.notes) == (1, f"Not imported: {assertion['type']}")
