"""Make users' and models' text inert in Markdown, terminals and CI logs."""

import html
import re

# Controls, line separators, overrides of the writing direction, and what is not a character.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# A runner may compare strings in a way that skips these, so they cannot hide a command.
_INVISIBLE = "[\xad\u034f\u180e\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff]*"
_COMMAND_ANYWHERE = re.compile(rf"#{_INVISIBLE}#{_INVISIBLE}(?=[a-z]{{0,8}}\[)")
_COMMAND_OPENING = re.compile(rf"^([^\S\n]*{_INVISIBLE}:){_INVISIBLE}(?=:)", re.M)

_MARKUP = re.compile(r"[\\`*\[\]<>|~&]|(?<![^\W_])_|_(?![^\W_])|#(?= |$)")
_BLOCK_OPENING = re.compile(r"^(\d*)([-=#]|(?:\+|(?<=\d)[.)])(?= |$))")
# GitHub finds mentions, issues, addresses and emoji after parsing, so a backslash stops none.
_LINKED = re.compile(r"@|#(?=\w)|(?<=gh)-(?=\d)|:(?=[/\w+-])(?!\d+\b(?!:))|(?<=www)(?=\.)", re.I)
QUOTED_NAME = re.compile(r"(?<![^ (])`([^` ][^`]*)`(?![^ .,;:?)])")
_WORD_JOINER = "\u2060"


def printable(text: str) -> str:
    """Keeps line breaks and tabs, and spells other control codes out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def log_text(text: str) -> str:
    """Safe to print: no control code, and nothing that a CI runner would obey."""
    return _COMMAND_OPENING.sub(r"\1 ", _COMMAND_ANYWHERE.sub("## ", printable(text)))


def one_line(text: str) -> str:
    """Like `log_text`, with each run of white space as one space."""
    return log_text(" ".join(text.split()))


def markdown_text(text: str) -> str:
    """One line that renders as it reads, in a paragraph, heading, list item or table cell."""
    escaped = _MARKUP.sub(r"\\\g<0>", unlinked(text))
    return _without_math(_BLOCK_OPENING.sub(r"\1\\\2", escaped))


def markdown_sentence(text: str) -> str:
    """Like `markdown_text`, but a name in backticks is set as code."""
    pieces = QUOTED_NAME.split(one_line(text))
    return "".join(
        code_span(piece) if index % 2 else _keeping_spaces(piece)
        for index, piece in enumerate(pieces)
    )


def summary_text(text: str) -> str:
    """The same inside an HTML element such as `<summary>`, where Markdown is not parsed."""
    return _without_math(html.escape(unlinked(text), quote=False))


def code_span(text: str) -> str:
    """One line of code. Inside a table use `code_cell`."""
    line = one_line(text) or " "
    ticks = "`" * (_longest_ticks(line) + 1)
    padding = " " if line[0] == "`" or line[-1] == "`" else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def code_cell(text: str) -> str:
    # A table is split at each bare bar before code spans are looked for.
    return code_span(text).replace("|", r"\|")


def fence(text: str, language: str = "text") -> str:
    """A block of code, to be put at the start of a line and outside any list or quote."""
    body = log_text(text).rstrip("\n")
    ticks = "`" * max(3, _longest_ticks(body) + 1)
    return f"{ticks}{language}\n{body}\n{ticks}"


def unlinked(text: str) -> str:
    """One line in which nothing is a mention, an issue, an address or an emoji."""
    return _LINKED.sub(rf"\g<0>{_WORD_JOINER}", one_line(text))


def _keeping_spaces(text: str) -> str:
    return text.replace(text.strip(), markdown_text(text), 1)


def _without_math(text: str) -> str:
    # GitHub's documented escape. A sign before a digit cannot close a formula, so prices stay.
    return re.sub(r"\$(?!\d)", "<span>$</span>", text)


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
