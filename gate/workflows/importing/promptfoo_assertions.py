"""promptfoo's assertions as checks with the same meaning."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from gate.suite.check_values import as_number, read_structure
from gate.workflows.importing.cases import CheckList
from gate.workflows.importing.draft import Draft
from gate.workflows.importing.nunjucks import Renderer, as_js_text
from gate.workflows.importing.origin import (
    NotCarried,
    Origin,
    as_list,
    as_mapping,
    is_reference,
    is_script,
)
from gate.workflows.importing.promptfoo_code import BUILT_IN, CodeWriter, plain_javascript
from gate.workflows.importing.promptfoo_providers import ImportedProvider
from gate.workflows.importing.promptfoo_tests import Test

_KNOWN_KEYS = {"type", "value", "threshold", "weight", "metric", "provider", "config", "transform"}
_GRADED = ("llm-rubric", "g-eval", "factuality", "model-graded-factuality", "model-graded-closedqa")
_TOOL_CALLS = (
    "is-valid-openai-tools-call",
    "is-valid-function-call",
    "is-valid-openai-function-call",
)


@dataclass(frozen=True)
class _Assertion:
    kind: str
    value: Any
    threshold: float | None

    def limit(self) -> float:
        if self.threshold is None:
            raise NotCarried("it has no threshold")
        return self.threshold


# A check's name, and its value or options. None: it takes neither.
Written = tuple[str, Any]


def _substring(assertion: _Assertion) -> Written:
    if isinstance(assertion.value, dict | list):
        raise NotCarried("its value is not text")
    return assertion.kind, as_js_text(assertion.value)


def _substrings(assertion: _Assertion) -> Written:
    items = assertion.value
    if isinstance(items, str):
        parts = re.findall(r'\s*"[^"]*"\s*(?=,|$)|[^,]+', items)
        items = [re.sub(r'(?s)^"(.*)"$', r"\1", part.strip()) for part in parts if part.strip()]
    return assertion.kind.replace("-", "_"), [as_js_text(item) for item in as_list(items)]


def _equals(assertion: _Assertion) -> Written:
    if isinstance(assertion.value, dict | list):
        return "equals", {"value": assertion.value}
    return "equals", {"value": as_js_text(assertion.value), "keep_space": True}


def _regex(assertion: _Assertion) -> Written:
    """In JavaScript, `$` is the very end, and `\\w`, `\\d` and `\\b` know only ASCII."""
    source = as_js_text(assertion.value)
    tokens = re.findall(r"\[\^\]|\[(?:\\.|[^\]\\])*\]|\\k<|\\.|.", source, re.S)
    ascii_only = any(escape in "wWdDbB" for escape in re.findall(r"\\(.)", source))
    spellings = {"$": r"\Z", "[^]": r"[\s\S]", r"\k<": r"\g<"}
    spellings |= {r"\s": r"(?u:\s)", r"\S": r"(?u:\S)"} if ascii_only else {}
    return "regex", "(?a)" * ascii_only + "".join(spellings.get(token, token) for token in tokens)


def _json(assertion: _Assertion) -> Written:
    schema, whole = assertion.value, assertion.kind == "is-json"
    if not schema:
        return "valid_json" if whole else "contains_json", None
    schema = read_structure(schema, "schema.yaml") if isinstance(schema, str) else schema
    # promptfoo validates by draft 7, which reads `items` and `$ref` differently from the latest.
    if re.search(r'"items": \[|"(\$ref|dependencies|additionalItems)"', json.dumps(schema)):
        schema = {
            "$schema": "http://json-schema.org/draft-07/schema#",
            **as_mapping(schema, "value"),
        }
    return "json_schema" if whole else "contains_json", {"schema": as_mapping(schema, "value")}


def _rubric(assertion: _Assertion) -> Written:
    value = assertion.value
    if isinstance(value, list):
        value = "On average, the answer meets these: " + "; ".join(map(str, value))
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else as_js_text(value)
    if "factuality" in assertion.kind and text:
        text = (
            "The answer does not conflict with this reference in any fact. Saying more, saying "
            f"less, or differing in a way that does not matter is fine. Reference: {text}"
        )
    text = text.strip()
    return "rubric", {"value": text, "min": assertion.threshold} if assertion.threshold else text


def _word_count(assertion: _Assertion) -> Written:
    value = assertion.value
    return "word_count", value if isinstance(value, dict) else {"min": value, "max": value}


def _similar(assertion: _Assertion) -> Written:
    minimum = 0.75 if assertion.threshold is None else assertion.threshold
    return "similar", {"value": assertion.value or "", "min": minimum}


def _levenshtein(assertion: _Assertion) -> Written:
    most = 5 if assertion.threshold is None else int(assertion.threshold)
    return "edit_distance", {"value": as_js_text(assertion.value), "max": most, "keep_space": True}


def _finish_reason(assertion: _Assertion) -> Written:
    reason = str(assertion.value).lower()
    endings = {"stop": "complete", "length": "cut_off", "content_filter": "refused"}
    if reason not in (*endings, "tool_calls"):
        raise NotCarried(f"no answer here ends with {reason}")
    return ("ending", endings[reason]) if reason in endings else ("tool_called", None)


_CONVERTERS: dict[str, Callable[[_Assertion], Written]] = {
    **dict.fromkeys(("contains", "icontains"), _substring),
    **dict.fromkeys(
        ("contains-any", "contains-all", "icontains-any", "icontains-all"), _substrings
    ),
    **dict.fromkeys(("is-json", "contains-json"), _json),
    **dict.fromkeys(("similar", "similar:cosine"), _similar),
    **dict.fromkeys(_GRADED, _rubric),
    **dict.fromkeys(_TOOL_CALLS, lambda _: ("valid_tool_calls", None)),
    "equals": _equals,
    "regex": _regex,
    "finish-reason": _finish_reason,
    "word-count": _word_count,
    "levenshtein": _levenshtein,
    "starts-with": lambda one: ("starts_with", {"value": one.value, "keep_space": True}),
    "latency": lambda one: ("latency", one.limit() / 1000),
    "cost": lambda one: ("cost", one.limit()),
    "context-faithfulness": lambda one: ("supported_claims", {"min": one.threshold or 0}),
}


class AssertionConverter:
    def __init__(self, origin: Origin, draft: Draft, renderer: Renderer) -> None:
        self._origin, self._draft, self._renderer = origin, draft, renderer
        self._code = CodeWriter(origin, draft)

    def convert(
        self, test: Test, provider: ImportedProvider, checks: CheckList, altered: dict[str, Any]
    ) -> tuple[list[object], list[tuple[str, str]]]:
        """The checks, and the assertions that were lost, with why.

        `altered` holds the variables whose values the case does not keep as they were.
        """
        carried: list[object] = []
        lost = []
        if test.fields.get("threshold"):
            lost.append(("a test's threshold", "every check must pass, whatever the mean score"))
        for fields in _flattened(test.fields["assert"], lost):
            try:
                carried += map(checks.vet, self._checks(fields, test, provider, altered))
            except (NotCarried, ValueError) as why:
                lost.append((str(fields.get("type")), str(why)))
            if fields.get("metric"):
                self._draft.differs("Names given in `metric` are dropped; reports use categories.")
            if fields.get("weight") not in (None, 0, 1):
                self._draft.differs("Weights are dropped: an answer that fails any check scores 0.")
        return carried, lost

    def _checks(
        self,
        fields: dict[str, Any],
        test: Test,
        provider: ImportedProvider,
        altered: dict[str, Any],
    ) -> list[object]:
        written = str(fields.get("type"))
        kind, negation = written.removeprefix("not-"), "not_" * written.startswith("not-")
        options = test.mapping("options")
        transforms = [provider.transform, options.get("transform") or options.get("postprocess")]
        transforms = [code for code in (*transforms, fields.get("transform")) if code]
        trimmed = {str(code).strip() for code in transforms} == {"output.trim()"}
        if trimmed and kind in _CONVERTERS and kind != "regex":
            transforms = []
        _refuse_other_meanings(kind, fields, options, provider, bool(transforms))
        threshold = fields.get("threshold")
        threshold = (
            None if threshold is None else as_number(threshold, "Its threshold", signed=True)
        )
        value = self._value(fields.get("value"), test.variables, kind)
        settings: dict[str, Any] = {"vars": altered, "parse_json": _returns_json(provider) or None}
        if kind in BUILT_IN and transforms:
            value = _substrings(_Assertion(kind, value, None))[1] if "contains-" in kind else value
            return [self._code.write_built_in(kind, value, transforms, settings, negation)]
        if kind not in _CONVERTERS:
            sees_text = not (transforms or provider.tools or _returns_json(provider))
            plain = plain_javascript(str(value)) if kind == "javascript" else []
            if plain and sees_text and not negation:
                return plain
            settings |= {"threshold": threshold, "config": fields.get("config")}
            return [self._code.write(kind, str(value), transforms, settings, negation)]
        name, given = _CONVERTERS[kind](_Assertion(kind, value, threshold))
        if trimmed and isinstance(given, dict):
            given.pop("keep_space", None)
        return [negation + name if given is None else {negation + name: given}]

    def _value(self, value: Any, variables: dict[str, Any], kind: str) -> Any:
        if isinstance(value, list):
            return [self._value(item, variables, kind) for item in value]
        if isinstance(value, str) and value.startswith("package:"):
            raise NotCarried("a package makes its value")
        if is_reference(value):
            runs = is_script(value) and kind not in _CONVERTERS
            return value if runs else self._origin.load(value)
        return self._renderer.render(value, variables) if isinstance(value, str) else value


def _returns_json(provider: ImportedProvider) -> bool:
    """promptfoo hands such an answer to code already parsed."""
    form = provider.model.get("params", {}).get("response_format")
    return isinstance(form, dict) and form.get("type") == "json_schema"


def _flattened(assertions: Any, lost: list[tuple[str, str]]) -> Iterator[dict[str, Any]]:
    for fields in as_list(assertions):
        if not isinstance(fields, dict):
            lost.append((str(fields)[:60], "it is not a mapping with a `type`"))
        elif fields.get("type") != "assert-set":
            yield fields
        elif fields.get("threshold") in (None, 1) and fields.get("weight") != 0:
            yield from _flattened(fields.get("assert"), lost)
        else:
            lost.append(("assert-set", "only some of its assertions must pass"))


def _refuse_other_meanings(
    kind: str,
    fields: dict[str, Any],
    options: dict[str, Any],
    provider: ImportedProvider,
    transformed: bool,
) -> None:
    if kind not in (*_CONVERTERS, "javascript", "python"):
        raise NotCarried("no check here does this")
    if fields.get("weight") == 0:
        raise NotCarried("with weight 0 it never fails")
    if others := fields.keys() - _KNOWN_KEYS:
        raise NotCarried(f"its {', '.join(sorted(others))} has no equal here")
    has_schema = kind == "is-json" and fields.get("value")
    if transformed and (has_schema or kind not in (*BUILT_IN, "javascript", "cost", "latency")):
        raise NotCarried("it reads the answer through a `transform`")
    own_grading = options.get("rubricPrompt") or (
        "factuality" in kind and options.get("factuality")
    )
    if own_grading and kind in (*_GRADED, "context-faithfulness"):
        raise NotCarried("it is graded by a prompt or scores of your own")
    if kind in _TOOL_CALLS and not provider.tools:
        raise NotCarried("the provider's tools were not carried")
