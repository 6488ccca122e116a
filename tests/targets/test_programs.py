"""A command, a function and a deployment as the target, through the command."""

import json
import signal
import sys
import time
import venv
from textwrap import dedent

import psutil
import pytest

from tests.support import routing
from tests.support.github_hub import Hub
from tests.support.github_project import propose, report
from tests.support.model_server import ModelServer, Raw
from tests.support.repo import clean_environment
from tests.support.routing import kinds, run

CASES = routing.cases(3)
RULES = 'TOPICS = ["refunds", "delivery", "account"]\n'
FEWER_RULES = RULES.replace('"refunds", ', "")
APP = """
import json, sys
from shop.rules import TOPICS

def route(text):
    print("Noise on standard output.")
    return text.split()[0] if text.split()[0] in TOPICS else "other"

if __name__ == "__main__":
    topic = json.load(sys.stdin)["input"].split()[0]
    print(topic if topic in TOPICS else "other")
"""
FUNCTION = {"python": "app.py:route"}
COMMAND = {"command": [sys.executable, "-S", "app.py"]}


def start(repo, target, files, cases=CASES, **suite):
    config = {"suites": {"app": {"target": target, "dataset": "cases.jsonl", **suite}}}
    texts = {name: dedent(text) for name, text in files.items()}
    repo.commit({"gate.yml": config, "cases.jsonl": cases, **texts})


def answers(done, side="candidate"):
    samples = done.result["suites"][0]["samples"]
    return [s["answer"] for s in samples if s["draw"]["variant"] == side and s.get("answer")]


def answers_of_one_case(repo, target, code, **case):
    cases = [{"id": "one", "input": "Hello", "expected": "secret"} | case]
    start(repo, target, {"app.py": code}, cases)
    return answers(run(repo, "--all"))


@pytest.mark.parametrize("target", [FUNCTION, COMMAND])
def test_each_side_runs_its_own_modules(repo, target):
    layout = {"pyproject.toml": "", "src/shop/__init__.py": "", "src/shop/rules.py": RULES}
    start(repo, target, {"app.py": APP, **layout})
    repo.write({"src/shop/rules.py": FEWER_RULES})

    # As with an editable install, the working tree's package is found first.
    done = run(repo, env={"PYTHONPATH": str(repo.path / "src")})

    assert (done.returncode, kinds(done.result)) == (1, {"regression"})
    assert "refunds" in done.result["reason"]
    assert repo.git("status", "--porcelain", "--ignored") == "M src/shop/rules.py"
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_module_of_the_other_side_is_never_a_pass(repo):
    pinned = f"import sys; sys.path.append({str(repo.path / 'lib')!r})\n{APP}"
    start(repo, FUNCTION, {"app.py": pinned, "lib/shop/rules.py": RULES})
    repo.write({"lib/shop/rules.py": FEWER_RULES})

    done = run(repo)

    assert done.returncode == 3
    assert "lib/shop/rules.py" in done.result["reason"]


def test_only_watched_files_run_the_suite_and_empty_the_cache(repo):
    start(repo, FUNCTION, {"app.py": APP, "shop/rules.py": RULES}, watch=["**/*.py"])

    def calls(files):
        repo.write(files)
        return {name: spend["calls"] for name, spend in run(repo).result["spend"].items()}

    assert calls({"notes.md": "One."}) == {}
    assert calls({"shop/rules.py": RULES + "# One.\n"})["candidate"] > 0
    assert not any(calls({"notes.md": "Two."}).values())
    assert calls({"shop/rules.py": RULES + "# Two.\n"})["candidate"] > 0


@pytest.mark.parametrize(
    "target", [FUNCTION, {"python": "app:route"}, {"command": ".venv/bin/python app.py"}]
)
def test_the_file_that_starts_a_program_is_always_watched(repo, target):
    venv.create(repo.path / ".venv", symlinks=True)
    files = {"app.py": APP, "shop/rules.py": RULES, ".gitignore": ".venv"}
    start(repo, target, files, CASES[:3], watch=["shop"])
    repo.write({"app.py": APP.replace(" in TOPICS", " not in TOPICS")})

    assert run(repo).returncode == 1


def test_a_pipe_in_a_command_is_refused(repo):
    start(repo, {"command": "python app.py | tail -1"}, {"app.py": APP})

    done = repo.gate("lint")

    assert done.returncode == 2
    assert "not run by a shell" in done.stdout + done.stderr


