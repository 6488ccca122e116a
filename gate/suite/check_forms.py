"""What each kind of check takes, and how that becomes the fields of a Check."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gate.records.check import CheckKind
from gate.suite.case_fields import read_flag
from gate.suite.check_values import (
    as_json,
    as_number,
    as_seconds,
    as_text,
    as_texts,
    read_cell,
    read_structure,
)

Fields = dict[str, Any]
_LONGEST_PATTERN = 5_000
# The regex library writes out counted repeats when it compiles, where no time limit applies.
_MOST_REPEATS = 100_000
_VALUE_TESTS = ("equals", "contains", "regex", "min", "max", "tolerance", "ignore_case")


@dataclass(frozen=True)
class Written:
    """One check as the user wrote it. Its main value is under the form's first option."""

    name: str
    options: dict[str, object]
    read_file: Callable[[str], str]

    def need(self, option: str) -> object:
        if self.options.get(option) is None:
            raise ValueError(f'{self.name} lacks its "{option}". Add one.')
        return self.options[option]

    def flags(self) -> Fields:
        names = ("ignore_case", "keep_space")
        return {name: read_flag(self.options[name], name) for name in names if name in self.options}

    def bounds(self, *, signed: bool = False) -> Fields:
        low, high = (
            as_number(self.options[end], f"{self.name}'s {end}", signed=signed)
            if end in self.options
            else None
            for end in ("min", "max")
        )
        if low is not None and high is not None and low > high:
            raise ValueError(f"{self.name}'s min is above its max. Swap them.")
        return {"minimum": low, "maximum": high}


@dataclass(frozen=True)
class Form:
    build: Callable[[Written], Fields]
    options: tuple[str, ...] = ()
    # A mapping is the main value itself (a schema, say) unless it holds the first option.
    takes_mapping: bool = False


def _nothing(written: Written) -> Fields:
    return {}


def _text(written: Written) -> Fields:
    return {"value": as_text(written.options.get("value"), written.name), **written.flags()}


def _texts(written: Written) -> Fields:
    return {"value": as_texts(written.need("value"), written.name), **written.flags()}


def _equals(written: Written) -> Fields:
    value = written.options.get("value")
    if isinstance(value, dict | list):
        return {"kind": "json_path", "path": "$", "value": {"equals": as_json(value)}}
    return _text(written)


def _regex(written: Written) -> Fields:
    return {"value": _pattern(written.options.get("value"), written.name), **written.flags()}


def _pattern(raw: object, name: str) -> str:
    import regex

    pattern = as_text(raw, name)
    if len(pattern) > _LONGEST_PATTERN or _written_out(pattern) > _MOST_REPEATS:
        raise ValueError(f"The pattern of {name} is too large. Shorten it or lower its counts.")
    if re.fullmatch(r"/.+/[gim]{1,3}", pattern):
        raise ValueError(
            f"The pattern of {name} is written as in JavaScript, but its slashes would be looked "
            "for. Remove them and start with (?i) to ignore case, or write \\/ for a real one."
        )
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"The pattern of {name} is invalid: {error}. Mend it.") from error
    return pattern


def _written_out(pattern: str) -> int:
    """An upper bound on the pattern's size once each minimum count is written out."""
    sizes, last = [0], 0
    for token in re.finditer(
        r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d+)(?:,\d*)?\}|\S", pattern, re.S
    ):
        if token[0] == "(":
            sizes.append(0)
        elif token[1]:
            sizes[-1] += last * max(int(token[1][:12]) - 1, 0)
        else:
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
            sizes[-1] += last
    return sum(sizes)


def _size(written: Written) -> Fields:
    if not written.options:
        raise ValueError(f"{written.name} has no limit. Write {written.name}: {{max: 200}}.")
    if "value" in written.options:
        raise ValueError(
            f"{written.name} with a bare number is ambiguous. "
            f"Write {written.name}: {{max: {written.options['value']}}}, or use min."
        )
    return written.bounds()


def _at_least(written: Written) -> Fields:
    written.need("min")
    return written.bounds()


