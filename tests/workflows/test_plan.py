from itertools import cycle

from tests.support.routing import BROKEN, HARMLESS, cases, config, route, run, start


def test_a_plan_makes_no_call_and_its_range_holds_the_run(repo, server):
    priced = config(server, model=server.model(price={"input": 1, "output": 2}))
    start(repo, server, {"gate.yml": priced})
    assert run(repo, command="plan").result["skipped"] == ["tickets"]
    repo.write({"prompt.md": BROKEN})
    planned = run(repo, command="plan").result["suites"][0]
    assert server.calls == []
    assert planned["cost"][0] > 0
    assert all(each["detectable"] > each["threshold"] for each in planned["categories"])
    run(repo, "--no-blame")
    assert planned["calls"][0] <= len(server.calls) <= planned["calls"][1]
    assert run(repo, command="plan").result["suites"][0]["calls"] == [0, 0]


def test_a_plan_names_flaky_critical_cases_and_an_unknown_price(repo, server):
    critical = [case | {"critical": case["id"] in ("refunds-0", "account-0")} for case in cases()]
    start(repo, server, {"cases.jsonl": critical})
    fresh = run(repo, "--all", command="plan")
    assert fresh.result["suites"][0]["untried_critical"] == ["refunds-0", "account-0"]
    assert "cost unknown" in fresh.stdout
    moods = cycle(["refunds", "other"])
    server.reply = lambda call: next(moods) if call.user == "refunds 0" else route(call)
    run(repo, "--all", "--mode", "full", "--no-blame")
    repo.write({"prompt.md": HARMLESS})
    planned = run(repo, command="plan").result["suites"][0]
    assert [case["id"] for case in planned["flaky_critical"]] == ["refunds-0"]
    assert planned["untried_critical"] == []


def test_a_plan_runs_no_program(repo, server):
    suite = {"target": {"python": "app.py:answer"}, "dataset": "cases.jsonl"}
    trace = repo.path.parent / "ran"
    program = f"open({str(trace)!r}, 'w').close()\nanswer = str\n"
    start(repo, server, {"gate.yml": {"suites": {"app": suite}}, "app.py": program})
    planned = run(repo, "--all", command="plan").result["suites"][0]
    assert planned["calls"][0] >= len(cases())
    assert not trace.exists()
