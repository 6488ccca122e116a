import json
import subprocess

import pytest

from gate.monitor.suggestions.patching import make_patch
from gate.monitor.suggestions.proposal import Edit
from gate.suite.project import load_project
from gate.suite.sources import WorkingTree
from tests.support import judge
from tests.support.model_server import Raw
from tests.support.production import PROMPT


def drift_with(production, patched_answer):
    """The current prompt's answers score 50; a patched one's are `patched_answer`."""
    proposals = []

    def reply(call):
        if judge.is_grading(call):
            return production.reply(call)
        if call.system.startswith("You maintain"):
            proposals.append(json.loads(call.user))
            edit = {
                "reason": "Private reason",
                "find": "Be brief.",
                "replace": "Be brief.\nBe exact.",
            }
            return f"```json\n{json.dumps(edit)}\n```"
        return patched_answer(call) if "Be exact" in call.system else "50"

    production.server.reply = reply
    production.configure(suggest=True)
    production.log([90] * 10 + list(range(41, 53)))
    return proposals


def test_a_patch_is_proposed_tested_reported_and_left_for_a_person(production):
    proposals = drift_with(production, lambda call: "95")
    output = production.monitor(expect=1)
    (shown,) = proposals
    assert [each["answer"] for each in shown["worst"]] == ["41", "42", "43", "44", "45"]
    assert [each["score"] for each in shown["best"]] == [0.9] * 3
    assert "On recent bad executions: 50.0 to 95.0 (+45) over 7 cases" in output
    assert "On the dataset: 50.0 to 95.0 (+45) over 3 cases" in output
    assert production.posts[-1].endswith("tested against the current prompt: better")
    dashboard = (production.repo.path / ".gate" / "dashboard.html").read_text()
    for published in (json.dumps(production.webhook.calls[-1].body), dashboard):
        assert "Private" not in published and "Be exact" not in published
    assert "PASS" in production.monitor("suggestion", "--report")

    production.wait(days=2)
    production.log([50])
    production.monitor(expect=1)
    assert len(proposals) == 1
    prompt = production.repo.path / "prompt.md"
    assert prompt.read_text() == PROMPT
    diff = production.monitor("suggestion", "--diff")
    subprocess.run(["git", "apply"], input=diff, text=True, cwd=production.repo.path, check=True)
    assert prompt.read_text() == PROMPT + "Be exact.\n"


def test_at_most_one_proposal_a_day_and_one_test_a_week(production):
    proposals = drift_with(production, lambda call: "50")
    counts = []
    for hours in (0, 23, 1, 24 * 5, 24):
        production.wait(hours=hours)
        production.log([50])
        production.monitor(expect=1)
        counts.append((len(proposals), sum("no clear gain" in text for text in production.posts)))
    assert counts == [(1, 1), (1, 1), (2, 1), (3, 1), (4, 2)]


def test_a_patch_that_cures_production_and_breaks_the_dataset_is_worse(production):
    drift_with(production, lambda call: "0" if call.user.startswith("Case") else "95")
    assert "against the current prompt: worse" in production.monitor(expect=1)


def test_an_outage_uses_up_neither_the_day_nor_the_week(production):
    drift_with(production, lambda call: "95")
    working, down = production.server.reply, Raw(401, {"error": {"message": "Bad key"}})
    production.server.reply = lambda call: down if "You maintain" in call.system else working(call)
    assert "No patch was proposed" in production.monitor(expect=1)
    production.server.reply = lambda call: down if "You help" in call.system else working(call)
    assert "Patch 1 could not be tested" in production.monitor(expect=1)
    production.server.reply = working
    assert "against the current prompt: better" in production.monitor(expect=1)


def patch(production, reference, text, replace):
    production.repo.write({reference.partition("#")[0]: text.encode(), "secret.txt": "s"})
    production.suite["prompt"] = reference
    production.configure()
    project = load_project(WorkingTree(production.repo.path), "gate.yml")
    suite = project.suites["support"]
    return make_patch(project, suite, suite.variant.prompt, Edit("", "Be brief.", replace))


@pytest.mark.parametrize(
    ("reference", "before", "added"),
    [
        ("p.md", "\ufeffHelp.\r\nBe brief.%s", '\r\nSay "no".'),
        ("p.yml#a", "# Be brief.\na: |\n  Help.\n  Be brief.%s\nb: Be brief.\n", '\n  Say "no".'),
        ("p.json#a", '{"a": "Help.\\nBe brief.%s"}', '\\nSay \\"no\\".'),
        ("p.py#A", 'import os\nA = "Help. Be brief.%s"\n', '\\nSay \\"no\\".'),
    ],
)
def test_the_edit_is_spelled_as_the_file_spells_the_prompt(production, reference, before, added):
    made = patch(production, reference, before % "", 'Be brief.\nSay "no".')
    assert made.text == before % added
    subprocess.run(["git", "apply"], input=made.diff.encode(), cwd=production.repo.path, check=True)
    assert (production.repo.path / made.file).read_bytes() == made.text.encode()


def test_an_edit_cannot_leave_its_string_or_read_a_file(production):
    code = 'Be brief."; print("run"); B = "'
    made = patch(production, "p.py#A", 'A = "Be brief."\n', code)
    assert made.text == f"A = {json.dumps(code)}\n"
    with pytest.raises(ValueError, match="template syntax"):
        patch(production, "p.md", "Be brief.", '{% include "secret.txt" %}')
    with pytest.raises(ValueError, match="exactly once"):
        patch(production, "p.md", "Be brief. Be brief.", "Be kind.")
