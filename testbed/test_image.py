"""The real image, run as the runner runs it."""

from testbed.tickets import HARMFUL, HARMLESS, suite_files
from tests.support.github_hub import Hub

CHECK = "Prompt gate"


def test_two_pushes_leave_one_comment_and_turn_the_check(container, llama, tmp_path):
    with Hub(tmp_path) as hub:
        hub.secrets = llama.secrets
        hub.push("main", suite_files(llama.model("openai")))
        shadow = {"httpx.py": "raise SystemExit('The checkout was imported.')"}
        first = hub.push("tidy-up", {"prompt.yml": HARMFUL, **shadow})
        number = hub.open_pull("tidy-up")

        job = container.run_job(hub.pull_request(number, "opened"), hub.origin.path)

        assert (job.exit_code, job.outputs.get("verdict")) == (1, "fail"), job.log
        assert hub.latest_check(first, CHECK)["conclusion"] == "failure"
        [comment] = hub.bot_comments(number)
        assert "account" in job.outputs["reason"]
        assert "FAIL" in comment and "Topic: login" in comment and "FAIL" in job.summary
        [cause] = job.result["suites"][0]["blame"]["causes"]
        assert ["Topic: login" in "".join(edit["added"]) for edit in cause["edits"]] == [True]
        written = [file for file in job.workspace.parent.rglob("*") if file.is_file()]
        assert not [file for file in written if llama.key.encode() in file.read_bytes()]
        assert llama.key not in comment

        second = hub.push("tidy-up", {"prompt.yml": HARMLESS})
        job = container.run_job(hub.pull_request(number, before=first), hub.origin.path)

        assert (job.exit_code, job.outputs.get("verdict")) == (0, "pass"), job.log
        assert hub.latest_check(second, CHECK)["conclusion"] == "success"
        [comment] = hub.bot_comments(number)
        assert "PASS" in comment and "FAIL" not in comment
        assert (job.workspace / job.outputs["html-report"]).stat().st_size


def test_the_image_has_bytecode_and_no_local_model_stack(container):
    probe = """
import importlib.util as util, os
print([name for name in ("torch", "transformers") if util.find_spec(name)])
print([os.path.exists(util.find_spec(name).cached) for name in ("gate", "scipy", "asyncio")])
"""
    assert container.run("python", "-I", "-B", "-c", probe).stdout == "[]\n[True, True, True]\n"


def test_a_python_program_runs_in_the_image_and_the_checkout_is_handed_back(container, tmp_path):
    program = "def answer(text):\n    return {!r}\n"
    files = {
        "gate.yml": {
            "suites": {"app": {"target": {"python": "app.py:answer"}, "dataset": "c.yml"}}
        },
        "c.yml": [{"input": f"Order {n}", "expected": "yes"} for n in range(6)],
        "app.py": program.format("yes"),
    }
    with Hub(tmp_path) as hub:
        hub.push("main", files)
        hub.push("topic", {"app.py": program.format("no")})

        job = container.run_job(hub.pull_request(hub.open_pull("topic")), hub.origin.path)

    assert (job.exit_code, job.outputs.get("verdict")) == (1, "fail"), job.log
    assert {sample["answer"]["text"] for sample in job.result["suites"][0]["samples"]} == {
        "yes",
        "no",
    }
    left = [*job.workspace.rglob("*"), *job.temp.rglob("*")]
    assert [path for path in left if path.lstat().st_uid == 0] == []
