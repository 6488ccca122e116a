import csv
import datetime
import io
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.errors import InputError
from gate.records.answer import Message
from gate.suite import limits
from gate.suite.case_fields import FIELDS
from gate.suite.cases import CaseDefaults, CaseReader
from gate.suite.tables import Row, read_rows
from tests.support.projects import CASES, JUDGE, config

HEADER = ["id", "input", "category", "expected", "critical", "min_score"]
ROWS = [
    ["007", '退款 {# {{ x }}, "now"\nplease', "Refunds", "no", "true", "0.5"],
    ["b", "Hi", "Refunds", "007", "false", "0.7"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def sheet(rows, delimiter=",", above=""):
    text = io.StringIO(above)
    text.seek(len(above))
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode()


def workbook(*sheets, formats=(), merged=()):
    book = openpyxl.Workbook()
    for at, rows in enumerate(sheets):
        page = book.create_sheet(f"Page {at}")
        for row in rows:
            page.append(row)
    for cell, number_format in formats:
        page[cell].number_format = number_format
    for cells in merged:
        page.merge_cells(cells)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def dataset(name, content, **more):
    return config(dataset=name, **more) | {name: content}


def essence(suite):
    return [case.model_dump(exclude={"file", "line"}) for case in suite.cases]


PEOPLE = ["ID", " Input ", "Category", "expectedOutput", "Critical", "Min Score"]
TYPED = [[*ROWS[0][:4], "Yes", "0,5"], [], ["b", "Hi ", " refunds ", "007", "", "70%"]]
SAVED = {
    "plain.csv": sheet([HEADER, *ROWS]),
    "excel.csv": b"\xef\xbb\xbf" + sheet([PEOPLE, *TYPED, [""] * 6], ";", "sep=;\r\n"),
    "title.CSV": sheet([HEADER, *ROWS], above='"Input" sheet, v2\nNotes\n\n'),
    "pandas.csv": sheet([["", *HEADER, "Owner"], *([n, *row, "Al"] for n, row in enumerate(ROWS))]),
    "joined.tsv": sheet([HEADER, ROWS[0], HEADER, ROWS[1]], "\t"),
    "a.json": RECORDS,
    "wrapped.json": {"cases": RECORDS},
    "a.yaml": RECORDS,
    "merged.xlsx": workbook([["Title"], HEADER, *ROWS], merged=["A1:F1", "C3:C4"]),
    "a.xlsx": workbook([["Notes"], ["Read me"]], [["Title"], [], PEOPLE, *TYPED]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_cases(load, name):
    clean = load({"cases.jsonl": RECORDS})
    assert [(case.id, case.expected, case.min_score) for case in clean.cases] == [
        ("007", "no", 0.5),
        ("b", "007", 0.7),
    ]
    assert essence(load(dataset(name, SAVED[name]))) == essence(clean)


def test_unquoted_yaml_stays_as_written(load):
    text = "- {id: 007, input: no, expected: 1.50, must_contain: [True, 010], vars: {v: 1.10}}"
    suite = load(dataset("a.yml", text) | {"prompt.md": "{{ v }}{% if v > 1 %}!{% endif %}"})
    (case,) = suite.cases
    assert (case.id, case.expected) == ("007", "1.50")
    assert [check.value for check in case.checks] == ["True", "010"]
    assert [turn.content for turn in suite.variant.request(case).messages] == ["1.10!", "no"]


def test_workbook_cells_are_what_the_sheet_shows(load):
    values = [7, 12.5, 0.25, 3.0, datetime.datetime(2027, 1, 2), 0.1 + 0.2]
    formats = [("B2", "000"), ("B3", "0.00"), ("B4", "0%")]
    book = workbook([["input", "expected"], *(["q", v] for v in values)], formats=formats)
    expected = [case.expected for case in load(dataset("a.xlsx", book)).cases]
    assert expected == ["007", "12.50", "25%", "3", "2027-01-02", "0.3"]


def test_json_inside_cells(load):
    header = ["input", "must_contain", "must_not_contain", "checks", "vars", "tags", "var:b"]
    turns = '[{"role": "user", "content": "a"}, {"assistant": "b"}, {"user": "c"}]'
    row = [turns, '["x", "y, z"]', "one, two\nthree", '[{"regex": "a+"}]', '{"a": 1}', "p; q", "2"]
    (case,) = load(dataset("a.csv", sheet([header, row]))).cases
    assert case.input == (Message("user", "a"), Message("assistant", "b"), Message("user", "c"))
    assert [check.value for check in case.checks] == ["x", "y, z", "one, two", "three", "a+"]
    assert (case.vars, case.tags) == ({"a": 1, "b": "2"}, ("p", "q"))


def test_a_column_that_the_prompt_uses_is_a_variable(load):
    rows = [["Input", "Expected", "Customer Name", "_mine", "id"], ["q", "a", "Ada", "x", "case-1"]]
    suite = load(dataset("a.csv", sheet(rows)) | {"prompt.md": "Hi {{ customer_name }}"})
    assert (suite.cases[0].id, suite.cases[0].vars) == ("case-1", {"customer_name": "Ada"})


def test_expected_must_equal_only_when_the_case_checks_nothing_else(load):
    cases = [
        {"input": "a", "expected": "x"},
        {"input": "b", "expected": "x", "must_contain": "x"},
        {"input": "c", "expected": "x", "criteria": ["accuracy"]},
    ]
    suite = load(config(judge=JUDGE, checks=["no_secret"]) | {"cases.jsonl": cases})
    kinds = [[check.kind for check in case.checks] for case in suite.cases]
    assert kinds == [["equals", "no_secret"], ["contains", "no_secret"], ["no_secret"]]


def test_the_suites_criteria_serve_cases_with_none_of_their_own(load):
    cases = [{"input": "a"}, {"input": "b", "criteria": "tone"}, CASES[0] | {"criteria": []}]
    suite = load(config(judge=JUDGE, criteria=["clarity"]) | {"cases.jsonl": cases})
    assert [[c.name for c in case.criteria] for case in suite.cases] == [["clarity"], ["tone"], []]


def test_ids_come_from_the_question_and_stay_apart(load):
    one, other = {"input": "a", "expected": "x"}, {"input": "b", "expected": "x"}
    ids = [case.id for case in load({"cases.jsonl": [one, other, one]}).cases]
    moved = load({"cases.jsonl": [other | {"notes": "n", "expected": "y"}]}).cases[0].id
    assert len(set(ids)) == 3 and moved == ids[1]


@pytest.mark.parametrize(
    ("name", "content", "line", "words"),
    [
        ("a.csv", "input,Must Contian\nq,x\n", 1, "Did you mean `must_contain`?"),
        ("a.csv", "input,expected,Banned\nq,x,y\n", 1, "Unknown field `Banned`"),
        ("a.csv", "input,expected\nq,x\nWell, hello,y\n", 3, "column 3, which has no header"),
        ("a.csv", 'input,expected\n"two\nlines",x\n"open,y\nq,z\n', 4, "not closed"),
        ("a.csv", "input,Input\nq,x\n", 1, "given twice"),
        ("a.csv", "a,b\nq,x\n", 1, "No header row"),
        ("a.csv", "input,expected\n", 1, "no cases"),
        ("a.csv", "input,expected\nq,\n", 2, "nothing to check"),
        ("a.csv", "input,expected\n,x\n", 2, "no `input`"),
        ("a.csv", "input,criteria\nq,tone\n", 2, "needs a `judge`"),
        ("a.csv", "input,expected,critical\nq,x,maybe\n", 2, "true or false"),
        ("a.csv", "input,expected,min_score\nq,x,70\n", 2, "from 0 to 1"),
        ("a.csv", "input,must_not_contain\nq,a | b\n", 2, "one phrase or several"),
        ("a.csv", "input,must_not_contain\nq,['a']\n", 2, "Write it as JSON"),
        ("a.csv", "id,input,expected\n1,q,x\n1,r,x\n", 3, "also used at a.csv:2"),
        ("a.jsonl", '{"input": "q", "expected": "x"}\n\n{"input": \n', 3, "Not valid JSON"),
        ("a.json", '[\n{"input": "q",\n "expected": "x"},\n{"input": "r"}]', 4, "nothing to check"),
        ("a.yml", "- input: [a, b]\n  expected: x", 1, "end with the user's"),
        ("a.yml", "critical: true\ncases: [{input: q, expected: x}]", 1, "would not apply"),
        ("a.yml", "- {input: q, checks: [{json_schema: no.json}]}", 1, "no.json"),
        ("a.yml", "- {query: q, should_trigger: true}", 1, "SKILL.md"),
        ("a.xlsx", workbook([["input", "expected"], ["q", "#REF!"]]), 2, "B2 holds the error"),
        ("a.xlsx", workbook([["input", "expected"], ["q", "=1+1"]]), 2, "B2"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_mistake_names_its_row_and_cause(refusal, name, content, line, words):
    error = refusal(dataset(name, content))
    assert (error.file, error.line) == (name, line)
    assert words in str(error)


def test_a_workbook_that_is_damaged_or_unpacks_too_far_is_refused(refusal):
    assert "cannot be read as an xlsx" in str(refusal(dataset("a.xlsx", b"PK\x03\x04 cut")))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part in range(limits.UNPACKED_WORKBOOK_BYTES // limits.MEGABYTE + 1):
            archive.writestr(f"xl/{part}.xml", bytes(limits.MEGABYTE))
    assert "unpacks to over" in str(refusal(dataset("a.xlsx", data.getvalue())))


def test_the_version_follows_the_content_and_what_it_names(load):
    text = "input,checks\nq,json_schema: s.json\n"
    files = dataset("a.csv", text) | {"s.json": {"type": "object"}}
    first = load(files)
    assert (
        load(files | {"a.csv": text.replace("\n", "\r\n")}).dataset_version == first.dataset_version
    )
    edited = load(files | {"s.json": {"type": "array"}})
    assert edited.dataset_version != first.dataset_version
    assert edited.cases[0].checks != first.cases[0].checks


CELLS = st.text('ab ,;"\n\t|退', min_size=1).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_what_csv_writes_is_read_back(rows, delimiter):
    data = sheet([("input", "expected"), *rows], delimiter)
    assert [tuple(row.fields.values()) for row in read_rows(data, "a.csv", FIELDS)] == rows


WORDS = st.sampled_from(["role", "content", "user", "tool", "result", "text", "x", "[", '["', "1"])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-2, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(FIELDS), ANYTHING, max_size=3))
def test_any_row_is_a_case_or_a_clear_error(fields):
    reader = CaseReader("a.json", CaseDefaults(), str, str.encode)
    with suppress(InputError):
        try:
            case = reader.case(Row(1, {"input": "q", "expected": "a"} | fields))
        except ValueError as error:
            assert type(error) is ValueError
        else:
            assert type(case).model_validate_json(case.model_dump_json()) == case
