import jsonschema
import pytest
import yaml

from gate.suite.project import load_config, load_project
from gate.suite.schema import config_schema
from gate.suite.sources import WorkingTree
from tests.support.projects import CASES, JUDGE, config

START = """\
suites:
  support:
    prompt: prompt.md
    dataset: cases.jsonl
    model: {provider: openai, name: small}
"""
FULL = """\
x-judge: &judge {provider: anthropic, name: haiku}
suites:
  support:
    prompt: prompt.md
    dataset: [cases.jsonl]
    model: {provider: openai, name: small, params: {temperature: 0.70, stream: False, stop: null}}
    judge: *judge
    thresholds: {overall: 0.02, categories: {" Refunds": 0.01}}
    risk: B
    floor: 0.8
    vars: {shop: Acme}
    mcp_servers:
      books: {command: python "my server.py" --port 0}
    red_lines:
      - not_contains: "{order_id}"
      - no_secret
release_branches: stable
enforce: false
"""


def test_a_full_config_is_read_and_fits_the_editor_schema(load, repo):
    suite = load({"gate.yml": FULL})
    assert suite.variant.model.params == {"temperature": 0.7, "stream": False, "stop": None}
    assert suite.variant.mcp_servers["books"].command == ("python", "my server.py", "--port", "0")
    assert suite.policy.thresholds.of("refunds") == 0.01
    assert [check.kind for check in suite.policy.red_lines] == ["contains", "no_secret"]
    settings = load_config(WorkingTree(repo.path), "gate.yml")
    assert settings.is_release("stable") and not settings.is_release("release/1")
    jsonschema.validate(yaml.safe_load(FULL), config_schema())
    with pytest.raises(jsonschema.ValidationError, match="flor"):
        jsonschema.validate(yaml.safe_load(FULL.replace("floor", "flor")), config_schema())


@pytest.mark.parametrize(
    ("more", "line", "words"),
    [
        ("    treshold: {overall: 0.1}", 6, "Unknown key `treshold`. Did you mean `thresholds`?"),
        ("    thresholds:\n      overal: 0.1", 7, "Did you mean `overall`?"),
        ("    thresholds: {category: 5}", 6, "0.05 is five points"),
        ("    thresholds: {category: 5%}", 6, "0.05 is five points"),
        ("    thresholds: {category: true}", 6, "0.05 is five points"),
        ("    risk: C", 6, "S, A, B"),
        ("    risk: S", 6, "Add a `judge`"),
        ("    enforce: false", 6, "belongs at the top level"),
        ("judge: {provider: openai, name: x}", 6, "belongs inside a suite"),
        ("    judge: gpt-5", 6, "provider, name"),
        ("    judge: {provider: ollama, name: x}", 6, "base_url"),
        ("    judge: {provider: openai}", 6, "has no `name`"),
        ("    judge: {provider: openai, name: x, temperature: 0}", 6, "under `params`"),
        ("    judge: {provider: openai, name: x, base_url: localhost:1}", 6, "http://"),
        ("    prompt: other.md", 6, "given twice"),
        ("    target: {command: app}", 2, "either `model` or `target`"),
        ("    red_lines:\n      - no_secret\n      - contians: x", 8, "contains"),
        ("    red_lines: [{rubric: Polite.}]", 6, "needs a `judge`"),
        ("    criteria: 5", 6, "Criteria are a list"),
        ("    watch: src/**", 6, "needs a `target`"),
        ("    tools: [{name: a, parameter: {}}]", 6, "Did you mean `parameters`?"),
        ("    tools: absent.json", 6, "absent.json: No such file"),
        ("    mcp_servers: {a: {}}", 6, "Exactly one of command, url"),
        ("caps: {calls: -1}", 6, "0"),
        ("monitor: {sample_rat: 1}", 6, "Did you mean `sample_rate`?"),
    ],
)
def test_each_mistake_has_its_file_line_and_mend(refusal, more, line, words):
    error = refusal({"gate.yml": f"{START}{more}\n"})
    assert (error.file, error.line) == ("gate.yml", line)
    assert words in str(error)
    assert "\n" not in str(error)


def test_a_misspelt_key_is_not_also_reported_missing(refusal):
    error = refusal({"gate.yml": START.replace("dataset", "datset")})
    assert str(error) == "gate.yml:4: Unknown key `datset`. Did you mean `dataset`?"


def test_a_missing_file_points_at_the_line_that_names_it(refusal):
    error = refusal(config(prompt="promt.md", dataset="data/*.csv"))
    first, second = str(error).splitlines()
    assert first.startswith("gate.yml:3: promt.md") and first.endswith("Did you mean prompt.md?")
    assert second.startswith("gate.yml:4: No dataset matches")


@pytest.mark.parametrize("key", ["api_key", "api_key_env"])
def test_a_pasted_key_is_not_echoed(refusal, key):
    error = refusal(config(judge=JUDGE | {key: "sk-live-abcdef123456"}))
    assert "api_key_env" in str(error) and "abcdef" not in str(error)


def test_an_http_target_needs_a_url_for_each_side(refusal):
    for target in ({"url": "http://a"}, {"url": "http://a", "baseline_url": "http://a"}):
        assert "one URL for each side" in str(refusal(config(model=None, target=target)))


def test_paths_are_relative_to_a_config_in_a_subfolder(repo):
    settings = config(prompt="../shared/p.md", dataset=["data", "./more/*.jsonl"])["gate.yml"]
    repo.write({"app/gate.yml": settings, "shared/p.md": "Hi", "app/data/README.md": ""})
    repo.write({"app/data/a.jsonl": CASES[:1], "app/more/b.jsonl": CASES[1:]})
    suite = load_project(WorkingTree(repo.path), "app/gate.yml").suites["support"]
    assert suite.dataset_files == ("app/data/a.jsonl", "app/more/b.jsonl")
    assert (suite.variant.directory, suite.variant.prompt.reference) == ("app", "shared/p.md")


def test_tools_are_read_in_the_shapes_of_both_vendors(load):
    schema = {"type": "object", "properties": {"id": {"type": "string"}}}
    tools = [
        {"type": "function", "function": {"name": "a", "parameters": schema}},
        {"name": "b", "input_schema": schema},
    ]
    for files in (config(tools="tools.json") | {"tools.json": tools}, config(tools=tools)):
        found = load(files).variant.tools
        assert [(tool.name, tool.parameters) for tool in found] == [("a", schema), ("b", schema)]
