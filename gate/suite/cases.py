"""Turn one row of a dataset into a case."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gate.digest import digest
from gate.records.answer import Message
from gate.records.case import Case
from gate.records.check import Check, CheckSource, Criterion
from gate.suite import case_fields as read
from gate.suite import limits
from gate.suite.check_syntax import parse_checks, parse_criteria, strength
from gate.suite.problems import quoted
from gate.suite.tables import Row
from gate.suite.values import WrittenFloat, as_text

_VAR_COLUMN = re.compile(r"vars?\s*[.:]\s*(\w+)", re.IGNORECASE)
_MATCHES_REFERENCE = Criterion(
    name="expected output", rubric="The answer is what the reference describes."
)
_READERS: dict[str, Callable[[Any, str], Any]] = {
    "id": read.read_label,
    "input": lambda value, _: read.read_input(value),
    "category": read.read_label,
    "context": lambda value, _: read.read_context(value),
    "expected": lambda value, _: as_text(value),
    "min_score": read.read_share,
    "critical": read.read_flag,
    "should_trigger": read.read_flag,
    "tool_replies": lambda value, _: read.read_tool_replies(value),
    "covers": read.read_names,
    "difficulty": read.read_label,
    "tags": read.read_names,
    "notes": lambda value, _: as_text(value),
    "rating": read.read_number,
    "feedback": lambda value, _: as_text(value),
}


@dataclass(frozen=True)
class CaseDefaults:
    """What a suite gives to each of its cases."""

    checks: tuple[Check, ...] = ()
    criteria: tuple[Criterion, ...] = ()


class CaseReader:
    """Reads the rows of one file. Mistakes are ValueErrors; the caller adds the line."""

    def __init__(
        self,
        file: str,
        defaults: CaseDefaults,
        read_file: Callable[[str], str],
        read_attachment: Callable[[str], bytes],
    ) -> None:
        self._file, self._defaults = file, defaults
        self._read_file, self._read_attachment = read_file, read_attachment
        # Fields that are not a case's own were taken for vars: by name, the first line with one.
        self.loose_names: dict[str, int] = {}
        self.distinct_checks = 0
        # Large datasets repeat a few checks and criteria many times.
        self._parsed: dict[tuple[str, str], Any] = {}

    def case(self, row: Row) -> Case:
        fields, variables = self._sort_fields(row)
        values = {name: _READERS[name](fields[name], name) for name in fields if name in _READERS}
        if "input" not in values and not variables:
            raise ValueError("The case has no `input`. Fill it in, or remove the row.")
        if "files" in fields:
            attached = map(self._attachment, read.read_phrases(fields["files"], "files"))
            values["context"] = (
                "\n\n".join(filter(None, [values.get("context"), *attached])) or None
            )
        if "should_trigger" in values:
            values.setdefault("category", "triggers")
        values["checks"], values["criteria"] = self._demands(fields, values, row)
        turns = values.setdefault("input", ())
        values["id"] = values.get("id") or content_id(turns, values.get("context"), variables)
        case = Case(**values, file=self._file, line=row.line)
        # Set after validation, which would turn the 1.50 that was written into 1.5.
        return case.model_copy(update={"vars": variables}) if variables else case

    def _sort_fields(self, row: Row) -> tuple[dict[str, Any], dict[str, Any]]:
        fields: dict[str, Any] = {}
        variables = {}
        for header, value in row.fields.items():
            if value is None or (isinstance(value, str) and not value.strip()):
                continue
            if field := read.FIELD_OF.get(header):
                if field in fields:
                    raise ValueError(f"Two fields both mean `{field}`. Keep one of them.")
                fields[field] = value
            elif column := _VAR_COLUMN.fullmatch(header):
                variables[column[1]] = value
            else:
                self.loose_names.setdefault(header, row.header_line or row.line)
                variables[header] = value
        if "vars" in fields:
            variables |= read.read_vars(fields["vars"])
        for name in ("input", "context"):
            if name in variables:
                if name in fields:
                    raise ValueError(f"`{name}` is both a field and in `vars`. Keep one of them.")
                fields[name] = variables.pop(name)
        return fields, variables

    def _demands(
        self, fields: dict[str, Any], values: dict[str, Any], row: Row
    ) -> tuple[tuple[Check, ...], tuple[Criterion, ...]]:
        checks = self._own_checks(fields, row)
        if "should_trigger" in values:
            if checks or fields.get("criteria") or fields.get("expectations"):
                raise ValueError("A trigger case has no other checks. Split it in two.")
            return (), ()
        criteria = self._criteria(fields)
        counted = criteria or any(strength(check) != "presence" for check in checks)
        if "expected" in values and not counted:
            if row.listed_under == "evals":
                # In a skill's evals.json it describes the answer in prose.
                criteria = (_MATCHES_REFERENCE,)
            else:
                expected = values["expected"].strip()
                checks += [
                    Check(kind="equals", source="expected", ignore_case=True, value=expected)
                ]
        checks += self._defaults.checks
        if not criteria and not checks:
            raise ValueError(
                "The case has nothing to check. "
                "Give it `expected`, `must_contain`, `must_not_contain`, `checks` or `criteria`."
            )
        return tuple(checks), criteria

    def _own_checks(self, fields: dict[str, Any], row: Row) -> list[Check]:
        checks: list[Check] = []
        sources: tuple[CheckSource, ...] = ("must_contain", "must_not_contain", "checks")
        for source in sources:
            if source in fields:
                key = (source, _spelling(fields[source]))
                if key not in self._parsed:
                    if len(key[1]) > limits.CHECKS_CHARACTERS:
                        raise ValueError(f"`{source}` is too long. Split the case, or name a file.")
                    if row.header_line and source != "checks":
                        read.refuse_unclear_list(fields[source], source)
                    self._parsed[key] = self._parse_checks(fields[source], source)
                    self.distinct_checks += len(self._parsed[key])
                checks += self._parsed[key]
        return checks

    def _parse_checks(self, raw: Any, source: CheckSource) -> tuple[Check, ...]:
        if source == "checks":
            return parse_checks(raw, source, self._read_file)
        negated = source == "must_not_contain"
        return tuple(
            Check(kind="contains", source=source, negated=negated, value=phrase)
            for phrase in read.read_phrases(raw, source)
        )

    def _criteria(self, fields: dict[str, Any]) -> tuple[Criterion, ...]:
        criteria = () if fields.get("expectations") else self._defaults.criteria
        if "criteria" in fields:
            key = ("criteria", _spelling(fields["criteria"]))
            if key not in self._parsed:
                self._parsed[key] = parse_criteria(fields["criteria"])
            criteria = self._parsed[key]
        if "expectations" in fields:
            listed = read.from_cell(fields["expectations"], "expectations")
            if isinstance(listed, list):
                listed = [e.get("text") if isinstance(e, dict) else e for e in listed]
            statements = dict.fromkeys(read.read_phrases(listed, "expectations"))
            rubrics = [
                {"name": f"expectation {n}", "rubric": s} for n, s in enumerate(statements, 1)
            ]
            criteria += parse_criteria(rubrics)
        return criteria

    def _attachment(self, path: str) -> str:
        data = self._read_attachment(path)
        try:
            text = data.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            checksum = hashlib.sha256(data).hexdigest()[:12]
            text = f"[A binary file of {len(data)} bytes, checksum {checksum}, not shown.]"
        return f"Attached file {quoted(path, 200)}:\n{text}"


def _spelling(raw: Any) -> str:
    if isinstance(raw, dict):
        return "{" + ",".join(f"{key!r}:{_spelling(value)}" for key, value in raw.items()) + "}"
    if isinstance(raw, list):
        return "[" + ",".join(map(_spelling, raw)) + "]"
    return raw.text if isinstance(raw, WrittenFloat) else repr(raw)


def content_id(turns: Sequence[Message], context: str | None, variables: Mapping[str, Any]) -> str:
    """From what the case asks, and not from its variables' names, which a change may rename."""
    said = [(turn.role, turn.content) for turn in turns]
    return f"case-{digest(said, context, sorted(map(as_text, variables.values())))[:10]}"
