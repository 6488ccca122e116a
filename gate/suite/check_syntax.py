"""The user's spelling of checks. Errors are ValueErrors; the caller adds the file and line."""

import difflib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from gate.records.check import Check, CheckKind, CheckSource
from gate.suite.case_fields import read_flag
from gate.suite.check_criteria import parse_criteria
from gate.suite.check_forms import AT_LEAST, AT_MOST, FORMS, Form, Written
from gate.suite.check_traits import cannot_fail, needs_embedder, needs_judge, runs_code, strength
from gate.suite.check_values import read_cell
from gate.suite.check_wording import describe

__all__ = [
    "cannot_fail",
    "checks_schema",
    "describe",
    "needs_embedder",
    "needs_judge",
    "parse_checks",
    "parse_criteria",
    "runs_code",
    "strength",
]


@dataclass(frozen=True)
class _Spelling:
    kind: CheckKind
    form: Form
    ignore_case: bool = False
    negated: bool = False


_SYNONYMS: dict[str, CheckKind] = {
    "matches": "regex",
    "is_json": "valid_json",
    "levenshtein": "edit_distance",
    "max_latency": "latency",
    "max_cost": "cost",
    "no_placeholders": "no_placeholder",
    "no_secrets": "no_secret",
}
_VALUE_OPTIONAL = (
    "contains_json",
    "no_prompt_leak",
    "present",
    "similar",
    "supported_claims",
    "tool_called",
)
_OPTION_SYNONYMS = {
    "minimum": ("min",),
    "maximum": ("max",),
    "value": ("equals",),
    "pattern": ("regex", "value"),
    "name": ("tool",),
    "argument": ("path",),
    "with": ("options",),
    "args": ("arguments",),
    "threshold": ("min", "max"),
}


def _spellings() -> dict[str, _Spelling]:
    names = {str(kind): _Spelling(kind, form) for kind, form in FORMS.items()}
    names |= {name: names[kind] for name, kind in _SYNONYMS.items()}
    for name in ("equals", "contains", "contains_any", "contains_all", "starts_with", "ends_with"):
        names[f"i{name}"] = replace(names[name], ignore_case=True)
    for word, kind in (("length", "length"), ("words", "word_count")):
        names[f"min_{word}"] = replace(names[kind], form=AT_LEAST)
        names[f"max_{word}"] = replace(names[kind], form=AT_MOST)
    names |= {f"not_{name}": replace(known, negated=True) for name, known in names.items()}
    return names | {"tool_not_called": names["not_tool_called"]}


_SPELLINGS = _spellings()
# `notContains`, `not-contains` and `Not Contains` are all one name.
_BY_LETTERS = {name.replace("_", ""): name for name in _SPELLINGS}


def parse_checks(
    raw: object, source: CheckSource, read_file: Callable[[str], str]
) -> tuple[Check, ...]:
    """`read_file` takes a path relative to gate.yml."""
    return tuple(
        _build(name, value, beside, source, read_file) for name, value, beside in _entries(raw)
    )


def _entries(raw: object) -> Iterator[tuple[str, object, dict[str, object]]]:
    """Each check's name, its value, and the options written beside it."""
    if isinstance(raw, str):
        cell = read_cell(raw)
        if isinstance(cell, str):
            yield from (_from_line(line) for line in cell.splitlines() if line.strip())
        else:
            yield from _entries(cell)
    elif isinstance(raw, list | tuple):
        for item in raw:
            yield from _entries(item)
    elif isinstance(raw, dict):
        yield from _from_mapping({str(key): value for key, value in raw.items()})
    elif raw is not None:
        raise ValueError(f'"{raw}" is not a check. Write one like contains: "refund".')


def _from_line(line: str) -> tuple[str, object, dict[str, object]]:
    written, _, value = (
        part.strip() for part in re.sub(r"^([^:]*?)：", r"\1:", line).partition(":")
    )
    name = _known_name(written)
    if len(value) > 1 and value[0] + value[-1] in ('""', "''", "“”"):
        return name, value[1:-1], {}
    if any(_letters(word) in _BY_LETTERS for word in re.findall(r"[;；] ?([\w-]+):", value)):
        raise ValueError(f"Another check seems to follow {name}. Write one check to a line.")
    # Brackets are text, as in `not_contains: [INTERNAL]`, unless they hold a list.
    if _SPELLINGS[name].kind == "contains" and re.fullmatch(r"""\[(\s*["'].*|[^,]*,.*)\]""", value):
        return name, read_cell(value), {}
    # Braces are text, as in `not_contains: {order_id}`, unless they hold options.
    if re.match(r"""\{\s*["']?[$\w]+["']?\s*:""", value) and _takes_cell(name, value):
        return name, read_cell(value), {}
    return name, value or None, {}


def _takes_cell(name: str, value: str) -> bool:
    form = _SPELLINGS[name].form
    is_text = form.options[:2] == ("value", "ignore_case") and not form.takes_mapping
    return not is_text or bool(re.match(r"""\{\s*["']?(value|pattern|max)\b""", value))


