from tests.support.model_server import Raw
from tests.support.routing import BROKEN, HARMLESS, PROMPT, route, run, start


def test_a_real_lead_is_confirmed_and_a_tie_is_called_noise(repo, server):
    start(repo, server, {"prompt.md": BROKEN, "good.md": PROMPT, "twin.md": HARMLESS})
    server.reply = lambda call: "other" if call.body["model"] == "weak" else route(call)
    sheet = repo.path.parent / "ranking.md"
    done = run(repo, "good.md", "--model", "weak", "--markdown", sheet, command="bakeoff")
    standings = [(each["name"], each["verdict"]) for each in done.result["standings"]]
    assert standings == [("prompt good.md", "pass"), ("baseline", None), ("model weak", "fail")]
    assert done.result["lead"] == "clear"
    assert "| 3\\. model weak | 0% |" in sheet.read_text()
    assert run(repo, "good.md", "twin.md", command="bakeoff").result["lead"] == "noise"


def test_a_contender_that_cannot_answer_leaves_no_ranking(repo, server):
    start(repo, server)
    gone = Raw(404, {"error": {"code": "model_not_found", "message": "No such model"}})
    server.reply = lambda call: gone if call.body["model"] == "typo" else route(call)
    done = run(repo, "--model", "typo", command="bakeoff")
    assert (done.returncode, done.result["lead"]) == (3, "unknown")
    assert "No such model" in done.result["conclusion"]
    assert done.result["standings"][-1].get("against_baseline") is None
    assert run(repo, "absent.md", command="bakeoff").returncode == 2