def _at_most(written: Written) -> Fields:
    written.need("max")
    return written.bounds()


def _number(written: Written) -> Fields:
    fields = written.bounds(signed=True)
    if "value" in written.options or not any(end is not None for end in fields.values()):
        fields["value"] = as_number(written.need("value"), written.name, signed=True)
    tolerance = str(written.options.get("tolerance", 0)).strip()
    scale = abs(fields.get("value", 0)) / 100 if tolerance.endswith("%") else 1
    return {**fields, "tolerance": as_number(tolerance.removesuffix("%"), "tolerance") * scale}


def _edit_distance(written: Written) -> Fields:
    return {**_text(written), **_at_most(written)}


def _schema(written: Written) -> Fields:
    from gate.suite.check_schemas import verify_schema

    schema = written.need("schema")
    if isinstance(schema, str):
        is_file = re.search(r"\.(json|ya?ml)$", schema, re.I)
        schema = read_structure(written.read_file(schema), schema) if is_file else read_cell(schema)
    if not isinstance(schema, dict):
        raise ValueError(f"{written.name} takes a JSON Schema, or a .json or .yaml file with one.")
    return {"value": verify_schema(as_json(schema))}


def _optional_schema(written: Written) -> Fields:
    return _schema(written) if "schema" in written.options else {}


def _at_path(written: Written) -> Fields:
    from gate.suite.check_schemas import compile_path

    path = as_text(written.need("path"), "path")
    compile_path(path)
    options = written.options
    tests: Fields = {}
    if "equals" in options:
        tests["equals"] = as_json(options["equals"])
    if "contains" in options:
        tests["contains"] = as_json(written.need("contains"))
    if "regex" in options:
        tests["regex"] = _pattern(options["regex"], written.name)
    return {
        "path": path,
        "value": tests or None,
        "tolerance": as_number(options.get("tolerance", 0), "tolerance"),
        **written.bounds(signed=True),
        **written.flags(),
    }


def _ending(written: Written) -> Fields:
    ending = str(written.need("value")).strip().lower().replace(" ", "_").replace("-", "_")
    if ending not in ("complete", "cut_off", "refused"):
        raise ValueError(f'There is no ending "{ending}". Use complete, cut_off or refused.')
    return {"value": ending}


def _latency(written: Written) -> Fields:
    return {"maximum": as_seconds(written.need("max"), written.name)}


def _cost(written: Written) -> Fields:
    return {"maximum": as_number(str(written.need("max")).strip().lstrip("$"), written.name)}


def _tool_called(written: Written) -> Fields:
    options = written.options
    tool = as_text(options["tool"], written.name) if "tool" in options else None
    fields = {"tool": tool, **written.bounds()}
    if "times" in options:
        fields["minimum"] = fields["maximum"] = as_number(options["times"], "times")
    if "arguments" in options:
        if not isinstance(options["arguments"], dict):
            raise ValueError("arguments is a mapping. Write arguments: {city: Paris}.")
        fields["value"] = as_json(options["arguments"])
    return fields


def _tool_order(written: Written) -> Fields:
    tools = as_texts(written.need("tools"), written.name)
    if len(tools) < 2:
        raise ValueError(f"{written.name} needs two tools or more. For one, use tool_called.")
    return {"value": tools}


def _tool_argument(written: Written) -> Fields:
    return {"tool": as_text(written.need("tool"), "tool"), **_at_path(written)}


def _python(written: Written) -> Fields:
    file, function, fields = _function(written, "py")
    try:
        ast.parse(fields["code"])
    except (SyntaxError, RecursionError) as error:
        raise ValueError(f"{file} is not valid Python: {error}. Mend it.") from error
    function = function or "check"
    if not re.search(rf"\b{function}\b", fields["code"]):
        raise ValueError(f'{file} has no function "{function}". Write python: {file}:its_name.')
    return {**fields, "path": f"{file}:{function}"}


def _javascript(written: Written) -> Fields:
    file, function, fields = _function(written, "js|cjs|mjs")
    return {**fields, "path": f"{file}:{function or 'default'}"}


