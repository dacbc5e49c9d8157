"""Connections to the one SQLite file that holds an embedded workspace's graph and catalog."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from graphstore.errors import StoreError

WRITER_PATIENCE = 600.0
"""Seconds that a worker waits while another worker of the same job commits."""
CHECKPOINT_PATIENCE = 10.0


def is_read_only(path: Path) -> bool:
    """Tell whether the file, or the folder in which SQLite keeps its log, cannot be written."""
    return path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))


def connect(path: Path) -> sqlite3.Connection:
    """Open the file in write-ahead mode, in which readers and a writer do not block each other."""
    options = ""
    if is_read_only(path):
        # A reader cannot create the log here. Where there is none, nobody has the file open and it is whole.
        # Its owner may write later, so such a connection must serve only one transaction.
        options = "?mode=ro" if path.with_name(f"{path.name}-wal").exists() else "?immutable=1"
    connection = sqlite3.connect(
        path.absolute().as_uri() + options,
        uri=True,
        timeout=WRITER_PATIENCE,
        isolation_level=None,
        check_same_thread=False,
    )
    if not options:
        # Only a new file takes the size of pages. Large ones make blobs quicker to write and read.
        connection.executescript(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON"
        )
    return connection


def checkpoint(path: Path, patience: float = CHECKPOINT_PATIENCE) -> bool:
    """Move the log into the file, which is then whole by itself. Return False if a long read prevents it."""
    with closing(connect(path)) as connection:
        connection.execute(f"PRAGMA busy_timeout = {patience * 1000:.0f}")
        return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def scrub(path: Path) -> None:
    """Rewrite the file, so that nothing deleted stays in its free pages or its log."""
    with explained(path), closing(connect(path)) as connection:
        connection.execute("VACUUM")
        if not checkpoint(path, WRITER_PATIENCE):
            raise _held(path)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise explain(path, error) from error


def damaged(path: Path, detail: object) -> StoreError:
    return StoreError(
        f"{path} is damaged ({detail}).\nRestore it from a backup, or ingest your files into a new workspace."
    )


def explain(path: Path, error: sqlite3.Error) -> StoreError:
    """Say what a fault of SQLite means for the user."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return StoreError(
            f"Cannot write {path}: {error}. The disk may be full.\n"
            "Nothing is lost. Free some space and run the command again."
        )
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        return StoreError(f"Cannot open {path}: {error}.\nCheck that you may write to it and to its folder.")
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return _held(path)
    return damaged(path, error)


def _held(path: Path) -> StoreError:
    return StoreError(f"Another program holds {path}.\nClose it and run the command again.")
