"""Build a result from findings: for one run, after a sign-off, or from the parts of a matrix."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from gate.records.finding import Acceptance, Finding, FindingKind
from gate.records.result import Result, Spend, SuiteResult
from gate.verdict.outcome import settle


def decided(
    findings: Iterable[Finding], *, offered: Sequence[Acceptance] = (), **fields: Any
) -> Result:
    """`fields` are the result's, less those that its findings decide."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    draft = Result(
        verdict="inconclusive",
        reason="",
        exit_code=3,
        findings=tuple(findings),
        created_at=now,
        **fields,
    )
    return sign_off(draft, offered)


def undecided(kind: FindingKind, message: str, **fields: Any) -> Result:
    return decided([Finding(kind=kind, level="inconclusive", message=message)], **fields)


def sign_off(result: Result, acceptances: Sequence[Acceptance]) -> Result:
    """Settle a result's findings, with these sign-offs on top of those it has."""
    offered = () if result.partial else acceptances
    outcome = settle(
        result.findings,
        offered,
        result.fingerprint,
        release=result.release,
        enforce=result.enforce,
    )
    idle = result.suites and all(suite.status == "unchanged" for suite in result.suites)
    reason = outcome.reason
    if idle and outcome.verdict == "pass":
        reason = "No prompt, model, case or check changed, so no model was called."
    settled = {
        "verdict": outcome.verdict,
        "reason": reason,
        "exit_code": outcome.exit_code,
        "signed_off": outcome.signed_off,
        "can_sign_off": outcome.can_sign_off and not result.partial,
        "findings": tuple(outcome.findings),
        "acceptances": tuple(dict.fromkeys([*result.acceptances, *outcome.acceptances])),
    }
    return result.model_copy(update=settled)


def add_spend(spends: Iterable[Mapping[str, Spend]]) -> dict[str, Spend]:
    total: dict[str, Spend] = {}
    for accounts in spends:
        for account, more in accounts.items():
            so_far = total.get(account, Spend())
            total[account] = Spend(
                calls=so_far.calls + more.calls,
                cached=so_far.cached + more.cached,
                input_tokens=so_far.input_tokens + more.input_tokens,
                output_tokens=so_far.output_tokens + more.output_tokens,
                cost=None if so_far.cost is None or more.cost is None else so_far.cost + more.cost,
            )
    return total


def merge_results(parts: Sequence[Result]) -> Result:
    """One result from the jobs of a matrix. A suite that no part ran is inconclusive."""
    if not parts:
        return undecided("missing_part", "No job of the matrix left a result.")
    first = max(parts, key=lambda part: len(part.expected_suites))
    usable = [p for p in parts if p.fingerprint == first.fingerprint and not p.partial]
    suites = {suite.name: suite for part in usable for suite in part.suites}
    findings = list(dict.fromkeys(finding for part in parts for finding in part.findings))
    if len(usable) < len(parts):
        message = "A part is incomplete, or evaluated other content than the rest. Run all again."
        findings.append(Finding(kind="missing_part", level="inconclusive", message=message))
    for name in first.expected_suites:
        if name not in suites:
            suites[name] = SuiteResult(name=name, status="not_run")
            message = f"No job reported the suite {name}."
            findings.append(
                Finding(kind="missing_part", level="inconclusive", message=message, suite=name)
            )
    merged = {
        "findings": tuple(findings),
        "acceptances": tuple(dict.fromkeys(a for part in usable for a in part.acceptances)),
        "suites": tuple(suites.values()),
        "spend": add_spend(part.spend for part in parts),
        "seconds": max(part.seconds for part in parts),
    }
    return sign_off(first.model_copy(update=merged), ())
