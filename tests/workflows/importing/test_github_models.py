import json

from gate.suite.check_syntax import describe

SCHEMA = {"name": "summary", "schema": {"type": "object"}}
PROMPT = {
    "name": "Summary",
    "model": "openai/gpt-4o-mini",
    "modelParameters": {"maxTokens": 50, "topP": 0.5},
    "responseFormat": "json_schema",
    "jsonSchema": json.dumps(SCHEMA),
    "messages": [
        {"role": "system", "content": "Be {{tone}}."},
        {"role": "user", "content": "Sum up: {{input}}"},
    ],
    "testData": [{"input": "A {{long}} text", "tone": "brief", "expected": "Short"}],
    "evaluators": [{"name": "starts", "string": {"startsWith": "{{expected}}"}}],
}


def test_a_prompt_file_stays_the_prompt(import_file):
    outcome = import_file("a.prompt.yml", {"a.prompt.yml": PROMPT})
    variant = outcome.suites["summary"].variant
    assert (variant.prompt.path, outcome.losses) == ("a.prompt.yml", "")
    assert outcome.sent() == [[("system", "Be brief."), ("user", "Sum up: A {{long}} text")]]
    assert outcome.passes("SHORT one", " Short") == [True, False]
    assert variant.model.api_key_env == "GITHUB_TOKEN"
    assert variant.model.params == {
        "max_tokens": 50,
        "top_p": 0.5,
        "response_format": {"type": "json_schema", "json_schema": SCHEMA},
    }


def test_what_is_no_variable_there_stays_text(import_file):
    messages = [{"role": "user", "content": "{{a-b}} {{ tone }} {{unset}} {% if %} {#"}]
    prompt = PROMPT | {"messages": messages, "testData": [{"a-b": 1, "tone": "x", "expected": "y"}]}
    outcome = import_file("a.prompt.yml", {"a.prompt.yml": prompt})
    assert outcome.sent() == [[("user", "1 {{ tone }} {{unset}} {% if %} {#")]]


def test_model_evaluators_become_rubrics(import_file):
    choices = [{"choice": "yes", "score": 1}, {"choice": "no", "score": 0}]
    llm = {"modelId": "openai/gpt-4.1", "prompt": "Is {{completion}} {{tone}}?", "choices": choices}
    evaluators = [
        {"name": "toned", "llm": llm},
        {"name": "alike", "uses": "github/similarity"},
        {"name": "odd one", "uses": "acme/odd"},
    ]
    outcome = import_file("a.prompt.yml", {"a.prompt.yml": PROMPT | {"evaluators": evaluators}})
    [case] = outcome.suite.cases
    own, built_in = case.checks
    assert "met if it is yes," in own.value
    assert own.value.endswith("Is (the answer) brief?")
    assert ("reference" in describe(built_in), case.expected) == (True, "Short")
    assert outcome.suite.policy.judge.name == "openai/gpt-4.1"
    assert outcome.losses == "assertion odd one: no check here does this"
