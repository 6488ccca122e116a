"""Suites spread over jobs give one comment and one check."""

import json
import shutil

import pytest

from tests.support.github_project import (
    BROKEN,
    CASES,
    HARMLESS,
    PROMPT,
    conclusion,
    config,
    kinds,
    line_to_paste,
    propose,
    report,
    say,
)


@pytest.fixture(autouse=True)
def second_suite(hub, server):
    suites = config(server)["suites"]
    suites["sales"] = suites["support"] | {"prompt": "sales.md"}
    hub.push("main", {"gate.yml": {"suites": suites}, "sales.md": PROMPT})


def parts_of(hub, number, *names):
    return [hub.pull_request(number, suites=name).run() for name in names]


def merge(hub, number, parts):
    job = hub.pull_request(number)
    for index, part in enumerate(parts):
        shutil.copytree(
            part.workspace / part.outputs["report-dir"], job.temp / "parts" / str(index)
        )
    job.environment["INPUT_MERGE"] = str(job.temp / "parts")
    return job.run()


def test_the_parts_are_merged_and_can_be_signed_off(hub, server):
    number = propose(hub, {"prompt.md": HARMLESS, "sales.md": BROKEN})
    names = json.loads(hub.pull_request(number, list_suites="true").run().outputs["suites"])
    parts = parts_of(hub, number, *names)
    assert dict(zip(names, [part.exit_code for part in parts], strict=True)) == {
        "support": 0,
        "sales": 1,
    }
    assert (hub.checks, hub.comments) == ([], [])

    server.calls.clear()
    assert merge(hub, number, parts).exit_code == 1
    assert [check["conclusion"] for check in hub.checks] == ["failure"]
    assert "support" in report(hub, number)
    assert "sales" in report(hub, number)
    assert say(hub, number).exit_code == 0
    assert merge(hub, number, parts_of(hub, number, *names)).exit_code == 0
    assert server.calls == []


@pytest.mark.parametrize(("changed", "listed"), [("sales.md", ["sales"]), ("README.md", [])])
def test_an_unchanged_suite_needs_no_job(hub, changed, listed):
    number = propose(hub, {changed: HARMLESS})
    assert (
        json.loads(hub.pull_request(number, list_suites="true").run().outputs["suites"]) == listed
    )
    job = merge(hub, number, parts_of(hub, number, *listed))
    assert (job.exit_code, conclusion(hub, number)) == (0, "success")
    assert len(job.result["suites"]) == 2


@pytest.mark.parametrize("present", [(), ("support",)])
def test_a_missing_part_is_inconclusive(hub, present):
    number = propose(hub, {"prompt.md": HARMLESS, "sales.md": BROKEN})
    job = merge(hub, number, parts_of(hub, number, *present))
    assert (job.exit_code, conclusion(hub, number)) == (3, "failure")
    assert "missing_part" in kinds(job)


def test_parts_of_another_commit_do_not_count(hub):
    number = propose(hub, {"prompt.md": HARMLESS})
    parts = parts_of(hub, number, "support, sales")
    hub.push("topic-1", {"prompt.md": BROKEN})
    assert merge(hub, number, parts).exit_code == 3


def test_parts_of_another_gate_do_not_count(hub, server):
    hub.push("main", {"other.yml": config(server, {"prompt": "sales.md"})})
    number = propose(hub, {"prompt.md": BROKEN, "sales.md": HARMLESS})
    part = hub.pull_request(number, suites="support", config="other.yml").run()
    assert part.exit_code == 0
    assert (merge(hub, number, [part]).exit_code, conclusion(hub, number)) == (3, "failure")


def test_a_withdrawn_sign_off_does_not_live_on_in_the_parts(hub):
    number = propose(hub, {"prompt.md": BROKEN, "cases.jsonl": CASES[3:]})
    merge(hub, number, parts_of(hub, number, "support, sales"))
    hub.post(number, "maintainer", line_to_paste(hub, number))
    parts = parts_of(hub, number, "support, sales")
    assert parts[0].exit_code == 0
    hub.comments.pop()
    assert merge(hub, number, parts).exit_code == 1


def test_parts_are_not_read_from_the_checkout(hub):
    number = propose(hub, {"prompt.md": HARMLESS})
    assert hub.pull_request(number, merge="parts").run().exit_code == 2


def test_a_parts_bad_input_reaches_the_comment(hub):
    number = propose(hub, {"prompt.md": HARMLESS})
    assert merge(hub, number, parts_of(hub, number, "support", "sails")).exit_code == 2
    assert "sails" in report(hub, number)
