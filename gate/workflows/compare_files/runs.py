"""What one side did, whatever the format of its file."""

from dataclasses import dataclass, field

from gate.records.answer import Answer, Fault
from gate.records.case import Case
from gate.records.sample import Score


@dataclass(frozen=True, slots=True)
class Run:
    answer: Answer | None
    outcome: Score | Fault


@dataclass(kw_only=True)
class Side:
    # A promptfoo file has one side for each provider and prompt.
    provider: str = ""
    prompt: str = ""
    cases: dict[str, Case] = field(default_factory=dict)
    runs: dict[str, list[Run]] = field(default_factory=dict)
