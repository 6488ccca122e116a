"""What every report says about one suite."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gate.records.blame import Blame
from gate.records.comparison import Comparison, ScopeChange, SideSummary
from gate.records.finding import Finding
from gate.records.result import Result, SuiteResult
from gate.records.sample import ANCHOR, NO_PROMPT
from gate.report.evidence import Evidence
from gate.report.figures import duration, listing, money
from gate.report.wording import DECIDING, STATUSES, VERDICTS, Label, revision
from gate.wording import NOTHING, count, percent, points

_STATUS_RANK = {status: rank for rank, status in enumerate(STATUSES)}


class Fact(NamedTuple):
    name: str
    text: str


class SuiteView:
    """A suite that ran, with the findings that name it."""

    def __init__(self, suite: SuiteResult, findings: list[Finding]) -> None:
        self.suite, self.name, self.findings = suite, suite.name, findings
        self.main, *self.further = suite.comparisons
        self.sides = [side for side in (self.main.reference, self.main.subject) if side]
        # Where only the anchor shows the harm, the cases are shown against the anchor.
        failed = (c for c in suite.comparisons if any(f.level == "fail" for f in c.findings))
        self.evidence = Evidence(suite, next(failed, self.main))
        levels = {finding.level for finding in findings}
        self.rank = next((i for i, level in enumerate(DECIDING) if level in levels), len(DECIDING))
        self.quiet = self.rank == len(DECIDING)

    @property
    def label(self) -> Label:
        return VERDICTS[("fail", "inconclusive", "conditional", "pass")[self.rank]]

    @property
    def has_answers(self) -> bool:
        return self.main.subject.samples > self.main.subject.missing

    @property
    def description(self) -> str:
        targets = dict.fromkeys(
            variant.target
            for side in self.sides
            for variant in self.suite.variants
            if variant.name == side.variant
        )
        parts = [
            count(len(self.suite.cases), "case"),
            self.suite.dataset_version and f"dataset {self.suite.dataset_version[:12]}",
            " → ".join(targets),
            self.suite.policy.risk and f"risk {self.suite.policy.risk}",
        ]
        return " · ".join(filter(None, parts))

    @cached_property
    def red_lines(self) -> str:
        """What is watched; empty where nothing is."""
        rules = len(self.suite.policy.red_lines)
        critical = sum(case.critical for case in self.suite.cases)
        parts = (rules and count(rules, "rule"), critical and count(critical, "critical case"))
        return ", ".join(part for part in parts if part)

    @cached_property
    def facts(self) -> list[Fact]:
        is_new = self.main.terms.reference == NO_PROMPT
        facts = {
            "No baseline": "" if self.main.reference else "held to floors and red lines",
            "New prompt": "held against no prompt at all" if is_new else "",
            "Pass rate": self._pass_rates(),
            "Red lines": self._red_lines(),
            "Stability": self._stability(),
            "Missing": self._missing(),
            "Could have missed": self.could_miss,
            "Slow answers": self._slow_answers(),
            "Unsupported claims": _counts([side.unsupported_claims for side in self.sides]),
            "Triggers": self._triggers(),
            "Coverage": self._coverage(),
        }
        return [Fact(name, text) for name, text in facts.items() if text]

    @cached_property
    def usage(self) -> list[tuple[str, ...]]:
        """A table: its header, then a row for each side. Empty where nothing was measured."""
        if not any(side.input_tokens or side.cost or side.p95_seconds for side in self.sides):
            return []
        sides = {side.variant: side for side in self.sides}
        sides |= {c.reference.variant: c.reference for c in self.further if c.reference}
        header = ("Side", "Samples", "Tokens in", "Tokens out", "Cost", "Median time", "p95 time")
        return [header, *map(_usage_row, sides.values())]

    def _slow_answers(self) -> str:
        slow = [side.slow_answers for side in self.sides]
        return f"{_counts(slow)} over 15 s" if any(slow) else ""

    def _pass_rates(self) -> str:
        def rates(shares: Iterator[float | None]) -> str:
            return " → ".join(map(percent, shares))

        by_strength = [
            f"{strength} checks {rates(side.check_pass_rates.get(strength) for side in self.sides)}"
            + (", not counted" if strength == "presence" else "")
            for strength in ("exact", "semantic", "presence")
            if any(strength in side.check_pass_rates for side in self.sides)
        ]
        overall = rates(side.pass_rate for side in self.sides)
        return f"{overall} in the full runs" + (
            f" ({'; '.join(by_strength)})" if by_strength else ""
        )

    def _red_lines(self) -> str:
        watched = self.red_lines
        crossed = {i for found in self.findings if found.kind == "red_line" for i in found.case_ids}
        if crossed:
            return f"crossed in {count(len(crossed), 'case')}"
        if not watched:
            return "none set"
        if not self.has_answers:
            return f"not checked ({watched})"
        scope = " in the answers that came" if self.main.subject.missing else ""
        return f"none crossed{scope} ({watched})"

    def _stability(self) -> str:
        runs = self.main.subject.run_scores
        if len(runs) < 2:
            return "not measured"
        unstable = any(finding.kind == "unstable" for finding in self.findings)
        said = f"{'unstable; ' if unstable else ''}runs scored {', '.join(map(percent, runs))}"
        spreads = [side.spread for side in self.sides if side.spread is not None]
        if len(spreads) == len(self.sides) and any(spreads):
            sizes = " → ".join(f"{spread * 100:.0f}" for spread in spreads)
            said += f"; spread within cases {sizes} points"
        return said

    def _missing(self) -> str:
        faults = [sample for sample in self.suite.samples if sample.fault]
        if not faults:
            return ""
        sides = Counter(sample.draw.variant for sample in faults)
        causes = Counter(sample.fault.message for sample in faults if sample.fault)
        where = ", ".join(f"{side} {number:,}" for side, number in sides.items())
        return (
            f"{len(faults):,} of {count(len(self.suite.samples), 'sample')} got no result "
            f"({where}). {'Cause' if len(causes) == 1 else 'Most often'}: "
            f"{causes.most_common(1)[0][0]}"
        )

    @property
    def could_miss(self) -> str:
        if self.rank < DECIDING.index("conditional"):
            return ""
        parts = []
        if self.main.overall.could_miss:
            parts.append(f"{points(self.main.overall.could_miss)} overall")
        widest = max(self.main.categories, key=lambda scope: scope.could_miss or 0, default=None)
        if widest and widest.could_miss and len(self.main.categories) > 1:
            parts.append(f"{points(widest.could_miss)} in a category ({widest.category})")
        return f"a drop of up to {', or '.join(parts)}" if parts else ""

    def _triggers(self) -> str:
        rates = self.main.triggers
        if rates is None:
            return ""
        return (
            f"fired on {percent(rates.true_rate)} of {count(rates.should_fire, 'case')} that "
            f"should, and on {percent(rates.false_rate)} of {rates.should_not_fire:,} that "
            "should not"
        )

    def _coverage(self) -> str:
        coverage = self.suite.coverage
        if coverage is None or not (total := len(coverage.covered) + len(coverage.uncovered)):
            return ""
        said = (
            f"{percent(len(coverage.covered) / total)} of {count(total, 'prompt section')} "
            f"(aim {percent(coverage.aim)})"
        )
        if coverage.changed_uncovered:
            said += f"; changed but not covered: {listing(coverage.changed_uncovered, 5)}"
        return said


def suite_views(result: Result) -> list[SuiteView]:
    """The suites that ran, worst first."""
    named = defaultdict(list)
    for finding in result.findings:
        named[finding.suite].append(finding)
    views = [SuiteView(suite, named[suite.name]) for suite in result.suites if suite.comparisons]
    return sorted(views, key=lambda view: view.rank)


def idle_suites(result: Result, most: int) -> list[Fact]:
    """One line for all unchanged suites, and one for all that could not run."""
    idle = [suite for suite in result.suites if not suite.comparisons]
    groups = {
        "Unchanged, so not run": [suite.name for suite in idle if suite.status == "unchanged"],
        "Not evaluated": [suite.name for suite in idle if suite.status != "unchanged"],
    }
    return [Fact(title, listing(names, most)) for title, names in groups.items() if names]


def worst_first(comparison: Comparison) -> list[ScopeChange]:
    return sorted(comparison.categories, key=lambda s: (_STATUS_RANK[s.status], s.change or 0))


def status_of(scope: ScopeChange) -> Label:
    text, tone = STATUSES[scope.status]
    missing = f", {count(scope.missing_samples, 'sample')} missing" if scope.missing_samples else ""
    return Label(text + missing, tone)


def side_title(variant: str | None) -> str:
    return (variant or "baseline").capitalize()


def against(comparison: Comparison, result: Result) -> str:
    if comparison.terms.reference == ANCHOR and result.anchor:
        return f"the anchor, {revision(result.anchor)}"
    return comparison.terms.reference or "nothing"


def patch_lines(blame: Blame) -> list[tuple[str, str]]:
    """Each line with its tone. Lines of context have none."""
    lines = blame.patch.removesuffix("\n").split("\n") if blame.patch else []
    headers = ("diff --git ", "--- a/", "+++ b/", "@@")
    tones = {"+": "good", "-": "bad"}
    return [(ln, "plain" if ln.startswith(headers) else tones.get(ln[:1], "")) for ln in lines]


def _counts(by_side: Sequence[int | None]) -> str:
    if all(number is None for number in by_side):
        return ""
    return " → ".join(NOTHING if number is None else f"{number:,}" for number in by_side)


def _usage_row(side: SideSummary) -> tuple[str, ...]:
    answered = side.samples > side.missing or side.input_tokens > 0
    return (
        side_title(side.variant),
        f"{side.samples:,}",
        f"{side.input_tokens:,}",
        f"{side.output_tokens:,}",
        money(side.cost) if answered else NOTHING,
        duration(side.median_seconds),
        duration(side.p95_seconds),
    )
