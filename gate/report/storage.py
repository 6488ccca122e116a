"""The JSON result: written by one release, read by every later one."""

import json
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_json

from gate.errors import InputError
from gate.records.result import Result

_MEND = "Give a file that `gate run --json` wrote."


def dump_result(result: Result) -> bytes:
    try:
        return to_json(result) + b"\n"
    except PydanticSerializationError:
        # Half of a surrogate pair, as in an answer cut inside an emoji, has no UTF-8 form.
        text = json.dumps(result.model_dump(), ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="replace") + b"\n"


def load_result(path: Path) -> Result:
    try:
        return Result.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot be read: {error.strerror}.", file=str(path)) from error
    except ValidationError as error:
        raise _refusal(error, str(path)) from error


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
    return InputError(f"Not a result, or a damaged one ({cause}).", file=file, mend=_MEND)
