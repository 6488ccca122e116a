"""The main job, done by a copy of the gate that is installed outside the checkout."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.repo import clean_environment

PROJECT = Path(__file__).resolve().parents[2]
REPORTS = {"json": "r.json", "markdown": "r.md", "html": "r.html", "junit": "r.xml"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def build_wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=PROJECT)
    [wheel] = folder.glob("*.whl")
    return wheel


def assert_does_the_main_job(venv, repo, server):
    def gate(*arguments):
        command = [venv / "bin" / "gate", *arguments]
        env = clean_environment()
        return subprocess.run(command, cwd=repo.path, env=env, capture_output=True, text=True)

    where = run(venv / "bin" / "python", "-I", "-c", "import gate; print(gate.__file__)", cwd=venv)
    assert Path(where).is_relative_to(venv)

    repo.commit({"prompt.md": "You answer questions about refunds.\n"})
    started = gate("init")
    assert started.returncode == 0, started.stderr
    [schema] = repo.path.rglob("*schema*.json")
    assert "suites" in json.loads(schema.read_text())["properties"]
    assert list(repo.path.glob(".github/workflows/*.yml"))
    assert gate("lint").returncode == 0

    suite = {"prompt": "prompt.md", "dataset": "refunds.jsonl", "model": server.model()}
    cases = [{"input": f"Order {n}", "category": "refunds", "expected": "yes"} for n in range(6)]
    repo.commit({"gate.yml": {"suites": {"support": suite}}, "refunds.jsonl": cases})
    repo.write({"prompt.md": "You never answer questions about refunds.\n"})
    server.reply = lambda call: "no" if "never" in call.system else "yes"

    done = gate("run", *(f"--{kind}={file}" for kind, file in REPORTS.items()))

    assert done.returncode == 1, done.stdout + done.stderr
    assert "FAIL" in done.stdout
    for file in REPORTS.values():
        assert "refunds" in (repo.path / file).read_text()