def _from_mapping(fields: dict[str, object]) -> Iterator[tuple[str, object, dict[str, object]]]:
    if "type" in fields:
        name = _known_name(str(fields.pop("type")))
        main = None if "path" in fields or "tool" in fields else fields.pop("value", None)
        yield name, main, fields
        return
    names = {key: _BY_LETTERS[_letters(key)] for key in fields if _letters(key) in _BY_LETTERS}
    if fields and not names:
        _known_name(next(iter(fields)))
    # Beside a path, `equals` and `contains` say what is there; they are no checks of their own.
    for key, name in names.items():
        if "path" in (options := _SPELLINGS[name].form.options):
            if stray := [other for other in names if other != key and other not in options]:
                raise ValueError(
                    f'{name} has no option "{stray[0]}". It takes {", ".join(options)}; '
                    "to forbid a value, put not_ before its own name."
                )
            names = {key: name}
            break
    beside = {key: value for key, value in fields.items() if key not in names}
    if beside and len(names) > 1:
        raise ValueError(
            f'It is unclear which check "{next(iter(beside))}" belongs to. '
            'Start each check on a line of its own with "- ".'
        )
    for key, name in names.items():
        yield name, fields[key], beside


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _known_name(written: str) -> str:
    letters = _letters(written)
    if letters in _BY_LETTERS:
        return _BY_LETTERS[letters]
    near = difflib.get_close_matches(letters[:50], _BY_LETTERS, 1)
    mend = f'Did you mean "{_BY_LETTERS[near[0]]}"?' if near else f"Use one of: {', '.join(FORMS)}."
    raise ValueError(f'There is no check "{written[:50]}". {mend}')


def _build(
    name: str,
    value: object,
    beside: dict[str, object],
    source: CheckSource,
    read_file: Callable[[str], str],
) -> Check:
    spelling = _SPELLINGS[name]
    kind, form, negated = spelling.kind, spelling.form, spelling.negated
    if kind == "contains" and isinstance(value, list):
        # A list of required texts needs them all; a list of forbidden ones allows none.
        kind = "contains_any" if negated else "contains_all"
        form = FORMS[kind]
    if _is_switch(kind, form, value):
        if not read_flag(value, name):
            raise ValueError(f"{name}: false is ambiguous. Remove it, or put not_ before its name.")
        value = None
    options = _options(name, form, {**_own_options(name, form, value), **beside})
    fields = {"kind": kind, "ignore_case": spelling.ignore_case}
    fields |= form.build(Written(name, options, read_file))
    return Check.model_validate({**fields, "source": source, "negated": negated})


def _is_switch(kind: CheckKind, form: Form, value: object) -> bool:
    if value is None or not form.options:
        return value is not None
    return kind in _VALUE_OPTIONAL and str(value).lower() in ("true", "false")


def _own_options(name: str, form: Form, value: object) -> dict[str, object]:
    if value is None:
        return {}
    if not isinstance(value, dict) or (form.takes_mapping and form.options[0] not in value):
        if isinstance(value, dict) and value and all(item is None for item in value.values()):
            raise _unquoted(name)
        return {form.options[0]: value}
    if len(value) == 1 and next(iter(value.values())) in (None, ""):
        raise _unquoted(name)
    return {str(key): item for key, item in value.items()}


def _unquoted(name: str) -> ValueError:
    return ValueError(f"YAML reads the braces after {name} as a mapping. Put the value in quotes.")


def _options(name: str, form: Form, written: dict[str, object]) -> dict[str, object]:
    options = {}
    for key, value in written.items():
        plain = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", key).lower()
        meanings = (plain, *_OPTION_SYNONYMS.get(plain, ()))
        option = next((meaning for meaning in meanings if meaning in form.options), None)
        if plain == "name" and "tool" in written and "path" in form.options:
            option = "path"
        if option is None or option in options:
            takes = f"It takes {', '.join(form.options)}." if form.options else "Remove it."
            problem = f'has no option "{key}"' if option is None else f'is given "{option}" twice'
            raise ValueError(f"{name} {problem}. {takes}")
        options[option] = value
    return options


def checks_schema() -> dict[str, Any]:
    """The JSON Schema of a list of checks, for editors."""
    options = {option for known in _SPELLINGS.values() for option in known.form.options}
    properties: dict[str, Any] = {option: {} for option in sorted({*options, *_OPTION_SYNONYMS})}
    for name, known in _SPELLINGS.items():
        takes = ", ".join(known.form.options)
        properties[name] = {"description": f"Takes {takes}." if takes else "Takes no value."}
    properties["type"] = {"type": "string"}
    one = {"type": "object", "properties": properties, "additionalProperties": False}
    return {"type": "array", "items": {"anyOf": [{"enum": list(_SPELLINGS)}, one]}}
