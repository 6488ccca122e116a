"""Read what `promptfoo eval -o results.json` (or .jsonl) writes."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from gate.digest import digest
from gate.errors import InputError
from gate.records.answer import Answer, Fault, Message
from gate.records.case import DEFAULT_CATEGORY, Case
from gate.records.sample import CheckResult, Score
from gate.suite.values import as_text
from gate.wording import shorten
from gate.workflows.compare_files.runs import Run, Side

_PROVIDER_ERROR = 2
# Assertions whose type holds one of these words are a model's opinion.
_JUDGED = ("rubric", "graded", "g-eval", "factuality", "similar", "relevance", "context-", "class")
# promptfoo marks only some errors of its graders. The others are known by its own wording.
_GRADER_ERROR = re.compile(
    r"(\w+ ){0,3}API (key (is not set|must be set)|(call )?error)|Rate limit exceeded|No output$"
    r"|Unknown error fetching|Embedding not found|Error parsing output|Could not extract JSON"
)


class _Loose(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, allow_inf_nan=False)


class _Assertion(_Loose):
    type: str = ""
    value: Any = None


class _Grading(_Loose):
    passed: bool = Field(default=False, alias="pass")
    reason: Any = None
    assertion: _Assertion | None = None
    component_results: list["_Grading | None"] | None = None
    metadata: dict[str, Any] | None = None


class _Test(_Loose):
    description: Any = None
    vars: dict[str, Any] | None = None
    assertions: list[_Assertion] | None = Field(default=None, alias="assert")
    metadata: dict[str, Any] | None = None


class _Tokens(_Loose):
    prompt: int | None = None
    completion: int | None = None


class _Response(_Loose):
    output: Any = None
    error: Any = None
    token_usage: _Tokens | None = None
    cost: float | None = None


class _Named(_Loose):
    id: str | None = None
    label: str | None = None


class _Entry(_Loose):
    success: bool
    score: float | None = None
    prompt_idx: int
    test_idx: int
    test_case: _Test
    provider: _Named = _Named()
    prompt: _Named = _Named()
    response: _Response | None = None
    grading_result: _Grading | None = None
    error: Any = None
    failure_reason: int | None = None
    latency_ms: float | None = None


def find_entries(document: object) -> list[Any] | None:
    """The list of results, if the document is promptfoo's."""
    summary = document.get("results") if isinstance(document, dict) else None
    entries = summary.get("results") if isinstance(summary, dict) else summary
    ours = isinstance(summary, dict) or (isinstance(entries, list) and is_entry(*entries[:1]))
    return entries if ours and isinstance(entries, list) else None


def is_entry(item: object = None) -> bool:
    return isinstance(item, dict) and "success" in item and "promptIdx" in item


def read_sides(items: Sequence[Any], file: str) -> list[Side]:
    """One side for each provider and prompt, in the order of promptfoo's columns."""
    entries = [_entry(item, number, file) for number, item in enumerate(items, 1)]
    sides: dict[int, Side] = {}
    # Results are stored in the order in which they finished.
    for entry in sorted(entries, key=lambda entry: (entry.prompt_idx, entry.test_idx)):
        provider = entry.provider.label or entry.provider.id or ""
        side = sides.setdefault(
            entry.prompt_idx, Side(provider=provider, prompt=entry.prompt.label or "")
        )
        case = _case(entry.test_case)
        side.cases.setdefault(case.id, case)
        side.runs.setdefault(case.id, []).append(_run(entry))
    return list(sides.values())


def _entry(item: object, number: int, file: str) -> _Entry:
    try:
        return _Entry.model_validate(item)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(
            f"Result {number} is not as promptfoo writes it ({place}: {problem['msg']}).",
            file=file,
            mend="Write the file again with a current `promptfoo eval -o results.json`.",
        ) from None


def _case(test: _Test) -> Case:
    # promptfoo numbers each repeat as a test of its own, so a test is known by its content.
    given = {
        name: value
        for name, value in (test.vars or {}).items()
        if not name.startswith("_") and name != "sessionId"
    }
    asserted = [(assertion.type, assertion.value) for assertion in test.assertions or ()]
    question = "\n".join(f"{name}: {as_text(value)}" for name, value in given.items())
    label = as_text(test.description or next(iter(given.values()), "test"))
    category = " ".join(as_text((test.metadata or {}).get("category") or "").split())
    mark = digest(test.description, given, asserted)[:10]
    return Case(
        id=f"{shorten(' '.join(label.split()), 40)} [{mark}]",
        input=(Message("user", question),),
        category=category or DEFAULT_CATEGORY,
    )


def _run(entry: _Entry) -> Run:
    response = entry.response or _Response()
    if entry.failure_reason == _PROVIDER_ERROR or response.error or _never_answered(entry):
        error = as_text(entry.error or response.error or "promptfoo recorded an error.")
        # What follows a blank line is a stack trace.
        return Run(None, Fault(kind="provider", message=error.split("\n\n")[0]))
    tokens = response.token_usage or _Tokens()
    answer = Answer(
        text="" if response.output is None else as_text(response.output),
        input_tokens=tokens.prompt or 0,
        output_tokens=tokens.completion or 0,
        cost=response.cost,
        seconds=(entry.latency_ms or 0) / 1000,
    )
    graded = list(_graded(entry.grading_result))
    failed = [grading for grading in graded if not grading.passed]
    broken = [grading for grading in failed if _grader_failed(grading)]
    # A failed rule scores 0 whatever the judge would have said.
    if broken and (entry.success or len(broken) == len(failed)):
        return Run(answer, Fault(kind="judge", message=as_text(broken[0].reason)))
    value = min(max(1.0 if entry.score is None else entry.score, 0.0), 1.0)
    checks = tuple(_check(grading) for grading in graded if grading not in broken)
    return Run(answer, Score(value=value * entry.success, passed=entry.success, checks=checks))


def _grader_failed(grading: _Grading) -> bool:
    if (grading.metadata or {}).get("graderError"):
        return True
    return _is_judged(grading) and bool(_GRADER_ERROR.match(as_text(grading.reason)))


def _is_judged(grading: _Grading) -> bool:
    kind = grading.assertion.type if grading.assertion else ""
    return any(word in kind for word in _JUDGED)


def _never_answered(entry: _Entry) -> bool:
    return bool(entry.error) and entry.response is None and entry.grading_result is None


def _graded(grading: _Grading | None) -> Iterator[_Grading]:
    """promptfoo lists the members of an assertion set beside the set, so sets are passed over."""
    parts = (grading.component_results or [grading]) if grading else []
    return (part for part in parts if part and part.assertion and not part.component_results)


def _check(grading: _Grading) -> CheckResult:
    assertion = grading.assertion or _Assertion()
    value = "" if assertion.value is None else shorten(as_text(assertion.value), 80)
    return CheckResult(
        name=f"{assertion.type} {value}".strip(),
        source="checks",
        strength="semantic" if _is_judged(grading) else "exact",
        passed=grading.passed,
        evidence="" if grading.passed else as_text(grading.reason or ""),
    )
