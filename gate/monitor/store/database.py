"""Open the store. SQLite and PostgreSQL differ in how to connect, and in nothing else."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from sqlalchemy import URL, Connection, Engine, Row, Table, create_engine, inspect, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from gate.errors import GateError, InputError
from gate.masking import Masker
from gate.monitor.store.schema import VERSION, about, metadata
from gate.records.monitor import MonitorConfig

_CREATION_TRIES = 8


class StoreUnavailable(GateError):
    pass


class Store:
    def __init__(self, engine: Engine, masker: Masker) -> None:
        self._engine, self._masker = engine, masker
        self.name = self._prepare()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            reason = self._masker.mask(str(error.orig).strip().partition("\n")[0])
            raise StoreUnavailable(
                f"The monitor's store cannot be used: {reason}. "
                "Nothing is lost: the next run reads the logs again."
            ) from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One writer at a time, across processes and machines. Never held during a network call."""
        with self.reading() as connection:
            connection.execute(about.update().values(id=about.c.id))
            yield connection

    def _prepare(self) -> str:
        tries = 0
        while not (name := self._name()):
            try:
                self._create()
            except StoreUnavailable:
                # Another worker may be creating the same tables.
                if (tries := tries + 1) == _CREATION_TRIES:
                    raise
                time.sleep(0.1)
        return name

    def _name(self) -> str | None:
        with self.reading() as connection:
            if not inspect(connection).has_table(about.name):
                return None
            _check_version(connection.scalar(select(about.c.version)) or VERSION)
            name: str | None = connection.scalar(select(about.c.name))
            return name

    def _create(self) -> None:
        with self.reading() as connection:
            metadata.create_all(connection)
            connection.execute(
                about.insert().values(id=1, version=VERSION, name=os.urandom(8).hex())
            )


@contextmanager
def open_store(
    config: MonitorConfig, directory: Path, environ: Mapping[str, str], masker: Masker
) -> Iterator[Store]:
    place = environ.get(config.store_env, config.store).strip()
    if not place:
        # A missing CI secret arrives like this. A fresh file each run would never see a drift.
        raise InputError(
            f"{config.store_env} is empty.", mend="Set it to the store's URL, or unset it."
        )
    if "://" in place or "password=" in place:
        engine = _postgres(place, masker)
    else:
        engine = _sqlite(directory / Path(place).expanduser())
    try:
        yield Store(engine, masker)
    finally:
        engine.dispose()


def fields_of(row: Row[*tuple[Any, ...]], **parsed: object) -> dict[str, Any]:
    return {**row._asdict(), **parsed}


def save_row(connection: Connection, table: Table, values: Mapping[str, object]) -> int:
    """Inserts where the id is 0 and updates otherwise. Returns the id."""
    fields = {name: value for name, value in values.items() if name != "id"}
    change = table.update().where(table.c.id == values["id"]) if values["id"] else table.insert()
    result = connection.execute(change, fields)
    return cast(int, values["id"] or (result.inserted_primary_key or (0,))[0])


def _check_version(version: int) -> None:
    if version > VERSION:
        raise InputError(
            f"The monitor's store has format {version}, and this release reads up to {VERSION}.",
            mend="Upgrade prompt-quality-gate.",
        )


def _sqlite(path: Path) -> Engine:
    # It holds production text: keep it from other users, and out of git.
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
            if path.parent.name == ".gate" and not (path.parent / ".gitignore").exists():
                (path.parent / ".gitignore").write_text("*\n")
    except OSError as error:
        raise StoreUnavailable(f"Cannot create the store {path}: {error.strerror}.") from error
    url = URL.create("sqlite", database=str(path))
    return create_engine(url, connect_args={"timeout": 60}, hide_parameters=True)


def _postgres(place: str, masker: Masker) -> Engine:
    # The messages never repeat the URL: a malformed one hides its password anywhere.
    malformed = InputError(
        "The monitor's store is neither a file nor a PostgreSQL URL.",
        mend="Write postgresql://user:password@host/database, with an @ in the password as %40.",
    )
    try:
        url = make_url(place)
    except (ArgumentError, ValueError):
        raise malformed from None
    if url.get_backend_name() not in ("postgres", "postgresql") or place.count("@") > 2:
        raise malformed
    if "@" in f"{url.host}{url.database}":
        raise malformed
    for secret in (place, url.password, url.query.get("password")):
        masker.add(str(secret or ""))
    url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
    try:
        return create_engine(
            url,
            hide_parameters=True,
            pool_pre_ping=True,
            # The write lock orders workers only if each statement sees what came before it.
            isolation_level="READ COMMITTED",
            # Prepared statements do not survive a pooler such as PgBouncer.
            connect_args={"prepare_threshold": None},
        )
    except ImportError:
        raise InputError(
            "A PostgreSQL store needs its driver.",
            mend="Run: pip install 'prompt-quality-gate[postgres]'",
        ) from None
