"""Exact checks on an answer that is JSON."""

import json
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from pydantic import JsonValue

from gate.checks.json_text import embedded_objects, parse_json
from gate.checks.subject import Observation, Subject, Undecidable, as_plain_text
from gate.checks.text import is_in_range, is_near
from gate.checks.time_limit import cpu_limit, search
from gate.checks.words import fold
from gate.records.check import Check
from gate.suite.check_schemas import compile_path
from gate.suite.check_wording import quote
from gate.wording import shorten

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

_VALID, _FITS = Observation(True, "valid JSON"), Observation(True, "fits the schema")
# Other formats depend on optional packages, so that two machines could disagree on them.
_FORMATS = ("date", "email", "ipv4", "ipv6", "uuid")


def valid_json(check: Check, subject: Subject) -> Observation:
    try:
        parse_json(subject.answer.text)
    except ValueError as error:
        return Observation(False, str(error))
    return _VALID


def json_schema(check: Check, subject: Subject) -> Observation:
    try:
        document = parse_json(subject.answer.text)
    except ValueError as error:
        return Observation(False, str(error))
    return fit_schema(check.value, document)


def contains_json(check: Check, subject: Subject) -> Observation:
    seen = Observation(False, "the answer holds no JSON object")
    for document, _ in embedded_objects(subject.answer.text):
        seen = _VALID if check.value is None else fit_schema(check.value, document)
        if seen.holds:
            break
    return seen


def json_path(check: Check, subject: Subject) -> Observation:
    try:
        document = parse_json(subject.answer.text)
    except ValueError as error:
        # Prose cannot show that a field is absent, but it does differ from a whole document.
        return Observation(False if check.path == "$" else None, str(error))
    return look_at_path(check, document)


def look_at_path(check: Check, document: JsonValue) -> Observation:
    """Holds if any value at the check's path passes all its tests."""
    path = compile_path(check.path or "$")
    with cpu_limit():
        # The library would read a string as JSON once more.
        values = path.findall(
            document if isinstance(document, dict | list) else json.dumps(document)
        )
    for value in values:
        if _passes(check, value):
            return Observation(True, f"{check.path} is {quote(value)}")
    if not values:
        return Observation(False, f"there is nothing at {check.path}")
    texts = [value for value in values if isinstance(value, str)]
    if texts and (check.minimum, check.maximum) != (None, None):
        # An amount of "500" must not slip past a check that forbids amounts over 100.
        return Observation(None, f"{check.path} is {quote(texts[0])}, which is not a number")
    return Observation(False, f"{check.path} is {', '.join(map(quote, values[:3]))}")


def _passes(check: Check, value: object) -> bool:
    tests = check.value if isinstance(check.value, dict) else {}
    if "equals" in tests and not same_json(value, tests["equals"], check):
        return False
    if "contains" in tests and not _holds_item(value, tests["contains"], check):
        return False
    if "regex" in tests and not search(
        str(tests["regex"]), as_plain_text(value), check.ignore_case
    ):
        return False
    if check.minimum is None and check.maximum is None:
        return True
    return (
        isinstance(value, int | float) and not isinstance(value, bool) and is_in_range(check, value)
    )


def _holds_item(value: object, item: JsonValue, check: Check) -> bool:
    if isinstance(value, str):
        return fold(as_plain_text(item), check.ignore_case) in fold(value, check.ignore_case)
    return isinstance(value, list | dict) and any(same_json(one, item, check) for one in value)


def same_json(value: object, wanted: object, check: Check) -> bool:
    """JSON's equality, in which true is not 1, with the check's tolerance and letter case."""
    if isinstance(value, bool) or isinstance(wanted, bool):
        return value is wanted
    if isinstance(value, int | float) and isinstance(wanted, int | float):
        return is_near(value, wanted, check.tolerance)
    if isinstance(value, str) and isinstance(wanted, str):
        return fold(value, check.ignore_case) == fold(wanted, check.ignore_case)
    if isinstance(value, list) and isinstance(wanted, list):
        pairs = zip(value, wanted, strict=False)
        return len(value) == len(wanted) and all(same_json(*pair, check) for pair in pairs)
    if isinstance(value, dict) and isinstance(wanted, dict):
        return value.keys() == wanted.keys() and all(
            same_json(value[key], wanted[key], check) for key in wanted
        )
    return value is None and wanted is None


def fit_schema(schema: JsonValue, document: JsonValue) -> Observation:
    from jsonschema.exceptions import best_match
    from referencing.exceptions import Unresolvable

    validator = _validator(json.dumps(schema))
    try:
        with cpu_limit():
            error = best_match(validator.iter_errors(document))
    except Unresolvable as missing:
        raise Undecidable(f"the schema refers to {missing.ref}, which is not in it") from missing
    if error is None:
        return _FITS
    return Observation(False, f"at {shorten(error.json_path, 60)}: {shorten(error.message, 160)}")


@lru_cache(maxsize=1024)
def _validator(text: str) -> "Validator":
    from jsonschema import Draft202012Validator, FormatChecker
    from jsonschema.validators import validator_for
    from referencing import Registry

    schema = json.loads(text)
    formats = FormatChecker(_FORMATS)
    formats.checks("date-time", ValueError)(_is_date_time)
    # An empty registry of our own: the default one fetches references from the network.
    dialect = validator_for(schema, Draft202012Validator)
    return dialect(schema, registry=Registry(), format_checker=formats)


def _is_date_time(value: object) -> bool:
    return not isinstance(value, str) or datetime.fromisoformat(value.upper()).tzinfo is not None
