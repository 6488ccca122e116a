"""Build text for a terminal. Whatever passes through here is wrapped and safe to print."""

from collections.abc import Sequence

from gate.report.columns import align, clip, text_width, wrap
from gate.report.escaping import log_text, one_line
from gate.wording import shorten

_STYLES = {
    "good": "32",
    "warn": "33",
    "bad": "31",
    "unknown": "35",
    "plain": "",
    "bold": "1",
    "dim": "2",
    "reverse": "7",
}
_LONGEST_TEXT = 1_000
_NARROWEST, _WIDEST = 40, 110


class Console:
    def __init__(self, *, color: bool, width: int) -> None:
        self._color = color
        self.width = min(max(width, _NARROWEST), _WIDEST)
        self._lines: list[str] = []

    def text(self) -> str:
        # Wrapping can move "::" to the start of a line, so each line was made safe after it.
        return "\n".join(self._lines).strip("\n") + "\n"

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def heading(self, text: str) -> None:
        self.gap()
        self.say(text, style="bold")

    def say(
        self, text: str, *, lead: str = "", style: str = "", lead_style: str = "", lines: int = 0
    ) -> None:
        """A paragraph that hangs from `lead`, cut to `lines` lines if given."""
        room = max(self.width - text_width(lead), 10)
        flat = one_line(shorten(text, _LONGEST_TEXT))
        wrapped = wrap(flat, room)
        if 0 < lines < len(wrapped):
            wrapped[lines - 1 :] = [clip(" ".join(wrapped[lines - 1 :]), room)]
        for line in wrapped:
            self._lines.append(self._paint(lead, lead_style) + self._paint(log_text(line), style))
            lead, lead_style = " " * text_width(lead), ""

    def verbatim(self, line: str, *, style: str = "") -> None:
        """A line to copy, which the terminal is left to wrap."""
        self._lines.append(self._paint(log_text(line.replace("\n", " ")), style))

    def table(
        self, rows: Sequence[Sequence[str]], sides: str, styles: Sequence[Sequence[str]] = ()
    ) -> None:
        """The first row is the header; `styles` has one for each cell of the other rows."""
        cells = [[one_line(shorten(cell, 200)) for cell in row] for row in rows]
        taken = sum(text_width(cell) + 2 for cell in align(cells, sides)[0][1:]) + 2
        for row in cells:
            row[0] = clip(row[0], max(self.width - taken, 12))
        plain = [[""] * len(sides)] * (len(rows) - 1)
        all_styles = [["dim"] * len(sides), *(styles or plain)]
        for row, row_styles in zip(align(cells, sides), all_styles, strict=True):
            row[-1] = row[-1].rstrip()
            self._lines.append("  " + "  ".join(map(self._paint, row, row_styles)).rstrip())

    def _paint(self, text: str, style: str) -> str:
        codes = ";".join(filter(None, (_STYLES[name] for name in style.split())))
        return f"\x1b[{codes}m{text}\x1b[0m" if self._color and codes and text.strip() else text
