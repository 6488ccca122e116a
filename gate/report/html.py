"""The report as one HTML file. The summary is plain HTML; a script draws cases on demand."""

import io
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.records.comparison import Comparison
from gate.records.result import Result
from gate.report import suites, wording
from gate.report.case_data import write_cases
from gate.report.environment import html_environment
from gate.report.figures import money, signed
from gate.report.page import asset, render_page
from gate.wording import count, percent

_DATA_SLOT = b'<script type="application/json" id="data">'


class Card(NamedTuple):
    title: str
    figure: str
    note: str
    tone: wording.Tone = "plain"


class Axis(NamedTuple):
    ticks: list[float]

    def place(self, value: float) -> str:
        low, high = self.ticks[0], self.ticks[-1]
        return f"{4 + 92 * (value - low) / (high - low):.1f}%"


def render_html(result: Result) -> bytes:
    """The cases bypass the template, where each step would copy them."""
    views = suites.suite_views(result)
    before, slot, after = _page(result, views).encode().partition(_DATA_SLOT)
    output = io.BytesIO()
    output.writelines((before, slot))
    if slot:
        write_cases(views, output)
    output.write(after)
    return output.getvalue()


def _page(result: Result, views: Sequence[suites.SuiteView]) -> str:
    template = html_environment().get_template("report.html.j2")
    body = template.render(
        result=result,
        findings=wording.Findings(result),
        views=views,
        cards=list(_cards(result, views)),
        change_axis=_change_axis,
        wording=wording,
        suites=suites,
    )
    return render_page(
        f"{wording.headline(result)} · Prompt gate",
        body,
        styles=asset("report.css"),
        script="".join(map(asset, ("diff.js", "case.js", "browse.js"))),
    )


def _change_axis(comparison: Comparison) -> Axis:
    values = [0.01]
    for scope in (*comparison.categories, comparison.overall):
        values += [-scope.threshold, scope.change or 0, *(scope.interval or ())]
    low, high = min(values), max(values)
    step = next((size for size in (0.02, 0.05, 0.1, 0.25) if high - low <= 5 * size), 0.5)
    return Axis([step * n for n in range(math.floor(low / step), math.ceil(high / step) + 1)])


def _cards(result: Result, views: Sequence[suites.SuiteView]) -> Iterator[Card]:
    yield _score_card(views)
    # With no answer to count, a zero would read as good news.
    if any(view.has_answers for view in views):
        yield from _harm_cards(result, views)
    samples = sum(len(view.suite.samples) for view in views)
    missing = sum(sample.fault is not None for view in views for sample in view.suite.samples)
    yield Card("Missing samples", f"{missing:,}", f"of {samples:,}", _alarm(missing, "unknown"))
    if result.spend:
        spend = wording.total_spend(result)
        yield Card("Cost of this run", money(spend.cost), count(spend.calls, "call"))


def _harm_cards(result: Result, views: Sequence[suites.SuiteView]) -> Iterator[Card]:
    cases = sum(change.status != "missing" for view in views for change in view.main.cases)
    harmed = sum(len(view.evidence.harmed) for view in views)
    mended = sum(len(view.evidence.mended) for view in views)
    compared = any(view.main.reference for view in views)
    yield Card(
        "Cases that got worse" if compared else "Cases that fail",
        f"{harmed:,}",
        f"of {cases:,}" + (f"; {mended:,} mended" if mended else ""),
        "plain" if not harmed else "bad" if result.verdict == "fail" else "warn",
    )
    crossed = sum(len(view.evidence.crossed) for view in views)
    if crossed or any(view.red_lines for view in views):
        note = f"{'case crosses' if crossed == 1 else 'cases cross'} one"
        yield Card("Red lines", f"{crossed:,}", note, "bad" if crossed else "plain")
    claims = [view.main.subject.unsupported_claims for view in views]
    if any(number is not None for number in claims):
        total = sum(filter(None, claims))
        yield Card("Unsupported claims", f"{total:,}", "by the candidate", _alarm(total, "warn"))


def _score_card(views: Sequence[suites.SuiteView]) -> Card:
    if len(views) != 1:
        troubled = sum(not view.quiet for view in views)
        tone = views[0].label.tone if troubled else "plain"
        return Card("Suites with findings", f"{troubled:,}", f"of {len(views):,} that ran", tone)
    overall = views[0].main.overall
    if overall.subject is None:
        return Card("Overall score", percent(None), "not measured", "unknown")
    note = f"{signed(overall.change)} points from {percent(overall.reference)}"
    return Card(
        "Overall score",
        percent(overall.subject),
        "nothing to compare with" if overall.change is None else note,
        "bad" if overall.status == "regressed" else "plain",
    )


def _alarm(number: int, tone: wording.Tone) -> wording.Tone:
    return tone if number else "plain"
