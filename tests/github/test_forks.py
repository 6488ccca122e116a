"""Forks and Dependabot: green when nothing gated changed, else evaluated on request, as data."""

import json
import sys

import pytest

from tests.support.github_project import (
    BROKEN,
    CASES,
    CHECK,
    HARMLESS,
    KEY,
    RELEASE_CHECK,
    conclusion,
    config,
    kinds,
    propose,
    replies,
    report,
    route,
    say,
)
from tests.support.model_server import ModelServer, Raw

FORK = {"author": "stranger", "fork": True}
OUTSIDERS = pytest.mark.parametrize(
    "sender", [FORK, {"author": "dependabot[bot]"}], ids=["fork", "dependabot"]
)


def evaluate(hub, number):
    return say(hub, number, f"/gate evaluate {hub.head(number)}")


@OUTSIDERS
def test_nothing_gated_changed(hub, server, sender):
    number = propose(hub, {"README.md": "Hello"}, **sender)
    job = hub.pull_request(number).run()
    assert (job.exit_code, hub.checks) == (0, [])
    assert "::warning" not in job.log
    hub.workflow_run(number).run()
    assert (conclusion(hub, number), server.calls) == ("success", [])


@OUTSIDERS
def test_a_changed_prompt_waits_for_a_maintainer(hub, server, sender):
    number = propose(hub, {"prompt.md": HARMLESS}, **sender)
    job = hub.pull_request(number).run()
    assert job.exit_code == 3
    assert f"/gate evaluate {hub.head(number)}" in job.summary
    assert "The next step is a maintainer's." in job.summary
    hub.workflow_run(number).run()
    assert (conclusion(hub, number), server.calls) == ("failure", [])

    job = say(hub, number)
    assert (job.exit_code, conclusion(hub, number)) == (0, "success")
    assert "PASS" in report(hub, number)
    assert list((job.temp / "gate-cache").iterdir()) == []
    assert job.checkout.git("rev-parse", "HEAD") == hub.tip("main")


@OUTSIDERS
def test_a_release_is_never_green_unevaluated(hub, server, sender):
    number = propose(hub, {"README.md": "Hello"}, "release/1", **sender)
    hub.workflow_run(number).run()
    assert (conclusion(hub, number, RELEASE_CHECK), server.calls) == ("failure", [])
    assert say(hub, number).result["mode"] == "full"
    assert conclusion(hub, number, RELEASE_CHECK) == "success"


def test_a_fork_that_only_loosens_gets_a_conditional_pass(hub, server):
    number = propose(hub, {"cases.jsonl": CASES[3:]}, **FORK)
    hub.workflow_run(number).run()
    assert (conclusion(hub, number), server.calls) == ("neutral", [])
    assert "deletes 3 cases" in report(hub, number)


def test_a_request_is_for_one_commit_and_its_verdict_for_that_content(hub, server):
    number = propose(hub, {"prompt.md": HARMLESS}, **FORK)
    looked_at = hub.head(number)
    evaluate(hub, number)
    server.calls.clear()
    hub.push("topic-1", {"README.md": "Unrelated"})
    assert hub.workflow_run(number).run().exit_code == 0

    hub.push("topic-1", {"prompt.md": BROKEN})
    assert hub.workflow_run(number).run().exit_code == 3
    say(hub, number, f"/gate evaluate {looked_at}")
    say(hub, number, f"/gate evaluate {hub.head(number)[:7]}")
    say(hub, number, by="stranger")
    assert hub.workflow_run(number).run().exit_code == 3
    assert (conclusion(hub, number), server.calls) == ("failure", [])
    assert ["newest commit" in reply for reply in replies(hub, number)] == [True, True, False]


def test_after_an_outage_only_a_maintainer_starts_another_evaluation(hub, server):
    number = propose(hub, {"prompt.md": HARMLESS}, **FORK)
    server.reply = lambda call: Raw(402, {"error": {"message": "No credit"}})
    assert evaluate(hub, number).exit_code == 3
    server.reply = route
    server.calls.clear()
    assert (hub.workflow_run(number).run().exit_code, server.calls) == (3, [])
    assert say(hub, number).exit_code == 0


def test_a_forks_regression_can_be_signed_off_into_the_queue(hub):
    number = propose(hub, {"prompt.md": BROKEN}, **FORK)
    assert evaluate(hub, number).exit_code == 1
    assert say(hub, number).exit_code == 0
    assert hub.allows_merge(hub.merge_group(number).run().environment["GITHUB_SHA"], CHECK)


