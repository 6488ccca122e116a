"""Notices waiting for each channel. One is written with its cause, and kept until delivered."""

import time
from collections.abc import Iterable

from sqlalchemy import Connection

from gate.monitor.store.schema import outbox
from gate.records.monitor_history import Notice

# How long a worker may take over one notice before another takes it for dead.
LEASE_SECONDS = 10 * 60


def post(connection: Connection, notice: Notice, channels: Iterable[str]) -> None:
    for channel in channels:
        connection.execute(
            outbox.insert(), {"channel": channel, "notice": notice.model_dump_json()}
        )


def lease_next(connection: Connection, channel: str) -> tuple[int, Notice] | None:
    """None too while another worker is sending one, so that notices arrive in order."""
    waiting = outbox.select().where(outbox.c.channel == channel, ~outbox.c.delivered)
    row = connection.execute(waiting.order_by(outbox.c.id).limit(1)).first()
    if row is None or row.leased_until > time.time():
        return None
    leased = {"leased_until": time.time() + LEASE_SECONDS}
    connection.execute(outbox.update().where(outbox.c.id == row.id), leased)
    return row.id, Notice.model_validate_json(row.notice)


def settle(connection: Connection, id: int, *, delivered: bool) -> None:
    settled = {"leased_until": 0, "delivered": delivered}
    connection.execute(outbox.update().where(outbox.c.id == id), settled)
