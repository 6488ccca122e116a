"""A bake-off's ranking, for the terminal and as Markdown."""

from gate.records.bakeoff import Bakeoff
from gate.report.console import Console
from gate.report.escaping import markdown_text
from gate.report.figures import duration, interval, money, signed
from gate.report.wording import VERDICTS
from gate.wording import NOTHING, count, percent

_HEADER = ("Contender", "Score", "Change", "Interval", "Gate", "Per 1,000 answers", "Median")
_SIDES = "<>>><>>"


def _title(bakeoff: Bakeoff) -> str:
    return f"Bake-off: {bakeoff.suite} · {count(bakeoff.cases, 'case')} · {bakeoff.mode} mode"


def _rows(bakeoff: Bakeoff) -> list[tuple[str, ...]]:
    return [
        (
            each.name if each.score is None else f"{rank}. {each.name}",
            percent(each.score),
            signed(each.against_baseline.change) if each.against_baseline else NOTHING,
            interval(each.against_baseline) if each.against_baseline else NOTHING,
            VERDICTS[each.verdict].text if each.verdict else NOTHING,
            money(None if each.cost_per_answer is None else 1000 * each.cost_per_answer),
            duration(each.median_seconds),
        )
        for rank, each in enumerate(bakeoff.standings, 1)
    ]


def _notes(bakeoff: Bakeoff) -> list[str]:
    held_back = [each for each in bakeoff.standings if each.verdict not in (None, "pass")]
    return [f"{each.name}: {each.reason}" for each in held_back]


def _spending(bakeoff: Bakeoff) -> str:
    calls = sum(spend.calls for spend in bakeoff.spend.values())
    return f"Changes are in points, against the baseline. {count(calls, 'call')}."


def render_bakeoff_terminal(bakeoff: Bakeoff, *, color: bool, width: int) -> str:
    console = Console(color=color, width=width)
    console.say(_title(bakeoff), style="dim")
    console.say(bakeoff.conclusion, style="bold")
    console.gap()
    console.table([_HEADER, *_rows(bakeoff)], _SIDES)
    console.gap()
    for note in _notes(bakeoff):
        console.say(note, lead="  - ")
    console.gap()
    console.say(_spending(bakeoff), style="dim")
    return console.text()


def render_bakeoff_markdown(bakeoff: Bakeoff) -> str:
    rule = tuple("--:" if side == ">" else "---" for side in _SIDES)
    table = [_HEADER, rule, *(tuple(map(markdown_text, row)) for row in _rows(bakeoff))]
    blocks = [
        f"## {markdown_text(_title(bakeoff))}",
        f"**{markdown_text(bakeoff.conclusion)}**",
        "\n".join(f"| {' | '.join(row)} |" for row in table),
        "\n".join(f"- {markdown_text(note)}" for note in _notes(bakeoff)),
        _spending(bakeoff),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
