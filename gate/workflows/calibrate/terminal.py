"""A calibration as text for a terminal."""

from gate.report.console import Console
from gate.report.figures import money
from gate.wording import percent, points
from gate.workflows.calibrate.agreement import Rate
from gate.workflows.calibrate.measure import Calibration, Disagreement

# Landis and Koch call agreement above this substantial.
_GOOD_KAPPA = 0.6
_SHOWN = 10


def render_calibration(calibration: Calibration, *, color: bool, width: int) -> str:
    console = Console(color=color, width=width)
    style, conclusion = _conclusion(calibration)
    console.say(conclusion, style=f"bold {style}")
    console.gap()
    if calibration.agreement:
        console.table(_figures(calibration), "<>><")
        console.gap()
    for note in _notes(calibration):
        console.say(note)
    shown = calibration.disagreements[:_SHOWN]
    if shown:
        console.heading(f"Disagreements ({len(calibration.disagreements)})")
    for disagreement in shown:
        _show(console, disagreement)
    if len(calibration.disagreements) > _SHOWN:
        console.gap()
        console.say("Pass --json FILE to read them all.", style="dim")
    return console.text()


def _conclusion(calibration: Calibration) -> tuple[str, str]:
    judge, kappa = ", ".join(calibration.judges), calibration.kappa
    if not calibration.conclusive:
        unjudged = f"{sum(calibration.faults.values())} of {calibration.labelled} answers"
        return "unknown", f"Nothing can be said of {judge}: it gave no verdict on {unjudged}."
    if kappa is None:
        return "unknown", f"To measure {judge}, label some answers that pass and some that fail."
    if kappa.low >= _GOOD_KAPPA:
        return "good", f"{judge} agrees well with the labels: kappa is above {_GOOD_KAPPA}."
    if kappa.high < _GOOD_KAPPA:
        mend = "Sharpen the criteria, or try another judge."
        return "bad", f"{judge} agrees poorly with the labels: kappa is below {_GOOD_KAPPA}. {mend}"
    return (
        "warn",
        f"More labels are needed to tell whether {judge} reaches a kappa of {_GOOD_KAPPA}.",
    )


def _figures(calibration: Calibration) -> list[list[str]]:
    rows = [["Measure", "Value", "95% interval", ""]]
    rows += _rate("Agreement", calibration.agreement, "answers")
    if kappa := calibration.kappa:
        rows.append(["Kappa", f"{kappa.value:.2f}", f"{kappa.low:.2f} to {kappa.high:.2f}", ""])
    rows += _rate("False passes", calibration.false_passes, "labelled fail")
    rows += _rate("False fails", calibration.false_fails, "labelled pass")
    alike = f"judged alike {calibration.repeats} times"
    return rows + _rate("Agrees with itself", calibration.self_agreement, alike)


def _rate(name: str, rate: Rate | None, of_what: str) -> list[list[str]]:
    if rate is None:
        return []
    interval = f"{percent(rate.low)} to {percent(rate.high)}"
    return [[name, percent(rate.value), interval, f"{rate.count} of {rate.total} {of_what}"]]


def _notes(calibration: Calibration) -> list[str]:
    notes = [f"No verdict on {n}: {why}" for why, n in list(calibration.faults.items())[:3]]
    if calibration.score_spread:
        moved = points(calibration.score_spread)
        notes.append(f"Asked again, the judge moves a score by {moved} on average.")
    if calibration.judges_itself:
        notes.append("This model judges its own answers, and models tend to favour those.")
    if calibration.unlabelled:
        notes.append(f"Rows left out for want of a label: {calibration.unlabelled}.")
    spend = calibration.spend
    cost = f", {money(spend.cost)}" if spend.cost else ""
    return [*notes, f"Judge calls: {spend.calls} paid{cost}, {spend.cached} from the cache."]


def _show(console: Console, one: Disagreement) -> None:
    console.gap()
    place = f"{one.suite}/{one.case}, line {one.line}, scored {one.score:.2f}"
    console.say(place, lead=f"  {one.kind}  ", lead_style="bad" if "pass" in one.kind else "warn")
    judge = [("judge", reason) for reason in one.reasons[:2]]
    for name, text in (("input", one.input), ("answer", one.answer), *judge, ("note", one.note)):
        if text:
            console.say(text, lead=f"    {name:<8}", lead_style="dim", lines=3)
