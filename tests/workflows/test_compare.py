import pytest

from gate.records.result import Result
from gate.verdict.trial import redecide
from tests.support.model_server import Raw
from tests.support.routing import BROKEN, HARMLESS, PROMPT, cases, config, kinds, route, run, start


def test_nothing_changed_makes_no_call(repo, server):
    start(repo, server)
    repo.write({"README.md": "unrelated"})
    done = run(repo)
    assert (done.returncode, done.result["verdict"], server.calls) == (0, "pass", [])
    assert run(repo, "--all").result["suites"][0]["status"] == "ran"


def test_a_new_file_is_an_uncommitted_change_but_the_gates_report_is_not(repo, server):
    start(repo, server, {"gate.yml": config(server, dataset="*.jsonl")})
    for _ in range(2):
        assert "uncommitted changes" not in run(repo, "--markdown", "report.md").stdout
    repo.write({"more.jsonl": [cases()[0] | {"id": "new", "input": "refunds, new"}]})
    assert "uncommitted changes" in run(repo, "--markdown", "report.md").stdout


def test_a_broken_category_fails_and_the_tree_is_untouched(repo, server):
    start(repo, server)
    base = repo.git("rev-parse", "HEAD")
    head = repo.commit({"prompt.md": BROKEN})
    repo.write({"notes.txt": "not committed"})
    status = repo.git("status", "--porcelain", "--ignored")
    done = run(repo)
    assert (done.returncode, done.result["verdict"]) == (1, "fail")
    assert "refunds" in done.result["reason"]
    assert (done.result["base"]["commit"], done.result["head"]["commit"]) == (base, head)
    assert done.result["suites"][0]["dataset_version"] in done.stdout
    assert repo.git("status", "--porcelain", "--ignored") == status


def test_the_base_is_the_merge_base_and_only_changed_suites_run(repo, server):
    two = config(server)
    two["suites"]["other"] = two["suites"]["tickets"] | {"prompt": "other.md"}
    start(repo, server, {"gate.yml": two, "other.md": PROMPT})
    repo.git("checkout", "-q", "main")
    repo.commit({"other.md": BROKEN})
    repo.git("checkout", "-q", "change")
    repo.write({"prompt.md": HARMLESS})
    result = run(repo).result
    assert result["verdict"] == "pass"
    assert {s["name"]: s["status"] for s in result["suites"]} == {
        "tickets": "ran",
        "other": "unchanged",
    }


def test_the_same_comparison_is_paid_once_and_can_be_decided_again(repo, server):
    start(repo, server)
    repo.write({"prompt.md": BROKEN})
    first = run(repo).result
    server.calls.clear()
    server.reply = lambda call: call.user.split()[0]
    # Not even a note on a case buys another roll.
    repo.write({"cases.jsonl": [case | {"notes": "again"} for case in cases()]})
    second = run(repo).result
    assert server.calls == []
    assert second["suites"][0]["comparisons"] == first["suites"][0]["comparisons"]
    suite = Result.model_validate(first).suites[0]
    stored = suite.comparisons[0]
    assert redecide(suite.cases, suite.policy, stored.terms, suite.samples) == stored


def test_a_second_candidate_pays_for_no_baseline_screening(repo, server):
    start(repo, server)
    repo.write({"prompt.md": HARMLESS})
    run(repo)
    server.calls.clear()
    repo.write({"prompt.md": HARMLESS + "Be kind.\n"})
    assert run(repo).returncode == 0
    assert server.calls
    assert all("Be kind" in call.system for call in server.calls)


def test_a_model_that_changed_behind_its_name_is_not_blamed_on_the_change(repo, server):
    start(repo, server)
    repo.write({"prompt.md": HARMLESS})
    run(repo)
    server.reply = lambda call: "other" if "refunds" in call.user else route(call)
    repo.write({"prompt.md": HARMLESS + "Be kind.\n"})
    assert run(repo).result["verdict"] == "pass"


@pytest.mark.parametrize("environment", [{}, {"CI": "true"}])
def test_a_release_run_trusts_no_cache_of_a_pull_request(repo, server, environment):
    start(repo, server)
    repo.git("branch", "release/1.0", "main")
    repo.write({"prompt.md": HARMLESS})
    run(repo, "--mode", "full")
    server.reply = lambda call: "other" if "brief" in call.system else route(call)
    done = run(repo, "--base", "release/1.0", "--no-blame", env=environment)
    assert (done.returncode, done.result["release"], done.result["mode"]) == (1, True, "full")


def test_small_drops_cannot_add_up_behind_an_anchor(repo, server):
    start(repo, server, {"gate.yml": config(server, top={"anchor": "v*"})}, branch="release/2")
    repo.git("tag", "v1.0")
    repo.commit({"prompt.md": BROKEN})
    repo.git("checkout", "-q", "-b", "change")
    done = run(repo, "--base", "release/2")
    assert done.result["anchor"]["name"] == "v1.0"
    assert (done.returncode, done.result["findings"][0]["reference"]) == (1, "anchor")


def test_a_new_prompt_that_is_worse_than_none_fails(repo, server):
    repo.commit({"README.md": "empty"})
    repo.write({"gate.yml": config(server), "prompt.md": "Say other.\n", "cases.jsonl": cases()})
    server.reply = lambda call: "other" if call.system else call.user.split()[0]
    result = run(repo, "--no-blame").result
    assert kinds(result) == {"worse_than_none"}
    assert "no_base_config" in kinds(result, "remark")


