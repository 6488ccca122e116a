"""The stored result of a run. Every report is rendered from it alone."""

from typing import Literal

from pydantic import Field

from gate.records.base import Record
from gate.records.blame import Blame
from gate.records.case import Case
from gate.records.comparison import Comparison
from gate.records.finding import Acceptance, Finding, Verdict
from gate.records.policy import Mode, Policy
from gate.records.sample import Sample


class Spend(Record):
    """What a run paid for. Answers from the cache count only in `cached`."""

    calls: int = 0
    cached: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # US dollars; None where any price is unknown.
    cost: float | None = 0


class VariantSummary(Record):
    name: str
    # Such as "openai gpt-5-mini" or "command: python app.py".
    target: str
    prompt: str | None = None


class Coverage(Record):
    """The prompt's sections, by whether a case says that it exercises them."""

    covered: tuple[str, ...]
    uncovered: tuple[str, ...]
    changed_uncovered: tuple[str, ...]
    aim: float


class SuiteResult(Record):
    name: str
    # "unchanged": no call was needed. "not_run": a finding says why.
    status: Literal["ran", "unchanged", "not_run"]
    fingerprint: str = ""
    dataset_version: str = ""
    policy: Policy = Field(default_factory=Policy)
    variants: tuple[VariantSummary, ...] = ()
    cases: tuple[Case, ...] = ()
    samples: tuple[Sample, ...] = ()
    # The first is the main one; the others hold the candidate against an anchor or no prompt.
    comparisons: tuple[Comparison, ...] = ()
    coverage: Coverage | None = None
    blame: Blame | None = None


class Revision(Record):
    # What the user knows it by: a branch, a tag, "working tree" or a file.
    name: str
    commit: str | None = None
    uncommitted_changes: bool = False


class Result(Record):
    format_version: Literal[1] = 1
    # The worst finding, accepted or not; `exit_code` takes sign-off and `enforce` into account.
    verdict: Verdict
    reason: str
    exit_code: int
    signed_off: bool = False
    # Whether signing off on `fingerprint` would get the change further.
    can_sign_off: bool = False
    fingerprint: str = ""
    mode: Mode = "quick"
    release: bool = False
    enforce: bool = True
    # What the run was limited to, where it cannot stand in for the gate.
    partial: str | None = None
    base: Revision | None = None
    head: Revision | None = None
    anchor: Revision | None = None
    # All findings, the suites' and their comparisons' included, worst first.
    findings: tuple[Finding, ...] = ()
    acceptances: tuple[Acceptance, ...] = ()
    expected_suites: tuple[str, ...] = ()
    suites: tuple[SuiteResult, ...] = ()
    # By who was asked: a variant's name, "judge" or "blame".
    spend: dict[str, Spend] = Field(default_factory=dict)
    # The command line that repeats this run.
    reproduce: str = ""
    created_at: str = ""
    seconds: float = 0
