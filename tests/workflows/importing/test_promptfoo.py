import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from gate.errors import InputError
from gate.suite.check_syntax import describe
from gate.workflows.importing.convert import convert

HI = [{"type": "contains", "value": "hi"}]


def described(outcome):
    return [[describe(check) for check in case.checks] for case in outcome.suite.cases]


def test_tests_come_from_files_with_defaults_and_expanded_vars(promptfoo):
    outcome = promptfoo(
        {
            "t/a.yaml": [{"vars": "vars.yaml", "description": "From a file"}],
            "t/vars.yaml": {"word": "file://long.txt", "tongue": "{{word}}ish"},
            "t/b.jsonl": [{"options": {"disableDefaultAsserts": True}, "assert": HI}],
            "long.txt": "Elv\n",
        },
        prompts=["{{word}} in {{tongue}}{{unset}}"],
        assertionTemplates={"json": {"type": "is-json"}},
        defaultTest={
            "vars": {"tongue": "French"},
            "assert": [{"$ref": "#/assertionTemplates/json"}],
        },
        tests=[
            {"vars": {"word": ["007", "no"]}, "assert": HI, "metadata": {"category": "Short"}},
            "file://t/a*.yaml",
            "t/b.jsonl",
        ],
    )
    sent = [text for [(_, text)] in outcome.sent()]
    assert sent == ["007 in French", "no in French", "Elv in Elvish", " in French"]
    both = ["is valid JSON", 'contains "hi"']
    assert described(outcome) == [both, both, both[:1], both[1:]]
    assert (outcome.suite.cases[0].category, outcome.suite.cases[2].id) == ("Short", "from-a-file")


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_csv_has_its_expected_columns(promptfoo, separator):
    rows = [
        ["word", "__expected1", "__expected2", "__prefix", "__metadata:tags[]"],
        ["你好", "note: plain", '"not-icontains-any: a, b"', "", '"x,y"'],
        ["", "similar(0.9):hey", "grade: Is kind", "Please. ", ""],
    ]
    sheet = "\ufeff" + "".join(separator.join(row) + "\r\n" for row in rows)
    outcome = promptfoo({"t.csv": sheet}, tests="file://t.csv")
    assert outcome.sent() == [[("user", "Say 你好")], [("user", "Please. Say ")]]
    assert described(outcome) == [
        ['equals "note: plain"', 'contains none of "a", "b" (any case)'],
        ['is similar to "hey" (at least 0.9)', 'meets "Is kind"'],
    ]
    assert outcome.suite.cases[0].tags == ("x", "y")


def test_the_other_sheets_of_a_workbook_are_listed(promptfoo, repo):
    book = Workbook()
    for sheet, word in ((book.active, "a"), (book.create_sheet("More"), "b")):
        sheet.append(["word", "__expected"])
        sheet.append([word, "contains: hi"])
    book.save(repo.path / "t.xlsx")
    outcome = promptfoo(tests="file://t.xlsx")
    assert outcome.sent() == [[("user", "Say a")]] and "t.xlsx#More" in outcome.losses


def test_the_description_and_the_loss_of_weights_are_written_down(promptfoo, repo):
    tests = [{"vars": {"word": "a"}, "assert": [{"type": "contains", "value": "a", "weight": 2}]}]
    promptfoo(description="Greets\nenforce: false", tests=tests)
    text = (repo.path / "gate.yml").read_text()
    assert "# Greets enforce: false\n" in text and "Weights are dropped" in text


def test_each_prompt_and_provider_is_a_suite(promptfoo):
    tool = {"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}
    outcome = promptfoo(
        {"p.txt": "A {{word}}\n---\nB {{word | dump}}\n", "tools.yaml": [tool]},
        prompts=["file://p.txt", {"label": "own", "raw": "C", "config": {"temperature": 1}}],
        providers=[
            {"id": "openai:chat:gpt-4o", "config": {"tools": "file://tools.yaml"}},
            {"id": "groq:llama", "prompts": ["own"], "config": {"max_tokens": 9}},
        ],
        tests=[{"vars": {"word": 'a"<', "context": "unplaced", "input": "too"}, "assert": HI}],
    )
    assert {name: outcome.sent(name)[0] for name in outcome.suites} == {
        "p--gpt-4o": [("user", 'A a"<')],
        "p--gpt-4o-2": [("user", 'B "a\\"<"')],
        "own--gpt-4o": [("user", "C")],
        "own--llama": [("user", "C")],
    }
    assert outcome.suite.variant.model.params == {"temperature": 0, "max_tokens": 1024}
    assert outcome.suite.variant.tools[0].name == "look"
    groq = outcome.suites["own--llama"].variant.model
    assert (groq.api_key_env, groq.params) == ("GROQ_API_KEY", {"temperature": 1, "max_tokens": 9})


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("p.md", "Old {{word}}"),
        ("p.txt", "Old {{input}}"),
        ("p.json", json.dumps([{"role": "user", "content": "Old {{word}}"}])),
    ],
)
def test_a_later_edit_to_the_users_own_prompt_file_is_gated(promptfoo, repo, file, text):
    tests = [{"vars": {"word": "x", "input": "x"}, "assert": HI}]
    outcome = promptfoo({file: text}, prompts=[f"file://{file}"], tests=tests)
    repo.write({file: text.replace("Old", "New")})
    outcome.reload()
    assert outcome.sent() == [[("user", "New x")]]


