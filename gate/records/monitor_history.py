"""What the monitor reads from production and what it concludes. These are kept in its store."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from gate.records.answer import Answer, Message
from gate.records.base import Record
from gate.records.finding import Verdict

Severity = Literal["warning", "critical"]
SEVERITY_RANK: dict[str | None, int] = {None: 0, "warning": 1, "critical": 2}


@dataclass(frozen=True, slots=True, kw_only=True)
class Execution:
    """One answer that production gave. Times are seconds since 1970, UTC."""

    suite: str
    messages: tuple[Message, ...]
    answer: Answer
    id: str | None = None
    time: float | None = None
    prompt_version: str | None = None
    context: str | None = None
    vars: dict[str, JsonValue] = field(default_factory=dict)
    expected: str | None = None

    def written_input(self) -> str | list[dict[str, str]]:
        """As a dataset spells it, without the system message."""
        turns = [
            {"role": m.role, "content": m.content} for m in self.messages if m.role != "system"
        ]
        return turns[0]["content"] if len(turns) == 1 else turns


@dataclass(frozen=True, slots=True)
class Point:
    time: float
    score: float
    criteria: dict[str, float] = field(default_factory=dict)


class Statistics(Record):
    count: int
    mean: float
    deviation: float
    p5: float
    p25: float
    p50: float
    p75: float
    p95: float


class Baseline(Record):
    overall: Statistics
    criteria: dict[str, Statistics]


class Signal(Record):
    """A drift rule that is broken beyond noise. Instability compares deviations, not means."""

    kind: Literal["drop", "instability", "version"]
    severity: Severity
    baseline: float
    recent: float
    criterion: str | None = None


class Reading(Record):
    """The latest scores, held against the baseline."""

    time: float
    scores: int
    rolling: float
    baseline: float
    signals: tuple[Signal, ...] = ()

    @property
    def severity(self) -> Severity | None:
        return max((s.severity for s in self.signals), key=SEVERITY_RANK.__getitem__, default=None)


class VersionChange(Record):
    previous_version: str
    previous_mean: float
    mean: float
    beyond_noise: bool


class Notice(Record):
    """A message for people, as plain text that each channel escapes in its own way."""

    kind: Literal["alert", "recovery", "baseline", "suggestion"]
    suite: str
    title: str
    facts: tuple[tuple[str, str], ...]
    alert_id: int | None = None
    severity: Severity | None = None
    commands: tuple[str, ...] = ()
    # Production text, or a patch that may repeat it: only where the user opted in.
    quotes: tuple[str, ...] = ()
    link: str = ""


class Patch(Record):
    reason: str
    # From the repository's root.
    file: str
    # The whole file once patched.
    text: str
    diff: str
    # The executions that the model read, on which a test would flatter it.
    shown: tuple[str, ...] = ()


class ScoreChange(Record):
    cases: int
    current: float
    patched: float


class BakeOff(Record):
    """How a suggested patch did against the current prompt."""

    outcome: Literal["better", "no clear gain", "worse", "undecided"]
    verdict: Verdict
    dataset: ScoreChange | None = None
    production: ScoreChange | None = None
