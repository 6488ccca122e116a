"""The base's rules, as `gate run` applies them to a model that answers by its prompt."""

import json

import pytest

from tests.support.projects import config

CASES = [{"input": f"Refund {n}", "category": "refunds", "expected": "yes"} for n in range(10)]
BREAKS_THREE = {"prompt.md": "Deny Refund 0, Refund 1, Refund 2. Know New."}


def reply(call):
    denied = call.user in call.system
    unknown = call.user.startswith("New") and "Know New" not in call.system
    return "no" if denied or unknown else "yes"


@pytest.fixture
def run(repo, server, tmp_path):
    server.reply = reply
    model = {"provider": "openai", "name": "small", "base_url": server.url}
    repo.commit(config(model=model) | {"prompt.md": "Be kind.", "cases.jsonl": CASES})

    def run(change, *arguments):
        repo.write(change)
        stored = tmp_path / "result.json"
        done = repo.gate("run", "--no-blame", "--json", stored, *arguments)
        assert stored.exists(), done.stderr
        return json.loads(stored.read_text())

    return run


def kinds(result):
    return {f["kind"] for f in result["findings"] if f["level"] not in ("remark", "advice")}


def test_new_cases_that_the_change_wins_do_not_offset_the_ones_it_breaks(run):
    won = [CASES[0] | {"input": f"New {n}"} for n in range(100)]
    result = run(BREAKS_THREE | {"cases.jsonl": CASES + won})
    assert (result["verdict"], kinds(result)) == ("fail", {"regression"})


@pytest.mark.parametrize("dodge", [{"cases.jsonl": CASES[3:]}, {"gate.yml": None}])
def test_removing_what_would_catch_it_does_not_help(run, dodge):
    result = run(BREAKS_THREE | dodge)
    assert (result["verdict"], kinds(result)) == ("fail", {"regression", "loosening"})


def test_behaviour_changes_together_with_its_cases_by_one_sign_off(run):
    edited = [case | {"expected": "no"} for case in CASES[:3]]
    first = run(BREAKS_THREE | {"cases.jsonl": edited + CASES[3:]})
    second = run({}, "--accept", first["fingerprint"], "--reason", "The policy changed.")
    assert (first["exit_code"], second["exit_code"], kinds(second)) == (1, 0, {"loosening"})


def test_a_windows_checkout_makes_no_call(run, repo, server):
    names = ("gate.yml", "cases.jsonl", "prompt.md")
    resaved = {name: (repo.path / name).read_bytes().replace(b"\n", b"\r\n") for name in names}
    assert run(resaved)["verdict"] == "pass" and not server.calls