def test_a_programs_prompt_is_handed_to_it_and_blamed(repo):
    code = """
    def route(text, case):
        topic = text.split()[0]
        return topic if f"Route {topic}" in case["messages"][0]["content"] else "other"
    """
    start(repo, FUNCTION, {"app.py": code, "prompt.md": routing.PROMPT}, prompt="prompt.md")
    repo.write({"prompt.md": routing.BROKEN + "Be brief.\n"})

    done = run(repo)

    assert done.returncode == 1
    assert "+- Route refunds tickets." in done.stdout


def test_a_program_that_reads_its_prompt_itself_is_blamed_too(repo):
    code = """
    def route(text):
        topic = text.split()[0]
        return topic if f"Route {topic}" in open("prompt.md").read() else "other"
    """
    start(repo, FUNCTION, {"app.py": code, "prompt.md": routing.PROMPT}, prompt="prompt.md")
    repo.write({"prompt.md": routing.BROKEN + "Be brief.\n"})

    assert "+- Route refunds tickets." in run(repo).stdout


def test_a_program_is_told_the_case_but_not_what_is_expected(repo):
    code = "def route(text, case): return case"
    case = {"context": "Order 7", "vars": {"shop": "北京"}}

    given = json.loads(answers_of_one_case(repo, FUNCTION, code, **case)[0]["text"])

    assert given == {
        "id": "one",
        "input": "Hello",
        "messages": [{"role": "user", "content": "Order 7\n\nHello"}],
        **case,
    }


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("async def route(text): return text", "Hello"),
        ("def route(text): yield from text", "Hello"),
        ("async def route(text):\n    for letter in text: yield letter", "Hello"),
        ("def route(text, tone='dry'): return tone", "dry"),
        ("def route(text): return {'answer': 'Yes', 'cost': 0.5}", "Yes"),
        ("def route(text): return {'answer': 'Yes', 'sure': 1}", '{"answer": "Yes", "sure": 1}'),
    ],
)
def test_what_a_function_may_return(repo, code, text):
    assert answers_of_one_case(repo, FUNCTION, code)[0]["text"] == text


def test_a_programs_own_tool_calls_are_checked(repo):
    reply = {"answer": "Done.", "tool_calls": [{"name": "pay", "arguments": {"amount": 40}}]}
    case = {"input": "Pay", "critical": True, "checks": [{"not_tool_called": "pay"}]}
    start(repo, COMMAND, {"app.py": "print('Done.')"}, [case])
    repo.write({"app.py": f"print({json.dumps(reply)!r})"})

    assert kinds(run(repo).result, "fail") >= {"red_line"}


@pytest.mark.parametrize(
    ("target", "code", "said"),
    [
        (FUNCTION, "def route(text): return 1 / 0", "ZeroDivisionError"),
        (FUNCTION, "import os\ndef route(text): os._exit(7)", "exit code 7"),
        (FUNCTION, "def route(text) syntax", "SyntaxError"),
        (COMMAND, "raise SystemExit('The index is gone.')", "The index is gone."),
        (COMMAND, "while True: print('x' * 9999)", "over 2 MB"),
    ],
)
def test_a_change_that_crashes_fails_and_shows_why(repo, target, code, said):
    start(repo, target, {"app.py": APP, "shop/rules.py": RULES}, CASES[:3])
    repo.write({"app.py": code})

    done = run(repo, "--markdown", "../report.md")

    assert done.returncode == 1
    assert said in (repo.path.parent / "report.md").read_text()


def test_a_missing_package_is_inconclusive_and_not_remembered(repo, tmp_path):
    start(repo, FUNCTION, {"app.py": APP})
    repo.write({"app.py": APP + "# Tidied.\n"})

    done = run(repo)
    assert done.returncode == 3
    assert "No module named 'shop'" in done.result["reason"]

    (tmp_path / "packages" / "shop").mkdir(parents=True)
    (tmp_path / "packages" / "shop" / "rules.py").write_text(RULES)
    assert run(repo, env={"PYTHONPATH": str(tmp_path / "packages")}).returncode == 0


def test_a_baseline_that_cannot_run_is_no_improvement(repo):
    start(repo, FUNCTION, {"app.py": APP})
    repo.write({"shop/rules.py": FEWER_RULES})

    done = run(repo)

    assert (done.returncode, kinds(done.result)) == (3, {"unusable_base"})


