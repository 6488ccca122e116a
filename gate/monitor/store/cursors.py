"""How far each log was read, and when each suite was last heard of."""

from collections.abc import Iterable

from sqlalchemy import Connection

from gate.monitor.logs.files import Cursor
from gate.monitor.store.schema import cursors, traffic


def load_cursor(connection: Connection, log: str) -> Cursor:
    row = connection.execute(cursors.select().where(cursors.c.log == log)).first()
    return Cursor(row.bytes, row.lines, row.digest) if row else Cursor()


def save_cursor(connection: Connection, log: str, cursor: Cursor) -> None:
    connection.execute(cursors.delete().where(cursors.c.log == log))
    connection.execute(
        cursors.insert().values(
            log=log, bytes=cursor.offset, lines=cursor.lines, digest=cursor.digest
        )
    )


def note_traffic(connection: Connection, suites: Iterable[str], now: float) -> None:
    for suite in suites:
        connection.execute(traffic.delete().where(traffic.c.suite == suite))
        connection.execute(traffic.insert().values(suite=suite, seen_at=now))


def last_traffic(connection: Connection) -> dict[str, float]:
    return {row.suite: row.seen_at for row in connection.execute(traffic.select())}
