"""Whatever a parser of ours is given, it returns a value or an error that names the file."""

import io
import json
import zipfile
from contextlib import contextmanager, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from gate.errors import InputError
from gate.suite.case_fields import FIELD_OF
from gate.suite.check_syntax import cannot_fail, describe, parse_checks, parse_criteria
from gate.suite.lint import lint_suite
from gate.suite.project import load_project
from gate.suite.sources import Overlay, WorkingTree
from gate.suite.tables import read_rows
from tests.support.damage import damaged, damaged_text
from tests.support.projects import FILES, JUDGE, MODEL, suite_config
from tests.support.repo import Repo

SUITE = suite_config(
    model=MODEL | {"base_url": "http://localhost/v1", "params": {"temperature": 0}},
    judge=JUDGE,
    vars={"shop": "Acme"},
    tools=[{"name": "pay", "parameters": {"type": "object"}}],
    checks=[{"json_path": "$.a", "equals": 1}, {"json_schema": {"type": "object"}}],
    criteria={"tone": 2},
    red_lines=["no_secret", {"not_tool_called": "pay"}],
    thresholds={"overall": 0.02, "categories": {"refunds": 0.1}},
    lint={"must_contain": ["helpful"]},
    risk="A",
)
SHEET = 'Title\nInput,Category,Checks,Vars\nHi,a,"regex: a{2}\nnumber: 4","{""x"": 1}"\n'
SAMPLES = [
    ({"dataset": "c.csv"}, "c.csv", SHEET),
    ({"dataset": "c.jsonl"}, "c.jsonl", '{"input": ["a", "b", "c"], "expected": 1.50}\n' * 2),
    ({"dataset": "c.json"}, "c.json", '{"cases": [\n{"input": "a", "must_contain": ["b"]}]}'),
    ({"dataset": "c.yml"}, "c.yml", "- &a {input: a, expected: b}\n- <<: *a\n  id: |\n    x\n"),
    ({"prompt": "p.md"}, "p.md", "# A\n<b>\n{% if input %}{{ input }}{% endif %}\n</b>\n"),
    ({"prompt": "p.md", "template": "format"}, "p.md", "{input!r:>9} {{a}}"),
    ({"prompt": "p.yml#a.0"}, "p.yml", "a:\n- - system: x\n  - {role: user, content: y}\n"),
    ({"prompt": "p.py#A.B"}, "p.py", "C = 'c'\nclass A:\n  B = ' '.join([f'{C}', C + 'd'])\n"),
]
CELLS = [
    "contains_any: [a, b]\nlength: {max: 9}\nlatency: 500ms",
    '[{"json_path": "$.a[0].b", "regex": "(a|b){2,3}"}, {"json_schema": {"$ref": "#/a"}}]',
    "- tool_called: {tool: a, arguments: {b: 1}}\n- number: {value: 1, tolerance: 2%}",
]


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("fuzz"))
    repo.commit(FILES)
    return WorkingTree(repo.path)


@contextmanager
def clear_errors():
    try:
        yield
    except InputError as error:
        assert error.file and error.problem


def problems(tree, config, files):
    written = files | {"gate.yml": json.dumps(config)}
    source = Overlay(tree, {name: text.encode() for name, text in written.items()})
    suites = load_project(source, "gate.yml").suites.values()
    return [problem for suite in suites for problem in lint_suite(suite)]


def test_the_samples_are_sound_before_they_are_damaged(tree):
    assert problems(tree, {"suites": {"a": SUITE}}, {}) == []
    for keys, file, text in SAMPLES:
        assert problems(tree, {"suites": {"a": suite_config(**keys)}}, {file: text}) == []


@given(config=damaged({"suites": {"a": SUITE}, "caps": {"calls": 9}, "enforce": True}))
def test_a_config(tree, config):
    with clear_errors():
        assert all(problem.file for problem in problems(tree, config, {}))


@pytest.mark.parametrize(("keys", "file", "text"), SAMPLES, ids=[file for _, file, _ in SAMPLES])
@given(data=st.data())
def test_a_dataset_or_prompt(tree, keys, file, text, data):
    config, files = {"suites": {"a": suite_config(**keys)}}, {file: data.draw(damaged_text(text))}
    with clear_errors():
        assert all(problem.file for problem in problems(tree, config, files))


@given(st.sampled_from(CELLS).flatmap(damaged_text))
def test_a_cell_of_checks(cell):
    with suppress(ValueError):
        for check in parse_checks(cell, "checks", lambda _: ""):
            assert describe(check) and cannot_fail(check) != ""


@given(damaged_text("tone: 3, accuracy=20%\nIs kind.") | damaged([{"a": {"rubric": "Is kind."}}]))
def test_criteria(written):
    with suppress(ValueError):
        assert all(one.rubric and one.weight >= 0 for one in parse_criteria(written))


def workbook_parts():
    book, packed = Workbook(), io.BytesIO()
    for row in (["input", "category"], ["a", 1.5], ["b"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(packed)
    with zipfile.ZipFile(packed) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


PARTS, CELLS_PART = workbook_parts(), "xl/worksheets/sheet1.xml"


@given(damaged_text(PARTS[CELLS_PART]))
def test_a_workbook(cells):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in (PARTS | {CELLS_PART: cells}).items():
            archive.writestr(name, text)
    with clear_errors():
        assert all(row.fields for row in read_rows(packed.getvalue(), "c.xlsx", FIELD_OF))
