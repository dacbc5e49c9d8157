"""Connections to the one SQLite file that holds an embedded workspace's graph and catalog."""

import sqlite3
from pathlib import Path

from graphstore.errors import StoreError

WRITER_PATIENCE = 600.0
"""Seconds that a worker waits while another worker of the same job commits."""


def connect(path: Path) -> sqlite3.Connection:
    """Open the file in write-ahead mode, in which readers and a writer do not block each other."""
    connection = sqlite3.connect(path, timeout=WRITER_PATIENCE, isolation_level=None, check_same_thread=False)
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
    return connection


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
        return StoreError(f"Another program holds {path}.\nClose it and run the command again.")
    return damaged(path, error)
