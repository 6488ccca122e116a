"""What a check looks at, and what it reports."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from gate.records.answer import Answer, Request
from gate.records.case import Case
from gate.records.sample import Claim


@dataclass(slots=True)
class Subject:
    case: Case
    answer: Answer
    request: Request | None


class Observation(NamedTuple):
    # Whether the check's statement is true, before any negation. None fails it either way.
    holds: bool | None
    evidence: str
    claims: tuple[Claim, ...] = ()


class Undecidable(Exception):
    """A check could not tell. The sample then has no result."""


def as_plain_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
