"""What a run would do, worked out without a call."""

from typing import Literal

from gate.records.base import Record
from gate.records.finding import Finding
from gate.records.policy import Caps, Mode


class CategoryReach(Record):
    name: str
    cases: int
    threshold: float
    # A drop under this may pass unseen.
    detectable: float


class FlakyCase(Record):
    """A critical case that both passed and failed among one side's cached answers."""

    id: str
    passes: int
    samples: int
    # The chance that it fails in at least one of the full runs.
    blocks: float


class SuitePlan(Record):
    name: str
    cases: int
    variants: tuple[str, ...]
    cached: int
    # The fewest and the most, the judge's included.
    calls: tuple[int, int]
    # US dollars; None where a price is unknown.
    cost: tuple[float, float] | None
    # False where no cached answer tells how long they are.
    lengths_known: bool
    categories: tuple[CategoryReach, ...]
    flaky_critical: tuple[FlakyCase, ...]
    # Critical cases with too few cached answers to tell.
    untried_critical: tuple[str, ...]


class Plan(Record):
    format_version: Literal[1] = 1
    mode: Mode
    release: bool
    suites: tuple[SuitePlan, ...]
    skipped: tuple[str, ...]
    findings: tuple[Finding, ...]
    caps: Caps
    blame_calls: int
