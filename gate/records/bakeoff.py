"""Several prompts or models, ranked against one baseline."""

from typing import Literal

from gate.records.base import Record
from gate.records.comparison import ScopeChange
from gate.records.finding import Verdict
from gate.records.policy import Mode
from gate.records.result import Spend


class Standing(Record):
    name: str
    # None where it has too few answers to be ranked.
    score: float | None
    # What the gate would say of it, and why; None for the baseline itself.
    verdict: Verdict | None
    reason: str
    against_baseline: ScopeChange | None
    cost_per_answer: float | None
    median_seconds: float | None


class Bakeoff(Record):
    format_version: Literal[1] = 1
    suite: str
    cases: int
    mode: Mode
    lead: Literal["clear", "noise", "unknown"]
    conclusion: str
    # Best first.
    standings: tuple[Standing, ...]
    spend: dict[str, Spend]
