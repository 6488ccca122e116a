import json
import shutil
import subprocess
import sys

import pytest

from gate.suite.lint import lint_suite
from tests.support.projects import CASES, FILES, MODEL, config, suite_config, with_case

KEY = "sk-ant-" + "a1B2" * 8
PHRASES = config(lint={"must_contain": "never  share", "must_not_contain": ["TODO"]})


@pytest.mark.parametrize(
    ("files", "place", "words"),
    [
        ({"prompt.md": "a\n{{ name }}"}, "prompt.md:2", "(case `a`, cases.jsonl:1)"),
        ({"prompt.md": '{% include "i.md" %}', "i.md": f"a\n{KEY}"}, "i.md:2", "secret"),
        (config(vars={"key": KEY}), "gate.yml:9", "secret"),
        (PHRASES | {"prompt.md": "{# Never share #}"}, "gate.yml:9", "must contain"),
        (PHRASES | {"prompt.md": "Never\nshare.\ntodo"}, "prompt.md:3", "must not contain"),
        (with_case(1, checks=[{"regex": ".*"}]), "cases.jsonl:2", "cannot fail"),
        (config(red_lines=[{"min_length": 0}]), "gate.yml:8", "cannot fail"),
        (config(red_lines=[{"present": "x"}]), "gate.yml:8", "never counted"),
        (with_case(0, checks=[{"not_tool_called": "pay"}]), "cases.jsonl:1", "`pay` is not in"),
        (with_case(0, checks=[{"tool_called": "pay", "max": 1}]), "cases.jsonl:1", "cannot fail"),
        (config(thresholds={"categories": {"refund": 0}}), "gate.yml:10", "mean `refunds`?"),
        ({"prompt.md": "# Tone\nKind."} | with_case(2, covers="ton"), "cases.jsonl:3", "`Tone`?"),
        (config(model=None, target={"command": "a"}, watch="scr/**"), "gate.yml:7", "No file"),
        (with_case(0, tool_replies={"lookup": 1}), "cases.jsonl:1", "not in the suite's `tools`"),
        (config(embedder=MODEL) | with_case(0, checks=["similar"]), "cases.jsonl:1", "`expected`"),
        (with_case(0, input=None, vars={"a": 1}), "cases.jsonl:1", "no user message"),
    ],
)
def test_each_rule(load, files, place, words):
    (problem,) = map(str, lint_suite(load(files)))
    assert problem.startswith(f"{place}: ") and words in problem and KEY not in problem


def test_the_command_reports_every_suites_problems_at_once(repo):
    suites = {"one": suite_config(), "two": suite_config(prompt="no.md", dataset="bad.jsonl")}
    bad = [{"input": "q"}, CASES[0] | {"critical": "::error::x"}]
    repo.write(FILES | {"gate.yml": {"suites": suites}, "bad.jsonl": bad, "prompt.md": "{{ x }}"})
    done = repo.gate("lint")
    places = [line.partition(": ")[0] for line in done.stderr.splitlines()]
    assert places == ["gate.yml:9", "bad.jsonl:1", "bad.jsonl:2", "prompt.md:1", "4 problems."]
    assert done.returncode == 2


def test_the_command_passes_a_clean_project_even_outside_git(repo):
    repo.write(FILES | config(dataset="*.jsonl", model=None, target={"command": "app"}))
    shutil.rmtree(repo.path / ".git")
    done = repo.gate("lint")
    assert (done.returncode, done.stdout) == (0, "No problems in 1 suite, 3 cases.\n")


def test_the_schema_command_prints_json(repo):
    assert json.loads(repo.gate("schema").stdout)["required"] == ["suites"]


def test_a_plain_project_loads_without_the_heavy_libraries(repo):
    repo.write(FILES | {"prompt.md": "Ask: {{ input }}"})
    program = (
        "import sys, pathlib; from gate.workflows.lint import lint;"
        "assert not lint(pathlib.Path(), None).problems;"
        "print(sorted({'jinja2', 'openpyxl', 'gate.suite.jinja_sandbox'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=repo.path) == b"[]\n"
