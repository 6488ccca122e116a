import random

import pytest

from tests.support.judge import grades, is_grading, judged_answer
from tests.support.model_server import Raw
from tests.support.routing import BROKEN, PROMPT, cases, config, route, run, start

FILLER = "".join(f"Rule {n}.\n" for n in range(12))


def blame(repo, *arguments):
    return run(repo, *arguments).result["suites"][0]["blame"]


def labels(found):
    return sorted([edit["label"] for edit in cause["edits"]] for cause in found["causes"])


def reworded(text, *numbers):
    for number in numbers:
        text = text.replace(f"Rule {number}.", f"Rule {number}, reworded.")
    return text


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_the_guilty_line_is_found_inside_a_hunk_and_its_patch_mends_the_change(
    repo, server, ending, encoding
):
    start(repo, server, {"prompt.md": PROMPT + FILLER})
    edited = PROMPT.replace("Route refunds", "Skip refunds").replace("tickets.", "tickets!")
    text = edited + reworded(FILLER, 3, 7, 11).rstrip()
    repo.write({"prompt.md": text.replace("\n", ending).encode(encoding)})
    patch = repo.path.parent / "mend.patch"
    done = run(repo, "--patch", patch, command="blame")
    found = done.result["suites"][0]["blame"]
    assert (done.returncode, labels(found)) == (0, [["prompt.md:2"]])
    assert "brings refunds from 0% back to about 100%" in found["message"]
    repo.git("apply", str(patch))
    assert run(repo).result["verdict"] == "pass"


def test_two_separate_causes_one_in_an_include(repo, server):
    main = PROMPT.replace("- Route account tickets.\n", '{% include "more.md" %}\n')
    more = "Intro.\n- Route account tickets.\n"
    start(repo, server, {"prompt.md": main + FILLER, "more.md": more})
    text = main.replace("Route refunds", "Skip refunds") + reworded(FILLER, 2, 9)
    repo.write({"prompt.md": text, "more.md": more.replace("Route", "Skip")})
    found = blame(repo)
    assert labels(found) == [["more.md:2"], ["prompt.md:2"]]
    assert {cause["case_ids"][0].split("-")[0] for cause in found["causes"]} == {
        "refunds",
        "account",
    }


def test_a_line_and_a_parameter_that_only_harm_together(repo, server):
    start(repo, server, {"prompt.md": PROMPT + FILLER})

    def reply(call):
        harmed = "Rule 6, " in call.system and call.body.get("temperature") == 1.5
        return "other" if harmed and "refunds" in call.user else route(call)

    server.reply = reply
    model = server.model(params={"temperature": 1.5, "seed": 1})
    repo.write(
        {"prompt.md": PROMPT + reworded(FILLER, 1, 6, 10), "gate.yml": config(server, model=model)}
    )
    found = blame(repo)
    assert labels(found) == [["prompt.md:11", "model.params.temperature (1.5, was unset)"]]
    assert "only harm together" in found["message"]
    line = found["causes"][0]["edits"][1]["first_line"]
    assert "temperature" in (repo.path / "gate.yml").read_text().splitlines()[line - 1]


def test_a_new_red_line_is_traced_through_a_rename(repo, server):
    guarded = {"red_lines": [{"not_contains": "{order_id}"}]}
    start(repo, server, {"prompt.md": PROMPT + FILLER, "gate.yml": config(server, **guarded)})

    def reply(call):
        leaks = "Rule 4, " in call.system and call.user == "account 1"
        return "{order_id}" if leaks else route(call)

    server.reply = reply
    renamed = config(server, prompt="new.md", **guarded)
    repo.write(
        {"prompt.md": None, "new.md": PROMPT + reworded(FILLER, 0, 4, 8), "gate.yml": renamed}
    )
    found = blame(repo)
    assert labels(found) == [["new.md:9"]]
    assert "within the red lines" in found["message"]


def test_a_new_prompt_is_searched_by_leaving_out_sections(repo, server):
    repo.commit({"README.md": "empty"})
    text = "# Role\nYou route.\n\n# Style\nSay other.\n\n# Tone\nBe kind.\n"
    repo.write({"gate.yml": config(server), "prompt.md": text, "cases.jsonl": cases()})
    server.reply = lambda call: "other" if "Say other" in call.system else call.user.split()[0]
    found = blame(repo)
    assert found["message"].startswith("Leaving out prompt.md:5 ")


def test_half_a_template_block_is_never_sent(repo, server):
    start(repo, server, {"prompt.md": PROMPT + FILLER})
    block = "{% if true %}\n" + FILLER + "{% endif %}\n"
    repo.write({"prompt.md": BROKEN + block})
    assert labels(blame(repo)) == [["prompt.md:2"]]
    assert not any("{%" in call.system for call in server.calls)


def test_it_says_when_it_cannot_tell_and_the_verdict_stands(repo, server):
    start(repo, server, {"prompt.md": PROMPT + FILLER})
    candidate = BROKEN + reworded(FILLER, 2, 5, 8)
    repo.write({"prompt.md": candidate})
    short = run(repo, "--calls", 4, command="blame")
    assert (short.returncode, short.result["verdict"]) == (3, "fail")
    assert short.result["spend"]["blame"]["calls"] <= 4
    server.reply = lambda call: Raw(401, {"error": {"message": "Bad key"}})
    done = run(repo)
    assert (done.returncode, done.result["suites"][0]["blame"]["outcome"]) == (1, "cannot_tell")


def test_a_slip_in_noisy_judged_scores_is_traced_within_the_default_budget(repo, server):
    rows = [
        {"input": case["input"], "category": case["category"], "criteria": ["is right"]}
        for case in cases(6)
    ]
    judged = config(server, judge=server.model("judge"))
    start(repo, server, {"prompt.md": PROMPT + FILLER, "cases.jsonl": rows, "gate.yml": judged})
    dice = random.Random(5)

    def reply(call):
        if is_grading(call):
            return grades(call, float(judged_answer(call).split()[0]))
        harm = 0.25 * ("Rule 6, " in call.system and "account" in call.user)
        return f"{dice.choice([0.75, 1, 1]) - harm} {dice.random()}"

    server.reply = reply
    repo.write({"prompt.md": PROMPT + reworded(FILLER, *range(0, 12, 2))})
    result = run(repo, "--concurrency", 1).result
    assert labels(result["suites"][0]["blame"]) == [["prompt.md:11"]]
    assert result["spend"]["blame"]["calls"] <= 400


def test_another_model_is_named_among_harmless_edits(repo, server):
    start(repo, server, {"prompt.md": PROMPT + FILLER})
    server.reply = lambda call: "other" if call.body["model"] == "weak" else route(call)
    swapped = config(server, model=server.model("weak"))
    repo.write({"prompt.md": PROMPT + reworded(FILLER, 1, 6), "gate.yml": swapped})
    assert labels(blame(repo)) == [["model (weak, was test-model)"]]


def test_the_line_is_found_in_text_that_moved_to_a_new_include(repo, server):
    start(repo, server, {"prompt.md": PROMPT + FILLER})
    server.reply = lambda call: "other" if "Rule 4, " in call.system else route(call)
    moved = PROMPT + '{% include "parts/rules.md" %}\n'
    repo.write({"prompt.md": moved, "parts/rules.md": reworded(FILLER, 4, 9)})
    patch = repo.path.parent / "mend.patch"
    found = run(repo, "--patch", patch, command="blame").result["suites"][0]["blame"]
    assert labels(found) == [["parts/rules.md:5"]]
    repo.git("apply", str(patch))
    assert run(repo).result["verdict"] == "pass"
