"""A GitHub Models `.prompt.yml` as one suite."""

import json
import re
from pathlib import Path
from typing import Any

from gate.suite.case_fields import read_message
from gate.suite.check_values import read_structure
from gate.workflows.importing.cases import CheckList, case_fields, finish_cases
from gate.workflows.importing.draft import Draft, as_yaml, slug
from gate.workflows.importing.origin import NotCarried, as_list, as_mapping
from gate.workflows.importing.promptfoo_providers import COMPATIBLE, UNNAMED_MODEL

_USED = (
    *("name", "description", "model", "modelParameters", "responseFormat", "jsonSchema"),
    *("messages", "testData", "evaluators"),
)
_PARAMS = {"maxTokens": "max_tokens", "temperature": "temperature", "topP": "top_p"}
_STRING_CHECKS = {"contains": "icontains", "startsWith": "istarts_with", "endsWith": "iends_with"}
_BUILT_IN = {
    "similarity": "The answer says the same as the reference.",
    "coherence": "The answer is logical and well ordered as a reply to the input.",
    "fluency": "The answer is written in correct, natural and readable language.",
    "relevance": "The answer addresses the input accurately and completely.",
    "groundedness": "The answer keeps to what the reference says and adds nothing to it.",
}
# There, a built-in evaluator passes from the second of its five grades.
_SECOND_GRADE = 0.25
_BUILT_IN_JUDGE = "openai/gpt-4o"
_VARIABLE = re.compile(r"\{\{([^{}\n]{1,100})\}\}")


def import_github_models(config: dict[str, Any], file: Path, draft: Draft) -> None:
    for key in config:
        if key not in _USED:
            draft.lose("setting", key, "it has no equal here")
    name = slug(str(config.get("name") or file.name.partition(".")[0]), "prompt")
    rows = [
        {key: _printed(value) for key, value in as_mapping(row, "testData").items()}
        for row in as_list(config.get("testData"))
    ]
    prompt, names = _prompt(config, rows, file, name, draft)
    if not rows:
        draft.differs("There is no testData, so the one case is a stand-in: fill in its values.")
    checks = CheckList(draft)
    evaluators = [as_mapping(one, "evaluators") for one in as_list(config.get("evaluators"))]
    cases = []
    for row in rows or [{}]:
        # There, a name with no value stays in the text as it is.
        values = {new: f"{{{{{old}}}}}" for old, new in names.items()}
        values |= {names.get(key, key): value for key, value in row.items()}
        reference = {} if "expected" in names else {"expected": values.pop("expected", None)}
        carried = _checks(evaluators, row, checks, draft)
        if carried or not evaluators:
            fields = case_fields(values, names.values()) | reference
            cases.append({k: v for k, v in fields.items() if v} | {"checks": carried})
    if not cases:
        raise NotCarried("none of its evaluators could be carried")
    dataset = draft.add_cases(name, finish_cases(cases, draft))
    suite: dict[str, Any] = {"prompt": draft.relative(prompt), "dataset": draft.relative(dataset)}
    suite["model"] = _model(config.get("model"), draft) | _params(config, draft)
    if checks.need_judge:
        suite["judge"] = _judge(evaluators, draft)
    draft.add_suite(name, suite)


def _printed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _prompt(
    config: dict[str, Any], rows: list[dict[str, str]], file: Path, name: str, draft: Draft
) -> tuple[Path, dict[str, str]]:
    """The prompt's file, and our name for each variable that it uses."""
    try:
        messages = [read_message(turn) for turn in as_list(config["messages"])]
    except ValueError as error:
        raise NotCarried(str(error)) from error
    if not messages:
        raise NotCarried("it has no messages")
    known = {key for row in rows for key in row}
    names: dict[str, str] = {}

    def respell(found: re.Match[str]) -> str:
        variable = found[1]
        if variable and (variable in known or variable.isidentifier()):
            plain = re.sub(r"\W|^(?=\d)", "_", variable)
            return f"{{{{{names.setdefault(variable, plain)}}}}}"
        return re.sub(r"\{[{%#]", lambda opening: f"{{{{ '{opening[0]}' }}}}", found[0])

    texts = [re.sub(_VARIABLE.pattern + r"|\{[{%#]", respell, turn.content) for turn in messages]
    if texts == [turn.content for turn in messages] and draft.link(file):
        draft.differs(f"The messages stay in {file.name}; its model and tests were copied.")
        return file, names
    draft.differs(
        f"{file.name} had to be rewritten as a copy: edits to the original are not gated."
    )
    turns = [
        {"role": turn.role, "content": text} for turn, text in zip(messages, texts, strict=True)
    ]
    return draft.add_file("prompts", name, ".yaml", as_yaml(turns)), names


