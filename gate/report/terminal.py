"""The report in a terminal or a CI log. It needs no template engine, to start quickly."""

from collections.abc import Sequence

from gate.records.blame import Blame
from gate.records.comparison import Comparison, ScopeChange
from gate.records.finding import Finding
from gate.records.result import Result
from gate.records.sample import Sample
from gate.report import wording
from gate.report.console import Console
from gate.report.evidence import Exhibit, is_recorded, tool_step
from gate.report.figures import interval, signed
from gate.report.suites import (
    SuiteView,
    idle_suites,
    patch_lines,
    side_title,
    status_of,
    suite_views,
    worst_first,
)
from gate.wording import count, percent

_MOST_CATEGORIES = 30
_MOST_CASES = 3
_MOST_FINDINGS = 10
_MOST_PATCH_LINES = 40


def render_terminal(result: Result, *, color: bool, width: int) -> str:
    console = Console(color=color, width=width)
    findings, views = wording.Findings(result), suite_views(result)
    _banner(console, result, findings.reason)
    _list(
        console, "Findings" if result.signed_off else "Also found", findings.beyond_reason, findings
    )
    _list(console, "This change loosens the gate", findings.loosenings, findings)
    for view in views:
        _suite(console, view)
    console.gap()
    for fact in idle_suites(result, 20):
        console.say(f"{fact.name}: {fact.text}")
    _list(console, "Remarks", findings.remarks, findings)
    if findings.advice:
        console.gap()
        pieces = count(len(findings.advice), "piece")
        console.say(f"{pieces} of advice on the suite: see --markdown or --html.", style="dim")
    _closing(console, result)
    return console.text()


def _banner(console: Console, result: Result, reason: str) -> None:
    tone = wording.VERDICTS[result.verdict].tone
    console.say(wording.headline(result), style=f"bold {tone}")
    console.say(reason)
    for notice in wording.notices(result):
        console.say(notice, style="warn")
    console.say(wording.provenance(result), style="dim")


def _list(console: Console, title: str, shown: Sequence[Finding], group: wording.Findings) -> None:
    if shown:
        console.heading(title)
    for finding in shown[:_MOST_FINDINGS]:
        tone = wording.LEVELS[finding.level].tone
        console.say(group.text(finding), lead="  ✗ " if tone == "bad" else "  • ", lead_style=tone)
    if len(shown) > _MOST_FINDINGS:
        console.say(f"and {len(shown) - _MOST_FINDINGS:,} more", lead="    ", style="dim")


def _suite(console: Console, view: SuiteView) -> None:
    console.heading(f"{view.name} · {view.description}")
    _table(console, view.main)
    for comparison in view.further:
        console.gap()
        _table(console, comparison)
    console.gap()
    widest = max(len(fact.name) for fact in view.facts)
    for fact in view.facts:
        console.say(fact.text, lead=f"  {fact.name:{widest}}  ", lead_style="dim", lines=3)
    if view.suite.blame:
        _blame(console, view.suite.blame)
    title, harmed = view.evidence.harmed_title, view.evidence.harmed
    if not harmed and any(finding.kind == "floor" for finding in view.findings):
        title, harmed = "The worst cases", view.evidence.worst
    if harmed:
        console.heading(f"{title} ({len(harmed):,})")
    for change in harmed[:_MOST_CASES]:
        _exhibit(console, view.evidence.exhibit(change))
        console.gap()
    if len(harmed) > _MOST_CASES:
        rest = ", ".join(change.case_id for change in harmed[_MOST_CASES:100])
        console.say(f"and {len(harmed) - _MOST_CASES:,} more: {rest}", lead="  ", lines=2)


def _table(console: Console, comparison: Comparison) -> None:
    categories = worst_first(comparison)
    scopes = [*categories[:_MOST_CATEGORIES], comparison.overall]
    header = (
        "Category",
        "Cases",
        side_title(comparison.terms.reference),
        side_title(comparison.terms.subject),
        "Change",
        f"{percent(comparison.confidence)} interval",
        "Status",
    )
    rows = [header, *map(_row, scopes)]
    styles = [
        ("" if scope.category else "bold", "", "", "", "", "dim", status_of(scope).tone)
        for scope in scopes
    ]
    kept: Sequence[int] = range(7) if console.width >= 80 else (0, 2, 3, 4, 6)
    if comparison.reference is None:
        kept = (0, 1, 3, 6)
    console.table(
        [[row[column] for column in kept] for row in rows],
        "".join("<>>>>><"[column] for column in kept),
        [[row[column] for column in kept] for row in styles],
    )
    if len(categories) > _MOST_CATEGORIES:
        hidden = count(len(categories) - _MOST_CATEGORIES, "more category", "more categories")
        console.say(f"{hidden} did no worse than these.", lead="  ", style="dim")


def _row(scope: ScopeChange) -> tuple[str, ...]:
    return (
        scope.category or "Overall",
        f"{scope.cases:,}",
        percent(scope.reference),
        percent(scope.subject),
        signed(scope.change),
        interval(scope),
        status_of(scope).text,
    )


def _blame(console: Console, blame: Blame) -> None:
    console.heading("What caused it")
    console.say(blame.message, lead="  ")
    console.gap()
    lines = patch_lines(blame)
    for line, tone in lines[:_MOST_PATCH_LINES]:
        console.verbatim(f"  {line}", style=tone)
    if len(lines) > _MOST_PATCH_LINES:
        console.say("The rest of the patch is in --json and --html.", lead="  ", style="dim")


def _exhibit(console: Console, exhibit: Exhibit) -> None:
    title = f"{exhibit.case.id} ({exhibit.case.category}): {exhibit.tally}"
    console.say(title, lead="  ✗ ", lead_style="bad", lines=2)
    rows = [("input", exhibit.question)]
    for sample in (exhibit.reference, exhibit.subject):
        rows += _answer_rows(sample)
    rows += [("why", reason) for reason in exhibit.reasons[:3]]
    for name, text in rows:
        if text:
            console.say(text, lead=f"    {name:9}  ", lead_style="dim", lines=2)


def _answer_rows(sample: Sample | None) -> list[tuple[str, str]]:
    if sample is None or sample.answer is None or not is_recorded(sample.answer):
        return []
    answer = sample.answer
    texts = [f"{n}. {tool_step(call)}" for n, call in enumerate(answer.tool_calls[:5], 1)]
    if len(answer.tool_calls) > len(texts):
        texts.append(f"… and {count(len(answer.tool_calls) - len(texts), 'more tool call')}")
    texts.append(answer.text.strip() or "(no text)")
    return [("" if index else sample.draw.variant, text) for index, text in enumerate(texts)]


def _closing(console: Console, result: Result) -> None:
    console.gap()
    for acceptance in result.acceptances:
        console.say(f"Accepted by {acceptance.by}: {acceptance.reason}")
    if result.can_sign_off and not result.signed_off:
        console.say("To accept the findings for exactly this content:")
        console.verbatim(f"  {wording.sign_off_command(result, as_comment=False)}")
        console.gap()
    if result.spend:
        console.say(wording.spending(result), style="dim")
    if any(suite.comparisons for suite in result.suites):
        # A long report pushes its banner off the screen.
        tone = wording.VERDICTS[result.verdict].tone
        lead = f"{wording.VERDICTS[result.verdict].text}  "
        console.say(wording.next_step(result), lead=lead, lead_style=f"bold {tone}")
