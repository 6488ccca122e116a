"""The examples in the manual are read as the manual says."""

import re
from pathlib import Path

import pytest

from gate.suite.check_forms import FORMS
from gate.suite.check_syntax import parse_checks
from gate.suite.lint import lint_suite
from gate.suite.yaml_reader import read_yaml
from tests.support.projects import JUDGE, config

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language="yaml"):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.S | re.M)


def test_every_check_is_documented_by_an_example_that_parses():
    text = (DOCS / "checks.md").read_text()
    rows = re.findall(r"^\| (`[a-z_]+[:`].*?) \|", text, re.M)
    written = [example for row in rows for example in re.findall(r"`(.+?)`", row)]
    written += re.findall(r"`((?:not_|no_|present)\w*: .+?)`", text)
    written += [block.removeprefix("checks:") for block in blocks("checks.md")]
    files = {
        "checks.py": blocks("checks.md", "python")[0],
        "order.json": '{"type": "object"}',
        "prompts/system.md": "Be kind.",
    }
    kinds = {
        check.kind
        for example in written
        for check in parse_checks(read_yaml(example, "a.yml"), "checks", files.get)
    }
    assert FORMS.keys() - kinds == {"javascript"}


def test_the_documented_function_runs(repo, server):
    server.reply = lambda call: '{"total": 4, "items": [{"price": 3}]}'
    checks = read_yaml(blocks("checks.md")[1], "a.yml")
    case = {"input": "Order", "critical": True, "checks": checks}
    files = {"checks.py": blocks("checks.md", "python")[0], "cases.jsonl": [case], "prompt.md": "A"}
    repo.commit(config(model=server.model()) | files)
    done = repo.gate("run", "--all", "--no-blame")
    assert done.returncode == 1 and "the items add up to 3" in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("files", "cases"),
    [
        (
            {
                "gate.yml": blocks("configuration.md")[0],
                "prompts/support.md": "Be kind.",
                "datasets/support.csv": "input,category,expected\nRefund?,Refunds,yes\n",
            },
            1,
        ),
        (config(dataset="c.yml", judge=JUDGE) | {"c.yml": blocks("datasets.md")[0]}, 2),
        (config(prompt="p.yml", vars={"shop": "A"}) | {"p.yml": blocks("prompts.md")[0]}, 3),
        (
            config(dataset="c.yml")
            | {"c.yml": blocks("prompts.md")[1], "prompt.md": "# Refunds\nStore credit."},
            1,
        ),
    ],
    ids=["config", "dataset", "chat prompt", "coverage"],
)
def test_an_example_file_passes_lint(load, files, cases):
    suite = load(files)
    assert (len(suite.cases), lint_suite(suite)) == (cases, [])
