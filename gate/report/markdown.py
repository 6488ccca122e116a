"""The report as a pull-request comment, within a limit of bytes."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from gate.records.result import Result
from gate.report import suites, wording
from gate.report.columns import wrap
from gate.report.environment import markdown_environment
from gate.report.evidence import Exhibit


class Room(NamedTuple):
    """How many of each thing are shown, and how many characters of each text."""

    suites: int
    rows: int
    findings: int
    cases: int
    answer: int
    sentence: int
    patch: int


# A report that is too long is rendered again with less room, so nothing is ever cut open.
_ROOMS = (
    Room(suites=20, rows=40, findings=20, cases=20, answer=1200, sentence=500, patch=8000),
    Room(suites=10, rows=40, findings=20, cases=10, answer=600, sentence=400, patch=8000),
    Room(suites=6, rows=25, findings=15, cases=5, answer=400, sentence=300, patch=4000),
    Room(suites=4, rows=15, findings=10, cases=3, answer=250, sentence=250, patch=2000),
    Room(suites=2, rows=10, findings=8, cases=2, answer=150, sentence=200, patch=1000),
    Room(suites=1, rows=5, findings=4, cases=1, answer=100, sentence=150, patch=500),
    Room(suites=0, rows=3, findings=2, cases=0, answer=0, sentence=120, patch=0),
)
_ICONS = {"good": "✅", "warn": "⚠️", "bad": "❌", "unknown": "❓", "plain": "▫️"}
_ALERTS = {"good": "", "warn": "WARNING", "bad": "CAUTION", "unknown": "IMPORTANT"}
_COLUMNS, _MOST_LINES = 76, 25


def render_markdown(
    result: Result, *, limit: int = 64_000, sign_off_line: bool = False, run_url: str | None = None
) -> str:
    """At most `limit` bytes of UTF-8."""
    template = markdown_environment().get_template("comment.md.j2")
    tone = wording.VERDICTS[result.verdict].tone
    context = {
        "result": result,
        "findings": wording.Findings(result),
        "views": suites.suite_views(result),
        "wording": wording,
        "suites": suites,
        "icons": _ICONS,
        "icon": _ICONS[tone],
        "alert": _ALERTS["warn" if result.signed_off else tone],
        "sign_off_line": sign_off_line,
        "run_url": run_url,
        "address": _address,
        "answers": _answers,
    }
    for room in _ROOMS:
        if text := _within(limit - 1, template.generate(context, room=room)):
            return text.strip("\n") + "\n"
    return wording.headline(result)[:limit]


def _within(limit: int, pieces: Iterable[str]) -> str | None:
    """Gives up at the first piece that does not fit, which spares rendering the rest."""
    text = bytearray()
    for piece in pieces:
        text += piece.encode()
        if len(text) > limit:
            return None
    return text.decode()


def _answers(exhibit: Exhibit, length: int) -> str:
    """Both answers for one block of code, which GitHub would not wrap."""
    blocks = []
    for title, text in exhibit.answers(length):
        lines = [line for part in text.expandtabs(4).split("\n") for line in wrap(part, _COLUMNS)]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = ["…"]
        blocks.append(f"{title:9} │ " + f"\n{'':9} │ ".join(lines))
    return "\n\n".join(blocks)


def _address(url: str) -> Markup:
    """The target of a link. Anything but a web address links nowhere."""
    return Markup(quote(url, safe=":/?#=&%@+,", errors="replace") * bool(re.match("https?:", url)))
