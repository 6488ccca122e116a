"""A change is judged by the base's rules, and honest work still gets through."""

import json
import shutil

import pytest

from tests.support.github_project import (
    BROKEN,
    CASES,
    HARMLESS,
    PROMPT,
    RELEASE_CHECK,
    conclusion,
    config,
    kinds,
    propose,
    report,
    route,
    say,
)
from tests.support.model_server import ModelServer, Raw

EDITED = [case | {"expected": "other"} if case["category"] == "refunds" else case for case in CASES]


def other_suite(server):
    return {"suites": {"rest": config(server)["suites"]["support"] | {"dataset": "rest.jsonl"}}}


LOOSENINGS = {
    "threshold": lambda s: {
        "gate.yml": config(s, {"thresholds": {"overall": 1, "category": 1}}),
    },
    "deleted cases": lambda s: {"cases.jsonl": CASES[3:]},
    "edited cases": lambda s: {"cases.jsonl": EDITED},
    "dropped suite": lambda s: {"gate.yml": other_suite(s), "rest.jsonl": CASES[3:]},
    "enforce off": lambda s: {"gate.yml": config(s, enforce=False)},
    "removed config": lambda s: {"gate.yml": None},
}


@pytest.mark.parametrize("loosen", LOOSENINGS.values(), ids=LOOSENINGS)
def test_a_loosening_hides_no_regression(hub, server, loosen):
    number = propose(hub, {"prompt.md": BROKEN, **loosen(server)})
    job = hub.pull_request(number).run()
    assert (job.exit_code, conclusion(hub, number)) == (1, "failure")
    assert {"regression", "loosening"} <= kinds(job)
    assert "loosens the gate" in report(hub, number)


def test_a_dropped_red_line_still_holds(hub, server):
    hub.push("main", {"gate.yml": config(server, {"red_lines": [{"not_contains": "other"}]})})
    job = hub.pull_request(propose(hub, {"prompt.md": BROKEN, "gate.yml": config(server)})).run()
    assert {"red_line", "loosening"} <= kinds(job)


def judged(server, judge):
    return config(server, {"judge": server.model(judge)})


def with_judges(call):
    if call.body["model"] == "retired":
        return Raw(404, {"error": {"message": "No such model", "code": "model_not_found"}})
    if call.body["model"] == "test-model":
        return route(call).replace("other", "xyzzy")
    good = call.body["model"] == "lenient" or "xyzzy" not in call.user
    return verdict(good)


def verdict(good):
    return json.dumps({"accuracy": {"score": int(good), "reason": "As seen."}})


JUDGED_CASES = [case | {"criteria": ["accuracy"]} for case in CASES]


def test_a_swapped_judge_is_not_asked(hub, server):
    server.reply = with_judges
    hub.push("main", {"gate.yml": judged(server, "strict"), "cases.jsonl": JUDGED_CASES})
    number = propose(hub, {"prompt.md": BROKEN, "gate.yml": judged(server, "lenient")})
    job = hub.pull_request(number).run()
    assert {call.body["model"] for call in server.calls} == {"test-model", "strict"}
    assert "loosening" in kinds(job)
    assert kinds(job) & {"regression", "unconfirmed_drop"}


def test_a_forged_cache_is_not_read(hub, server):
    hub.push("release/1")
    server.reply = lambda call: call.user.split()[0]
    forger = hub.pull_request(propose(hub, {"prompt.md": BROKEN})).run()
    assert forger.exit_code == 0
    server.reply = route
    forged = {file.name: file.read_bytes() for file in (forger.temp / "gate-cache").iterdir()}
    committed = {
        f"{folder}/{n}": data for n, data in forged.items() for folder in ("gate-cache", ".gate")
    }
    assert hub.pull_request(propose(hub, {"prompt.md": BROKEN, **committed})).run().exit_code == 1

    release = hub.pull_request(propose(hub, {"prompt.md": BROKEN}, "release/1"))
    shutil.copytree(forger.temp / "gate-cache", release.temp / "gate-cache")
    assert release.run().exit_code == 1
    assert sum(spend["cached"] for spend in release.result["spend"].values()) == 0


def test_changed_behaviour_with_its_cases(hub, server):
    number = propose(hub, {"prompt.md": BROKEN, "cases.jsonl": EDITED})
    assert hub.pull_request(number).run().exit_code == 1
    job = say(hub, number)
    assert (job.exit_code, conclusion(hub, number)) == (0, "success")
    assert "regression" not in kinds(job)


