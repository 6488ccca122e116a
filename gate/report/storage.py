"""The JSON result: written by one release, read by every later one."""

import dataclasses
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from gate.errors import InputError
from gate.records.result import Result

_MEND = "Give a file that `gate run --json` wrote."


def dump_result(result: Result) -> bytes:
    return encode_json(result) + b"\n"


def encode_json(value: object) -> bytes:
    try:
        return to_json(value)
    except PydanticSerializationError:
        # Half of a surrogate pair, as in an answer cut inside an emoji, has no UTF-8 form.
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_fields)
        return text.encode(errors="replace")


def _fields(record: Any) -> dict[str, object]:
    if isinstance(record, BaseModel):
        return dict(record)
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def load_result(path: Path) -> Result:
    try:
        result = Result.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot be read: {error.strerror}.", file=str(path)) from error
    except ValidationError as error:
        raise _refusal(error, str(path)) from error
    for suite in result.suites:
        compared = {change.case_id for each in suite.comparisons for change in each.cases}
        if not compared <= {case.id for case in suite.cases}:
            raise _damaged("it compares cases that it does not hold", str(path))
    return result


def _refusal(error: ValidationError, file: str) -> InputError:
    problems = error.errors(include_url=False)
    for problem in problems:
        if problem["loc"] == ("format_version",) and isinstance(problem["input"], int):
            return InputError(
                f"This result has format {problem['input']}, which this release cannot read.",
                file=file,
                mend="Upgrade prompt-quality-gate.",
            )
    place = ".".join(map(str, problems[0]["loc"]))
    cause = f"{place}: {problems[0]['msg']}" if place else problems[0]["msg"]
    return _damaged(cause, file)


def _damaged(cause: str, file: str) -> InputError:
    return InputError(f"Not a result, or a damaged one ({cause}).", file=file, mend=_MEND)
