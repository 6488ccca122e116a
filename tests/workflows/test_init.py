"""`gate init`"""

import json
from contextlib import chdir

import jsonschema
import pytest
import yaml
from click.testing import CliRunner

from gate.cli.main import gate
from gate.workflows.init import github_files
from tests.support.github_hub import Hub
from tests.support.github_project import CHECK, KEY, RELEASE_CHECK, conclusion, config, propose

PROMPT = "You are the support assistant of {{ shop }}. Be kind.\n"
WORKFLOW = ".github/workflows/prompt-gate.yml"


def init(repo, *arguments, folder="."):
    with chdir(repo.path / folder):
        return CliRunner().invoke(gate, ["init", *arguments], catch_exceptions=False)


def files_of(repo):
    paths = (path for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(repo.path).as_posix(): path.read_bytes() for path in paths}


def required_check(files, name):
    rules = json.loads(files[f".github/rulesets/{name}.json"])["rules"]
    return rules[0]["parameters"]["required_status_checks"][0]["context"]


def test_from_a_prompt_to_a_gate_that_blocks(repo, server, tmp_path):
    repo.commit({"prompts/support.md": PROMPT, "README.md": "Hello"})
    outcome = init(repo, "--base-url", server.url, "--api-key-env", "MODEL_KEY", "--owner", "@a/b")
    assert outcome.exit_code == 0
    files = files_of(repo)
    jsonschema.validate(yaml.safe_load(files["gate.yml"]), json.loads(files["gate.schema.json"]))
    assert b"/.github/ @a/b\n" in files[".github/CODEOWNERS"]
    assert b"MODEL_KEY: ${{ secrets.MODEL_KEY }}" in files[WORKFLOW]
    assert required_check(files, "prompt-gate") == CHECK
    assert required_check(files, "prompt-gate-release") == RELEASE_CHECK

    server.reply = lambda call: "" if "silent" in call.system else "Glad to help."
    assert repo.gate("run", env={"MODEL_KEY": KEY}).returncode == 0
    with Hub(tmp_path / "hub") as hub:
        hub.secrets = {"MODEL_KEY": KEY}
        hub.push("main", {"prompts/support.md": PROMPT})
        first = propose(hub, files)
        hub.pull_request(first).run()
        assert conclusion(hub, first) == "success"
        hub.merge(first)
        second = propose(hub, {"prompts/support.md": PROMPT + "Stay silent.\n"})
        hub.pull_request(second).run()
        assert conclusion(hub, second) == "failure"


def test_nothing_is_overwritten(repo, server):
    own = {"gate.yml": config(server, release_branches=["stable/*"]), WORKFLOW: "Mine"}
    repo.commit(own | {"CODEOWNERS": "* @all", "other.md": "Hello"})
    before = files_of(repo)
    outcome = init(repo, "other.md", "--owner", "@me")
    after = files_of(repo)
    assert all(after[name] == before[name] for name in own)
    assert f"kept  {WORKFLOW}" in outcome.output
    assert "Add a suite for other.md" in outcome.output
    assert after["CODEOWNERS"].startswith(b"* @all\n#")
    assert after["CODEOWNERS"].endswith(b"/.github/ @me\n/CODEOWNERS @me\n")
    assert ".github/CODEOWNERS" not in after
    assert b"refs/heads/stable/*" in after[".github/rulesets/prompt-gate-release.json"]
    init(repo, "--owner", "@me")
    assert files_of(repo) == after


def test_prompts_of_every_kind_from_a_subfolder(repo):
    repo.commit(
        {
            "app/no.txt": "Translate: {{ input }}",
            "app/texts.py": 'GREETING = "Be warm."',
            "app/a b/提示.md": "你好",
            "app/skills/pdf/SKILL.md": "---\nname: pdf\ndescription: Reads PDF files.\n---\nRead.",
        }
    )
    prompts = ["no.txt", "texts.py#GREETING", "a b/提示.md", "skills/pdf"]
    assert init(repo, *prompts, "--config", "gate.yml", folder="app").exit_code == 0
    files = files_of(repo)
    assert list(yaml.safe_load(files["app/gate.yml"])["suites"]) == [
        "no",
        "greeting",
        "提示",
        "pdf",
    ]
    assert required_check(files, "prompt-gate-app") == "Prompt gate: app/gate.yml"
    assert b"config: app/gate.yml" in files[".github/workflows/prompt-gate-app-requests.yml"]
    assert repo.gate("lint", "--config", "app/gate.yml").returncode == 0


@pytest.mark.parametrize(
    ("files", "arguments", "said"),
    [
        ({}, [], "No file looks like a prompt"),
        ({"prompts/a.md": "A", "prompts/b.md": "B"}, [], "gate init prompts/a.md prompts/b.md"),
        ({}, ["missing.md"], "missing.md"),
        ({}, ["../outside.md"], "outside"),
        ({"prompt.md": "{% if"}, [], "prompt.md:1"),
        ({"prompt.md": "A"}, ["--model", "gpt"], "anthropic:"),
        ({"prompt.md": "A"}, ["--base-url", "nowhere"], "base_url"),
    ],
)
def test_bad_input_writes_nothing(repo, files, arguments, said):
    repo.commit(files)
    outcome = init(repo, *arguments)
    assert (outcome.exit_code, set(files_of(repo))) == (2, set(files))
    assert said in outcome.output


@pytest.mark.parametrize(
    ("url", "action"),
    [
        ("https://github.com/some/copy.git", "some/copy@abc"),
        ("ssh://git@github.com/some/copy", "some/copy@abc"),
        ("file:///tmp/copy", github_files.UNPUBLISHED),
    ],
)
def test_the_action_is_the_commit_that_was_installed(monkeypatch, url, action):
    origin = json.dumps({"url": url, "vcs_info": {"commit_id": "abc"}})
    monkeypatch.setattr(github_files.metadata.PathDistribution, "read_text", lambda *_: origin)
    assert github_files.installed_action() == action