def _model(name: Any, draft: Draft) -> dict[str, Any]:
    if not name or str(name).startswith("custom/"):
        draft.lose("provider", str(name or "none"), "name a model in place of REPLACE_ME")
        return dict(UNNAMED_MODEL)
    url, variable = COMPATIBLE["github"]
    name = str(name).removeprefix("azureml/")
    return {"provider": "openai", "name": name, "base_url": url, "api_key_env": variable}


def _params(config: dict[str, Any], draft: Draft) -> dict[str, Any]:
    params = {}
    for key, value in as_mapping(config.get("modelParameters"), "modelParameters").items():
        if key in _PARAMS or key in ("max_completion_tokens", *_PARAMS.values()):
            params[_PARAMS.get(key, key)] = value
        else:
            draft.lose("setting", f"modelParameters.{key}", "it has no equal here")
    if (form := config.get("responseFormat")) not in (None, "text"):
        params["response_format"] = {"type": form}
    if form == "json_schema":
        schema = config.get("jsonSchema")
        try:
            loaded = (
                read_structure(schema, "jsonSchema.json") if isinstance(schema, str) else schema
            )
        except ValueError as error:
            raise NotCarried(f"its jsonSchema is broken. {error}") from error
        params["response_format"]["json_schema"] = loaded
    return {"params": params} if params else {}


def _judge(evaluators: list[dict[str, Any]], draft: Draft) -> dict[str, Any]:
    graded = [one for one in evaluators if isinstance(one.get("llm"), dict) or "uses" in one]
    names = [str(one.get("llm", {}).get("modelId") or _BUILT_IN_JUDGE) for one in graded]
    if len(set(names)) > 1:
        draft.differs(f"The judge of every evaluator is {names[0]}.")
    return _model(names[0], draft)


def _checks(
    evaluators: list[dict[str, Any]], row: dict[str, str], checks: CheckList, draft: Draft
) -> list[object]:
    carried: list[object] = []
    for evaluator in evaluators:
        with draft.carrying("assertion", str(evaluator.get("name") or "an evaluator")):
            carried.append(checks.vet(_check(evaluator, row)))
    return carried


def _check(evaluator: dict[str, Any], row: dict[str, str]) -> object:
    if tests := as_mapping(evaluator.get("string"), "string"):
        # There, only the first of these that is set counts.
        for key in ("equals", *_STRING_CHECKS):
            if tests.get(key) not in (None, ""):
                value = _filled(_printed(tests[key]), row)
                if key == "equals":
                    return {"equals": {"value": value, "keep_space": True}}
                options = {} if key == "contains" else {"keep_space": True}
                return {_STRING_CHECKS[key]: value, **options}
    if llm := as_mapping(evaluator.get("llm"), "llm"):
        return {"rubric": _rubric(llm, row)}
    if rubric := _BUILT_IN.get(str(evaluator.get("uses")).removeprefix("github/")):
        return {"rubric": {"value": rubric, "min": _SECOND_GRADE}}
    raise NotCarried("no check here does this")


def _rubric(llm: dict[str, Any], row: dict[str, str]) -> str:
    choices = [as_mapping(one, "choices") for one in as_list(llm.get("choices"))]
    names = [_printed(one.get("choice")) for one in choices]
    scores = [one.get("score") for one in choices]
    good = [n for n, s in zip(names, scores, strict=True) if isinstance(s, int | float) and s > 0]
    if len(good) in (0, len(names)):
        raise NotCarried("its choices all pass, or all fail")
    question = "\n".join(
        str(llm[key]).strip() for key in ("systemPrompt", "prompt") if llm.get(key)
    )
    return (
        f"Decide which of {', '.join(names)} is the right reply to the following. The criterion is "
        f"fully met if it is {' or '.join(good)}, and otherwise missed.\n"
        + _filled(question, row | {"completion": "(the answer)"})
    )


def _filled(text: str, row: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda found: row.get(found[1], found[0]), text)
