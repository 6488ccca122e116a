"""Errors that are shown to the user as one message, never as a traceback."""


class GateError(Exception):
    """Nothing could be decided, through no fault of the user's files."""

    exit_code = 3


class InputError(GateError):
    """Bad config or input: what is wrong, where, and how to mend it."""

    exit_code = 2

    def __init__(
        self, problem: str, *, file: str | None = None, line: int | None = None, mend: str = ""
    ) -> None:
        self.problem, self.file, self.line, self.mend = problem, file, line, mend
        place = f"{file}:{line}: " if file and line else f"{file}: " if file else ""
        super().__init__(f"{place}{problem} {mend}".rstrip())