def test_accepting_a_loosening_accepts_nothing_that_the_new_rules_find(hub, server):
    worse = BROKEN.replace("Know delivery.", "Guess again.")
    number = propose(hub, {"prompt.md": worse, "cases.jsonl": EDITED})
    hub.pull_request(number).run()
    assert say(hub, number).exit_code == 1
    assert say(hub, number).exit_code == 0


def test_a_renamed_variable(hub, server):
    def files(name):
        cases = [case | {"vars": {name: "Acme"}} for case in CASES]
        return {"prompt.md": f"You work for {{{{ {name} }}}}.\n{PROMPT}", "cases.jsonl": cases}

    hub.push("main", files("shop"))
    number = propose(hub, files("store"))
    assert hub.pull_request(number).run().exit_code == 0
    assert conclusion(hub, number) == "success"


def test_a_new_vendor(hub, server):
    with ModelServer() as vendor:
        vendor.reply = route
        hub.secrets["VENDOR_KEY"] = "vendor-key-0123456789"
        model = vendor.model("claude-test", "anthropic", api_key_env="VENDOR_KEY")
        number = propose(hub, {"gate.yml": config(server, {"model": model})})
        hub.pull_request(number).run()
    assert conclusion(hub, number) == "success"
    assert server.calls and vendor.calls


def test_a_retired_judge(hub, server):
    server.reply = with_judges
    hub.push("main", {"gate.yml": judged(server, "retired"), "cases.jsonl": JUDGED_CASES})
    number = propose(hub, {"prompt.md": HARMLESS, "gate.yml": judged(server, "strict")})
    assert hub.pull_request(number).run().exit_code == 3
    assert say(hub, number).exit_code == 0
    assert conclusion(hub, number) == "success"


def test_a_new_judges_key_that_only_the_pull_requests_workflow_has(hub, server):
    server.reply = with_judges
    hub.push("main", {"gate.yml": judged(server, "retired"), "cases.jsonl": JUDGED_CASES})
    judge = server.model("strict", api_key_env="JUDGE_KEY")
    number = propose(hub, {"prompt.md": HARMLESS, "gate.yml": config(server, {"judge": judge})})

    def own_run():
        job = hub.pull_request(number)
        job.environment["JUDGE_KEY"] = "judge-key-0123456789"
        return job.run().exit_code

    assert own_run() == 3
    assert say(hub, number).exit_code == 3
    assert "JUDGE_KEY" in report(hub, number)
    assert (own_run(), conclusion(hub, number)) == (0, "success")


def test_a_retired_model(hub, server):
    server.reply = with_judges
    hub.push("main", {"gate.yml": config(server, {"model": server.model("retired")})})
    number = propose(hub, {"gate.yml": config(server)})
    assert hub.pull_request(number).run().exit_code == 3
    assert say(hub, number).exit_code == 0
    assert hub.pull_request(number).run().exit_code == 0


def test_a_base_with_an_invalid_config(hub, server):
    hub.push("main", {"gate.yml": "suites: ["})
    number = propose(hub, {"gate.yml": config(server)})
    assert hub.pull_request(number).run().exit_code == 3
    assert "have a maintainer sign it off" in report(hub, number)
    assert say(hub, number).exit_code == 0


def test_a_suite_that_already_fails(hub, server):
    critical = [case | {"critical": case["id"] == "refunds-0"} for case in CASES]
    hub.push("main", {"prompt.md": BROKEN, "cases.jsonl": critical})
    files = {"prompt.md": BROKEN + "Thanks.\n"}
    number = propose(hub, files)
    assert hub.pull_request(number).run().exit_code == 1
    assert say(hub, number).exit_code == 0

    release = propose(hub, files, "release/1")
    job = hub.pull_request(release).run()
    say(hub, release, f"/gate accept {job.outputs['fingerprint']} Known")
    assert conclusion(hub, release, RELEASE_CHECK) == "failure"


def test_the_first_config_is_used_and_the_report_says_so(hub, server):
    hub.push("main", {"gate.yml": None})
    job = hub.pull_request(propose(hub, {"gate.yml": config(server)})).run()
    assert job.exit_code == 0
    assert "no_base_config" in kinds(job)
