"""`gate add`, on every format of dataset."""

import csv
import io
import json

import openpyxl
import pytest
from openpyxl.chart import BarChart

from gate.suite.project import load_project
from gate.suite.sources import WorkingTree

HOSTILE = '=HYPERLINK("http://x","a;b")\n"quoted", {{ 7*7 }} 你好: - no'


def use(production, name, data):
    production.repo.write({name: data if isinstance(data, bytes) else data.encode()})
    production.suite["dataset"] = name
    production.configure()
    return production.repo.path / name


def cases(production):
    return load_project(WorkingTree(production.repo.path), "gate.yml").suites["support"].cases


def add(production, *arguments, expect=0):
    result = production.gate("add", *arguments)
    assert result.exit_code == expect, result.output
    return result.output


def is_subsequence(old, new):
    rest = iter(new)
    return all(byte in rest for byte in old)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"question": "One"}'),
        ("a.json", '[{"input": "One"}]'),
        (
            "a.json",
            '{\r\n\t"evals": [\r\n\t\t{"prompt": "One"}\r\n\t],\r\n\t"name": "]"\r\n}',
        ),
        ("a.json", json.dumps([{"input": "One"}], indent=2)),
        ("a.yml", "# Ours\n- input: |\n    One\n    # not a comment\n\n# The end"),
        ("a.yml", "cases:\n  - {input: One}  # why\n\n# About the name\nname: x\n"),
        ("a.yml", "[{input: One}]\n"),
        ("a.csv", '\ufeffOur cases\r\n\r\nQuestion;Owner\r\n"One\r\nmore";Ada'),
        ("a.csv", "id,input,context,feedback,notes\n1,One,,,\n,,,,\n"),
        ("a.tsv", "input\nOne\n"),
    ],
)
def test_a_bad_execution_becomes_a_case_and_the_rest_stays(production, name, text):
    path = use(production, name, text)
    production.log([10], input=HOSTILE, context="@SUM(1)")
    before = cases(production)
    add(
        production, "e1", "--complaint", "-1: it was rude", "--expected", "=2", "--criteria", "tone"
    )
    *old, new = cases(production)
    assert old == list(before) and is_subsequence(text.encode(), path.read_bytes())
    assert (new.input[0].content, new.context, new.expected) == (HOSTILE, "@SUM(1)", "=2")
    assert new.feedback.endswith("-1: it was rude") and new.criteria[0].name == "tone"
    assert production.gate("lint").exit_code == 0
    for separator in ",;\t" if name.endswith("sv") else "":
        first_line_on = io.StringIO(path.read_text())
        cells = [cell for row in csv.reader(first_line_on, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["A2"].font = openpyxl.styles.Font(bold=True)
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_a_workbook_gains_text_and_keeps_its_look(production):
    path = use(production, "a.xlsx", workbook(["Our cases"], ["Input", "Category"], ["One", "a"]))
    add(production, "--input", HOSTILE, "--must-contain", "sorry")
    assert cases(production)[1].input[0].content == HOSTILE
    sheet = openpyxl.load_workbook(path).active
    assert (sheet["A4"].data_type, sheet["A2"].font.bold, sheet["C2"].value) == (
        "s",
        True,
        "must_contain",
    )


def test_a_workbook_that_saving_could_harm_is_left_alone(production):
    book = openpyxl.load_workbook(io.BytesIO(workbook(["input"], ["One"])))
    book.active.add_chart(BarChart())
    book.save(saved := io.BytesIO())
    data = saved.getvalue()
    path = use(production, "a.xlsx", data)
    assert "could harm" in add(production, "--input", "Two", expect=2)
    assert path.read_bytes() == data


def test_a_complaint_is_what_the_judge_holds_answers_to(production):
    turns = [{"role": role, "content": role} for role in ("system", "user", "assistant", "user")]
    production.log([10], input=turns)
    add(
        production,
        "e1",
        "--complaint",
        "It promised a refund",
        "--category",
        "refunds",
        "--critical",
    )
    new = cases(production)[-1]
    assert [turn.role for turn in new.input] == ["user", "assistant", "user"]
    assert (new.category, new.critical) == ("refunds", True)
    assert "It promised a refund" in new.criteria[0].rubric


@pytest.mark.parametrize("id", ["Req-7", "订单/7", 7])
def test_an_execution_that_was_never_sampled_is_found_in_the_log(production, id):
    production.log([10], id=id, input="The one")
    production.log([10] * 9)
    add(production, id)
    assert cases(production)[-1].input[0].content == "The one"


def test_variables_go_to_their_columns(production):
    production.repo.write({"prompt.md": "Help {{ name }} in {{ city }}."})
    path = use(production, "a.csv", "input,Name,vars.city\nOne,Ada,Rome\n")
    assert "city" in add(production, "--input", "Two", "--var", "name=Bo", expect=2)
    add(production, "--input", "Two", "--var", "name=Bo", "--var", "city=Oslo")
    assert path.read_text() == "input,Name,vars.city\nOne,Ada,Rome\nTwo,Bo,Oslo\n"


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["absent"], 2, "There is no execution"),
        ([], 2, "nothing to add"),
        (["--input", "Case 1"], 2, "asks the same already"),
        (["--input", "New", "--to", "prompt.md"], 2, "not in the dataset"),
        (["--input", "New", "--dry-run"], 0, "Would add"),
    ],
)
def test_nothing_is_written_unless_all_is_well(production, arguments, code, said):
    assert said in add(production, *arguments, expect=code)
    lines = (production.repo.path / "cases.jsonl").read_text().splitlines()
    assert [json.loads(line)["input"] for line in lines] == ["Case 0", "Case 1", "Case 2"]
