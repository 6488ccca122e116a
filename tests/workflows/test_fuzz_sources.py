"""Damaged files of other tools are imported, compared or refused, and never crash the gate."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.errors import InputError
from gate.masking import Masker
from gate.records.policy import Thresholds
from gate.workflows.compare_files.comparing import compare_files
from gate.workflows.compare_files.rows import Scale
from gate.workflows.importing.convert import convert
from tests.support.damage import damaged, damaged_text
from tests.support.repo import Repo

GRADED = {"modelId": "m", "prompt": "{{completion}}", "choices": [{"choice": "y", "score": 1}, {}]}
GITHUB_MODELS = {
    "model": "openai/gpt-4o",
    "modelParameters": {"maxTokens": 9},
    "responseFormat": "json_schema",
    "jsonSchema": '{"name": "a", "schema": {}}',
    "messages": [{"role": "user", "content": "Say {{a b}}"}],
    "testData": [{"a b": "x", "expected": "y"}],
    "evaluators": [{"string": {"contains": "x"}}, {"llm": GRADED}, {"uses": "github/fluency"}],
}
PROMPTFOO = {
    "prompts": [{"raw": "Say {{word | dump}}", "label": "a"}],
    "providers": [{"id": "azure:chat:m", "config": {"apiHost": "a.test", "stop": ["x"]}}],
    "defaultTest": {"options": {"provider": {"text": "openai:m"}, "prefix": "a"}},
    "scenarios": [{"config": [{"vars": {"word": ["a", "b"]}}], "tests": [{"$ref": "#/t"}]}],
    "t": {
        "metadata": {"tags": ["a"]},
        "assert": [
            {"type": "assert-set", "assert": [{"type": "llm-rubric", "value": "Is {{word}}"}]},
            {"type": "levenshtein", "value": "a", "threshold": 2},
            {"type": "contains-any", "value": "a, b", "transform": "output.a"},
            {"type": "is-json", "value": {"items": [{}]}},
        ],
    },
}
SHEET = 'word,__expected1,__config:__expected1:threshold\na,"regex:^[^]\\d$",1\n{{b}},fn:output,\n'
GRADING = {"pass": False, "reason": "No", "assertion": {"type": "llm-rubric", "value": "x"}}
ENTRY = {
    **{"success": False, "score": 0.5, "promptIdx": 0, "testIdx": 0, "latencyMs": 3},
    "testCase": {"vars": {"a": "b"}, "assert": [{"type": "x"}], "metadata": {"category": "c"}},
    "provider": {"id": "m"},
    "response": {"output": "x", "tokenUsage": {"prompt": 1}, "cost": 0.1},
    "gradingResult": {"pass": False, "componentResults": [GRADING]},
}
SOURCES = {
    "models.json": GITHUB_MODELS,
    "pf.json": PROMPTFOO,
    "t.csv": SHEET,
    "results.json": {"results": {"results": [ENTRY, ENTRY | {"testIdx": 1}]}},
    "scores.csv": "case,category,score\na,b,0.5\na,b,50%\nc,,fail\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("fuzz"))
    repo.write({"sheet.json": {"prompts": ["{{word}}"], "tests": "file://t.csv"}})
    return repo.path


def suites_read(folder, name, content):
    file = folder / name
    file.write_text(content if isinstance(content, str) else json.dumps(content))
    if name in ("results.json", "scores.csv"):
        options = {"thresholds": Thresholds(), "scale": Scale(), "masker": Masker({})}
        return compare_files(str(file), str(file), **options).suites
    return convert(folder / "sheet.json" if name == "t.csv" else file, folder).draft.suites


@pytest.mark.parametrize("name", SOURCES)
def test_the_samples_are_sound_before_they_are_damaged(folder, name):
    assert len(suites_read(folder, name, SOURCES[name])) == 1


@pytest.mark.parametrize("name", SOURCES)
@given(data=st.data())
def test_a_damaged_file(folder, name, data):
    damage = damaged_text if isinstance(SOURCES[name], str) else damaged
    with suppress(InputError):
        assert suites_read(folder, name, data.draw(damage(SOURCES[name])))
