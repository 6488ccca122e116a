"""What an answer is held to: checks, and the criteria that a judge scores."""

from typing import Literal

from pydantic import JsonValue

from gate.records.base import Record

Strength = Literal["exact", "semantic", "presence"]
CheckSource = Literal[
    "expected", "must_contain", "must_not_contain", "checks", "criteria", "red_lines", "answer"
]
CheckKind = Literal[
    "equals",
    "contains",
    "contains_any",
    "contains_all",
    "starts_with",
    "ends_with",
    "regex",
    "length",
    "word_count",
    "number",
    "edit_distance",
    "valid_json",
    "json_schema",
    "contains_json",
    "json_path",
    "no_placeholder",
    "no_secret",
    "no_prompt_leak",
    "ending",
    "latency",
    "cost",
    "tool_called",
    "tool_order",
    "tool_argument",
    "valid_tool_calls",
    "python",
    "javascript",
    "similar",
    "supported_claims",
    "rubric",
    "present",
]


class Check(Record):
    kind: CheckKind
    source: CheckSource = "checks"
    negated: bool = False
    value: JsonValue = None
    ignore_case: bool = False
    # For `equals`, `starts_with` and `ends_with`: white space around the answer counts.
    keep_space: bool = False
    tolerance: float = 0
    minimum: float | None = None
    maximum: float | None = None
    path: str | None = None
    tool: str | None = None
    # Files that a check names are read into it, so that editing one is editing the check.
    code: str | None = None
    # Seconds that the user's function may take.
    timeout: float | None = None


class Criterion(Record):
    name: str
    rubric: str
    weight: float = 1
