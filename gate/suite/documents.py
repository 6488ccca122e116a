"""Turn bytes into text, and text into YAML or JSON values, within the limits."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any, NoReturn

from gate.errors import InputError
from gate.suite import limits, paths
from gate.suite.problems import quoted, syntax_mend
from gate.suite.values import read_float, too_deep, too_many_values
from gate.suite.yaml_reader import read_yaml

_SYNTAX_MEND = "Check the quotes and brackets there. JSON has no comments and no closing commas."
_LINES_MEND = "Keep one value here. A file with one object to a line is named .jsonl."
_TOKEN = r'("(?:[^"\\]|\\.)*+")(\s*:)?|[{}]|NaN|-?Infinity'
_TOKEN += r"|-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def read_text(data: bytes, file: str) -> str:
    """UTF-8 text with `\\n` line ends, so that a Windows checkout is no change."""
    mend = "Save it as UTF-8 (in Excel: CSV UTF-8, or .xlsx)."
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("The encoding is not UTF-8.", file=file, line=line, mend=mend) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError("It holds NUL bytes: not UTF-8 text.", file=file, line=line, mend=mend)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_document(data: bytes, file: str) -> Any:
    """JSON or YAML, by suffix. YAML collections know their lines: see `values.line_of`."""
    text = read_text(data, file)
    return read_json(text, file) if paths.suffix(file) == ".json" else read_yaml(text, file)


def read_json(text: str, file: str, first_line: int = 1) -> Any:
    brackets = text.count("[") + text.count("{")
    if brackets + text.count(",") > limits.VALUES:
        raise too_many_values(file, first_line)
    try:
        value = _decoder.decode(text)
        if brackets > limits.NESTING:
            _check_nesting(value)
        if _ESCAPED_SURROGATE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise InputError(
            f"Not valid JSON: {error.msg} (column {error.colno}).",
            file=file,
            line=first_line + error.lineno - 1,
            mend=_LINES_MEND if error.msg == "Extra data" else syntax_mend(text, _SYNTAX_MEND),
        ) from None
    except RecursionError:
        raise too_deep(file, first_line) from None
    except UnicodeEncodeError:
        problem = "A \\u escape stands for half a character."
        raise InputError(problem, file=file, line=first_line, mend="Remove it.") from None
    except ValueError as error:
        line = first_line + (_lines_above(error, text) if isinstance(error, _Refused) else 0)
        raise InputError(str(error).split(";")[0], file=file, line=line) from None
    return value


class _Refused(ValueError):
    """`token` is a key that is repeated, or the spelling of a number."""

    def __init__(self, message: str, token: str, *, is_key: bool = False) -> None:
        super().__init__(message)
        self.token, self.is_key = token, is_key


def _lines_above(refused: _Refused, text: str) -> int:
    """The decoder gives no position, so the tokens are walked once more."""
    holds_key: list[bool] = []
    for token in re.finditer(_TOKEN, text):
        if token[0] == "{":
            holds_key.append(False)
        elif token[0] == "}":
            holds_key.pop()
        elif not refused.is_key:
            if token[0] == refused.token:
                return text.count("\n", 0, token.start())
        elif token[2] and json.loads(token[1], strict=False) == refused.token:
            if holds_key[-1]:
                return text.count("\n", 0, token.start())
            holds_key[-1] = True
    return 0


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise _Refused(f"The key {quoted(key)} is given twice. Keep one.", key, is_key=True)
            seen.add(key)
    return mapping


def _refuse_constant(text: str) -> NoReturn:
    raise _Refused(f"{quoted(text)} is not a JSON number. Put it in quotes, or write null.", text)


def _finite(text: str) -> float:
    number = read_float(text)
    return number if math.isfinite(number) else _refuse_constant(text)


def _check_nesting(value: Any) -> None:
    level: Iterable[Any] = [value]
    for _ in range(limits.NESTING + 1):
        nested = [each for each in level if isinstance(each, (dict, list))]
        if not nested:
            return
        level = (
            item for each in nested for item in (each.values() if type(each) is dict else each)
        )
    raise RecursionError


_decoder = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=_finite, parse_constant=_refuse_constant, strict=False
)
