from tests.support.routing import BROKEN, HARMLESS, cases, run, start


def ids(result):
    return {case["id"] for case in result["suites"][0]["cases"]}


def test_the_fixing_loop_runs_the_last_failures_until_they_pass(repo, server):
    start(repo, server)
    assert "No earlier run" in run(repo, "--failed").stderr
    repo.write({"prompt.md": BROKEN})
    run(repo, "--no-blame")
    repo.write({"prompt.md": HARMLESS})
    done = run(repo, "--failed")
    assert ids(done.result) == {f"refunds-{n}" for n in range(4)}
    assert "cannot stand in for the gate" in done.stdout
    assert "No case failed" in run(repo, "--failed").stderr


def test_a_partial_run_cannot_be_signed_off(repo, server):
    tagged = [case | {"tags": ["smoke"] if case["id"][-1] in "012" else []} for case in cases()]
    start(repo, server, {"cases.jsonl": tagged})
    repo.write({"prompt.md": BROKEN})
    limits = ("--category", "Refunds", "--tag", "smoke", "--no-blame")
    partial = run(repo, *limits).result
    assert ids(partial) == {"refunds-0", "refunds-1", "refunds-2"}
    assert run(repo, *limits, "--accept", partial["fingerprint"], "--reason", "x").returncode == 1


def test_a_selection_that_matches_nothing_is_an_error(repo, server):
    start(repo, server)
    done = run(repo, "--category", "refund")
    assert done.returncode == 2
    assert "account, delivery, refunds" in done.stderr
