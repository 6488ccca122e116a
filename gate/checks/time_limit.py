"""Stop patterns and schemas that run away."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

CPU_SECONDS = 1.0


def search(pattern: str, text: str, ignore_case: bool = False) -> "regex.Match[str] | None":
    """Raises TimeoutError."""
    return _compiled(pattern, ignore_case).search(text, timeout=CPU_SECONDS)


@lru_cache(maxsize=4096)
def _compiled(pattern: str, ignore_case: bool) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)


@contextmanager
def cpu_limit() -> Iterator[None]:
    """Raises TimeoutError inside libraries that take no time limit. Needs POSIX timers."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return
    signal.signal(signal.SIGVTALRM, _expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _expire(*_: object) -> None:
    raise TimeoutError
