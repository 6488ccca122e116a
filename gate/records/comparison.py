"""What is to be decided about two variants, and what the samples showed."""

from dataclasses import dataclass
from typing import Literal

from gate.records.base import Record
from gate.records.check import Strength
from gate.records.finding import Finding
from gate.records.policy import Mode
from gate.records.sample import CANDIDATE


class Terms(Record):
    """With a suite's cases, policy and samples, all it takes to decide a comparison again."""

    subject: str = CANDIDATE
    # None where there is nothing to compare with: floors and red lines alone decide.
    reference: str | None
    mode: Mode = "quick"
    release: bool = False
    # False for a further comparison of the same subject, which looks for drops alone.
    primary: bool = True
    # Whether the subject is an agent skill, which owes trigger cases at risk S or A.
    skill: bool = False
    seed: str = ""


ScopeStatus = Literal[
    "regressed", "unconfirmed", "slipped", "held", "improved", "incomplete", "no_reference"
]


class ScopeChange(Record):
    """A category, or the whole suite where `category` is None. Scores run from 0 to 1."""

    category: str | None
    cases: int
    threshold: float
    status: ScopeStatus
    reference: float | None = None
    subject: float | None = None
    change: float | None = None
    interval: tuple[float, float] | None = None
    # The largest drop that the samples leave open.
    could_miss: float | None = None
    missing_samples: int = 0


CaseStatus = Literal["broke", "mended", "flaky", "passing", "failing", "missing"]


@dataclass(frozen=True, slots=True, kw_only=True)
class CaseChange:
    case_id: str
    status: CaseStatus
    reference: float | None
    subject: float | None
    reference_passes: int
    reference_samples: int
    subject_passes: int
    subject_samples: int


class SideSummary(Record):
    variant: str
    samples: int
    missing: int
    pass_rate: float | None
    check_pass_rates: dict[Strength, float]
    # The mean score of each full run.
    run_scores: tuple[float, ...]
    # The pooled standard deviation of scores within cases.
    spread: float | None
    unsupported_claims: int | None
    simulated_tools: bool
    input_tokens: int
    output_tokens: int
    cost: float | None
    median_seconds: float | None
    p95_seconds: float | None
    slow_answers: int


class TriggerRates(Record):
    """How often a skill was chosen, over its trigger cases."""

    should_fire: int
    should_not_fire: int
    true_rate: float | None
    false_rate: float | None


class Comparison(Record):
    terms: Terms
    overall: ScopeChange
    categories: tuple[ScopeChange, ...]
    # The share of runs in which an interval holds the true change.
    confidence: float
    cases: tuple[CaseChange, ...]
    subject: SideSummary
    reference: SideSummary | None
    triggers: TriggerRates | None = None
    findings: tuple[Finding, ...]
