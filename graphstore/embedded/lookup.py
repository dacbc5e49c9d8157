"""The indexes that say which slots hold a tweet, an author or a word.

A tweet id belongs to one slot and ids arrive roughly in order, so they sit in an ordinary B-tree. Authors
and words recur in every slot, and a B-tree of them would be rewritten all over by each new slot. Their
hashes are spread over a few buckets per slot instead: a new slot adds a fixed number of rows, and a search
reads one bucket. A hash that matches by chance only costs the reading of one slot too many.
"""

import sqlite3
import zlib
from collections.abc import Collection, Iterable, Sequence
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
    return np.fromiter(map(zlib.crc32, values), "<u4")


def bucketed(values: pl.Series, slots: Sequence[int], sizes: Sequence[int]) -> list[tuple[int, int, bytes]]:
    """Return the bucket, slot and distinct hashes of each row of the index, given one slot's values after another."""
    keys = hashes(values.drop_nulls().cast(pl.Binary).to_list())
    place = np.arange(len(slots)).repeat(sizes)[values.is_not_null().to_numpy()]
    entries = np.sort((place * BUCKETS + keys % BUCKETS) << 32 | keys)
    entries = entries[np.diff(entries, prepend=-1) > 0]
    starts = np.flatnonzero(np.diff(entries >> 32, prepend=-1))
    content, edges = (
        entries.astype("<u4").tobytes(),
        (keys.itemsize * np.append(starts, len(entries))).tolist(),
    )
    return [
        (row % BUCKETS, slots[row // BUCKETS], content[start:end])
        for row, (start, end) in zip((entries[starts] >> 32).tolist(), pairwise(edges), strict=True)
    ]


def replace_keys(
    connection: sqlite3.Connection, field: str, old: Collection[int], new: Iterable[tuple[int, int, bytes]]
) -> None:
    """Take the `old` slots out of a field's index, and put in rows from `bucketed`."""
    every = ",".join(map(str, range(BUCKETS)))
    query = f"DELETE FROM graph_keys WHERE field = ? AND bucket IN ({every}) AND slot = ?"
    connection.executemany(query, ((field, slot) for slot in old))
    connection.executemany(
        "INSERT OR REPLACE INTO graph_keys VALUES (?, ?, ?, ?)", ((field, *row) for row in new)
    )


def slots_with(connection: sqlite3.Connection, field: str, values: Collection[str]) -> set[int]:
    keys = hashes(map(str.encode, values))
    found: set[int] = set()
    for bucket in np.unique(keys % BUCKETS).tolist():
        query = "SELECT slot, hashes FROM graph_keys WHERE field = ? AND bucket = ?"
        if rows := connection.execute(query, (field, bucket)).fetchall():
            slots, blobs = zip(*rows, strict=True)
            holds = np.flatnonzero(
                pl.Series(np.frombuffer(b"".join(blobs), "<u4")).is_in(keys[keys % BUCKETS == bucket])
            )
            places = np.cumsum([len(blob) // 4 for blob in blobs]).searchsorted(holds, "right")
            found.update(np.take(slots, np.unique(places)).tolist())
    return found


def replace_tweets(connection: sqlite3.Connection, slot: int, old: Sequence[str], new: Sequence[str]) -> None:
    if old:
        query = "DELETE FROM graph_tweets WHERE id IN (SELECT value FROM json_each(?)) AND +slot = ?"
        connection.execute(query, (_array(old), slot))
    query = "INSERT OR REPLACE INTO graph_tweets SELECT value, ? FROM json_each(?)"
    connection.execute(query, (slot, _array(new)))


def tweet_slots(connection: sqlite3.Connection, ids: pl.Series) -> list[tuple[str, int]]:
    query = "SELECT id, slot FROM graph_tweets WHERE id IN (SELECT value FROM json_each(?))"
    return connection.execute(query, (_array(ids.to_list()),)).fetchall()


def _array(ids: Sequence[str]) -> str:
    """One JSON parameter carries any number of ids, far faster than a statement for each."""
    return json.encode(ids).decode()