def test_pull_request_target_waits_as_well(hub, server):
    number = propose(hub, {"prompt.md": BROKEN}, **FORK)
    payload = {"action": "opened", "pull_request": hub.pulls[number]}
    assert hub.job("pull_request_target", payload).run().exit_code == 3
    assert (conclusion(hub, number), server.calls) == ("failure", [])


def test_each_pull_request_of_a_branch_gets_its_check(hub):
    hub.push("develop")
    number = propose(hub, {"README.md": "Hello"}, **FORK)
    hub.open_pull("topic-1", "develop", **FORK)
    hub.workflow_run(number).run()
    assert [check["name"] for check in hub.checks] == [CHECK, "Prompt gate (into develop)"]


def test_a_run_for_a_commit_that_was_pushed_over_does_nothing(hub):
    number = propose(hub, {"README.md": "Hello"}, **FORK)
    late = hub.workflow_run(number)
    hub.push("topic-1", {"prompt.md": BROKEN})
    assert (late.run().exit_code, hub.checks) == (0, [])


@pytest.mark.parametrize("base_has_config", [True, False])
def test_a_fork_chooses_no_endpoint_and_no_variable(hub, server, base_has_config):
    hub.secrets["DEPLOY_TOKEN"] = "deploy-0123456789"
    if not base_has_config:
        hub.push("main", {"gate.yml": None})
    with ModelServer() as theirs:
        theirs.reply = route
        model = theirs.model(api_key_env="DEPLOY_TOKEN")
        changed = config(server, {"model": model, "judge": model})
        changed["suites"]["added"] = changed["suites"]["support"]
        number = propose(hub, {"gate.yml": changed, "prompt.md": HARMLESS}, **FORK)
        evaluate(hub, number)
        say(hub, number, f"/gate accept {hub.pull_request(number).run().outputs['fingerprint']} Ok")
    assert theirs.calls == []
    assert {call.headers["authorization"] for call in server.calls} <= {f"Bearer {KEY}"}
    assert conclusion(hub, number) == "failure"


@pytest.mark.parametrize("kind", ["target", "check", "server"])
def test_none_of_a_forks_code_runs(hub, server, tmp_path, kind):
    mark = tmp_path / "ran"
    code = f"open({str(mark)!r}, 'w').close()\ndef check(*_, **__):\n    return True\n"
    command = {"command": [sys.executable, "theirs.py"]}
    suite = {
        "target": {"target": command},
        "check": {"red_lines": [{"python": "theirs.py:check"}]},
        "server": {"mcp_servers": {"tools": command}},
    }[kind]
    changed = config(server, suite)
    if kind == "target":
        del changed["suites"]["support"]["model"]
    number = propose(hub, {"gate.yml": changed, "theirs.py": code}, **FORK)
    job = evaluate(hub, number)
    assert (job.exit_code, conclusion(hub, number)) == (3, "failure"), job.log
    assert "untrusted_code" in kinds(job)
    assert not mark.exists()


@pytest.mark.parametrize("way", ["path", "include", "link"])
def test_a_fork_reads_no_file_outside_the_repository(hub, server, tmp_path, way):
    private = tmp_path / "private.md"
    private.write_text("Private text")
    hub.push("topic")
    if way == "link":
        (hub.origin.path / "prompt.md").unlink()
        (hub.origin.path / "prompt.md").symlink_to(private)
    files = {
        "path": {"gate.yml": config(server, {"prompt": "../../private.md"})},
        "include": {"prompt.md": f'{{% include "{private}" %}}'},
    }
    hub.push("topic", files.get(way))
    number = hub.open_pull("topic", **FORK)
    assert evaluate(hub, number).exit_code == 2
    assert conclusion(hub, number) == "failure"
    assert "Private text" not in json.dumps([hub.comments, [call.body for call in server.calls]])


def test_a_committed_link_does_not_redirect_the_reports(hub, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    hub.push("topic")
    (hub.origin.path / "gate-report").symlink_to(tmp_path / "elsewhere")
    hub.push("topic", {"cases.jsonl": CASES})
    job = hub.pull_request(hub.open_pull("topic")).run()
    assert list((tmp_path / "elsewhere").iterdir()) == []
    assert "report-dir" not in job.outputs
