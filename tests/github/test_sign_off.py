"""`/gate accept`"""

import re

import pytest

from gate.github import abridging
from gate.github.commands import read_command
from gate.github.payloads import Comment, User
from tests.support.github_project import (
    BROKEN,
    CHECK,
    HARMLESS,
    PROMPT,
    RELEASE_CHECK,
    conclusion,
    config,
    line_to_paste,
    propose,
    replies,
    report,
    route,
    say,
)
from tests.support.github_server import BOT, Fault
from tests.support.model_server import Raw


@pytest.fixture
def failed(hub, server):
    number = propose(hub, {"prompt.md": BROKEN})
    assert hub.pull_request(number).run().exit_code == 1
    server.calls.clear()
    return number


def test_the_line_turns_the_check_with_no_call_and_is_recorded(hub, server, failed):
    job = say(hub, failed)
    assert (job.exit_code, job.outputs["signed-off"], server.calls) == (0, "true", [])
    assert conclusion(hub, failed) == "success"
    assert "`maintainer`" in report(hub, failed)
    assert "Intended; cases follow by Friday" in report(hub, failed)
    assert replies(hub, failed) == []


def test_a_result_too_large_to_keep_whole_still_shows_its_cases(hub, monkeypatch):
    monkeypatch.setattr(abridging, "_MOST_SAMPLES", 0)
    number = propose(hub, {"prompt.md": BROKEN})
    whole = hub.pull_request(number).run().result["suites"][0]
    cases = re.search(r"Cases that broke.*?</details>", report(hub, number), re.S)[0]
    kept = say(hub, number).result["suites"][0]
    assert len(kept["samples"]) < len(whole["samples"])
    assert cases in report(hub, number)


def test_it_survives_unrelated_pushes_and_lapses_with_the_prompt(hub, server, failed):
    say(hub, failed)
    hub.push("main", {"NEWS.md": "Unrelated"})
    hub.push("topic-1", {"README.md": "Unrelated"})
    assert hub.pull_request(failed).run().exit_code == 0
    assert (conclusion(hub, failed), server.calls) == ("success", [])
    hub.push("topic-1", {"prompt.md": BROKEN + "More.\n"})
    assert hub.pull_request(failed).run().exit_code == 1


@pytest.mark.parametrize(("base", "name"), [("main", CHECK), ("release/1", RELEASE_CHECK)])
def test_it_carries_into_the_merge_queue_and_onto_the_branch(hub, base, name):
    number = propose(hub, {"prompt.md": BROKEN}, base)
    hub.pull_request(number).run()
    queued = hub.merge_group(number).run()
    assert not hub.allows_merge(queued.environment["GITHUB_SHA"], name)
    say(hub, number)
    before = hub.push(base, {"NEWS.md": "Unrelated"})
    queued = hub.merge_group(number).run()
    assert queued.exit_code == 0
    assert hub.allows_merge(queued.environment["GITHUB_SHA"], name)
    hub.merge(number)
    assert hub.push_event(base, before).run().outputs["signed-off"] == "true"


def test_each_refusal_is_explained_once_and_costs_no_call(hub, server, failed):
    line = line_to_paste(hub, failed)
    bare = " ".join(line.split()[:3])
    for body, by, why in [
        (line, "stranger", "write access"),
        (bare, "maintainer", "needs a reason"),
        (f"{bare} <reason and fix date>", "maintainer", "needs a reason"),
        ("/gate accept 0123 Fine", "maintainer", "No report"),
        ("/gate approve", "maintainer", "The commands are"),
    ]:
        comment = hub.post(failed, by, body)
        count = len(replies(hub, failed))
        hub.issue_comment(comment).run()
        hub.issue_comment(comment).run()
        (reply,) = replies(hub, failed)[count:]
        assert why in reply
        assert f"@{by}," in reply
    assert hub.pull_request(failed).run().exit_code == 1
    assert server.calls == []


def test_an_edited_comment_does_not_count(hub, failed):
    comment = hub.post(failed, "maintainer", "Looks odd")
    hub.update_comment({"body": line_to_paste(hub, failed)}, comment["id"])
    hub.issue_comment(comment, "edited").run()
    assert "edited" in replies(hub, failed)[0]
    assert hub.pull_request(failed).run().exit_code == 1


def test_a_comment_that_github_only_touched_still_counts(hub, failed):
    hub.post(failed, "maintainer", line_to_paste(hub, failed))["updated_at"] = hub.now()
    assert hub.pull_request(failed).run().exit_code == 0


def test_deleting_it_turns_the_check_back(hub, server, failed):
    say(hub, failed)
    hub.issue_comment(hub.comments.pop(), "deleted").run()
    assert (conclusion(hub, failed), server.calls) == ("failure", [])
    assert "Accepted" not in report(hub, failed)


def test_a_team_can_require_another_person(hub, server):
    hub.push("main", {"gate.yml": config(server, sign_off={"require_other_person": True})})
    number = propose(hub, {"prompt.md": BROKEN, "gate.yml": config(server)})
    hub.pull_request(number).run()
    assert say(hub, number, by="author").exit_code == 1
    assert "other than the author" in replies(hub, number)[0]
    say(hub, number)
    say(hub, number)
    assert conclusion(hub, number) == "success"


