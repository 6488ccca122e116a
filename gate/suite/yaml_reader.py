"""YAML to plain values, built from the parser's events.

A loader would resolve `no` to false and `007` to 7, let a repeated key win in silence, forget
line numbers, and recurse without bound.
"""

import math
import re
from dataclasses import dataclass
from typing import Any

import yaml

from gate.errors import InputError
from gate.suite import limits
from gate.suite.problems import quoted, syntax_mend
from gate.suite.values import (
    LocatedDict,
    LocatedList,
    header_key,
    read_float,
    too_deep,
    too_many_values,
)

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_FLOAT = re.compile(r"-?(?:(?:0|[1-9][0-9]*)?\.[0-9]+(?:[eE][-+]?[0-9]+)?|[1-9][eE]-[0-9]+)")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_CAPITALISED = {"True": True, "TRUE": True, "False": False, "FALSE": False}
# Under these keys `True` is a word that an answer may hold, and its spelling matters.
_TEXT_KEY = re.compile(r"contain|^(?:not)?(?:expected|input|content|context|startswith|endswith)")
_MEND = "Indent with spaces, and put text that holds `: `, `#` or `{` in quotes."
_ESCAPE_MEND = "Put text that holds a backslash in single quotes."
_STANDARD_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = ("str", "int", "float", "bool", "null", "map", "seq")


@dataclass(slots=True)
class _Node:
    """A value, with the size and depth that it has once its aliases are written out."""

    value: Any
    line: int
    anchor: str | None = None
    values: int = 1
    characters: int = 0
    depth: int = 0
    key: str | None = None
    key_line: int = 0


def read_yaml(text: str, file: str) -> Any:
    builder = _Builder(file)
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):
            raise too_deep(file, error.problem_mark.line + 1 if error.problem_mark else 1) from None
        unclosed = "end of stream" in str(error.problem) or "expected ':'" in str(error.problem)
        mark = (error.context_mark if unclosed else None) or error.problem_mark
        raise InputError(
            f"Not valid YAML: {error.problem}.",
            file=file,
            line=mark.line + 1 if mark else None,
            mend=_ESCAPE_MEND if "escape" in str(error.problem) else syntax_mend(text, _MEND),
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        problem = "Not valid YAML: it holds a control character."
        raise InputError(problem, file=file, line=line, mend="Remove it.") from None
    return builder.result()


class _Builder:
    def __init__(self, file: str) -> None:
        self._file = file
        self._open = [_Node(_new_list(), 1)]
        self._anchors: dict[str, _Node] = {}
        self._values = self._aliased = self._characters = 0

    def result(self) -> Any:
        documents = self._open[0].value
        filled = [at for at, document in enumerate(documents) if document is not None]
        if len(filled) > 1:
            line = documents.lines[filled[1]]
            raise self._error("A second YAML document starts.", line, "Remove the `---` above it.")
        return documents[filled[0]] if filled else None

    def take(self, event: Any) -> None:
        kind, line = type(event), event.start_mark.line + 1
        if getattr(event, "tag", None):
            self._check_tag(event.tag, line)
        if kind is yaml.ScalarEvent:
            node = _Node(self._scalar(event), line, event.anchor, 1, len(event.value))
            self._count(node, line)
            self._place(node, line)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if len(self._open) > limits.NESTING:
                raise too_deep(self._file, line)
            value = _new_dict() if kind is yaml.MappingStartEvent else _new_list()
            self._open.append(_Node(value, line, event.anchor))
            self._count(self._open[-1], line)
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            node = self._open.pop()
            if kind is yaml.MappingEndEvent and "<<" in node.value:
                self._merge(node.value)
            self._place(node, node.line)
        elif kind is yaml.AliasEvent:
            self._alias(event.anchor, line)

    def _check_tag(self, tag: str, line: int) -> None:
        if tag.removeprefix(_STANDARD_TAG) not in _PLAIN_TAGS:
            problem = f"The YAML tag {quoted(tag)} is not supported."
            raise self._error(problem, line, "Put text that starts with `!` in quotes.")

    def _scalar(self, event: Any) -> Any:
        text, parent = event.value, self._open[-1]
        is_key = parent.key is None and type(parent.value) is LocatedDict
        if is_key or event.style or event.tag == f"{_STANDARD_TAG}str":
            return text
        if text in _WORDS:
            return _WORDS[text]
        if text in _CAPITALISED:
            key = next((node.key for node in reversed(self._open) if node.key), "")
            # An `equals` that opens a mapping is a check on text. After a path, it tests JSON.
            is_check = key.endswith("equals") and not parent.value
            return text if is_check or _TEXT_KEY.search(header_key(key)) else _CAPITALISED[text]
        if _INTEGER.fullmatch(text):
            return int(text)
        if _FLOAT.fullmatch(text) and math.isfinite(number := read_float(text)):
            return number
        return text

    def _alias(self, name: str, line: int) -> None:
        if (node := self._anchors.get(name)) is None:
            problem = f"The alias {quoted('*' + name)} has no complete anchor before it."
            raise self._error(problem, line, "Put text that starts with `*` in quotes.")
        if node.depth + len(self._open) > limits.NESTING + 1:
            raise too_deep(self._file, line)
        self._aliased += node.values
        written = self._values + node.values - self._aliased
        if self._aliased > limits.ALIASED_VALUES + limits.ALIASED_VALUES_EACH * written:
            problem = f"Its aliases stand for over {limits.ALIASED_VALUES:,} values."
            raise self._error(problem, line, "Use fewer aliases within aliases.")
        self._count(node, line)
        self._place(node, line)

    def _count(self, node: _Node, line: int) -> None:
        self._values += node.values
        self._characters += node.characters
        if self._values > limits.VALUES:
            raise too_many_values(self._file, line)
        if self._characters > limits.EXPANDED_CHARACTERS:
            size = limits.EXPANDED_CHARACTERS // limits.MEGABYTE
            raise self._error(f"Its aliases stand for over {size} MB.", line, "Use fewer of them.")

    def _place(self, node: _Node, line: int) -> None:
        if node.anchor:
            self._anchors[node.anchor] = node
        parent = self._open[-1]
        parent.values += node.values
        parent.characters += node.characters
        if node.depth >= parent.depth:
            parent.depth = node.depth + 1
        collection = parent.value
        if type(collection) is LocatedList:
            collection.append(node.value)
            collection.lines.append(line)
        elif parent.key is not None:
            collection[parent.key] = node.value
            collection.lines[parent.key] = parent.key_line
            parent.key = None
        elif not isinstance(node.value, str):
            raise self._error("A key must be text.", line, "Put text that holds `{{` in quotes.")
        elif node.value in collection:
            first = collection.lines[node.value]
            problem = f"The key {quoted(node.value)} is given twice, first on line {first}."
            raise self._error(problem, line, "Keep one.")
        else:
            parent.key, parent.key_line = node.value, line

    def _merge(self, mapping: LocatedDict) -> None:
        merged = mapping.pop("<<")
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, LocatedDict):
                line = mapping.lines["<<"]
                raise self._error("`<<` merges mappings only.", line, "Write `<<: *anchor`.")
            for key, value in other.items():
                if key not in mapping:
                    mapping[key], mapping.lines[key] = value, other.lines[key]

    def _error(self, problem: str, line: int, mend: str) -> InputError:
        return InputError(problem, file=self._file, line=line, mend=mend)


def _new_dict() -> LocatedDict:
    mapping = LocatedDict()
    mapping.lines = {}
    return mapping


def _new_list() -> LocatedList:
    items = LocatedList()
    items.lines = []
    return items
