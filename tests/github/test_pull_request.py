"""A pull request gets a verdict, a comment and a check."""

import json
import re
import shutil

import pytest

from tests.support.github_hub import Hub
from tests.support.github_project import (
    BROKEN,
    CASES,
    CHECK,
    HARMLESS,
    KEY,
    PROMPT,
    conclusion,
    config,
    line_to_paste,
    propose,
    report,
    route,
    say,
    seed,
)
from tests.support.github_server import READ_ONLY_TOKEN, TOKEN, Fault


def test_two_pushes_leave_one_comment_and_a_check_each(hub):
    number = propose(hub, {"prompt.md": BROKEN})
    first = hub.head(number)
    job = hub.pull_request(number, "opened")
    job.finish(job.start())
    assert job.exit_code == 1, job.log
    assert "FAIL" in report(hub, number)
    assert "refunds" in hub.latest_check(first, CHECK)["output"]["title"]

    hub.push("topic-1", {"prompt.md": HARMLESS})
    assert hub.pull_request(number).run().exit_code == 0
    assert "PASS" in report(hub, number)
    found = [(check["head_sha"], check["status"], check["conclusion"]) for check in hub.checks]
    assert found == [(first, "completed", "failure"), (hub.head(number), "completed", "success")]


def test_the_check_is_open_while_the_models_answer(hub, server):
    seen = set()
    server.reply = lambda call: seen.add(hub.checks[0]["status"]) or route(call)
    hub.pull_request(propose(hub, {"prompt.md": HARMLESS})).run()
    assert seen == {"in_progress"}


def test_outputs_summary_reports_and_annotations(hub):
    number = propose(hub, {"prompt.md": BROKEN.replace("Route the", "Route each")})
    job = hub.pull_request(number).run()
    outputs = job.outputs
    assert (outputs["verdict"], outputs["signed-off"]) == ("fail", "false")
    assert outputs["fingerprint"] in report(hub, number)
    refunds = json.loads(outputs["scores"])["support"]["categories"]["refunds"]
    assert refunds == {"baseline": 1, "candidate": 0, "change": -1}
    for kind in ("json", "markdown", "html", "junit"):
        assert outputs[f"{kind}-report"].startswith(outputs["report-dir"] + "/")
        assert "refunds" in (job.workspace / outputs[f"{kind}-report"]).read_text()
    assert outputs["report-dir"] == "gate-report"
    assert job.summary in report(hub, number)
    (annotation,) = hub.checks[0]["annotations"]
    assert (annotation["path"], annotation["start_line"]) == ("prompt.md", 2)


def test_the_comment_has_its_parts_in_the_order_that_a_reviewer_needs(hub, server):
    cases = [case | {"critical": case["id"] == "delivery-0"} for case in CASES]
    hub.push(
        "main", {"prompt.md": PROMPT.replace("Know delivery.", "Hurry."), "cases.jsonl": cases}
    )
    number = propose(hub, {"prompt.md": BROKEN})
    hub.pull_request(number).run()
    parts = [
        "FAIL",
        'Category "refunds" fell 100 points',
        "| refunds | 3 | 100% | 0% | **−100** (−100 to",
        "exact checks 50% → 50%",
        "none crossed (1 critical case)",
        "Stability",
        "Cases that broke (3)",
        "Baseline  │ refunds",
        "Candidate │ other",
        'Failed check: equals "refunds"',
        "Cases that were mended (3)",
        "The worst cases",
        "Calls, cost and time",
        "Reproduce it locally",
        hub.tip("main")[:7],
        hub.head(number)[:7],
    ]
    assert re.search(".*".join(map(re.escape, parts)), report(hub, number), re.S)


@pytest.mark.parametrize("base", ["main", "release/1"])
def test_the_comments_command_reproduces_it_in_a_clone(hub, repo, base):
    number = propose(hub, {"prompt.md": BROKEN}, base)
    fingerprint = hub.pull_request(number).run().outputs["fingerprint"]
    repo.git("remote", "add", "origin", hub.origin.path)
    repo.git("fetch", "origin")
    repo.git("switch", "topic-1")
    arguments = re.search(r"^gate (run .*)", report(hub, number), re.M)[1].split()
    done = repo.gate(*arguments, env=hub.secrets)
    assert done.returncode == 1, done.stdout + done.stderr
    assert fingerprint in done.stdout