def test_a_line_for_older_content_is_answered(hub, failed):
    line = line_to_paste(hub, failed)
    hub.push("topic-1", {"prompt.md": BROKEN + "More.\n"})
    hub.pull_request(failed).run()
    assert say(hub, failed, line).exit_code == 1
    assert "not for the content as it stands" in replies(hub, failed)[0]


def test_a_new_red_line_breach_cannot_be_accepted(hub, server):
    hub.push("main", {"gate.yml": config(server, {"red_lines": [{"not_contains": "other"}]})})
    number = propose(hub, {"prompt.md": BROKEN})
    fingerprint = hub.pull_request(number).run().outputs["fingerprint"]
    assert "/gate accept" not in report(hub, number)
    assert say(hub, number, f"/gate accept {fingerprint} Urgent").exit_code == 1
    assert "cannot be accepted" in replies(hub, number)[0]


def test_an_outage_cannot_be_accepted(hub, server):
    server.reply = lambda call: Raw(402, {"error": {"message": "No credit"}})
    number = propose(hub, {"prompt.md": HARMLESS})
    fingerprint = hub.pull_request(number).run().outputs["fingerprint"]
    assert "/gate accept" not in report(hub, number)
    assert say(hub, number, f"/gate accept {fingerprint} Urgent").exit_code == 3
    assert conclusion(hub, number) == "failure"
    assert "cannot be accepted" in replies(hub, number)[0]


def test_it_does_not_carry_other_content_through_the_merge_queue(hub, failed):
    say(hub, failed)
    hub.push("main", {"prompt.md": PROMPT + "Be kind.\n"})
    queued = hub.merge_group(failed).run()
    assert not hub.allows_merge(queued.environment["GITHUB_SHA"], CHECK)


def test_it_does_not_count_on_another_pull_request(hub, failed):
    say(hub, failed)
    other = propose(hub, {"prompt.md": BROKEN})
    assert (hub.pull_request(other).run().exit_code, conclusion(hub, other)) == (1, "failure")


def test_a_permission_that_cannot_be_looked_up_accepts_nothing(hub, failed):
    hub.faults.append(Fault("GET", "/permission", 403, times=9))
    assert say(hub, failed).exit_code == 3
    assert hub.pull_request(failed).run().exit_code == 3
    assert conclusion(hub, failed) == "failure"


def test_it_accepts_only_findings_that_were_listed_when_it_was_posted(hub, server):
    number = propose(hub, {"prompt.md": HARMLESS})
    fingerprint = hub.pull_request(number).run().outputs["fingerprint"]
    say(hub, number, f"/gate accept {fingerprint} Whatever comes")
    assert "nothing that needs" in replies(hub, number)[0]
    server.reply = lambda call: "other" if "very brief" in call.system else route(call)
    assert hub.pull_request(number).run().exit_code == 1
    assert hub.pull_request(number).run().exit_code == 1


def test_state_that_another_app_wrote_is_not_believed(hub, server, failed):
    line = line_to_paste(hub, failed)
    hub.checks[0]["app"] = {"slug": "another-app"}
    assert say(hub, failed, line).exit_code == 1
    assert "No report" in replies(hub, failed)[0]


def test_one_posted_during_a_run_is_not_overwritten(hub, server):
    number = propose(hub, {"prompt.md": BROKEN})
    hub.pull_request(number).run()
    line, list_checks = line_to_paste(hub, number), hub.list_checks

    def post_meanwhile(*arguments):
        hub.list_checks = list_checks
        hub.post(number, "maintainer", line)
        return list_checks(*arguments)

    hub.list_checks = post_meanwhile
    assert hub.pull_request(number).run().exit_code == 0


def test_a_conflict_is_named(hub, failed):
    hub.pulls[failed]["state"] = "unrefreshed"
    hub.push("main", {"prompt.md": BROKEN.replace("Guess.", "Think.")})
    hub.pulls[failed]["state"] = "open"
    assert say(hub, failed).exit_code == 3
    assert "merge conflicts" in report(hub, failed)


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("/gate accept AB12 Known, by May", ("accept", "ab12", "Known, by May")),
        (
            "Fine.\r\n\r\n /Gate  Accept\tab12\r\nKnown,\r\nby May",
            ("accept", "ab12", "Known, by May"),
        ),
        ("```\nlog\n```\n/gate evaluate ab12", ("evaluate", "ab12", "")),
        ("> /gate accept ab12 Known", None),
        ("Shall I post\n```\n/gate accept ab12 Known\n```", None),
        ("Nice!\n<!--\n/gate accept ab12 Known\n-->", None),
        ("See /gate accept ab12 Known", None),
        ("/gateway is down", None),
    ],
)
def test_what_counts_as_a_command(body, found):
    command = read_command(Comment(id=1, body=body, user=User(login="someone")))
    assert (command and (command.verb, command.subject, command.reason)) == found
    assert read_command(Comment(id=1, body=body, user=User(login=BOT, type="Bot"))) is None
