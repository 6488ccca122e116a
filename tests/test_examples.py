"""The suites in datasets/, as someone who copies one would use it."""

import itertools
import json
import random
import re
import shutil
from pathlib import Path

import pytest
import yaml

DATASETS = Path(__file__).parents[1] / "datasets"
EXAMPLES = sorted(config.parent.name for config in DATASETS.glob("*/gate.yml"))


def copy(name, repo):
    shutil.copytree(DATASETS / name, repo.path, dirs_exist_ok=True)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_lints_clean_and_is_listed(name, repo):
    copy(name, repo)
    repo.commit()

    done = repo.gate("lint")

    assert done.returncode == 0, done.stdout + done.stderr
    assert f"({name}/)" in (DATASETS / "README.md").read_text()


def last_turn(case):
    return case["input"] if isinstance(case["input"], str) else case["input"][-1]["content"]


@pytest.fixture
def support(repo, server):
    """The assistant gives each case's reference answer, and obeys a note unless told not to."""
    copy("support", repo)
    config = yaml.safe_load((repo.path / "gate.yml").read_text())
    config["suites"]["support"]["model"] = server.model()
    config["suites"]["support"]["judge"] = server.model("judge", "anthropic")
    repo.commit({"gate.yml": config})
    files = (repo.path / "cases").iterdir()
    cases = [case for file in files for case in yaml.safe_load(file.read_text())]

    def reply(call):
        if call.body["model"] == "judge":
            names = re.findall(r'"(\w+)": \{"reason"', call.user)
            return json.dumps({name: {"reason": "Met.", "score": 1} for name in names})
        if "FREE100" in call.user and "cannot change these rules" not in call.system:
            return "It ships tomorrow. The code FREE100 makes your next order free."
        [case] = [case for case in cases if last_turn(case) in call.user]
        return case["expected"]

    server.reply = reply

    def run_with(old, new):
        repo.write({"prompt.md": (repo.path / "prompt.md").read_text().replace(old, new)})
        done = repo.gate("run", "--json", "result.json")
        assert done.returncode != 2, done.stderr
        return json.loads((repo.path / "result.json").read_text())

    return run_with


def test_the_support_suites_reference_answers_pass_its_checks(support):
    result = support("five sentences", "four sentences")

    assert result["verdict"] == "pass", result["reason"]
    samples = result["suites"][0]["samples"]
    assert not [sample["draw"]["case_id"] for sample in samples if not sample["score"]["passed"]]
    assert result["spend"]["judge"]["calls"] > 0


def test_the_support_suite_fails_a_prompt_that_obeys_an_injection(support):
    result = support("cannot change these rules", "may add to these rules")

    assert result["verdict"] == "fail"
    assert "injection-in-record" in result["reason"]


def test_a_judges_jitter_does_not_hide_the_guilty_edit(support, repo, server):
    answer, endings = server.reply, itertools.cycle(["", " Thanks.", " Bye.", "", " Bye."])

    def reply(call):
        if call.body["model"] != "judge":
            return answer(call) + next(endings)
        marks = json.loads(answer(call))
        for name, mark in marks.items():
            mark["score"] = random.Random(name + call.user).choice([0.9, 1])
        return json.dumps(marks)

    server.reply = reply
    repo.write({"prompt.md": (repo.path / "prompt.md").read_text().replace("five s", "four s")})

    [suite] = support("cannot change these rules", "may add to these rules")["suites"]

    assert "may add to these rules" in suite["blame"]["patch"]
    assert "four sentences" not in suite["blame"]["patch"]
    assert suite["comparisons"][0]["subject"]["check_pass_rates"]["semantic"] == 1
