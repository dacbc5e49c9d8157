"""Reading and changing the catalog's rows."""

import re
import sqlite3
import threading
import weakref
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
# The session that holds the lock is idle for as long as a job takes. Postgres 13 has no such setting.
NO_IDLE_TIMEOUT = sql.text(
    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'"
)
# A machine that vanishes with the lock closes no connection, and by default would keep it for two hours.
KEEPALIVE = sql.text(
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
)
HOLDS_LOCK = sql.text("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted AND pid = :pid")

IS_IT_RUNNING = "Check that Postgres is running there, then run the command again. Nothing is lost."
# The driver gives no code for a failure to connect, so faults are told apart by their words.
FIXES = {
    "password": "Set TOPICTIDE_CATALOG_PASSWORD to the password of that user.",
    "database .* does not exist": "Create that database with `createdb`, or name one that exists.",
    "permission denied for database": "Its owner must let this user in: GRANT CONNECT ON DATABASE name TO user.",
    "permission denied for schema|no schema has been selected": (
        "This user may not create tables. The database's owner can run: GRANT ALL ON SCHEMA public TO user."
    ),
    "permission denied|must be owner": (
        "This user lacks a privilege. The tables' owner can run: GRANT ALL ON ALL TABLES IN SCHEMA public TO user."
    ),
    "read-only transaction": "That server or user can only read. Name the primary server, and a user who may write.",
    "pg_hba.conf": "The server's pg_hba.conf must admit this user from this machine.",
    "certificate|SSL was required": "Mend `sslmode` and `sslrootcert` in the URL, to suit the server's certificate.",
    "invalid response|expected authentication request": "Another program has that port. Postgres's is usually 5432.",
}


class Catalog:
    """The catalog in a SQLite file or on a Postgres server. Safe to share between threads."""

    def __init__(self, place: Path | str, password: str | None = None) -> None:
        self.place = place
        self._open = threading.local()
        self._holder: int | None = None  # the Postgres session in which this object holds the lock
        self.read_only = isinstance(place, Path) and sqlite.is_read_only(place)
        if isinstance(place, Path):
            pool = sql.NullPool if self.read_only else sql.QueuePool
            self.engine = sql.create_engine(
                "sqlite://", creator=lambda: sqlite.connect(place), poolclass=pool
            )
            weakref.finalize(self, self.engine.dispose)
            # The driver would leave schema changes outside the transaction.
            sql.event.listen(self.engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
            return
        try:
            url = sql.make_url(place)
        except (ArgumentError, ValueError):
            url = None
        if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
            raise StoreError("The catalog's URL must look like postgresql://USER@HOST:5432/DATABASE.")
        url = url.set(drivername="postgresql+psycopg2", password=password)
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
                self._require_lock(connection)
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
        if self.read_only:
            raise read_only(Path(self.place).parent)
        busy = BusyError("Another command is writing to this workspace.\nWait until it ends, then try again.")
        if isinstance(self.place, Path):
            try:
                held = FileLock(self.place.with_suffix(".lock")).acquire(blocking=False)
            except Timeout:
                raise busy from None
            with held:
                yield
                with sqlite.explained(self.place):
                    sqlite.checkpoint(self.place)
            return
        with self._explained(), self.engine.connect() as connection:
            connection.execute(NO_IDLE_TIMEOUT)
            connection.execute(KEEPALIVE)
            if not connection.scalar(sql.select(sql.func.pg_try_advisory_lock(ADVISORY_LOCK))):
                raise busy
            self._holder = connection.scalar(sql.select(sql.func.pg_backend_pid()))
            connection.commit()
            try:
                yield
                connection.execute(sql.select(sql.func.pg_advisory_unlock(ADVISORY_LOCK)))
            finally:
                self._holder = None
                connection.invalidate()

    def scrub(self) -> None:
        """Leave nothing deleted in the catalog's file, which an embedded graph shares. A server's is out of reach."""
        if isinstance(self.place, Path):
            sqlite.scrub(self.place)

    def close(self) -> None:
        self.engine.dispose()

    def _require_lock(self, connection: sql.Connection) -> None:
        """Stop a writer whose session was ended, since another writer may have the lock by now."""
        if self._holder and not connection.scalar(HOLDS_LOCK, {"pid": self._holder}):
            raise StoreError(
                f"The catalog at {self.place} ended the session that held this workspace's lock.\n{IS_IT_RUNNING}"
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            if isinstance(self.place, Path) and isinstance(error.orig, sqlite3.Error):
                raise sqlite.explain(self.place, error.orig) from error
            cause = str(error.orig).strip().partition("\n")[0]
            fix = next((fix for sign, fix in FIXES.items() if re.search(sign, cause)), IS_IT_RUNNING)
            raise StoreError(f"Cannot use the catalog at {self.place}: {cause}\n{fix}") from None


def read_only(folder: Path) -> StoreError:
    return StoreError(
        f"{folder} is read-only, and this command would change it.\n"
        "Get the right to write there, or work in a copy: `topictide copy FOLDER`."
    )