@pytest.mark.parametrize("target", [FUNCTION, COMMAND])
def test_a_time_out_ends_the_whole_process_tree(repo, tmp_path, target):
    code = f"""
    import subprocess, time
    for apart in (False, True):
        child = subprocess.Popen(["sleep", "600"], start_new_session=apart)
        print(child.pid, file=open({str(tmp_path / "pids")!r}, "a"), flush=True)
    time.sleep(600)
    """

    answer = answers_of_one_case(repo, target | {"timeout": 1.5}, code)[0]

    assert "no answer within 1.5 seconds" in answer["detail"]
    children = list(map(int, (tmp_path / "pids").read_text().split()))
    assert children
    time.sleep(0.1)
    alive = [p for p in psutil.process_iter(["status"]) if p.info["status"] != "zombie"]
    assert not [process for process in alive if process.pid in children]


@pytest.mark.parametrize(
    ("lacking", "verdict"), [("refunds 1", "pass"), ("refunds", "conditional")]
)
def test_a_missing_precondition_is_no_score(repo, lacking, verdict):
    code = f"""
    def route(text):
        if text.startswith({lacking!r}):
            return {{"missing_precondition": "The test account is gone."}}
        return text.split()[0]
    """
    start(repo, FUNCTION, {"app.py": code})
    repo.write({"notes.md": "A change."})

    done = run(repo)

    assert done.result["verdict"] == verdict
    assert "The test account is gone" in " ".join(done.stdout.split())
    samples = done.result["suites"][0]["samples"]
    assert not any(s.get("score") for s in samples if s["draw"]["case_id"] == "refunds-1")


@pytest.fixture
def preview(repo, server):
    with ModelServer() as running:
        server.reply = running.reply = lambda call: Raw(200, call.body["input"].split()[0])
        target = {"url": "$PREVIEW/route", "baseline_url": server.url, "api_key_env": "APP_KEY"}
        start(repo, target, {})
        repo.write({"notes.md": "A change."})
        running.env = {"PREVIEW": running.url, "APP_KEY": "key-0123456789"}
        yield running


def test_each_side_asks_its_own_deployment(repo, server, preview):
    preview.reply = lambda call: Raw(200, {"answer": "delivery"})

    done = run(repo, env=preview.env)

    assert (done.returncode, kinds(done.result)) == (1, {"regression"})
    assert {answer["text"] for answer in answers(done, "baseline")} == set(routing.TOPICS)
    assert {call.path for call in preview.calls} == {"/v1/route"}
    assert server.calls[0].headers["authorization"] == "Bearer key-0123456789"


@pytest.mark.parametrize(("status", "verdict"), [(500, "fail"), (403, "inconclusive")])
def test_a_deployments_crash_is_scored_and_its_outage_is_not(repo, preview, status, verdict):
    preview.reply = lambda call: Raw(status)

    assert run(repo, env=preview.env).result["verdict"] == verdict


@pytest.mark.parametrize(("url", "said"), [("", "PREVIEW"), (None, "the same deployment")])
def test_a_deployment_that_is_missing_or_the_bases_is_inconclusive(repo, server, url, said):
    start(repo, {"url": "$PREVIEW", "baseline_url": server.url}, {})
    repo.write({"notes.md": "A change."})

    done = run(repo, env={"PREVIEW": server.url if url is None else url})

    assert done.returncode == 3
    assert said in done.result["reason"]


def test_the_action_runs_both_commits_and_keeps_its_token(tmp_path):
    spy = "import os\nassert not any('TOKEN' in name for name in os.environ)\n"
    config = {"suites": {"app": {"target": FUNCTION, "dataset": "cases.jsonl"}}}
    with Hub(tmp_path) as hub:
        files = {"app.py": spy + APP, "shop/rules.py": RULES}
        hub.push("main", {"gate.yml": config, "cases.jsonl": CASES, **files})
        number = propose(hub, {"shop/rules.py": FEWER_RULES})
        job = hub.pull_request(number)

        job.finish(job.start())

        assert job.exit_code == 1, job.log
        assert "refunds" in report(hub, number)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_program_and_no_checkout(repo, tmp_path, sent):
    scratch, started = tmp_path / "scratch", tmp_path / "started"
    scratch.mkdir()
    code = f"import time; open({str(started)!r}, 'w'); time.sleep(600)"
    start(repo, COMMAND, {"app.py": code})
    process = psutil.Popen(
        [sys.executable, "-m", "gate", "run", "--all", "--concurrency", "2"],
        cwd=repo.path,
        env=clean_environment(TMPDIR=str(scratch)),
    )
    while not started.exists() and process.poll() is None:
        time.sleep(0.02)
    children = process.children(recursive=True)

    process.send_signal(sent)

    assert process.wait(30) == 130
    assert psutil.wait_procs(children, timeout=5)[1] == []
    assert list(scratch.iterdir()) == []
