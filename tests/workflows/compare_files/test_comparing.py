import json

import openpyxl
import pytest

from gate.errors import InputError
from gate.masking import Masker
from gate.records.policy import Thresholds
from gate.workflows.compare_files.comparing import compare_files
from gate.workflows.compare_files.rows import Scale


@pytest.fixture
def compare(repo, monkeypatch):
    monkeypatch.chdir(repo.path)

    def run(files, *names, top=1, **thresholds):
        repo.write(files)
        return compare_files(
            *names or files,
            thresholds=Thresholds(**thresholds),
            scale=Scale(top=top),
            masker=Masker({"API_KEY": "sk-secret-value"}),
        )

    return run


def table(scores, category="refunds"):
    return "case,category,score\n" + "".join(f"c{n},{category},{s}\n" for n, s in enumerate(scores))


def overall(result):
    return result.suites[0].comparisons[0].overall


def entry(question, passed=True, *, column=0, provider="router", **more):
    """The fields of a promptfoo result that matter here."""
    assertion = {"type": "contains", "value": "yes"}
    part = {"pass": passed, "reason": 'Expected output to contain "yes"', "assertion": assertion}
    return {
        "promptIdx": column,
        "testIdx": 0,
        "provider": {"id": provider, "label": ""},
        "prompt": {"label": f"prompt {column}"},
        "testCase": {
            "vars": {"q": question},
            "assert": [assertion],
            "metadata": {"category": "faq"},
        },
        "response": {"output": "yes" if passed else "no", "tokenUsage": {"prompt": 5}},
        "success": passed,
        "score": 1 if passed else 0.5,
        "failureReason": 0 if passed else 1,
        "error": None if passed else part["reason"],
        "gradingResult": {"pass": passed, "componentResults": [part]},
    } | more


def promptfoo(*entries):
    return {"evalId": "eval-1", "results": {"version": 3, "results": list(entries)}}


def test_the_command_gives_the_verdict_and_the_reports(repo):
    repo.write({"a.csv": table([1] * 12), "b.csv": table([0] * 10 + [1] * 2)})
    done = repo.gate("compare", "a.csv", "b.csv", "--json", "r.json", "--markdown", "r.md")
    assert done.returncode == 1
    assert "fell 83.3 points" in done.stdout and "--accept" not in done.stdout
    assert json.loads((repo.path / "r.json").read_text())["verdict"] == "fail"
    assert "gate compare a.csv b.csv" in (repo.path / "r.md").read_text()
    loose = ("--overall", 1, "--threshold", "Refunds", 0.9)
    assert repo.gate("compare", "a.csv", "b.csv", *loose).returncode == 0


@pytest.mark.parametrize(
    "files",
    [
        {"b.csv": "Run of May\n\nCase ID;Category;Score\nc1; REFUNDS ;0,5\nc0;refunds;100 %\n"},
        {"b.jsonl": [{"id": "c0", "passed": True}, *({"id": "c1", "passed": p} for p in (1, 0))]},
        {"b.yaml": [{"case": "c0", "score": "pass"}, {"case": "c1", "score": 0.5}]},
    ],
)
def test_rows_read_the_same_however_they_were_saved(compare, files):
    result = compare({"a.csv": table([1, 0.5])} | files)
    assert (result.verdict, overall(result).subject, overall(result).change) == ("pass", 0.75, 0)
    assert [scope.category for scope in result.suites[0].comparisons[0].categories] == ["refunds"]


def test_a_workbook_on_another_scale(compare, repo):
    book = openpyxl.Workbook()
    for row in (["Case", "Score"], ["c0", 5], ["c1", 2.5]):
        book.active.append(row)
    book.save(repo.path / "b.xlsx")
    assert overall(compare({"a.csv": table([5, 5])}, "a.csv", "b.xlsx", top=5)).change == -0.25


