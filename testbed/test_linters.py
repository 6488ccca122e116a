"""actionlint, zizmor and the schemas pass all that we ship, generate or print in the docs."""

import json
import re
import shutil
import subprocess

import pytest

from gate.workflows.init.github_files import UNPUBLISHED
from testbed.places import PROJECT, TOOLS
from tests.support import github_openapi

PINNED = f"example/prompt-quality-gate@{'0123456789' * 4}"
PRINTED = {
    f"{page.stem}-{number}": block
    for page in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
    for number, block in enumerate(
        re.findall(r"^```ya?ml\n(.*?)^```", page.read_text(), re.M | re.S)
    )
    if re.search(r"^jobs:", block, re.M)
}


def run(folder, program, *arguments):
    done = subprocess.run([TOOLS / program, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def lint(folder):
    workflows = sorted(folder.glob(".github/workflows/*.yml"))
    assert workflows
    run(folder, "venv/bin/zizmor", "--offline", "--strict-collection", *workflows)
    run(folder, "venv/bin/check-jsonschema", "--builtin-schema", "github-workflows", *workflows)
    # actionlint holds inputs and outputs against action.yml only where the Action is local.
    for workflow in workflows if folder != PROJECT else ():
        workflow.write_text(workflow.read_text().replace(PINNED, "./"))
        for name in ("action.yml", "Dockerfile"):
            shutil.copy(PROJECT / name, folder)
    run(folder, "conda/bin/actionlint", *workflows)


def test_what_we_ship():
    lint(PROJECT)
    run(PROJECT, "venv/bin/zizmor", "--offline", "action.yml")
    run(PROJECT, "venv/bin/check-jsonschema", "--builtin-schema", "github-actions", "action.yml")


@pytest.mark.parametrize("options", [[], ["--config", "shop/gate.yml", "--model", "local:small"]])
def test_what_init_writes(repo, options, monkeypatch):
    repo.commit({"shop/prompt.md": "Be kind."})
    assert repo.gate("init", "--action", PINNED, *options).returncode == 0
    lint(repo.path)

    description = TOOLS / "node_modules/@octokit/openapi/generated/api.github.com.json"
    monkeypatch.setenv("GITHUB_OPENAPI", str(description))
    github_openapi.description.cache_clear()
    rulesets = [json.loads(file.read_text()) for file in repo.path.glob(".github/rulesets/*")]
    route = ("POST", "/repos/{owner}/{repo}/rulesets", {})
    assert [github_openapi.violations(*route, ruleset) for ruleset in rulesets] == [[], []]
    assert github_openapi.violations(*route, rulesets[0] | {"enforcement": "on"})


@pytest.mark.parametrize("workflow", PRINTED.values(), ids=PRINTED)
def test_what_the_docs_print(repo, workflow):
    repo.write({".github/workflows/printed.yml": workflow.replace(UNPUBLISHED, PINNED)})
    lint(repo.path)


def test_a_misspelt_input_is_caught(repo):
    step = f"{PINNED}\n        with: {{confg: gate.yml}}"
    workflow = PRINTED["action-0"].replace(UNPUBLISHED, step)
    repo.write({".github/workflows/printed.yml": workflow})
    with pytest.raises(AssertionError, match="confg"):
        lint(repo.path)
