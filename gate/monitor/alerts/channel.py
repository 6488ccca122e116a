"""What all channels have in common."""

from collections.abc import Mapping
from typing import Protocol

from gate.errors import GateError
from gate.records.monitor_history import Notice
from gate.report.escaping import one_line
from gate.wording import shorten

SECONDS_TO_ANSWER = 15
_MARKS = {"critical": "🔴 ", "warning": "🟠 ", None: ""}


class NotDelivered(GateError):
    """The message never holds an address or a password."""


class Channel(Protocol):
    def send(self, notice: Notice, reference: str) -> None:
        """`reference` is the same on every attempt at one notice."""


def subject(notice: Notice) -> str:
    return shorten(one_line(f"{_MARKS[notice.severity]}{notice.suite}: {notice.title}"), 200)


def required(environ: Mapping[str, str], name: str) -> str:
    if value := environ.get(name, "").strip():
        return value
    raise NotDelivered(f"{name} is not set")
