from tests.support.judge import grades, is_grading, judged_answer
from tests.support.model_server import Raw
from tests.support.routing import BROKEN, HARMLESS, PROMPT, config, route, run, start


def test_a_real_lead_is_confirmed_and_a_tie_is_called_noise(repo, server):
    start(repo, server, {"prompt.md": BROKEN, "good.md": PROMPT, "twin.md": HARMLESS})
    server.reply = lambda call: "other" if call.body["model"] == "weak" else route(call)
    sheet = repo.path.parent / "ranking.md"
    done = run(repo, "good.md", "--model", "weak", "--markdown", sheet, command="bakeoff")
    standings = [(each["name"], each["verdict"]) for each in done.result["standings"]]
    assert standings == [("prompt good.md", "pass"), ("baseline", None), ("model weak", "fail")]
    assert done.result["lead"] == "clear"
    assert "| 3\\. model weak | 0% |" in sheet.read_text()
    tie = run(repo, "good.md", "twin.md", command="bakeoff").result
    assert (tie["lead"], tie["conclusion"][-12:]) == ("noise", "tie at 100%.")


def test_a_contender_that_cannot_answer_leaves_no_ranking(repo, server):
    start(repo, server)
    gone = Raw(404, {"error": {"code": "model_not_found", "message": "No such model"}})
    server.reply = lambda call: gone if call.body["model"] == "typo" else route(call)
    done = run(repo, "--model", "typo", command="bakeoff")
    assert (done.returncode, done.result["lead"]) == (3, "unknown")
    assert "No such model" in done.result["conclusion"]
    assert done.result["standings"][-1].get("against_baseline") is None
    assert run(repo, "absent.md", command="bakeoff").returncode == 2


def test_a_judges_one_opinion_of_a_repeated_text_is_no_clear_lead(repo, server):
    rows = [{"input": f"refunds {n}", "checks": [{"rubric": "Is kind."}]} for n in range(2)]
    judged = config(server, judge=server.model("judge"))
    start(repo, server, {"gate.yml": judged, "cases.jsonl": rows, "prompt.md": BROKEN})
    server.reply = lambda call: (
        grades(call, int(judged_answer(call) == "refunds")) if is_grading(call) else route(call)
    )
    repo.write({"good.md": PROMPT})
    ranking = run(repo, "good.md", command="bakeoff").result
    assert (ranking["standings"][0]["name"], ranking["lead"]) == ("prompt good.md", "noise")
