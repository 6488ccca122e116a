"""The JSON result: written by one release, read by every later one."""

import dataclasses
import io
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from gate.errors import InputError
from gate.records.result import Result
from gate.records.sample import Sample

_MEND = "Give a file that `gate run --json` wrote."


def dump_result(result: Result) -> bytes:
    """Plain JSON, with each sample on a line of its own so that it can be read piecemeal."""
    output = io.BytesIO()
    output.write(_left_open(result, "suites"))
    for number, suite in enumerate(result.suites):
        output.write(b",\n" if number else b"\n")
        output.write(_left_open(suite, "samples"))
        for index, sample in enumerate(suite.samples):
            output.write(b",\n" if index else b"\n")
            output.write(encode_json(sample))
        output.write(b"\n]}")
    output.write(b"\n]}\n")
    return output.getvalue()


def _left_open(record: BaseModel, last: str) -> bytes:
    """The record's JSON up to the opening bracket of the list `last`."""
    fields = {name: value for name, value in record if name != last}
    return encode_json(fields | {last: []}).removesuffix(b"]}")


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
        result = _read_piecemeal(path) or Result.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot be read: {error.strerror}.", file=str(path)) from error
    except ValidationError as error:
        raise _refusal(error, str(path)) from error
    for suite in result.suites:
        compared = {change.case_id for each in suite.comparisons for change in each.cases}
        if not compared <= {case.id for case in suite.cases}:
            raise _damaged("it compares cases that it does not hold", str(path))
    return result


def _read_piecemeal(path: Path) -> Result | None:
    """Takes a third of the memory. None for a file that `dump_result` did not lay out."""
    if not path.is_file():
        return None
    read_sample = TypeAdapter(Sample).validate_json
    rest: list[bytes] = []
    by_suite: list[list[Sample]] = []
    try:
        with path.open("rb") as lines:
            for line in lines:
                if by_suite and line.startswith(b'{"draw":'):
                    by_suite[-1].append(read_sample(line.rstrip(b",\r\n")))
                    continue
                rest.append(line)
                if line.endswith(b'"samples":[\n'):
                    by_suite.append([])
        result = Result.model_validate_json(b"".join(rest)) if by_suite else None
    except ValidationError:
        return None
    if not result or len(result.suites) != len(by_suite) or any(s.samples for s in result.suites):
        return None
    suites = tuple(
        suite.model_copy(update={"samples": tuple(samples)})
        for suite, samples in zip(result.suites, by_suite, strict=True)
    )
    return result.model_copy(update={"suites": suites})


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
