"""Reading, sampling and scoring, through the command."""

import gzip
import json
import re
import shutil
from collections import Counter

from gate.monitor.times import DAY
from tests.support import judge
from tests.support.model_server import Raw
from tests.support.production import PROMPT, START


def judged_numbers(production):
    return [int(re.search(r"question (\d+)", call.user)[1]) for call in production.judged]


def test_the_baseline_is_announced_once_with_its_statistics(production):
    production.configure(baseline={})
    production.log(range(80, 99))
    assert "collecting 19/20" in production.monitor()
    production.log([99])
    output = production.monitor()
    assert "Mean: 89.5 ± 5.9" in output
    assert "p5 / 25 / 50 / 75 / 95: 81.0 / 84.8 / 89.5 / 94.2 / 98." in output
    assert "accuracy: 89.5 ± 5.9" in output
    production.monitor()
    assert production.posts == ["support: the baseline is 89.5, from 20 scores"]


def test_reading_a_log_twice_scores_nothing_twice(production):
    production.log([90] * 3)
    production.log([90] * 3, id=None)
    production.monitor()
    assert "Read 0 executions" in production.monitor()
    lines = production.log_file.read_text().splitlines(keepends=True)
    production.repo.write({"copy.jsonl": "".join(reversed(lines * 2))})
    assert "Read 12 executions, sampled 0 new" in production.monitor("--log", "copy.jsonl")
    assert len(production.judged) == 6


def test_rotation_and_a_half_written_line_lose_nothing(production):
    log = production.log_file
    production.log([90] * 3)
    whole = log.read_bytes()
    log.write_bytes(whole[:-20])
    assert "unfinished" in production.monitor()
    log.write_bytes(whole)
    production.log([90] * 2)
    log.with_name("app.jsonl.1.gz").write_bytes(gzip.compress(log.read_bytes()))
    log.write_text("")
    production.log([90] * 2)
    assert "Read 5 executions" in production.monitor()
    assert sorted(judged_numbers(production)) == [1, 2, 3, 4, 5, 6, 7]


def test_a_bad_line_is_named_costs_no_other_and_is_read_once_mended(production):
    production.log([90])
    production.log([90], timestamp="05/03/2026")
    production.log([90])
    output = production.monitor(expect=2)
    assert "logs/app.jsonl:2: The time '05/03/2026' could be more than one date" in output
    assert sorted(judged_numbers(production)) == [1, 3]
    production.monitor()
    production.log_file.write_text(
        production.log_file.read_text().replace("05/03/2026", "2026-03-01")
    )
    production.monitor()
    assert sorted(judged_numbers(production)) == [1, 2, 3]


def test_odd_text_is_stored_and_keys_are_not(production):
    production.log(["90 \0 \ud83d sk-test-0123456789"], id="a\0\ud83d")
    production.monitor()
    assert json.loads(production.monitor("examples"))["output"] == "90 \0 ? [masked secret]"
    store = production.repo.path / ".gate" / "monitor.db"
    assert b"sk-test-0123456789" not in store.read_bytes()
    assert store.stat().st_mode & 0o077 == 0
    assert ".gate" not in production.repo.git("status", "--porcelain")


def test_a_monitor_that_sees_nothing_is_not_green(production):
    assert "Nothing was evaluated" in production.monitor(expect=3)
    assert "No log matches absent.jsonl" in production.monitor("--log", "absent.jsonl", expect=2)
    production.log([90], suite="suport")
    for _ in range(2):
        assert "There is no suite 'suport'" in production.monitor(expect=2)
    production.log([90])
    production.monitor(expect=2)
    production.wait(days=2)
    production.monitor()
    production.wait(days=2)
    assert "nothing new for support since 2026-03-01" in production.monitor(expect=3)


def test_a_suite_with_nothing_to_score_by_is_an_error(production):
    del production.suite["judge"], production.suite["criteria"]
    production.repo.write({"cases.jsonl": [{"input": "Hi", "expected": "Hello"}]})
    production.configure()
    production.log([90])
    assert "Nothing in the suite support can score" in production.monitor(expect=2)
    production.configure(checks=[{"contains": "9"}])
    assert "scored 1, with 0 judge calls" in production.monitor()


def test_a_check_on_cost_holds_where_the_log_gives_one(production):
    production.configure(checks=[{"max_cost": 0.01}])
    for cost in (0.5, "n/a", 0.001):
        production.log([90], cost=cost)
    production.monitor()
    assert sorted(judged_numbers(production)) == [2, 3]