def test_an_unknown_base_is_inconclusive(repo, server):
    start(repo, server)
    done = run(repo, "--base", "no-such-branch")
    assert (done.returncode, kinds(done.result), server.calls) == (3, {"unreadable_base"}, [])


def test_bad_config_exits_2_before_any_call(repo, server):
    start(repo, server)
    repo.write({"gate.yml": config(server, treshold=1)})
    done = run(repo)
    assert (done.returncode, server.calls) == (2, [])
    assert "gate.yml:" in done.stderr
    assert "thresholds" in done.stderr


def test_a_run_can_stop_at_the_first_red_line(repo, server):
    guarded = config(server, red_lines=[{"not_contains": "other"}])
    start(repo, server, {"gate.yml": guarded, "cases.jsonl": cases(20)})
    repo.write({"prompt.md": BROKEN})
    done = run(repo, "--fail-fast", "--concurrency", 2)
    assert (done.returncode, done.result["findings"][0]["kind"]) == (1, "red_line")
    assert len(server.calls) < 10


def test_report_only_exits_0_but_only_on_the_bases_word(repo, server):
    lenient = config(server, top={"enforce": False})
    start(repo, server)
    repo.commit({"prompt.md": BROKEN, "gate.yml": lenient})
    assert run(repo).returncode == 1
    repo.git("checkout", "-q", "main")
    repo.commit({"gate.yml": lenient})
    repo.write({"prompt.md": BROKEN})
    done = run(repo)
    assert (done.returncode, done.result["verdict"]) == (0, "fail")


def accept(repo, *results):
    fingerprints = [word for each in results for word in ("--accept", each["fingerprint"])]
    return run(repo, *fingerprints, "--reason", "Known; mended next week")


def test_a_sign_off_holds_for_the_evaluated_content_alone(repo, server):
    start(repo, server)
    repo.write({"prompt.md": BROKEN})
    failed = run(repo).result
    signed = accept(repo, failed)
    assert (signed.returncode, signed.result["signed_off"]) == (0, True)
    assert "mended next week" in signed.stdout
    repo.write({"prompt.md": BROKEN + "More.\n"})
    assert accept(repo, failed).returncode == 1


def test_signed_loosenings_are_judged_by_their_own_rules_and_no_further(repo, server):
    start(repo, server)
    without_refunds = [case for case in cases() if case["category"] != "refunds"]
    also_broken = BROKEN.replace("- Route account tickets.\n", "")
    repo.write({"prompt.md": also_broken, "cases.jsonl": without_refunds})
    strict = run(repo).result
    assert {"loosening", "regression"} <= kinds(strict)
    own_rules = accept(repo, strict)
    assert own_rules.returncode == 1
    assert "account" in own_rules.result["reason"]
    assert accept(repo, strict, own_rules.result).returncode == 0


def test_a_retired_model_blocks_until_it_is_signed_off(repo, server):
    start(repo, server)
    gone = Raw(404, {"error": {"code": "model_not_found", "message": "No such model"}})
    server.reply = lambda call: gone if call.body["model"] == "test-model" else route(call)
    repo.write({"gate.yml": config(server, model=server.model("successor"))})
    stuck = run(repo)
    assert (stuck.returncode, kinds(stuck.result)) == (3, {"unusable_base"})
    as_new = accept(repo, stuck.result)
    assert as_new.returncode == 0
    assert as_new.result["suites"][0]["comparisons"][0]["terms"]["reference"] == "no prompt"


def test_an_invalid_base_blocks_until_it_is_signed_off(repo, server):
    start(repo, server, {"gate.yml": "suites: 5\n"})
    repo.write({"gate.yml": config(server, top={"enforce": False})})
    stuck = run(repo)
    assert (stuck.returncode, kinds(stuck.result), server.calls) == (3, {"unusable_base"}, [])
    assert accept(repo, stuck.result).result["suites"][0]["status"] == "ran"


def test_a_key_in_a_case_or_an_answer_reaches_no_file(repo, server):
    key = "pk-4f9a7c21d0be83"
    leaky = [case | {"notes": key} for case in cases()]
    keyed = config(server, model=server.model(api_key_env="VENDOR"))
    start(repo, server, {"gate.yml": keyed, "cases.jsonl": leaky})
    server.reply = lambda call: call.headers["authorization"]
    done = run(repo, "--all", env={"VENDOR": key})
    stored = b"".join(path.read_bytes() for path in (repo.path / ".git/gate").iterdir())
    assert key not in f"{done.stdout}{done.result}{stored}"
    assert "[masked secret]" in str(done.result)


def test_a_presence_check_neither_replaces_expected_nor_counts(repo, server):
    shown = {"checks": [{"present": "refunds"}]}
    hollow = {"id": "hollow", "input": "refunds now", "category": "extra"} | shown
    start(repo, server, {"cases.jsonl": [*(case | shown for case in cases()), hollow]})
    repo.write({"prompt.md": BROKEN})

    findings = run(repo).result["findings"]

    assert [f["case_ids"] for f in findings if f["kind"] == "presence_only"] == [["hollow"]]
    assert {f["category"] for f in findings if f["kind"] == "regression"} - {None} == {"refunds"}
