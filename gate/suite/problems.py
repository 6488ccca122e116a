"""Gather mistakes in the user's files, so that one run names them all."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from gate.errors import InputError

MOST_PROBLEMS = 50


class ManyProblems(InputError):
    """Reads as all of its problems; `file`, `line` and `mend` are those of the first."""

    def __init__(self, problems: Sequence[InputError]) -> None:
        first = problems[0]
        super().__init__(first.problem, file=first.file, line=first.line, mend=first.mend)
        self.problems = tuple(problems)
        lines = [str(problem) for problem in problems[:MOST_PROBLEMS]]
        if len(problems) >= MOST_PROBLEMS:
            lines.append(f"Stopped after {MOST_PROBLEMS} problems.")
        self.args = ("\n".join(lines),)


class Problems:
    def __init__(self) -> None:
        self._by_message: dict[str, InputError] = {}

    @property
    def found(self) -> list[InputError]:
        return list(self._by_message.values())

    @property
    def full(self) -> bool:
        return len(self._by_message) >= MOST_PROBLEMS

    def add(self, *errors: InputError) -> None:
        for error in errors:
            for each in error.problems if isinstance(error, ManyProblems) else (error,):
                self._by_message.setdefault(str(each), each)

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(error)

    def raise_any(self) -> None:
        if found := self.found:
            raise found[0] if len(found) == 1 else ManyProblems(found)


def placed(error: InputError, file: str | None, line: int | None) -> InputError:
    """The error, pointing at the line that asked for a file unless it knows a line itself."""
    if error.line or (error.file and error.file == file and not line):
        return error
    problem = f"{error.file}: {error.problem}" if error.file not in (None, file) else error.problem
    return InputError(problem, file=file, line=line, mend=error.mend)


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in known}
    matches = get_close_matches(word[:100].casefold(), spellings, n=1, cutoff=cutoff)
    return spellings[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str]) -> str:
    names = list(known)
    if match := nearest(word, names):
        return f"Did you mean `{match}`?"
    return f"Use one of: {', '.join(names[:30])}." if names else "Remove it."


def syntax_mend(text: str, usual: str) -> str:
    """Text that was pasted from a chat or a web page has faults that a parser does not name."""
    if text.lstrip().startswith("```"):
        return "Remove the ``` lines around it."
    if pasted := re.search(r"(?m)(?:^[ -]*|:)\u00a0", text):
        line = text.count("\n", 0, pasted.end())
        return f"It has a no-break space{f' on line {line + 1}' * bool(line)}: type a plain one."
    return usual


def quoted(value: object, longest: int = 60) -> str:
    text = " ".join(str(value)[: longest * 4].split())
    return f"`{text[:longest]}…`" if len(text) > longest else f"`{text}`"
