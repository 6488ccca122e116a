"""What the gate has to say about a change, and a maintainer's answer to it."""

from typing import Literal

from gate.records.base import Record

Verdict = Literal["pass", "conditional", "fail", "inconclusive"]
# Remarks are about this change, advice is about the suite; neither touches the verdict.
Level = Literal["fail", "inconclusive", "conditional", "remark", "advice"]
FindingKind = Literal[
    "red_line",
    "unsupported_claim",
    "worse_than_none",
    "simulated_tools",
    "regression",
    "unconfirmed_drop",
    "small_drop",
    "case_broke",
    "trade_off",
    "floor",
    "unstable",
    "trigger_rate",
    "loosening",
    "precondition",
    "needs_full_mode",
    "outage",
    "cap",
    "unusable_base",
    "unreadable_base",
    "untrusted_code",
    "missing_part",
    "crash",
    "no_base_config",
    "stale_baseline",
    "self_judging",
    "slow_answers",
    "uncovered_change",
    "became_flaky",
    "never_passes",
    "presence_only",
    "small_category",
    "lint",
]


class Finding(Record):
    kind: FindingKind
    level: Level
    # One plain sentence. It may hold users' text, so every report escapes it.
    message: str
    suite: str | None = None
    category: str | None = None
    case_ids: tuple[str, ...] = ()
    # The variant that the candidate was held against.
    reference: str | None = None
    # For a red line: whether the baseline crosses it too. None where that could not be told.
    inherited: bool | None = None
    accepted: bool = False


class Acceptance(Record):
    """A sign-off, valid for the content with this fingerprint alone."""

    fingerprint: str
    by: str
    reason: str
    at: str = ""
    url: str = ""
    # The findings that were listed when it was given. None accepts all that can be accepted.
    finding_keys: tuple[str, ...] | None = None
