"""Reading and changing the catalog's rows."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from filelock import FileLock, Timeout
from sqlalchemy.exc import ArgumentError, DBAPIError

from graphstore import sqlite
from graphstore.catalog.tables import FACTS, REVISION, VERSION_TABLE
from graphstore.errors import BusyError, StoreError

ADVISORY_LOCK = int.from_bytes(b"topictid")
CONNECT_SECONDS = 10


class Catalog:
    """The catalog in a SQLite file or on a Postgres server. Safe to share between threads."""

    def __init__(self, place: Path | str, password: str | None = None) -> None:
        self.place = place
        self._open = threading.local()
        if isinstance(place, Path):
            self.engine = sql.create_engine(
                "sqlite://", creator=lambda: sqlite.connect(place), poolclass=sql.QueuePool
            )
            # The driver would leave schema changes outside the transaction.
            sql.event.listen(self.engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
            return
        try:
            url = sql.make_url(place).set(drivername="postgresql+psycopg2", password=password)
        except (ArgumentError, ValueError):
            raise StoreError(
                "The catalog's URL must look like postgresql://USER@HOST:5432/DATABASE."
            ) from None
        self.engine = sql.create_engine(
            url, pool_pre_ping=True, hide_parameters=True, connect_args={"connect_timeout": CONNECT_SECONDS}
        )

    @contextmanager
    def transaction(self) -> Iterator[sql.Connection]:
        """Make all the calls inside one step."""
        if (connection := getattr(self._open, "connection", None)) is not None:
            yield connection
            return
        with self._explained(), self.engine.begin() as self._open.connection:
            try:
                yield self._open.connection
            finally:
                self._open.connection = None

    def rows(self, table: sql.Table, **equal: object) -> list[dict[str, Any]]:
        """Return the rows whose columns equal the given values, in key order."""
        with self.transaction() as connection:
            found = connection.execute(table.select().filter_by(**equal)).all()
        # Sorting here gives one order, whatever the database's collation. Key columns come first.
        found = sorted(found, key=itemgetter(slice(len(table.primary_key))))
        names = table.columns.keys()
        return [dict(zip(names, row, strict=True)) for row in found]

    def put(self, table: sql.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Insert rows, in place of any with the same key."""
        if rows:
            with self.transaction() as connection:
                self.remove(table, [{key.name: row[key.name] for key in table.primary_key} for row in rows])
                connection.execute(table.insert(), rows)

    def remove(self, table: sql.Table, patterns: Sequence[Mapping[str, Any]]) -> None:
        """Delete the rows that equal a pattern in its columns. An empty pattern matches every row."""
        if patterns:
            statement = table.delete().filter_by(**{name: sql.bindparam(name) for name in patterns[0]})
            with self.transaction() as connection:
                connection.execute(statement, patterns)

    def fact(self, name: str) -> Any:
        """Return something recorded about the workspace as a whole, or None."""
        return next((row["value"] for row in self.rows(FACTS, name=name)), None)

    def record(self, **facts: object) -> None:
        self.put(FACTS, [{"name": name, "value": value} for name, value in facts.items()])

    def revision(self) -> str | None:
        """Return the revision that the tables are at, or None if there are none."""
        with self.transaction() as connection:
            if not sql.inspect(connection).has_table(VERSION_TABLE):
                return None
            return connection.scalar(
                sql.select(sql.column("version_num")).select_from(sql.table(VERSION_TABLE))
            )

    def upgrade(self) -> None:
        """Create the tables or bring them up to date. Those of a later release are refused untouched."""
        if (revision := self.revision()) == REVISION:
            return
        if revision and revision > REVISION:
            raise StoreError(f"{self.place} was written by a newer topictide.\nUpgrade topictide to open it.")
        from alembic import command, config

        settings = config.Config()
        settings.set_main_option("script_location", "migrations:")
        with self.transaction() as settings.attributes["connection"]:
            command.upgrade(settings, REVISION)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock when its holder dies."""
        busy = BusyError("Another command is writing to this workspace.\nWait until it ends, then try again.")
        if isinstance(self.place, Path):
            try:
                held = FileLock(self.place.with_suffix(".lock")).acquire(blocking=False)
            except Timeout:
                raise busy from None
            with held:
                yield
            return
        with self._explained(), self.engine.connect() as connection:
            if not connection.scalar(sql.select(sql.func.pg_try_advisory_lock(ADVISORY_LOCK))):
                raise busy
            connection.commit()
            try:
                yield
                connection.execute(sql.select(sql.func.pg_advisory_unlock(ADVISORY_LOCK)))
            finally:
                connection.invalidate()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            if isinstance(self.place, Path) and isinstance(error.orig, sqlite3.Error):
                raise sqlite.explain(self.place, error.orig) from error
            cause = str(error.orig).strip().partition("\n")[0]
            fix = (
                "Set TOPICTIDE_CATALOG_PASSWORD to the password of that user."
                if "password" in cause
                else "Check that Postgres is running there, then run the command again. Nothing is lost."
            )
            raise StoreError(f"Cannot use the catalog at {self.place}: {cause}\n{fix}") from None
