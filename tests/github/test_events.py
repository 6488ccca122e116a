"""Events outside pull requests, which report in the job and write no check."""

import pytest

from tests.support.github_project import BROKEN, CASES, HARMLESS, config, kinds
from tests.support.github_server import REPOSITORY


@pytest.fixture(autouse=True)
def nothing_is_posted(hub):
    yield
    assert (hub.checks, hub.bot_comments(1)) == ([], [])


def test_a_push_is_compared_with_the_commit_before_it(hub):
    before = hub.tip("main")
    hub.push("main", {"prompt.md": BROKEN})
    hub.push("main", {"README.md": "Hello"})
    job = hub.push_event("main", before).run()
    assert (job.exit_code, job.result["base"]["commit"]) == (1, before)
    assert "FAIL" in job.summary
    assert "/gate accept" not in job.summary


def test_a_new_branch_is_compared_with_where_it_left_the_default_branch(hub):
    start = hub.tip("main")
    hub.push("topic", {"prompt.md": BROKEN})
    hub.push("main", {"prompt.md": HARMLESS})
    job = hub.push_event("topic").run()
    assert (job.exit_code, job.result["base"]["commit"]) == (1, start)


def test_a_tag_is_compared_with_where_it_left_the_default_branch(hub):
    commit = hub.push("topic", {"prompt.md": BROKEN})
    job = hub.job("push", {"before": "0" * 40}, commit, "refs/tags/v1").run()
    assert (job.exit_code, job.result["base"]["commit"]) == (1, hub.tip("main"))


def test_a_repositorys_first_push_has_no_base(hub):
    job = hub.push_event("main").run()
    assert (job.exit_code, job.result["base"]) == (0, None)


def test_a_deleted_branch_needs_nothing(hub, server):
    job = hub.job("push", {"deleted": True, "before": hub.tip("main")}).run()
    assert (job.exit_code, server.calls) == (0, [])


@pytest.mark.parametrize("event", ["schedule", "workflow_dispatch"])
def test_without_a_base_floors_and_red_lines_decide(hub, server, event):
    hub.push("main", {"gate.yml": config(server, {"floor": 0.9})})
    assert hub.job(event, {}).run().exit_code == 0
    critical = [case | {"critical": True} for case in CASES]
    hub.push("main", {"prompt.md": BROKEN, "cases.jsonl": critical})
    job = hub.job(event, {}).run()
    assert job.exit_code == 1
    assert {"floor", "red_line"} <= kinds(job)


@pytest.mark.parametrize("spelling", ["v1", "old", "origin/old", "commit"])
def test_against_a_given_ref(hub, spelling):
    old = hub.push("old")
    hub.origin.git("tag", "-a", "-m", "Release", "v1")
    hub.push("main", {"prompt.md": BROKEN})
    job = hub.job("workflow_dispatch", {}, base=old if spelling == "commit" else spelling).run()
    assert (job.exit_code, job.result["base"]["commit"]) == (1, old)


def test_a_ref_that_does_not_exist(hub):
    job = hub.job("workflow_dispatch", {}, base="--upload-pack=nope").run()
    assert job.exit_code == 2
    assert "Name a branch" in job.summary


@pytest.mark.parametrize(("source", "verdict"), [(REPOSITORY, "pass"), ("stranger/demo", None)])
def test_a_workflow_run_of_a_branch(hub, source, verdict):
    run = {"event": "push", "head_sha": hub.push("topic"), "head_branch": "topic"}
    job = hub.job(
        "workflow_run", {"workflow_run": run | {"head_repository": {"full_name": source}}}
    )
    assert job.run().outputs.get("verdict") == verdict


def test_talk_and_closed_pull_requests_start_nothing(hub, server):
    hub.push("topic", {"prompt.md": BROKEN})
    number = hub.open_pull("topic")
    assert hub.issue_comment(hub.post(number, "maintainer", "Hello")).run().exit_code == 0
    hub.pulls[number]["state"] = "closed"
    command = hub.post(number, "maintainer", f"/gate evaluate {hub.head(number)}")
    assert hub.issue_comment(command).run().exit_code == 0
    assert server.calls == []


def test_outside_a_job_it_points_to_gate_run(repo):
    outcome = repo.gate("action")
    assert outcome.returncode == 2
    assert "gate run" in outcome.stderr