def test_keys_are_named_as_lost_but_never_copied(promptfoo, repo):
    key = "sk-" + "a1" * 20
    outcome = promptfoo(
        providers=[
            {"id": "openai:gpt-4o", "config": {"apiKey": key, "headers": {"x": key}}},
            {"id": f"https://example.com/chat?key={key}"},
        ],
        env={"OPENAI_API_KEY": key},
        tests=[{"vars": {"word": "x"}, "assert": HI}],
    )
    assert all(name in outcome.losses for name in ("apiKey", "headers", "provider https", "env"))
    assert "a1a1" not in (repo.path / "gate.yml").read_text()
    assert [one.variant.model.name for one in outcome.suites.values()] == ["gpt-4o", "REPLACE_ME"]


def test_the_command_overwrites_nothing_and_its_files_run(repo, server):
    provider = {"id": "openai:m", "config": {"apiBaseUrl": server.url}}
    tests = [{"vars": {"word": "x"}, "assert": [*HI, {"type": "moderation"}]}]
    config = {"prompts": ["Say {{word}}"], "providers": [provider], "tests": tests}
    repo.commit({"promptfooconfig.yaml": config, "evals/cases.yaml": "mine"})
    assert "Would write" in repo.gate("import", "--dry-run").stdout
    assert repo.git("status", "--short") == ""

    done = repo.gate("import")
    assert (done.returncode, "assertion moderation" in done.stdout) == (0, True)
    assert (repo.path / "evals/cases.yaml").read_text() == "mine"
    again = repo.gate("import")
    assert (again.returncode, "never overwritten" in again.stderr) == (2, True)

    server.reply = lambda call: "hi"
    repo.commit()
    assert repo.gate("run", "--all").returncode == 0
    assert server.calls[0].user == "Say x"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"suites": {}}, "neither a promptfoo config"),
        ({"prompts": ["file://gone.txt"]}, "there is no file gone.txt"),
        ({"tests": [{"$ref": "#/loop"}], "loop": {"$ref": "#/loop"}}, "circle"),
        ({"tests": [{"vars": {f"v{n}": ["a"] * 10 for n in range(9)}}]}, "past 200,000 cases"),
    ],
)
def test_a_file_with_nothing_to_carry_is_refused(repo, config, message):
    repo.write({"pf.yaml": config})
    with pytest.raises(InputError, match=message):
        convert(repo.path / "pf.yaml", repo.path)


KEYS = st.sampled_from(
    [
        *("id", "raw", "label", "config", "vars", "assert", "type", "value", "threshold"),
        *("options", "provider", "tools", "metadata", "description", "role", "content", "tests"),
        *("transform", "prompts", "prefix", "model", "scenarios", "defaultTest"),
    ]
)
WORDS = st.sampled_from(
    [
        *("contains", "javascript", "python", "is-json", "similar", "regex", "word-count", "user"),
        *("openai:m", "azure:m", "file://pf.json", "file://*", "{{word}}", "{%", "x"),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=120)
@given(st.data())
def test_any_damage_is_listed_or_refused(repo, data):
    assertion = {"type": data.draw(WORDS), "value": "x"}
    test = {"vars": {"word": "x"}, "assert": [*HI, assertion], "options": {}}
    provider, prompt = {"id": "openai:m", "config": {}}, {"raw": "Say {{word}}"}
    config = {"prompts": [prompt], "providers": [provider], "tests": [test]}
    parts = [config, prompt, provider, provider["config"], test, test["options"], assertion]
    part = data.draw(st.sampled_from(parts))
    part[data.draw(KEYS | st.sampled_from([*part, "providers"]))] = data.draw(VALUES)
    repo.write({"pf.json": config})
    with suppress(InputError):
        assert convert(repo.path / "pf.json", repo.path).draft.suites
