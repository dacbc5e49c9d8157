"""The indexes that say which slots hold a tweet, an author or a word.

A tweet id belongs to one slot and ids arrive roughly in order, so they sit in an ordinary B-tree. Authors
and words recur in every slot, and a B-tree of them would be rewritten all over by each new slot. Their
hashes are spread over a few buckets per slot instead: a new slot adds a fixed number of rows, and a search
reads one bucket. A hash that matches by chance only costs the reading of one slot too many.
"""

import sqlite3
import zlib
from collections.abc import Collection, Iterable
from itertools import pairwise

import numpy as np
import polars as pl
from msgspec import json
from numpy.typing import NDArray

BUCKETS = 32

DEFINITION = """
CREATE TABLE IF NOT EXISTS graph_tweets (id TEXT PRIMARY KEY, slot INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS graph_keys (
    field TEXT, bucket INTEGER, slot INTEGER, hashes BLOB NOT NULL, PRIMARY KEY (field, bucket, slot)
) WITHOUT ROWID;
"""


def hashes(values: Iterable[bytes]) -> NDArray[np.uint32]:
    keys = np.sort(np.fromiter(map(zlib.crc32, values), "<u4"))
    return keys[np.diff(keys, prepend=-1) > 0]


def replace_keys(connection: sqlite3.Connection, field: str, slot: int, keys: NDArray[np.uint32]) -> None:
    every = ",".join(map(str, range(BUCKETS)))
    connection.execute(
        f"DELETE FROM graph_keys WHERE field = ? AND bucket IN ({every}) AND slot = ?", (field, slot)
    )
    buckets = (keys % BUCKETS).astype(np.uint8)
    content = keys[np.argsort(buckets, kind="stable")].tobytes()
    edges = [0, *(keys.itemsize * np.bincount(buckets).cumsum()).tolist()]
    connection.executemany(
        "INSERT INTO graph_keys VALUES (?, ?, ?, ?)",
        ((field, bucket, slot, content[a:b]) for bucket, (a, b) in enumerate(pairwise(edges)) if a < b),
    )


def slots_with(connection: sqlite3.Connection, field: str, values: Collection[str]) -> set[int]:
    keys = hashes(map(str.encode, values))
    found: set[int] = set()
    for bucket in np.unique(keys % BUCKETS).tolist():
        query = "SELECT slot, hashes FROM graph_keys WHERE field = ? AND bucket = ?"
        if rows := connection.execute(query, (field, bucket)).fetchall():
            slots, blobs = zip(*rows, strict=True)
            holds = np.isin(np.frombuffer(b"".join(blobs), "<u4"), keys)
            found.update(np.repeat(slots, [len(blob) // 4 for blob in blobs])[holds].tolist())
    return found


def replace_tweets(connection: sqlite3.Connection, slot: int, old: pl.Series, new: pl.Series) -> None:
    if len(old):
        query = "DELETE FROM graph_tweets WHERE id IN (SELECT value FROM json_each(?)) AND +slot = ?"
        connection.execute(query, (_array(old), slot))
    query = "INSERT OR REPLACE INTO graph_tweets SELECT value, ? FROM json_each(?)"
    connection.execute(query, (slot, _array(new)))


def tweet_slots(connection: sqlite3.Connection, ids: pl.Series) -> list[tuple[str, int]]:
    query = "SELECT id, slot FROM graph_tweets WHERE id IN (SELECT value FROM json_each(?))"
    return connection.execute(query, (_array(ids),)).fetchall()


def _array(ids: pl.Series) -> str:
    """One JSON parameter carries any number of ids, far faster than a statement for each."""
    return json.encode(ids.to_list()).decode()
