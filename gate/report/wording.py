"""What every report says about a run as a whole."""

from typing import Literal, NamedTuple

from gate.records.comparison import ScopeStatus
from gate.records.finding import Finding, Level, Verdict
from gate.records.result import Result, Revision, Spend
from gate.report.figures import duration, listing, money
from gate.wording import count

Tone = Literal["good", "warn", "bad", "unknown", "plain"]


class Label(NamedTuple):
    text: str
    tone: Tone


VERDICTS: dict[Verdict, Label] = {
    "pass": Label("PASS", "good"),
    "conditional": Label("CONDITIONAL PASS", "warn"),
    "fail": Label("FAIL", "bad"),
    "inconclusive": Label("INCONCLUSIVE", "unknown"),
}
LEVELS: dict[Level, Label] = {
    "fail": Label("fail", "bad"),
    "inconclusive": Label("inconclusive", "unknown"),
    "conditional": Label("conditional", "warn"),
    "remark": Label("remark", "plain"),
    "advice": Label("advice", "plain"),
}
# Worst first.
STATUSES: dict[ScopeStatus, Label] = {
    "regressed": Label("regressed", "bad"),
    "incomplete": Label("incomplete", "unknown"),
    "unconfirmed": Label("unconfirmed drop", "warn"),
    "slipped": Label("slipped", "warn"),
    "improved": Label("improved", "good"),
    "held": Label("held", "good"),
    "no_reference": Label("no baseline", "plain"),
}
DECIDING: tuple[Level, ...] = ("fail", "inconclusive", "conditional")
REASON_PLACEHOLDER = "<reason and fix date>"


def headline(result: Result) -> str:
    qualifiers = (
        ("signed off", result.signed_off),
        ("partial run", result.partial),
        ("one part", absent_suites(result) and not result.partial),
        ("report only", not result.enforce),
    )
    held = ", ".join(name for name, holds in qualifiers if holds)
    return VERDICTS[result.verdict].text + (f" ({held})" if held else "")


def absent_suites(result: Result) -> list[str]:
    """The suites left to other parts of a matrix."""
    present = {suite.name for suite in result.suites}
    return [name for name in result.expected_suites if name not in present] if present else []


def notices(result: Result) -> list[str]:
    """What a reader must know before trusting the verdict."""
    said = []
    if result.partial:
        said.append(f"This run is partial ({result.partial}) and cannot stand in for the gate.")
    elif absent := absent_suites(result):
        said.append(f"This is one part of a run. It says nothing of {listing(absent, 5)}.")
    if not result.enforce:
        said.append("Report only: enforce is off, so this verdict blocks nothing.")
    sides = [comparison.subject for suite in result.suites for comparison in suite.comparisons]
    if any(side.simulated_tools for side in sides):
        said.append("Tools were simulated: their replies came from the cases.")
    return said


def next_step(result: Result) -> str:
    if result.partial:
        return "Run the whole gate before you merge."
    if absent_suites(result) and result.verdict in ("pass", "conditional"):
        return "The other parts must pass too."
    if result.signed_off:
        return "A maintainer accepted the findings, so the gate lets this change merge."
    if result.verdict == "pass":
        return "The gate has no objection to merging."
    if result.verdict == "inconclusive":
        return f"Nothing was decided. {_way_to_a_verdict(result)}"
    if result.verdict == "conditional":
        if result.exit_code:
            return "This cannot merge until a maintainer signs off."
        return "This can merge, but read the findings first."
    if any(suite.blame and suite.blame.causes for suite in result.suites):
        return "Do not merge yet: revert or rework the lines that caused it."
    return "Do not merge yet: mend what broke and run the gate again."


def _way_to_a_verdict(result: Result) -> str:
    if result.can_sign_off:
        return "Remove the cause, or have a maintainer sign it off."
    if all(finding.kind == "untrusted_code" for finding in result.findings):
        return "The next step is a maintainer's."
    return "Remove the cause and run the gate again."


def sign_off_command(result: Result, *, as_comment: bool) -> str:
    if as_comment:
        return f"/gate accept {result.fingerprint} {REASON_PLACEHOLDER}"
    command = result.reproduce or "gate run"
    return f'{command} --accept {result.fingerprint} --reason "{REASON_PLACEHOLDER}"'


def revision(side: Revision) -> str:
    commit = (side.commit or "")[:7]
    details = [commit] if commit and not side.name.startswith(commit) else []
    if side.uncommitted_changes:
        details.append("uncommitted changes")
    name = commit if side.name == side.commit else side.name
    return f"{name} ({', '.join(details)})" if details else name


def mode(result: Result) -> str:
    if not result.fingerprint:
        # The gate drew no samples itself, so no mode applied.
        return ""
    return f"{result.mode} mode" + (", release run" if result.release else "")


def provenance(result: Result) -> str:
    sides = " → ".join(revision(side) for side in (result.base, result.head) if side)
    anchor = f"anchor {revision(result.anchor)}" if result.anchor else ""
    return " · ".join(filter(None, (sides, anchor, mode(result))))


def total_spend(result: Result) -> Spend:
    accounts = result.spend.values()
    costs = [account.cost for account in accounts if account.cost is not None]
    return Spend(
        calls=sum(account.calls for account in accounts),
        cached=sum(account.cached for account in accounts),
        input_tokens=sum(account.input_tokens for account in accounts),
        output_tokens=sum(account.output_tokens for account in accounts),
        cost=sum(costs) if len(costs) == len(accounts) else None,
    )


def spending(result: Result) -> str:
    total = total_spend(result)
    parts = [count(total.calls, "call")]
    if total.cached:
        parts.append(f"{total.cached:,} reused")
    if total.calls:
        parts.append("cost unknown" if total.cost is None else money(total.cost))
    return ", ".join([*parts, duration(result.seconds)])


def spend_table(result: Result) -> list[tuple[str, ...]]:
    """Its header, then a row for each account."""
    rows: list[tuple[str, ...]] = [("Asked", "Calls", "Reused", "Tokens in", "Tokens out", "Cost")]
    for account, spend in result.spend.items():
        calls, cached = f"{spend.calls:,}", f"{spend.cached:,}"
        tokens = f"{spend.input_tokens:,}", f"{spend.output_tokens:,}"
        rows.append((account.capitalize(), calls, cached, *tokens, money(spend.cost)))
    return rows


class Findings:
    """A result's findings, grouped as the reports show them."""

    def __init__(self, result: Result) -> None:
        changed = {suite.name for suite in result.suites if suite.status != "unchanged"}
        changed |= {found.suite for found in result.findings if found.suite}
        self._implied_suite = changed.pop() if len(changed) == 1 else None
        self.loosenings = [found for found in result.findings if found.kind == "loosening"]
        others = [found for found in result.findings if found.kind != "loosening"]
        self.deciding = [found for found in others if found.level in DECIDING]
        # A warning about the judge qualifies every score, so it is never folded away.
        self.advice = [f for f in others if f.level == "advice" and f.kind != "self_judging"]
        self.remarks = [f for f in others if f.level == "remark" or f.kind == "self_judging"]
        cause = next((f for f in result.findings if f.message == result.reason), None)
        self.reason = self._named(cause) if cause else result.reason
        self.beyond_reason = [f for f in self.deciding if f is not cause or f.accepted]

    def text(self, finding: Finding) -> str:
        return f"{'(accepted) ' if finding.accepted else ''}{self._named(finding)}"

    def _named(self, finding: Finding) -> str:
        implied = finding.suite in (None, self._implied_suite)
        return finding.message if implied else f"{finding.suite}: {finding.message}"