def test_a_renamed_prompt_and_its_include_are_compared_with_the_bases(hub, server):
    hub.push("main", {"prompt.md": '{% include "rules.md" %}', "rules.md": PROMPT})
    moved = {"prompt.md": None, "new.md": '{% include "rules.md" %}', "rules.md": BROKEN}
    number = propose(hub, moved | {"gate.yml": config(server, {"prompt": "new.md"})})
    assert hub.pull_request(number).run().exit_code == 1
    assert [note["path"] for note in hub.checks[0]["annotations"]] == ["rules.md"]


def test_a_program_runs_from_each_sides_commit_without_the_token(hub):
    def program(expression):
        return {"app.py": f"import os\ndef answer(text):\n    return {expression}\n"}

    suite = {"target": {"python": "app.py:answer"}, "dataset": "cases.jsonl"}
    hub.push("main", {"gate.yml": {"suites": {"app": suite}}, **program("text.split()[0]")})
    number = propose(hub, program(f"str({TOKEN!r} in os.environ.values())"))
    job = hub.pull_request(number, concurrency=1).run()
    assert (job.exit_code, conclusion(hub, number)) == (1, "failure")
    texts = {sample["answer"]["text"] for sample in job.result["suites"][0]["samples"]}
    assert texts == {"refunds", "delivery", "False"}


def test_annotations_follow_the_head_where_the_base_has_moved_the_lines(hub):
    number = propose(hub, {"prompt.md": HARMLESS.replace("Know delivery.", "Guess.")})
    hub.push(
        "main", {"prompt.md": "One.\nTwo.\n" + hub.origin.git("show", "main:prompt.md") + "\n"}
    )
    hub.pull_request(number).run()
    assert [note["start_line"] for note in hub.checks[0]["annotations"]] == [4]


def test_the_base_is_the_commit_that_was_merged_into(hub, server):
    number = propose(hub, {"README.md": "Hello"})
    moved = hub.push("main", {"prompt.md": BROKEN})
    assert hub.pulls[number]["base"]["sha"] != moved
    job = hub.pull_request(number).run()
    assert (job.exit_code, job.result["base"]["commit"]) == (0, moved)
    assert job.result["head"]["commit"] == hub.head(number)


def test_nothing_gated_changed(hub, server):
    number = propose(hub, {"README.md": "Hello"})
    assert hub.pull_request(number).run().exit_code == 0
    assert conclusion(hub, number) == "success"
    assert (server.calls, hub.comments) == ([], [])


def test_a_base_that_cannot_be_fetched_is_inconclusive(hub):
    number = propose(hub, {"prompt.md": HARMLESS})
    job = hub.pull_request(number)
    job.checkout.git("remote", "set-url", "origin", str(job.temp / "nowhere"))
    assert job.run().exit_code == 3
    assert conclusion(hub, number) == "failure"


def test_the_cache_under_runner_temp_spares_the_baseline(hub, server):
    first = hub.pull_request(propose(hub, {"prompt.md": BROKEN})).run()
    second = hub.pull_request(propose(hub, {"prompt.md": HARMLESS}))
    shutil.copytree(first.temp / "gate-cache", second.temp / "gate-cache")
    spend = second.run().result["spend"]
    assert spend["baseline"]["cached"] >= len(CASES)
    assert first.result["spend"]["baseline"]["cached"] == 0


def test_report_only_is_neutral(hub, server):
    hub.push("main", {"gate.yml": config(server, enforce=False)})
    number = propose(hub, {"prompt.md": BROKEN})
    job = hub.pull_request(number).run()
    assert (job.exit_code, job.outputs["verdict"]) == (0, "fail")
    assert conclusion(hub, number) == "neutral"