@pytest.mark.parametrize(
    ("base", "candidate", "verdict"),
    [
        ([1] * 100, [1] * 99, "conditional"),
        ([1] * 99, [1] * 100, "conditional"),
        ([1] * 10, [1] * 8, "inconclusive"),
        ([1] * 10, [1] * 8 + ["", "n/a"], "inconclusive"),
    ],
)
def test_absent_cases_and_scores_are_never_green(compare, base, candidate, verdict):
    result = compare({"a.csv": table(base), "b.csv": table(candidate)})
    assert (result.verdict, overall(result).change) == (verdict, 0)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("b.csv", table([1, 85]), "b.csv:3: The score `85` is not a number from 0 to 1"),
        ("b.csv", table(["good"]), "b.csv:2: The score `good`"),
        ("b.csv", "case,category\nc0,x\n", "No row has a `score`"),
        ("b.csv", table([1]) + ",,0.5\n", "b.csv:3: This row names no case"),
        ("b.csv", table([1]) + "c0,other,1\n", "but in `refunds` on line 2"),
        ("b.csv", table([1]) + "Average,,1\n", "b.csv:3: The row `Average` looks like a total"),
        ("b.csv", table([1]) + "Exported on Monday\n", "looks like a total or a note"),
        ("b.csv", "case,score\n", "holds no result"),
        ("b.json", {"format_version": 1}, "gate report"),
        ("b.json", promptfoo({"success": "maybe"}), "Result 1 is not as promptfoo writes it"),
        ("b.json", promptfoo(entry("q"), entry("q", column=1)), "as in results.json#1"),
    ],
)
def test_bad_input_names_its_place(compare, name, content, said):
    with pytest.raises(InputError, match=said):
        compare({"a.csv": table([1]), name: content})


def test_promptfoo_repeats_are_runs_and_a_failed_assertion_scores_nothing(compare):
    before = [entry(q) for q in "abc" for _ in range(3)]
    after = [entry(q, False) for _ in range(3) for q in "cba"]
    result = compare({"a.json": promptfoo(*before), "b.jsonl": after})
    suite = result.suites[0]
    assert (result.verdict, overall(result).change, len(suite.cases)) == ("fail", -1, 3)
    assert suite.cases[0].category == "faq"
    assert suite.samples[-1].score.checks[0].evidence == 'Expected output to contain "yes"'


JUDGE_DOWN = {
    "pass": False,
    "reason": "Bad key sk-secret-value",
    "assertion": {"type": "llm-rubric"},
    "metadata": {"graderError": True},
}


@pytest.mark.parametrize(
    "error",
    [
        {"failureReason": 2, "error": "Bad key sk-secret-value\n\nat stack", "gradingResult": None},
        {"gradingResult": {"pass": False, "componentResults": [JUDGE_DOWN]}},
    ],
)
def test_promptfoo_errors_are_missing_samples(compare, error):
    files = {"a.json": promptfoo(entry("q")), "b.json": promptfoo(entry("q", False, **error))}
    result = compare(files)
    assert result.verdict == "inconclusive"
    assert result.suites[0].samples[-1].fault.message == "Bad key [masked secret]"


@pytest.mark.parametrize(
    ("reason", "verdict"),
    [("API key is not set. Set it.", "inconclusive"), ("Similarity 0.2 is less than 0.7", "pass")],
)
def test_a_grader_that_never_answered_is_known_without_its_mark(compare, reason, verdict):
    part = {"pass": False, "reason": reason, "assertion": {"type": "similar"}}
    failed = promptfoo(entry("q", False, gradingResult={"componentResults": [part]}))
    assert compare({"a.json": failed, "b.json": failed}).verdict == verdict


def test_promptfoo_columns_are_matched_by_provider_or_picked_by_number(compare):
    good, bad = {"provider": "good"}, {"provider": "bad", "passed": False}
    files = {
        "a.json": promptfoo(entry("q", **good), entry("q", column=1, **bad)),
        "b.json": promptfoo(entry("q", **bad), entry("q", column=1, **good)),
    }
    result = compare(files)
    assert [suite.name for suite in result.suites] == ["good, prompt 1", "bad, prompt 1"]
    assert result.verdict == "pass"
    assert overall(compare({}, "a.json#1", "a.json#2")).change == -1
