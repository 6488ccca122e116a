import csv
import io
import json
import random

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from gate.workflows.calibrate.agreement import kappa, rate
from gate.workflows.calibrate.cells import guard, unguard
from tests.support.judge import grades, is_grading, judged_answer
from tests.support.model_server import Raw

ANSWERS = ['=HYPERLINK("x") good', "- good\n- 很好", "007", "good, but; rude", "bad", "'bad'"]


def judge(call):
    return grades(call, 0.9 if "good" in judged_answer(call) else 0.2, "It reads \x1b[31mthat way.")


@pytest.fixture
def project(repo, server):
    cases = [{"id": f"00{n}", "input": f"Q{n}", "criteria": ["tone"]} for n in range(len(ANSWERS))]
    suite = {"prompt": "p.md", "dataset": "cases.jsonl"}
    suite |= {"model": server.model(), "judge": server.model("the-judge")}
    cases.append({"id": "exact", "input": "Q0", "must_contain": "good"})
    repo.commit({"gate.yml": {"suites": {"help": suite}}, "p.md": "Help.", "cases.jsonl": cases})
    server.reply = lambda call: judge(call) if is_grading(call) else ANSWERS[int(call.user[1])]
    return repo


def label_of(row):
    return "Pass" if row["case"] in ("'000", "'001", "'002") else "fail"


def label_csv(path):
    rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"label": label_of(row)} for row in rows)
    return [row["answer"] for row in rows]


def label_workbook(path):
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows()
    rows = [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows]
    for row in rows:
        row["label"].value = label_of({"case": row["case"].value})
    book.save(path)
    return [row["answer"].value for row in rows]


@pytest.mark.parametrize(("name", "label"), [("l.csv", label_csv), ("l.xlsx", label_workbook)])
def test_from_a_run_to_a_sheet_to_the_figures(project, server, name, label):
    project.gate("run", "--all", "--json", "result.json")
    assert "Wrote 6 answers" in project.gate("calibrate", name, "--from", "result.json").stdout
    assert not any(text[0] in "=-0" for text in label(project.path / name))
    again = project.gate("calibrate", name, "--from", "result.json")
    assert (again.returncode, "may hold labels" in again.stderr) == (2, True)

    server.calls.clear()
    done = project.gate("calibrate", name, "--json", "out.json", "--min-kappa", "0.6")
    figures = json.loads((project.path / "out.json").read_text())
    assert done.returncode == 1
    assert (figures["agreement"]["count"], figures["kappa"]["value"]) == (4, pytest.approx(1 / 3))
    assert [(one["kind"], one["answer"]) for one in figures["disagreements"]] == [
        ("false pass", "good, but; rude"),
        ("false fail", "007"),
    ]
    assert figures["self_agreement"]["count"] == 6
    # The run's own verdicts are reused; only the repeat is paid for.
    assert sorted(map(judged_answer, server.calls)) == sorted(ANSWERS)
    assert "1 of 3 labelled fail" in done.stdout
    assert "\x1b" not in done.stdout


def test_a_judge_that_wavers_disagrees_with_itself(project, server):
    server.reply = lambda call: grades(call, len(server.calls) % 2)
    project.write({"l.csv": "Our labels\n\nQuestion,Output,Human label\nHi,good,通过\nHo,bad,\n"})
    done = project.gate("calibrate", "l.csv", "--concurrency", "1")
    assert "0 of 1 judged alike" in done.stdout
    assert "some answers that pass and some that fail" in done.stdout
    assert "want of a label: 1" in done.stdout


def test_an_outage_measures_nothing(project, server):
    server.reply = lambda call: Raw(401, {"error": {"message": "bad key"}})
    project.write({"l.csv": "case,answer,label\n000,good,pass\n001,bad,fail\n"})
    done = project.gate("calibrate", "l.csv")
    assert (done.returncode, "no verdict on 2 of 2" in done.stdout) == (3, True)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("000,good,4", "l.csv:2: The label `4` is unclear"),
        ("000,good,pass\n000,good,0", "l.csv:3: Line 2 gives the same answer the opposite label"),
        ("0001,good,pass", "has no case `0001`"),
        ("exact,good,pass", "No judge scores `exact`"),
        ("000,good,", "No answer has a label"),
    ],
)
def test_a_bad_sheet_is_refused_before_any_call(project, server, rows, message):
    project.write({"l.csv": f"case,answer,label\n{rows}\n"})
    done = project.gate("calibrate", "l.csv")
    assert (done.returncode, server.calls) == (2, [])
    assert message in done.stderr


def test_no_row_is_dropped_or_labelled_by_another_column_in_silence(project, server):
    sheet = "suite,case,answer,label,verdict\nHelp,000,good,pass,\nhelp,001,bad,,fail\n"
    project.write({"l.csv": sheet})
    done = project.gate("calibrate", "l.csv", "--suite", "help")
    assert "1 of 1 answers" in done.stdout and "want of a label: 1" in done.stdout
    for wrong, message in (
        (sheet.replace("Help", "hlep"), "l.csv:2: There is no suite `hlep`"),
        (sheet.replace("verdict", "Human label"), "Both `label` and `human_label` hold labels"),
    ):
        project.write({"l.csv": wrong})
        assert message in project.gate("calibrate", "l.csv", "--suite", "help").stderr


@given(st.text("='+-@ 07.aT\t", max_size=6))
def test_guarded_text_is_no_formula_and_comes_back_whole(text):
    assert not guard(text).lstrip().startswith(tuple("=+-@"))
    assert unguard(guard(text)) == text


@pytest.mark.parametrize(("count", "total"), [(0, 5), (3, 10), (50, 50)])
def test_rates_have_wilsons_interval(count, total):
    wanted = binomtest(count, total).proportion_ci(method="wilson")
    assert (rate(count, total).low, rate(count, total).high) == pytest.approx(wanted, abs=1e-6)


def test_kappa_of_a_textbook_table_and_of_few_perfect_labels():
    assert kappa(20, 5, 10, 15).value == pytest.approx(0.4)
    assert kappa(4, 0, 0, 2).low < 0.6 < kappa(40, 0, 0, 20).low
    assert kappa(9, 1, 0, 0) is None


def test_the_interval_of_kappa_covers_the_truth(monkeypatch):
    monkeypatch.setattr("gate.workflows.calibrate.agreement._DRAWS", 400)
    weights, draw = (65, 8, 5, 22), random.Random(1)
    truth = kappa(*weights).value
    samples = [draw.choices(range(4), weights, k=50) for _ in range(200)]
    intervals = [kappa(*map(sample.count, range(4))) for sample in samples]
    assert sum(one.low <= truth <= one.high for one in intervals) >= 180
