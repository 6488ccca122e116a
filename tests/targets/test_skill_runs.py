"""A skill's evals and triggers, through the command."""

import pytest

from tests.support import judge
from tests.support.agent import question, tool_names, tool_results, use_tool
from tests.support.routing import kinds, run

SKILL = "---\nname: sheets\ndescription: For a spreadsheet.\n---\nFollow references/style.md.\n"
EVALS = [{"id": n, "prompt": f"Sum table {n}", "expectations": ["Uses =SUM"]} for n in range(4)]
TRIGGERS = [
    *({"query": f"Fix spreadsheet {n}", "should_trigger": True} for n in range(5)),
    *({"query": f"Write poem {n}", "should_trigger": False} for n in range(3)),
]
FILES = {
    "sheets/SKILL.md": SKILL,
    "sheets/references/style.md": "Write =SUM(A:A).",
    "sheets/evals/evals.json": {"skill_name": "sheets", "evals": EVALS},
    "sheets/evals/triggers.json": TRIGGERS,
}


def agent(call):
    if judge.is_grading(call):
        return judge.grades(call, int("=SUM" in judge.judged_answer(call)))
    if "use_skill" in tool_names(call):
        fits = question(call).split()[1] in call.system
        return use_tool(call, "use_skill", {"name": "sheets"}) if fits else "Here you are."
    if "Follow" in call.system and not tool_results(call):
        return use_tool(call, "read_skill_file", {"path": "references/style.md"})
    return f"{len(call.system)}: {''.join(tool_results(call)) or 'The total is 3.'}"


def config(server, **more):
    suite = {"prompt": "sheets/SKILL.md", "dataset": "sheets/evals/*.json", **more}
    models = {"model": server.model(), "judge": server.model("judge")}
    server.reply = agent
    return {"gate.yml": {"suites": {"sheets": suite | models}}}


def test_a_change_to_a_skills_file_is_gated(repo, server):
    many = [EVALS[0] | {"id": n, "prompt": f"Sum table {n}"} for n in range(12)]
    repo.commit(FILES | config(server) | {"sheets/evals/evals.json": {"evals": many}})
    repo.write({"sheets/references/style.md": "Add it up in your head."})

    done = run(repo, "--no-blame")

    assert (done.returncode, kinds(done.result, "fail")) == (1, {"regression"})
    asked = [call for call in server.calls if not judge.is_grading(call)]
    assert not any("evals" in call.system for call in asked)


def test_a_new_skill_is_measured_against_none(repo, server):
    repo.commit({"notes.md": "Notes."})
    repo.write(FILES | config(server))

    done = run(repo)

    assert done.returncode == 0, done.stdout
    texts = {(s["draw"]["variant"], s["answer"]["text"][-9:]) for s in samples(done, "0")}
    assert texts == {("candidate", "SUM(A:A)."), ("no prompt", "tal is 3.")}


def samples(done, case_id):
    return [s for s in done.result["suites"][0]["samples"] if s["draw"]["case_id"] == case_id]


@pytest.mark.parametrize(
    ("description", "triggers", "verdict"),
    [
        ("For a spreadsheet.", TRIGGERS, "pass"),
        ("For tables.", TRIGGERS, "conditional"),
        ("For a spreadsheet or a poem.", TRIGGERS, "conditional"),
        ("For a spreadsheet.", TRIGGERS[3:], "conditional"),
    ],
)
def test_triggers_can_make_a_pass_conditional(repo, server, description, triggers, verdict):
    skill = SKILL.replace("For a spreadsheet.", description)
    files = {"sheets/SKILL.md": skill, "sheets/evals/triggers.json": triggers}
    repo.commit(FILES | config(server, risk="A") | files)
    repo.write({"sheets/SKILL.md": skill + "Be brief.\n"})

    done = run(repo)

    assert done.result["verdict"] == verdict, done.stdout
    assert kinds(done.result) == ({"trigger_rate"} if verdict == "conditional" else set())
    offered = [call for call in server.calls if "use_skill" in tool_names(call)]
    assert offered
    assert not any("Follow" in call.system for call in offered)
