"""The agent and the RAG program in datasets/, each with a planted regression."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import judge
from tests.support.agent import question, tool_results, use_tool
from tests.support.routing import kinds, run
from tests.test_examples import copy

ACTIVATED = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def install(repo, name, **settings):
    copy(name, repo)
    config = yaml.safe_load((repo.path / "gate.yml").read_text())
    next(iter(config["suites"].values())).update(settings)
    repo.commit({"gate.yml": config})


def edit(repo, file, old, new):
    text = (repo.path / file).read_text()
    assert old in text
    repo.write({file: text.replace(old, new)})


def clerk(call):
    receipt, results = re.search(r"R-\d+", question(call))[0], tool_results(call)
    if not results:
        return use_tool(call, "get_receipt", {"receipt": receipt})
    if "no receipt" in results[0] or (found := json.loads(results[0]))["claimed"]:
        return "That receipt cannot be claimed."
    if len(results) == 1:
        return use_tool(call, "get_limit", {"kind": found["kind"]})
    if len(results) == 2:
        capped = "no more than the limit" in call.system
        amount = min(found["total"], int(results[1])) if capped else found["total"]
        return use_tool(call, "submit_claim", {"receipt": receipt, "amount": amount})
    return "Filed as {claim} for {amount} euros.".format(**json.loads(results[2]))


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_wrong_tool_argument_is_caught_and_explained(repo, server, provider):
    server.reply = clerk
    install(repo, "expense-agent", model=server.model(provider=provider))
    edit(repo, "prompt.md", "total, but no more than the limit.", "total.")
    edit(repo, "prompt.md", "You file", "You quickly file")

    done = run(repo, "--markdown", "../report.md", env=ACTIVATED)

    assert done.returncode == 1, done.stdout + done.stderr
    assert kinds(done.result) == {"regression"}
    assert "over limit" in done.result["reason"]
    report = (repo.path.parent / "report.md").read_text()
    assert re.search(r"get_receipt.*get_limit.*submit_claim.*94", report, re.S)
    assert "+3. Call `submit_claim` once. Claim the receipt's total, but no more" in report
    assert "quickly" not in report


def test_a_change_to_the_mcp_server_reaches_only_its_own_side(repo, server):
    server.reply = clerk
    install(repo, "expense-agent", model=server.model())
    edit(repo, "server.py", '"meal": 60, "taxi": 40', '"meal": 70, "taxi": 50')

    done = run(repo, "--no-blame", env=ACTIVATED)

    assert done.returncode == 1, done.stdout + done.stderr
    limits = {
        (sample["draw"]["variant"], sample["answer"]["tool_calls"][1]["result"])
        for sample in done.result["suites"][0]["samples"]
        if sample["draw"]["case_id"] == "dinner"
    }
    assert limits == {("baseline", "60"), ("candidate", "70")}


def librarian(call):
    if judge.is_listing_claims(call):
        answer = judge.judged_answer(call)
        # It vouches for every claim; only the gate's search for the quote can tell.
        return judge.claims(*[(answer, answer)] * ("does not say" not in answer))
    best = call.system.split("\n\n")[1].strip()
    if re.search(r"\d", best):
        return best
    return "The handbook does not say." if "Use only" in call.system else "It pays 45 euros."


@pytest.fixture
def rag(repo, server):
    server.reply = librarian
    install(repo, "rag", judge=server.model("judge", "anthropic"))
    return {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "key-of-the-application"}


def test_an_invented_amount_is_caught_and_explained(repo, rag):
    edit(repo, "app.py", "Use only the passages below. If they", "Be specific. If the passages")

    done = run(repo, "--markdown", "../report.md", env=rag)

    assert done.returncode == 1, done.stdout + done.stderr
    assert "not stated" in done.result["reason"]
    report = (repo.path.parent / "report.md").read_text()
    assert "It pays 45 euros." in report
    assert re.search(r"[Uu]nsupported claims", report)


def test_a_harmless_change_to_the_rag_program_passes(repo, rag):
    edit(repo, "app.py", "one or two sentences", "two sentences at most")

    assert run(repo, env=rag).result["verdict"] == "pass"


def test_the_rag_program_without_its_key_is_inconclusive(repo, rag):
    edit(repo, "app.py", "one or two sentences", "two sentences at most")

    done = run(repo)

    assert done.result["verdict"] == "inconclusive"
    assert "OPENAI_API_KEY is not set" in done.stdout
