"""GitHub, the runner or the gate itself fails: nothing is posted twice or left pending."""

import shutil
import signal
import threading
import time

import pytest

from gate.github import client, judging
from tests.support.github_project import (
    BROKEN,
    HARMLESS,
    conclusion,
    propose,
    report,
    route,
    say,
)
from tests.support.github_server import Fault


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(client, "sleep", asked.append)
    return asked


@pytest.mark.parametrize("status", [502, None])
@pytest.mark.parametrize("applied", [True, False])
def test_a_failed_write_is_not_made_twice(hub, status, applied):
    hub.faults += [
        Fault("POST", "/comments", status, applied=applied),
        Fault("POST", "/check-runs", status, applied=applied),
        Fault("PATCH", "/check-runs", status, applied=applied),
        Fault("GET", "/comments", status, times=2),
    ]
    number = propose(hub, {"prompt.md": BROKEN})
    assert hub.pull_request(number).run().exit_code == 1
    assert len(hub.comments) == 1
    assert [check["conclusion"] for check in hub.checks] == ["failure"]


@pytest.mark.parametrize("status", [403, 429])
def test_a_rate_limit_is_waited_out(hub, waits, status):
    hub.faults.append(Fault("POST", "/comments", status, times=2, headers={"Retry-After": "7"}))
    hub.pull_request(propose(hub, {"prompt.md": HARMLESS})).run()
    assert (len(hub.comments), waits) == (1, [7, 7])


def test_a_limit_that_lifts_in_an_hour_is_not_waited_for(hub, waits):
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3600)}
    hub.faults.append(Fault("*", "", 403, times=99, headers=headers))
    job = hub.pull_request(propose(hub, {"prompt.md": BROKEN})).run()
    assert (job.exit_code, waits) == (1, [])
    assert "FAIL" in job.summary


def test_comments_that_cannot_be_listed_get_no_second_one(hub):
    number = propose(hub, {"prompt.md": HARMLESS})
    hub.pull_request(number).run()
    hub.faults.append(Fault("GET", "/comments", times=99))
    assert hub.pull_request(number).run().exit_code == 0
    assert len(hub.comments) == 1


def test_earlier_reports_that_cannot_be_read_are_not_drawn_again(hub, server):
    number = propose(hub, {"prompt.md": BROKEN})
    hub.pull_request(number).run()
    server.calls.clear()
    hub.push("topic-1", {"README.md": "Unrelated"})
    hub.faults.append(Fault("GET", "/check-runs", times=99))
    assert hub.pull_request(number).run().exit_code == 3
    assert conclusion(hub, number) == "failure"
    hub.faults.clear()
    assert hub.pull_request(number).run().exit_code == 1
    assert server.calls == []


def test_a_check_whose_annotations_are_refused_is_closed_without_them(hub):
    hub.faults.append(Fault("PATCH", "/check-runs", 422))
    number = propose(hub, {"prompt.md": BROKEN})
    hub.pull_request(number).run()
    assert conclusion(hub, number) == "failure"


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_the_check(hub, server, sent):
    asked, released = threading.Event(), threading.Event()
    server.reply = lambda call: asked.set() or (released.wait(30) and route(call))
    number = propose(hub, {"prompt.md": HARMLESS})
    job = hub.pull_request(number)
    process = job.start()
    assert asked.wait(60)
    process.send_signal(sent)
    job.finish(process)
    released.set()
    assert (job.exit_code, conclusion(hub, number)) == (130, "cancelled")
    assert "Traceback" not in job.log


def test_after_a_kill_the_next_run_takes_over_the_check(hub, server):
    number = propose(hub, {"prompt.md": HARMLESS})
    job = hub.pull_request(number)
    server.reply = lambda call: process.kill() or route(call)
    process = job.start()
    job.finish(process)
    assert [check["status"] for check in hub.checks] == ["in_progress"]
    server.reply = route
    hub.pull_request(number).run()
    assert (conclusion(hub, number), len(hub.comments)) == ("success", 1)


def test_a_crash_closes_the_check_and_loses_no_earlier_report(hub, monkeypatch):
    number = propose(hub, {"prompt.md": BROKEN})
    fingerprint = hub.pull_request(number).run().outputs["fingerprint"]
    hub.push("topic-1", {"README.md": "Unrelated"})
    with monkeypatch.context() as patch:
        patch.setattr(judging, "scope_change", lambda change: 1 / 0)
        job = hub.pull_request(number).run()
    assert (job.exit_code, conclusion(hub, number)) == (3, "failure")
    assert "crashed" in report(hub, number)
    assert say(hub, number, f"/gate accept {fingerprint} Known").exit_code == 0


def test_bad_config_closes_the_check_and_names_the_line(hub):
    number = propose(
        hub, {"gate.yml": hub.origin.git("show", "main:gate.yml").replace("prompt:", "promt:")}
    )
    job = hub.pull_request(number).run()
    assert (job.exit_code, conclusion(hub, number)) == (2, "failure")
    assert "file=gate.yml,line=3::" in job.log
    assert "promt" in report(hub, number)


def test_a_missing_checkout_is_named(hub):
    job = hub.pull_request(propose(hub, {"prompt.md": HARMLESS}))
    shutil.rmtree(job.workspace / ".git")
    assert job.run().exit_code == 2
    assert "actions/checkout" in job.summary


@pytest.mark.parametrize("bad", [{"mode": "fast"}, {"concurrency": "0"}, {"all": "yes"}])
def test_a_bad_input_closes_the_check(hub, bad):
    number = propose(hub, {"prompt.md": HARMLESS})
    assert hub.pull_request(number, **bad).run().exit_code == 2
    assert conclusion(hub, number) == "failure"
    assert next(iter(bad)) in report(hub, number)


@pytest.mark.parametrize(
    ("prompt", "closed", "exit_code"), [(BROKEN, "failure", 1), (HARMLESS, "success", 3)]
)
def test_on_a_full_disk_the_verdict_still_reaches_github(hub, prompt, closed, exit_code):
    number = propose(hub, {"prompt.md": prompt})
    job = hub.pull_request(number, report_dir="/dev/full/reports")
    job.environment |= {"GITHUB_OUTPUT": "/dev/full", "GITHUB_STEP_SUMMARY": "/dev/full"}
    job.environment["RUNNER_TEMP"] = "/dev/full"
    assert (job.run().exit_code, conclusion(hub, number)) == (exit_code, closed)
    assert "No space left" in job.log
    assert len(hub.comments) == 1
