import shutil
import time
from pathlib import Path

import pytest

from gate.suite.sources import WorkingTree

PYTHON = """\
import os, subprocess, time
from limits import LONGEST

def short(answer):
    print("noise")
    return len(answer) <= LONGEST, f"{len(answer)} long"

async def echoes(answer, case):
    return {"pass": answer == case["input"] + case["options"]["end"]}

def asserts(answer):
    assert answer == "好", "not the word"
    return True

def graded(answer):
    return float(answer)

def troubled(answer):
    if answer == "raise":
        return 1 / 0
    if answer == "exit":
        os._exit(3)
    if answer == "hang":
        with open("children", "a") as file:
            print(subprocess.Popen(["sleep", "60"]).pid, file=file)
        time.sleep(60)
    return {"ok": True, "none": None, "text": "no"}[answer]
"""


@pytest.fixture
def coded(bench, repo):
    folder = repo.path / "evals"
    folder.mkdir()
    (folder / "limits.py").write_text("LONGEST = 3")
    bench.files["checks.py"] = PYTHON
    bench.scorer_options = {"code": WorkingTree(repo.path), "directory": "evals"}
    return bench


@pytest.mark.parametrize(
    ("check", "good", "bad", "evidence"),
    [
        ({"python": "checks.py:short"}, "abc", "abcd", "4 long"),
        ({"python": "checks.py:echoes", "with": {"end": "!"}}, "hi!", "hi", "it returned false"),
        ({"python": "checks.py:asserts"}, "好", "坏", "not the word"),
        ({"python": "checks.py:graded", "min": 0.5}, "0.5", "0.4", "it returned 0.4"),
    ],
)
def test_a_function_decides(coded, repo, check, good, bad, evidence):
    passing, failing = coded.scores(coded.case([check], input="hi"), [good, bad])
    assert (passing.passed, failing.passed, failing.checks[0].evidence) == (True, False, evidence)
    assert not list(repo.path.rglob("__pycache__"))


def test_a_crashed_check_is_a_fault_and_the_next_answer_is_still_checked(coded):
    case = coded.case("not_python: checks.py:troubled")
    raised, ended, nothing, text, fine = coded.scores(case, ["raise", "exit", "none", "text", "ok"])
    assert "ZeroDivisionError: division by zero (line 20)" in raised.message
    assert "its process ended" in ended.message
    assert "returned null" in nothing.message
    assert 'returned "no"' in text.message
    assert fine.value == 0


def test_a_bare_number_needs_a_minimum(coded):
    assert "`min`" in coded.check("python: checks.py:graded", "0.4").message


def test_a_check_that_hangs_is_ended_with_its_children_and_given_up(coded, repo):
    case = coded.case([{"python": "checks.py:troubled", "timeout": 1}])
    faults = coded.scores(case, ["hang"] * 5)
    assert all("ran for over 1 s" in fault.message for fault in faults)
    children = (repo.path / "evals/children").read_text().split()
    assert 1 <= len(children) <= 2
    time.sleep(0.1)
    states = [Path(f"/proc/{pid}/stat") for pid in children]
    assert all(not state.exists() or ") Z " in state.read_text() for state in states)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("on_disk", [True, False])
@pytest.mark.parametrize(
    ("file", "start"), [("c.js", "exports.same ="), ("c.mjs", "export const same =")]
)
def test_a_javascript_function_decides(coded, repo, file, start, on_disk):
    coded.files[file] = (
        f"{start} async (a, c) => {{ console.log(1); return JSON.parse(a) == c.input }}"
    )
    if on_disk:
        (repo.path / "evals" / file).write_text(coded.files[file])
    case = coded.case(f"javascript: {file}:same", input="7")
    same, other, crashed = coded.scores(case, ["7", "8", "{"])
    assert (same.passed, other.passed) == (True, False)
    assert "SyntaxError" in crashed.message
