"""Each kind of finding, from a user's files to the exit code of the real command."""

from collections import defaultdict
from itertools import count

import pytest

from tests.support.judge import claims, grades, judged_answer
from tests.support.model_server import Raw
from tests.support.routing import HARMLESS, cases, config, kinds, route, run, start

CRITICAL = [case | {"critical": case["id"] == "refunds-0"} for case in cases(10)]
DOWN = Raw(503, {"error": {"message": "The service is unwell."}}, {"x-should-retry": "false"})
RELEASE = ("--base", "release/1")


def wrong(*inputs, answer="other"):
    return lambda asked, _: answer if asked in inputs else None


@pytest.fixture
def decide(repo, server):
    """`changed(input, n)` is the candidate's nth answer to an input; None is the right one."""

    def decide(changed, *arguments, rows=None, base=None, judge=None, **suite):
        suite |= {"judge": server.model("judge")} if judge else {}
        start(repo, server, {"gate.yml": config(server, **suite), "cases.jsonl": rows or cases(10)})
        repo.git("branch", "release/1")
        asked = defaultdict(count)

        def reply(call):
            if call.body["model"] == "judge":
                return judge(call)
            side = changed if "Be brief" in call.system else base or wrong()
            return side(call.user, next(asked[call.system, call.user])) or route(call)

        server.reply = reply
        repo.write({"prompt.md": HARMLESS})
        return run(repo, "--no-blame", *arguments)

    return decide


def outcome(done):
    return done.result["verdict"], done.returncode, kinds(done.result)


def finding(done, kind):
    (found,) = (each for each in done.result["findings"] if each["kind"] == kind)
    return found


@pytest.mark.parametrize("inherited", [False, True])
def test_one_failed_run_of_a_critical_case_fails(decide, inherited):
    base = wrong("refunds 0") if inherited else None
    done = decide(lambda *asked: asked == ("refunds 0", 1) and "other", rows=CRITICAL, base=base)
    assert outcome(done) == ("fail", 1, {"red_line"})
    assert finding(done, "red_line")["inherited"] is inherited


def test_an_unsupported_claim_fails_at_risk_s(decide):
    def judge(call):
        return claims(("It is free.", "")) if "free" in judged_answer(call) else claims()

    rows = [{"input": f"refunds {n}", "must_contain": "refunds"} for n in range(3)]
    done = decide(wrong("refunds 0", answer="refunds are free"), rows=rows, judge=judge, risk="S")
    assert (done.returncode, kinds(done.result, "fail")) == (1, {"unsupported_claim"})


def test_a_category_fails_whatever_rose_elsewhere(decide):
    done = decide(
        wrong("refunds 0", "refunds 1"), base=wrong("account 0", "account 1", "account 2")
    )
    assert outcome(done) == ("fail", 1, {"regression"})
    assert finding(done, "regression")["category"] == "refunds"
    assert "trade_off" in kinds(done.result, "remark")


def test_the_suite_fails_where_each_category_is_just_at_its_threshold(decide):
    done = decide(wrong("refunds 0", "account 0"), rows=cases(20))
    assert outcome(done) == ("fail", 1, {"regression"})
    assert finding(done, "regression").get("category") is None


def test_one_broken_case_within_the_thresholds_is_named_in_a_remark(decide):
    done = decide(wrong("refunds 0"), rows=cases(20))
    assert outcome(done) == ("pass", 0, set())
    assert finding(done, "case_broke")["case_ids"] == ["refunds-0"]


@pytest.mark.parametrize(("arguments", "exit_code"), [((), 0), (RELEASE, 1)])
def test_a_judges_taste_for_one_repeated_text_is_conditional(decide, arguments, exit_code):
    rows = [{"input": f"refunds {n}", "criteria": ["is kind"]} for n in range(5)]

    def judge(call):
        return grades(call, 0.25 if judged_answer(call) == "other" else 1)

    done = decide(wrong("refunds 0"), *arguments, rows=rows, judge=judge)
    assert outcome(done) == ("conditional", exit_code, {"unconfirmed_drop"})


