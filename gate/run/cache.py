"""Paid answers on disk, in one SQLite file. Whatever goes wrong with it is only a miss."""

import asyncio
import contextlib
import sqlite3
import time
import zlib
from pathlib import Path

LIFETIME_SECONDS = 7 * 24 * 3600
# Machines that share a cache may disagree a little about the time.
_CLOCK_SKEW_SECONDS = 3600
_LOCK_WAIT_SECONDS = 2
# The format's version is in the table's name, so that releases can share a file.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries_v1
    (key TEXT PRIMARY KEY, drawn_at INTEGER, checksum INTEGER, value BLOB);
CREATE INDEX IF NOT EXISTS entries_v1_by_age ON entries_v1 (drawn_at);
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class DiskCache:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None
        self._given_up = False
        self._replaced = False
        self._unwritten: list[tuple[str, int, int, bytes]] = []
        self._flush_due = False
        # Judged once, so that no entry expires in the middle of a run.
        self._oldest = int(time.time()) - LIFETIME_SECONDS

    def get(self, key: str) -> bytes | None:
        if self._database is None and not self._exists():
            return None
        try:
            database = self._connect()
            query = (
                "SELECT checksum, value FROM entries_v1 WHERE key = ? AND drawn_at BETWEEN ? AND ?"
            )
            newest = time.time() + _CLOCK_SKEW_SECONDS
            row = database and database.execute(query, (key, self._oldest, newest)).fetchone()
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            self._recover(error)
            return None
        if row and isinstance(row[1], bytes) and row[0] == _checksum(key, row[1]):
            return row[1]
        return None

    def put(self, key: str, value: bytes) -> None:
        """Written before the event loop next waits, with all that came at the same time."""
        if self._given_up:
            return
        self._unwritten.append((key, int(time.time()), _checksum(key, value), value))
        if not self._flush_due:
            self._flush_due = True
            asyncio.get_running_loop().call_soon(self._flush)

    def close(self) -> None:
        self._flush()
        if self._database:
            self._database.close()
        self._database, self._given_up = None, True

    def _flush(self) -> None:
        self._flush_due = False
        if not self._unwritten:
            return
        try:
            if database := self._connect():
                with database:
                    database.execute("DELETE FROM entries_v1 WHERE drawn_at < ?", (self._oldest,))
                    insert = "INSERT OR REPLACE INTO entries_v1 VALUES (?, ?, ?, ?)"
                    database.executemany(insert, self._unwritten)
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            if self._recover(error):
                self._flush()
        self._unwritten.clear()

    def _exists(self) -> bool:
        try:
            return self._path.is_file()
        except OSError:
            return False

    def _connect(self) -> sqlite3.Connection | None:
        if self._database is None and not self._given_up:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                self._path, timeout=_LOCK_WAIT_SECONDS, isolation_level="IMMEDIATE"
            )
            # A killed process loses nothing without fsync; a power cut costs misses at worst.
            self._database.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
        return self._database

    def _recover(self, error: Exception) -> bool:
        """Start a damaged file afresh, once. Says whether it did."""
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR):
            return False
        if self._database:
            self._database.close()
        self._database = None
        if isinstance(error, OSError) or code not in _DAMAGE or self._replaced:
            self._given_up = True
            return False
        self._replaced = True
        with contextlib.suppress(OSError):
            self._path.unlink()
        return True


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))
