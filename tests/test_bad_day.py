"""Outages, signals and a full disk, through the command."""

import itertools
import json
import random
import resource
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

from tests.support import judge, routing
from tests.support.model_server import Raw
from tests.support.repo import clean_environment

KEY = "key-0123456789"
CUT_SHORT = Raw(200, '{"choices": [{"mess', {"Content-Length": 900, "Connection": "close"})
ERROR_IN_200 = Raw(200, {"error": {"code": 502, "message": "The upstream failed."}})
# The command itself, on a clock that runs a hundred times faster.
IMPATIENT = (
    "from gate.targets import lane\n"
    "for name in 'FIRST_PAUSE LONGEST_PAUSE OUTAGE_SECONDS RATE_LIMIT_SECONDS'.split():\n"
    "    setattr(lane, name, getattr(lane, name) / 100)\n"
    "from gate.cli.main import main; main()"
)


def start(repo, server, prompt=routing.HARMLESS, **model):
    config = routing.config(server, model=server.model(**model))
    routing.start(repo, server, {"gate.yml": config})
    repo.write({"prompt.md": prompt})


def launch(repo, *arguments, entry=("-m", "gate"), **more):
    command = [sys.executable, "-I", *entry, "run", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, cwd=repo.path, env=clean_environment(), **pipes, **more)


def finish(process):
    said = process.communicate(timeout=100)[0]
    assert "Traceback" not in said
    return process.returncode, " ".join(said.split())


def scores(result):
    return [(sample["draw"], sample["score"]) for sample in result["suites"][0]["samples"]]


@pytest.mark.parametrize("prompt", [routing.HARMLESS, routing.BROKEN], ids=["harmless", "broken"])
@pytest.mark.parametrize(
    "failures", [[Raw(500), Raw(529), Raw(None)], [ERROR_IN_200, CUT_SHORT, Raw(200, "")]]
)
def test_a_fifth_of_requests_failing_changes_nothing(repo, server, prompt, failures):
    start(repo, server, prompt)
    calm = routing.run(repo, "--no-cache", "--no-blame").result
    dice = random.Random(5)
    server.reply = lambda c: dice.choice(failures) if dice.random() < 0.2 else routing.route(c)

    rough = routing.run(repo, "--no-cache", "--no-blame").result

    assert (rough["verdict"], rough["reason"]) == (calm["verdict"], calm["reason"])
    assert scores(rough) == scores(calm)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Raw(429, {"error": {"type": "insufficient_quota"}}), "no quota"),
        (Raw(401, {"error": {"message": f"Incorrect API key: {KEY}"}}), "OPENAI_API_KEY"),
    ],
)
def test_a_spent_quota_or_a_wrong_key_ends_the_run_at_once(repo, server, failure, cause):
    start(repo, server)
    server.reply = lambda call: failure

    done = routing.run(repo, env={"OPENAI_API_KEY": KEY})

    assert (done.returncode, done.result["verdict"]) == (3, "inconclusive")
    assert cause in done.result["reason"]
    assert len(server.calls) <= 8
    assert KEY not in done.stdout + done.stderr + json.dumps(done.result)


def test_a_dead_endpoint_is_named(repo, server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        start(repo, server, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")

        code, said = finish(launch(repo, entry=("-c", IMPATIENT)))

    assert code == 3
    assert "connection refused" in said


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Raw(429), "rate-limited"),
        (ERROR_IN_200, "The upstream failed"),
        (CUT_SHORT, "ended before a whole reply"),
        (Raw(200, "x" * 2_100_000), "over 2 MB"),
    ],
    ids=["429", "error in a 200", "cut short", "giant"],
)
def test_a_failure_that_never_lifts_is_named(repo, server, failure, cause):
    start(repo, server)
    server.reply = lambda call: failure

    code, said = finish(launch(repo, entry=("-c", IMPATIENT)))

    assert code == 3
    assert cause in said


def test_a_reply_that_never_ends_is_given_up(repo, server):
    def trickle():
        while True:
            time.sleep(0.05)
            yield b" "

    start(repo, server, timeout=0.3)
    server.reply = lambda call: Raw(200, trickle())

    code, said = finish(launch(repo, entry=("-c", IMPATIENT)))

    assert code == 3
    assert "no complete reply within 0.3 seconds" in said


@pytest.mark.parametrize("share_of_bad_answers", [1, 0.4])
@pytest.mark.parametrize("failure", ["I would rather not say.", Raw(400)])
def test_a_judge_that_fails_on_bad_answers_hides_no_regression(
    repo, server, failure, share_of_bad_answers
):
    config = routing.config(server, judge=server.model("judge"), criteria=["accuracy"])
    routing.start(repo, server, {"gate.yml": config, "cases.jsonl": routing.cases(10)})
    repo.write({"prompt.md": routing.BROKEN})
    dice, numbers = random.Random(2), itertools.count()

    def reply(call):
        if judge.is_grading(call):
            return failure if "other" in judge.judged_answer(call) else judge.grades(call, 1)
        text = routing.route(call) if dice.random() < share_of_bad_answers else "fine"
        return f"{text} {next(numbers)}"

    server.reply = reply

    done = routing.run(repo)

    assert (done.returncode, done.result["verdict"]) == (3, "inconclusive")


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_loses_no_paid_answer_and_leaves_no_half_file(repo, server, sent):
    start(repo, server)
    whole_run = len(routing.run(repo, "--no-cache").result["suites"][0]["samples"])
    server.calls.clear()
    midway, over, report = threading.Event(), threading.Event(), repo.path.parent / "out" / "r.json"
    report.parent.mkdir()
    report.write_text("the last report")

    def reply(call):
        if len(server.calls) > 30:
            midway.set()
            over.wait()
        return routing.route(call)

    server.reply = reply
    process = launch(repo, "--concurrency", 1, "--json", report)
    assert midway.wait(60)
    process.send_signal(sent)
    code, _ = finish(process)
    over.set()

    assert code == (-9 if sent == signal.SIGKILL else 130)
    assert [file.read_text() for file in report.parent.iterdir()] == ["the last report"]
    resumed = routing.run(repo).result
    assert resumed["verdict"] == "pass"
    assert sum(spend["cached"] for spend in resumed["spend"].values()) == 30
    assert len(resumed["suites"][0]["samples"]) >= whole_run


@pytest.mark.parametrize(("prompt", "code"), [(routing.HARMLESS, 0), (routing.BROKEN, 1)])
def test_a_full_disk_costs_the_cache_and_the_files_but_not_the_verdict(repo, server, prompt, code):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    start(repo, server, prompt)
    report = repo.path.parent / "out" / "r.json"
    report.parent.mkdir()

    assert finish(launch(repo, preexec_fn=fill_disk))[0] == code

    code, said = finish(launch(repo, "--json", report, preexec_fn=fill_disk))
    assert code != 0
    assert "r.json" in said
    assert "PASS" in said or "FAIL" in said
    assert list(report.parent.iterdir()) == []
