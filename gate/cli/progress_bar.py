"""A one-line progress bar on standard error, where that is a terminal."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gate.run.progress import Progress

_WIDTH = 24
_SECONDS_BETWEEN_DRAWS = 0.1
_CLEAR_LINE = "\r\x1b[K"


class _Bar(Progress):
    def __init__(self) -> None:
        self._done = self._total = 0
        self._activity = ""
        self._drawn_at = 0.0

    def expect(self, samples: int, activity: str) -> None:
        self._total += samples
        self._activity = "".join(sign for sign in activity if sign.isprintable())
        self._draw()

    def advance(self) -> None:
        self._done += 1
        if time.monotonic() - self._drawn_at >= _SECONDS_BETWEEN_DRAWS:
            self._draw()

    def _draw(self) -> None:
        self._drawn_at = time.monotonic()
        bar = ("█" * (_WIDTH * self._done // self._total)).ljust(_WIDTH, "░")
        line = f"{bar} {self._done}/{self._total} {self._activity}"
        sys.stderr.write(_CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1])
        sys.stderr.flush()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress()
        return
    try:
        yield _Bar()
    finally:
        sys.stderr.write(_CLEAR_LINE)
        sys.stderr.flush()