@pytest.mark.parametrize(("floor", "verdict"), [(0.9, "pass"), (0.93, "conditional"), (1, "fail")])
def test_a_floor_holds_whatever_the_baseline_does(decide, floor, verdict):
    failing = wrong("refunds 0", "refunds 1", "account 0")
    done = decide(failing, base=failing, floor=floor)
    assert (done.result["verdict"], kinds(done.result) - {"floor"}) == (verdict, set())
    assert len(finding(done, "never_passes")["case_ids"]) == 3


def test_full_runs_that_differ_are_unstable(decide):
    rows = [{"input": f"refunds {n}", "criteria": ["is kind"]} for n in range(16)]

    def judge(call):
        return grades(call, float(judged_answer(call).split()[0]))

    done = decide(
        lambda asked, n: f"{(1, 0.8)[n % 2]} {asked} {n}",
        *("--concurrency", 1),
        base=lambda asked, n: f"0.9 {asked} {n}",
        rows=rows,
        judge=judge,
    )
    assert outcome(done) == ("conditional", 0, {"unstable"})
    assert any("full runs differ by 20 points" in f["message"] for f in done.result["findings"])


def test_a_risky_release_needs_full_mode(decide):
    done = decide(wrong(), *RELEASE, "--mode", "quick", risk="A")
    assert outcome(done) == ("conditional", 1, {"needs_full_mode"})


def test_a_release_must_not_simulate_tools(repo, server):
    program = "def answer(text):\n    return {'answer': 'ok', 'tool_calls': [%r]}\n"
    suite = {"target": {"python": "app.py:answer"}, "dataset": "cases.jsonl"}
    files = {
        "gate.yml": {"suites": {"app": suite}},
        "app.py": program % {"name": "refund", "simulated": True},
        "cases.jsonl": [{"input": "Hi", "expected": "ok"}],
    }
    start(repo, server, files, branch="release/1")
    assert outcome(run(repo, *RELEASE)) == ("fail", 1, {"simulated_tools"})


def test_a_missing_precondition_is_conditional(repo, server):
    suite = {"target": {"python": "app.py:answer"}, "dataset": "cases.jsonl"}
    files = {
        "gate.yml": {"suites": {"app": suite}},
        "app.py": "def answer(text):\n"
        "    return {'missing_precondition': 'No account'} if text == 'Pay' else 'ok'\n",
        "cases.jsonl": [
            {"input": "Hi", "expected": "ok"},
            {"input": "Pay", "expected": "ok", "critical": True},
        ],
    }
    start(repo, server, files)
    done = run(repo, "--all")
    assert outcome(done) == ("conditional", 0, {"precondition"})
    assert "No account" in done.result["reason"]


@pytest.mark.parametrize(
    ("lost", "rows", "why"),
    [
        (["refunds 0"], CRITICAL, "critical case"),
        (["refunds 1", "refunds 2"], None, "2 of 10 cases"),
        (["refunds 1"], None, "missing answers failed"),
    ],
)
def test_an_outage_is_not_a_score(decide, lost, rows, why):
    done = decide(wrong(*lost, answer=DOWN), rows=rows)
    assert outcome(done) == ("inconclusive", 3, {"outage"})
    assert why in done.result["reason"].lower()
    assert done.result["suites"][0]["comparisons"][0]["overall"]["subject"] == 1


def test_a_cap_in_the_full_runs_is_inconclusive(decide):
    assert outcome(decide(wrong(), "--max-calls", 70)) == ("inconclusive", 3, {"cap"})


def test_advice_leaves_the_verdict_alone(decide):
    lone = {"input": "account 99", "expected": "account"}
    done = decide(
        lambda asked, n: asked == "refunds 0" and n % 2 and "other",
        *("--mode", "full"),
        rows=[*cases(20), lone],
    )
    assert outcome(done) == ("pass", 0, set())
    assert finding(done, "became_flaky")["case_ids"] == ["refunds-0"]
    assert finding(done, "small_category")["category"] == "uncategorized"