def test_five_percent_are_sampled_and_twenty_judged_a_day_from_all_hours(production):
    production.suite["red_lines"] = [{"not_contains": "x"}]
    production.repo.write({"gate.yml": {"suites": {"support": production.suite}}})
    production.log([90] * 2879, every=60)
    production.wait(hours=1)
    output = production.monitor("--log", "logs")
    assert 110 < int(re.search(r"sampled (\d+) new", output)[1]) < 180
    assert Counter(number // 1440 for number in judged_numbers(production)) == {0: 20, 1: 20}
    assert len({number // 360 for number in judged_numbers(production)}) == 8


def test_frequent_runs_do_not_spend_the_cap_on_the_morning(production):
    production.configure(daily_judgements=8)
    production.log([90] * 96, every=DAY // 96)
    production.monitor()
    spent = []
    for _ in range(4):
        production.log([90] * 24, every=DAY // 96)
        production.monitor()
        spent.append(len(production.judged) - 8)
    assert spent == [2, 4, 6, 8]


def test_a_judge_outage_is_no_score_and_the_next_run_catches_up(production):
    production.suite["red_lines"] = [{"not_contains": "{order}"}]
    production.configure()
    production.log([90] * 10)
    production.monitor()
    # One answer in ten fails a rule, and so has a score even with no judge.
    production.log([*[90] * 9, "{order}"] * 6)
    production.server.reply = lambda call: Raw(401, {"error": {"message": "Bad key"}})
    for _ in range(8):
        assert "Could not score support" in production.monitor(expect=3)
    assert production.alerts == []
    production.server.reply = production.reply
    assert re.search(r"steady +81.0 +90.0", production.monitor())


def test_an_error_that_repeats_production_text_stays_out_of_a_ci_log(production):
    production.server.reply = lambda call: Raw(400, {"error": {"message": call.user}})
    production.log([90])
    assert "rejected the request (HTTP 400" in production.monitor(expect=3)
    production.env["CI"] = "true"
    output = production.monitor(expect=3)
    assert "only outside CI" in output and "HTTP 400" not in output
    production.server.reply = lambda call: Raw(401, {"error": {"message": "Bad key"}})
    assert "Bad key" in production.monitor(expect=3)


def test_a_deployed_copy_needs_no_git(production):
    shutil.rmtree(production.repo.path / ".git")
    production.env |= {"PATH": "", "LOGNAME": "deploy"}
    production.drift()
    production.monitor(expect=1)
    assert "acknowledged by deploy" in production.monitor("ack", 1)
    assert production.gate("add", "e15").exit_code == 0


def test_one_unscorable_execution_blocks_nothing_and_is_given_up_on(production):
    def reply(call):
        return "No idea." if judge.judged_answer(call) == "odd" else production.reply(call)

    production.server.reply = reply
    production.log(["odd"])
    for _ in range(3):
        production.log([90] * 2)
        output = production.monitor(expect=3)
    assert "That was its last try" in output
    assert "collecting 6/10" in production.monitor()


def test_a_new_prompt_version_gets_a_new_baseline_compared_with_the_old(production):
    production.log([80] * 10, prompt_version=1)
    production.log([92] * 10, prompt_version=2)
    assert "+12 points against version 1 (80.0), beyond noise" in production.monitor()
    production.log([70] * 10, prompt_version=3)
    production.monitor(expect=1)
    assert production.alerts == [
        "🔴 support: the new prompt version scores 22 points under the old"
    ]
    assert "the lower score was accepted" in production.monitor("ack", 1)
    production.monitor()


def test_without_versions_an_edit_of_the_prompt_is_a_new_one(production):
    production.log([90] * 10)
    production.monitor()
    production.repo.write({"prompt.md": PROMPT + "Be kind.\n"})
    production.log([88, 92] * 5)
    assert "within noise" in production.monitor()


def test_another_judge_starts_afresh_and_is_not_taken_for_drift(production):
    production.log([90] * 10)
    production.monitor()
    production.suite["judge"]["name"] = "harsher"
    production.configure()
    production.log([60] * 20)
    assert "the baseline is 60.0" in production.monitor()


def test_reset_and_recompute(production):
    production.drift(60)
    production.monitor(expect=1)
    assert "needs 10" in production.monitor("recompute", "--last", 9, expect=2)
    assert "the baseline is 60.0" in production.monitor("recompute", "--since", START + 11 * 60)
    production.log([60] * 10)
    assert "alert 1 is closed: the baseline was started afresh" in production.monitor()
    production.monitor("reset")
    assert "collecting 0/10" in production.monitor("status")
    production.log([30] * 10)
    assert "the baseline is 30.0" in production.monitor()
    production.monitor("reset")
    assert "the baseline is 30.0" in production.monitor("recompute", "--last", 10)
    assert len(production.alerts) == 1


def test_examples_are_kept_from_85_and_nominated_from_80(production):
    production.log([79, 80, 84, 85, "95 ##[error]\x9b"])
    production.monitor()

    def listed(*options):
        output = production.monitor("examples", *options)
        assert "##[" not in output and "\x9b" not in output
        return [json.loads(line)["output"] for line in output.splitlines()]

    assert listed() == ["95 ##[error]\x9b", "85"]
    assert listed("--few-shot")[1:] == ["85", "84", "80"]


def test_mistakes_in_the_monitor_block_name_their_line(production):
    production.configure(suites={"suport": {}})
    assert re.search(r"gate.yml:\d+: There is no suite .suport", production.monitor(expect=2))
    production.configure(criteria=["relevence"])
    assert re.search(r"gate.yml:\d+: .*Did you mean .relevance", production.monitor(expect=2))
    production.configure(suites={"support": {"drift": {"min_scores": 20}}})
    assert "`window` must be at least `min_scores`" in production.monitor(expect=2)
