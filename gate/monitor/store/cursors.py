"""How far each log was read."""

from sqlalchemy import Connection

from gate.monitor.logs.files import Cursor
from gate.monitor.store.schema import cursors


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
