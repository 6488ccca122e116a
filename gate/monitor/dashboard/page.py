"""Render the dashboard."""

from gate.monitor.alerts import wording
from gate.monitor.dashboard import charts
from gate.monitor.overview import Overview, SuiteOverview
from gate.monitor.series import summarize
from gate.monitor.store.scores import Scored
from gate.monitor.times import WEEK, show_time
from gate.report.environment import html_environment
from gate.report.figures import listing
from gate.report.page import asset, render_page

_PACKAGE = "gate.monitor"
_LOWEST_LISTED = 5


def render_dashboard(overview: Overview, *, show_patches: bool) -> str:
    def lowest(suite: SuiteOverview) -> list[Scored]:
        recent = (each for each in suite.scores if each.point.time > overview.until - WEEK)
        flawed = (each for each in recent if each.point.score < 1)
        return sorted(flawed, key=lambda each: each.point.score)[:_LOWEST_LISTED]

    title, tone = _summary(overview)
    body = (
        html_environment(_PACKAGE)
        .get_template("dashboard.html.j2")
        .render(
            overview=overview,
            show_patches=show_patches,
            title=title,
            tone=tone,
            charts=charts,
            wording=wording,
            score=wording.score,
            show_time=show_time,
            summarize=summarize,
            lowest=lowest,
        )
    )
    return render_page(
        f"Production quality: {title}", body, styles=asset("dashboard.css", _PACKAGE)
    )


def _summary(overview: Overview) -> tuple[str, str]:
    tones = {suite.name: suite.status[1] for suite in overview.suites}
    if drifting := [name for name, tone in tones.items() if tone in ("bad", "warn")]:
        return f"Drift in {listing(drifting, 3)}", "bad" if "bad" in tones.values() else "warn"
    if unwatched := [name for name, tone in tones.items() if tone == "unknown"]:
        return f"Scores are missing for {listing(unwatched, 3)}", "unknown"
    return ("No drift", "good") if "good" in tones.values() else ("Collecting scores", "plain")