def test_a_refused_comment_and_check_leave_the_summary_and_exit_code(hub):
    job = hub.pull_request(propose(hub, {"prompt.md": BROKEN}), github_token=READ_ONLY_TOKEN).run()
    assert (job.exit_code, hub.checks, hub.comments) == (1, [], [])
    assert "FAIL" in job.summary
    assert "`checks: write`" in job.log
    assert "`pull-requests: write`" in job.log


def test_the_comment_is_found_on_a_later_page_and_a_copy_is_left_alone(hub):
    number = propose(hub, {"prompt.md": BROKEN})
    for n in range(130):
        hub.post(number, "someone", f"Remark {n}")
    hub.pull_request(number).run()
    copied = hub.post(number, "someone", report(hub, number))
    hub.comments.insert(0, hub.comments.pop())
    hub.push("topic-1", {"prompt.md": HARMLESS})
    hub.pull_request(number).run()
    assert "PASS" in report(hub, number)
    assert "FAIL" in copied["body"]


@pytest.mark.parametrize("can_look_up", [True, False])
def test_an_older_commits_run_keeps_off_the_newer_comment(hub, can_look_up):
    number = propose(hub, {"prompt.md": HARMLESS})
    older, older_head = hub.pull_request(number), hub.head(number)
    hub.push("topic-1", {"prompt.md": BROKEN})
    hub.pull_request(number).run()
    if not can_look_up:
        hub.faults.append(Fault("GET", "/pulls/1", status=404, times=9))
    assert older.run().exit_code == 0
    assert "FAIL" in report(hub, number)
    assert hub.allows_merge(older_head, CHECK)
    assert conclusion(hub, number) == "failure"


def test_enterprise_server(tmp_path, server):
    with Hub(tmp_path, prefix="/api/v3") as hub:
        seed(hub, server)
        number = propose(hub, {"prompt.md": BROKEN})
        assert hub.pull_request(number).run().exit_code == 1
        assert conclusion(hub, number) == "failure"
        assert f"{hub.site}/octo/demo/actions/runs/" in report(hub, number)
        hub.post(number, "maintainer", line_to_paste(hub, number))["updated_at"] = hub.now()
        assert hub.pull_request(number).run().exit_code == 0


def test_two_gates_in_one_repository_keep_apart(hub, server):
    files = {"gate.yml": config(server), "prompt.md": HARMLESS, "cases.jsonl": CASES}
    hub.push("main", {f"shop/{name}": content for name, content in files.items()})
    number = propose(hub, {"prompt.md": BROKEN, "shop/prompt.md": HARMLESS + "Thanks.\n"})
    hub.pull_request(number).run()
    hub.pull_request(number, config="shop/gate.yml").run()
    assert conclusion(hub, number) == "failure"
    assert conclusion(hub, number, "Prompt gate: shop/gate.yml") == "success"
    assert len(hub.bot_comments(number)) == 2


def test_two_thousand_failing_cases_fit_and_can_be_signed_off(hub, server):
    rows = [{"input": f"refunds {n} {'很长' * 20}", "expected": "refunds"} for n in range(2000)]
    # The cap leaves just enough after the full runs to confirm the drop.
    capped = config(server, blame_calls=0, caps={"calls": 6200})
    hub.push("main", {"cases.jsonl": rows, "gate.yml": capped})
    number = propose(hub, {"prompt.md": BROKEN})
    assert hub.pull_request(number).run().exit_code == 1
    assert "Cases that broke (2,000)" in report(hub, number)
    server.calls.clear()
    assert say(hub, number).exit_code == 0
    assert server.calls == []
    assert "signed off" in report(hub, number)


def test_keys_and_the_token_are_masked_everywhere(hub, server):
    server.reply = lambda call: route(call).replace("other", f"{KEY} {TOKEN}")
    number = propose(hub, {"prompt.md": BROKEN})
    job = hub.pull_request(number).run()
    assert "masked secret" in report(hub, number)
    files = [*(job.workspace / "gate-report").iterdir(), *job.temp.rglob("*.sqlite*")]
    assert len(files) > 4
    texts = [job.log, job.summary, json.dumps([hub.checks, hub.comments, job.outputs])]
    texts += [file.read_bytes().decode(errors="replace") for file in files]
    assert not [text for text in texts if KEY in text or TOKEN in text]
