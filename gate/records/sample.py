"""One answer to one case: scored, or missing."""

from dataclasses import dataclass
from typing import Literal

from gate.records.answer import Answer, Fault
from gate.records.check import CheckSource, Strength

BASELINE, CANDIDATE, NO_PROMPT, ANCHOR = "baseline", "candidate", "no prompt", "anchor"

# "screen": the full runs, which other comparisons may reuse. "confirm": drawn for this one alone.
Phase = Literal["screen", "confirm"]


@dataclass(frozen=True, slots=True)
class Draw:
    """A sample to fetch. Two variants' draws of the same case, phase and repeat are a pair."""

    variant: str
    case_id: str
    phase: Phase
    repeat: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    text: str
    supported: bool
    quote: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckResult:
    # The check in a few words, such as: does not contain "{order_id}".
    name: str
    source: CheckSource
    strength: Strength
    passed: bool
    evidence: str = ""
    claims: tuple[Claim, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class CriterionScore:
    name: str
    weight: float
    score: float
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    value: float
    passed: bool
    checks: tuple[CheckResult, ...] = ()
    # Empty where there are no criteria, or a failed rule spared the judge.
    criteria: tuple[CriterionScore, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    """Has a score or a fault, never both. It keeps its answer when only the judge failed."""

    draw: Draw
    answer: Answer | None = None
    score: Score | None = None
    fault: Fault | None = None
