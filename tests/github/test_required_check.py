"""A pass that was earned elsewhere, or by a second draw, never lets a change merge."""

from tests.support.github_project import (
    BROKEN,
    CASES,
    CHECK,
    HARMLESS,
    RELEASE_CHECK,
    conclusion,
    config,
    kinds,
    propose,
    report,
    route,
    say,
)
from tests.support.model_server import Raw


def lucky(call):
    return call.user.split()[0]


def test_a_release_runs_in_full_though_nothing_changed(hub, server):
    number = propose(hub, {"README.md": "Hello"}, "release/1")
    job = hub.pull_request(number).run()
    assert (job.result["mode"], job.exit_code) == ("full", 0)
    assert len(server.calls) >= 5 * len(CASES)
    assert [check["name"] for check in hub.checks] == [RELEASE_CHECK]


def test_a_conditional_pass_blocks_only_a_release_until_signed_off(hub, server):
    looser = {"gate.yml": config(server, {"thresholds": {"category": 0.2}})}
    ordinary, release = propose(hub, looser), propose(hub, looser, "release/1")
    assert hub.pull_request(ordinary).run().exit_code == 0
    assert conclusion(hub, ordinary) == "neutral"
    assert hub.pull_request(release).run().exit_code == 1
    assert conclusion(hub, release, RELEASE_CHECK) == "action_required"
    assert say(hub, release).exit_code == 0
    assert conclusion(hub, release, RELEASE_CHECK) == "success"


def test_a_change_cannot_stop_its_target_being_a_release_branch(hub, server):
    number = propose(hub, {"gate.yml": config(server, release_branches=[])}, "release/1")
    hub.pull_request(number).run()
    assert conclusion(hub, number, RELEASE_CHECK) == "action_required"


def test_a_change_that_makes_its_target_a_release_branch_keeps_its_check(hub, server):
    number = propose(hub, {"gate.yml": config(server, release_branches=["release/**", "main"])})
    hub.pull_request(number).run()
    assert conclusion(hub, number) == "success"


def test_the_anchor_shows_a_drop_that_the_base_already_has(hub, server):
    hub.push("main", {"gate.yml": config(server, anchor="v*")})
    hub.origin.git("tag", "-a", "-m", "Release", "v1.0", "main")
    hub.push("main", {"prompt.md": BROKEN})
    job = hub.pull_request(propose(hub, {"README.md": "Hello"}, "release/2")).run()
    assert (job.exit_code, job.result["anchor"]["name"]) == (1, "v1.0")


def test_a_pass_into_another_branch_has_another_name(hub):
    hub.push("lax", {"prompt.md": BROKEN})
    hub.push("topic", {"README.md": "Hello"}, start="lax")
    real, decoy = hub.open_pull("topic"), hub.open_pull("topic", "lax")
    hub.pull_request(real).run()
    hub.pull_request(decoy).run()
    hub.push_event("topic", before=hub.tip("lax")).run()
    hub.job("workflow_dispatch", {}, hub.tip("topic"), "refs/heads/topic").run()
    assert [(check["name"], check["conclusion"]) for check in hub.checks] == [
        (CHECK, "failure"),
        ("Prompt gate (into lax)", "success"),
    ]


def two_release_targets(hub):
    hub.push("release/1")
    hub.push("release/lax", {"prompt.md": BROKEN})
    hub.push("topic", {"README.md": "Hello"}, start="release/lax")
    return hub.open_pull("topic", "release/1"), hub.open_pull("topic", "release/lax")


def test_a_commit_bound_for_two_releases_must_pass_for_both(hub):
    real, decoy = two_release_targets(hub)
    hub.pull_request(real).run()
    assert hub.pull_request(decoy).run().exit_code == 0
    assert not hub.allows_merge(hub.tip("topic"), RELEASE_CHECK)
    assert "#1 into release/1" in hub.checks[-1]["output"]["title"]
    say(hub, real)
    assert hub.allows_merge(hub.tip("topic"), RELEASE_CHECK)


def test_a_retargeted_pull_request_is_judged_against_its_new_base(hub):
    hub.push("release/1")
    number = propose(hub, {"prompt.md": BROKEN}, "release/lax")
    hub.push("release/lax", {"prompt.md": BROKEN})
    first, again = hub.pull_request(number).run(), hub.pull_request(number)
    assert first.exit_code == 0

    # GitHub can leave the old test merge in place.
    stale = hub.pulls[number]["merge_commit_sha"]
    hub.retarget(number, "release/1")
    hub.pulls[number]["merge_commit_sha"] = stale
    hub.origin.git("update-ref", f"refs/pull/{number}/merge", stale)
    job = hub.pull_request(number, "edited").run()
    assert (job.exit_code, job.result["base"]["commit"]) == (1, hub.tip("release/1"))
    assert again.run().exit_code == 3
    assert conclusion(hub, number, RELEASE_CHECK) == "failure"


def test_a_retargeting_midway_cancels_the_check(hub, server):
    hub.push("release/2")
    number = propose(hub, {"prompt.md": HARMLESS}, "release/1")

    def retarget(call):
        hub.pulls[number]["base"]["ref"] = "release/2"
        return route(call)

    server.reply = retarget
    hub.pull_request(number).run()
    assert conclusion(hub, number, RELEASE_CHECK) == "cancelled"


def test_a_failed_release_cannot_be_drawn_again(hub, server):
    number = propose(hub, {"prompt.md": BROKEN}, "release/1")
    assert hub.pull_request(number).run().exit_code == 1
    server.reply = lucky
    server.calls.clear()
    assert hub.pull_request(number).run().exit_code == 1
    assert "Cases that broke" in report(hub, number)

    hub.comments.clear()
    before = hub.head(number)
    hub.push("topic-1", {"README.md": "Unrelated"})
    assert hub.pull_request(number, before=before).run().exit_code == 1
    assert server.calls == []

    hub.push("topic-1", {"prompt.md": HARMLESS})
    assert hub.pull_request(number).run().exit_code == 0
    hub.push("topic-1", {"prompt.md": BROKEN})
    assert hub.pull_request(number).run().exit_code == 1


def test_a_new_pull_request_of_the_same_commit_is_not_drawn_again(hub, server):
    number = propose(hub, {"prompt.md": BROKEN}, "release/1")
    hub.pull_request(number).run()
    hub.pulls[number]["state"] = "closed"
    server.reply = lucky
    assert hub.pull_request(hub.open_pull("topic-1", "release/1")).run().exit_code == 1


def test_an_outage_is_tried_again_but_undoes_no_failure(hub, server):
    spent = Raw(402, {"error": {"message": "No credit"}})
    suites = config(server)["suites"]
    suites["other"] = suites["support"] | {"model": server.model("down")}
    hub.push("main", {"gate.yml": config(server) | {"suites": suites}})
    number = propose(hub, {"prompt.md": BROKEN}, "release/1")
    server.reply = lambda call: spent if call.body["model"] == "down" else route(call)
    assert {"regression", "outage"} <= kinds(hub.pull_request(number).run())

    server.reply = lucky
    job = hub.pull_request(number).run()
    assert job.exit_code == 1
    assert "outage" not in kinds(job)
    assert say(hub, number).exit_code == 0