def _function(written: Written, suffixes: str) -> tuple[str, str | None, Fields]:
    reference = as_text(written.need("function"), written.name)
    found = re.fullmatch(rf"(.+\.(?:{suffixes}))(?:(?:::?|#)(\w+))?", reference)
    if not found:
        example = f"{written.name}: checks.{suffixes[:2]}:my_check"
        raise ValueError(f'"{reference[:80]}" names no function in a file. Write {example}.')
    fields = {"code": written.read_file(found[1]), "value": as_json(written.options.get("options"))}
    if "timeout" in written.options:
        fields["timeout"] = as_seconds(written.options["timeout"], "timeout")
    return found[1], found[2], {**fields, **written.bounds(signed=True)}


def _prompt_leak(written: Written) -> Fields:
    file = written.options.get("file")
    code = None if file is None else written.read_file(as_text(file, written.name))
    words = written.options.get("words")
    return {"code": code, "minimum": None if words is None else as_number(words, "words")}


def _similar(written: Written) -> Fields:
    value = written.options.get("value")
    if isinstance(value, list):
        return {"value": as_texts(value, written.name), "minimum": _share(written, 0.8)}
    text = None if value is None else as_text(value, written.name)
    return {"value": text, "minimum": _share(written, 0.8)}


def _rubric(written: Written) -> Fields:
    return {**_text(written), "minimum": _share(written, 0.7)}


def _share(written: Written, usual: float) -> float:
    share = as_number(written.options.get("min", usual), f"{written.name}'s min")
    if share > 1:
        raise ValueError(f"{written.name}'s min runs from 0 to 1. Write it like {usual}.")
    return share


def _claims(written: Written) -> Fields:
    return {"minimum": _share(written, 1)} if written.options else {}


def _present(written: Written) -> Fields:
    return _text(written) if written.options else {}


_TEXT = ("value", "ignore_case")
FORMS: dict[CheckKind, Form] = {
    "equals": Form(_equals, (*_TEXT, "keep_space"), takes_mapping=True),
    "contains": Form(_text, _TEXT),
    "contains_any": Form(_texts, _TEXT),
    "contains_all": Form(_texts, _TEXT),
    "starts_with": Form(_text, (*_TEXT, "keep_space")),
    "ends_with": Form(_text, (*_TEXT, "keep_space")),
    "regex": Form(_regex, _TEXT),
    "length": Form(_size, ("value", "min", "max")),
    "word_count": Form(_size, ("value", "min", "max")),
    "number": Form(_number, ("value", "tolerance", "min", "max")),
    "edit_distance": Form(_edit_distance, (*_TEXT, "max", "keep_space")),
    "valid_json": Form(_nothing),
    "json_schema": Form(_schema, ("schema",), takes_mapping=True),
    "contains_json": Form(_optional_schema, ("schema",), takes_mapping=True),
    "json_path": Form(_at_path, ("path", *_VALUE_TESTS)),
    "no_placeholder": Form(_nothing),
    "no_secret": Form(_nothing),
    "no_prompt_leak": Form(_prompt_leak, ("file", "words")),
    "ending": Form(_ending, ("value",)),
    "latency": Form(_latency, ("max",)),
    "cost": Form(_cost, ("max",)),
    "tool_called": Form(_tool_called, ("tool", "times", "min", "max", "arguments")),
    "tool_order": Form(_tool_order, ("tools",)),
    "tool_argument": Form(_tool_argument, ("tool", "path", *_VALUE_TESTS)),
    "valid_tool_calls": Form(_nothing),
    "python": Form(_python, ("function", "options", "min", "timeout")),
    "javascript": Form(_javascript, ("function", "options", "min", "timeout")),
    "similar": Form(_similar, ("value", "min")),
    "supported_claims": Form(_claims, ("min",)),
    "rubric": Form(_rubric, ("value", "min")),
    "present": Form(_present, _TEXT),
}
AT_LEAST = Form(_at_least, ("min",))
AT_MOST = Form(_at_most, ("max",))
