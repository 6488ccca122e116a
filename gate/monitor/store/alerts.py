"""Alerts, and who acknowledged them."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from sqlalchemy import Connection

from gate.monitor.store.database import fields_of, save_row
from gate.monitor.store.schema import acknowledgements, alerts
from gate.records.monitor_history import SEVERITY_RANK, Reading, Severity

Closing = Literal["recovered", "replaced", "reset", "accepted"]


@dataclass(frozen=True)
class Acknowledgement:
    person: str
    time: float
    note: str
    severity: Severity


@dataclass(kw_only=True)
class Alert:
    """One spell of drift, from the first signal to the recovery."""

    id: int = 0
    suite: str
    track_id: int
    opened_at: float
    # The highest so far.
    severity: Severity
    reading: Reading
    # Whether a rule was broken again since people were last told.
    has_news: bool = True
    told_at: float | None = None
    told_severity: Severity | None = None
    told_closing: bool = False
    closed_at: float | None = None
    closed_because: Closing | None = None
    acknowledgements: list[Acknowledgement] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @property
    def acknowledged(self) -> bool:
        """An acknowledgement covers the severity at which it was given."""
        rank = SEVERITY_RANK[self.severity]
        return any(SEVERITY_RANK[given.severity] >= rank for given in self.acknowledgements)

    def close(self, time: float, because: Closing) -> None:
        self.closed_at, self.closed_because = time, because


def load_alerts(connection: Connection, suite: str | None = None) -> list[Alert]:
    query = alerts.select() if suite is None else alerts.select().where(alerts.c.suite == suite)
    found = {
        row.id: Alert(**fields_of(row, reading=Reading.model_validate_json(row.reading)))
        for row in connection.execute(query.order_by(alerts.c.id))
    }
    for row in connection.execute(acknowledgements.select().order_by(acknowledgements.c.id)):
        if row.alert_id in found:
            given = Acknowledgement(row.person, row.time, row.note, row.severity)
            found[row.alert_id].acknowledgements.append(given)
    return list(found.values())


def save_alert(connection: Connection, alert: Alert) -> None:
    values = vars(alert) | {"reading": alert.reading.model_dump_json()}
    del values["acknowledgements"]
    alert.id = save_row(connection, alerts, values)


def add_acknowledgement(connection: Connection, alert: Alert, given: Acknowledgement) -> None:
    connection.execute(acknowledgements.insert(), asdict(given) | {"alert_id": alert.id})
    alert.acknowledgements.append(given)
