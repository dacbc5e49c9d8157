"""Parts as blobs in SQLite: one row for each table of each slot or run."""

from __future__ import annotations

import json
import sqlite3
import threading
import weakref
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
from polars._typing import PolarsDataType

from graphstore import sqlite
from graphstore.embedded import blobs, lookup
from graphstore.schema import TABLES
from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import TIME, Table
from graphstore.store import Part
from graphstore.word_graph import WORD_GRAPH

# Bytes stand apart from their names, so that publishing a draft renames it without copying it.
DEFINITION = """
CREATE TABLE IF NOT EXISTS graph_parts (
    id INTEGER PRIMARY KEY, run TEXT NOT NULL, name TEXT NOT NULL, slot INTEGER NOT NULL,
    UNIQUE (run, name, slot)
);
CREATE TABLE IF NOT EXISTS graph_blobs (
    part INTEGER PRIMARY KEY REFERENCES graph_parts ON DELETE CASCADE,
    checksum INTEGER NOT NULL, bytes BLOB NOT NULL
);
"""
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
AMONG = "IN (SELECT value FROM json_each(?))"
INVENTORY: dict[str, PolarsDataType] = {
    "run": pl.String,
    "table": pl.String,
    "slot": TIME,
    "checksum": pl.Int64,
    "bytes": pl.Int64,
}
"""The run is empty for a table that is kept by none, and the slot is EPOCH."""


def _micros(slot: datetime | None) -> int:
    return (slot - EPOCH) // timedelta(microseconds=1) if slot else 0


def _is_tweet_id(table: Table, column: str) -> bool:
    return table is TWEET and column == "id"


@dataclass(frozen=True)
class _Encoded:
    """Some slots of one table and run, made ready before the file is locked for writing."""

    table: Table
    run: str
    blobs: Mapping[int, bytes]
    ids: Mapping[int, list[str]]
    keys: Mapping[str, list[tuple[int, int, bytes]]]


def _encode(parts: Iterable[Part]) -> Iterator[_Encoded]:
    """Take each table's parts together, since a thin slot by itself is all overhead."""
    grouped: defaultdict[tuple[Table, str], dict[int, pl.DataFrame]] = defaultdict(dict)
    for part in parts:
        slot = _micros(part.slot)
        for table, rows in part.rows.items():
            grouped[table, (table.by_run and part.run) or ""][slot if table.by_slot else 0] = rows
    for (table, run), own in grouped.items():
        sizes = [rows.height for rows in own.values()]
        keys = {
            column: lookup.bucketed(
                pl.concat(rows.get_column(column) for rows in own.values()), list(own), sizes
            )
            for column in table.indexed
            if not table.by_run and not _is_tweet_id(table, column)
        }
        ids = {slot: rows["id"].to_list() for slot, rows in own.items() if table is TWEET}
        yield _Encoded(table, run, dict(zip(own, blobs.encode(list(own.items())), strict=True)), ids, keys)


class EmbeddedStore:
    """The `GraphStore` of a workspace that has no server."""

    derived: Collection[Table] = tuple(WORD_GRAPH)

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._read_only = sqlite.is_read_only(path)
        self._connect()

    def create(self) -> None:
        with sqlite.explained(self.path):
            self._connection.executescript(DEFINITION + lookup.DEFINITION)

    def read(
        self,
        table: Table,
        *,
        run: str | None = None,
        slots: Collection[datetime] | None = None,
        columns: Sequence[str] | None = None,
        where: Mapping[str, Collection[str]] | None = None,
    ) -> pl.DataFrame:
        where = where or {}
        chosen = None if slots is None or not table.by_slot else set(map(_micros, slots))
        with self._transaction("DEFERRED"):
            if table in self.derived:
                return self._derive(table, chosen, where).select(columns or table.schema.names())
            if chosen is None and table.by_slot and not table.by_run:
                chosen = self._slots_holding(table, where)
            parts = self._blobs(table, run if run and table.by_run else "", chosen)
        return blobs.decode(table, parts, columns or table.schema.names(), where)

    def locate(self, ids: pl.Series) -> pl.DataFrame:
        with self._transaction("DEFERRED") as connection:
            found = lookup.tweet_slots(connection, ids)
        return pl.DataFrame(found, {"id": pl.String, "slot": pl.Int64}, orient="row").cast({"slot": TIME})

    def write(self, parts: Sequence[Part]) -> None:
        encoded = list(_encode(parts))
        with self._transaction("IMMEDIATE"):
            for table in encoded:
                self._replace(table)

    def publish(
        self, draft: str, run: str, slots: Collection[datetime], whole: Part, parts: Sequence[Part] = ()
    ) -> None:
        encoded = list(_encode([whole, *parts]))
        names = [table.name for table in TABLES if table.by_run and table.by_slot]
        chosen = f"run = ? AND name {AMONG} AND slot {AMONG}"
        among = json.dumps(names), json.dumps([_micros(slot) for slot in slots])
        with self._transaction("IMMEDIATE") as connection:
            connection.execute(f"DELETE FROM graph_parts WHERE {chosen}", (run, *among))
            connection.execute(f"UPDATE graph_parts SET run = ? WHERE {chosen}", (run, draft, *among))
            for table in encoded:
                self._replace(table)
            connection.execute(f"PRAGMA user_version = {self.stamp() + 1}")

    def drop_slots(self, slots: Collection[datetime]) -> None:
        nothing = {table: table.empty() for table in TABLES if table.by_slot and not table.by_run}
        self.write([Part(nothing, slot) for slot in slots])

    def drop_run(self, run: str) -> None:
        with self._transaction("IMMEDIATE") as connection:
            connection.execute("DELETE FROM graph_parts WHERE run = ?", (run,))

    def stamp(self) -> int:
        with self._transaction("DEFERRED") as connection:
            return int(connection.execute("PRAGMA user_version").fetchone()[0])

    @contextmanager
    def snapshot(self) -> Iterator[EmbeddedStore]:
        """Give a store that stays as this one is now, whatever is written meanwhile."""
        with closing(EmbeddedStore(self.path)) as frozen, frozen._transaction("DEFERRED"):
            frozen.stamp()  # SQLite fixes what a transaction sees at its first read.
            yield frozen

    def inventory(self) -> pl.DataFrame:
        """Return a row for each table of each part that has rows, with the checksum and size of its bytes."""
        query = (
            "SELECT run, name, slot, checksum, length(bytes) FROM graph_parts JOIN graph_blobs ON part = id"
        )
        with self._transaction("DEFERRED") as connection:
            rows = connection.execute(query).fetchall()
        parts = pl.DataFrame(rows, INVENTORY | {"slot": pl.Int64}, orient="row").cast({"slot": TIME})
        # A derived table changes when its slot's tweets do.
        derived = (
            parts.filter(table=TWEET.name).with_columns(table=pl.lit(own.name)) for own in self.derived
        )
        return pl.concat([parts, *derived]).unique(
            ["run", "table", "slot"], keep="first", maintain_order=True
        )

    def faults(self) -> list[str]:
        """Return what SQLite finds wrong with the file's own structure."""
        with self._transaction("DEFERRED") as connection:
            return [fault for (fault,) in connection.execute("PRAGMA integrity_check") if fault != "ok"]

    def close(self) -> None:
        self._close()

    def _connect(self) -> None:
        with sqlite.explained(self.path):
            self._connection = sqlite.connect(self.path)
        # The last connection to close removes the log, so this is also done when the program ends.
        self._close = weakref.finalize(self, self._connection.close)

    def _derive(
        self, table: Table, slots: set[int] | None, where: Mapping[str, Collection[str]]
    ) -> pl.DataFrame:
        """Read a table of the word graph. Only a slot without tweets, one of n-grams, needs stored rows."""
        stored = dict(self._blobs(table, "", slots))
        frames = [blobs.decode(table, list(stored.items()), table.schema.names(), where).lazy()]
        of_tweets = {name: values for name, values in where.items() if name in TWEET.columns}
        if slots is None:
            slots = self._slots_holding(TWEET, of_tweets)
        for slot, blob in self._blobs(TWEET, "", slots):
            if slot not in stored:
                tweets = blobs.decode(TWEET, [(slot, blob)], ["author", "words"], of_tweets)
                rows = WORD_GRAPH[table](tweets).lazy().filter(True, *blobs.conditions(table, where))
                frames.append(rows.select(pl.lit(slot, pl.Int64).cast(TIME).alias("slot"), pl.all()))
        return pl.concat(frames).sort("slot", maintain_order=True).collect()

    def _slots_holding(self, table: Table, where: Mapping[str, Collection[str]]) -> set[int] | None:
        column = next((column for column in table.indexed if column in where), None)
        if column is None:
            return None
        if _is_tweet_id(table, column):
            return {slot for _, slot in lookup.tweet_slots(self._connection, pl.Series(list(where[column])))}
        return lookup.slots_with(self._connection, f"{table.name}.{column}", where[column])

    def _blobs(self, table: Table, run: str, slots: Collection[int] | None) -> list[tuple[int, bytes]]:
        query = "SELECT slot, checksum, bytes FROM graph_parts JOIN graph_blobs ON part = id WHERE run = ? AND name = ?"
        parameters = [run, table.name]
        if slots is not None:
            query += f" AND slot {AMONG}"
            parameters.append(json.dumps(list(slots)))
        parts = self._connection.execute(query + " ORDER BY slot", parameters).fetchall()
        if any(zlib.crc32(blob) != checksum for _, checksum, blob in parts):
            raise sqlite.damaged(self.path, f"rows of {table.name} fail their checksum")
        return [(slot, blob) for slot, _, blob in parts]

    def _replace(self, new: _Encoded) -> None:
        connection, name = self._connection, (new.run, new.table.name)
        old = dict(self._blobs(TWEET, "", new.ids)) if new.ids else {}
        for slot, ids in new.ids.items():
            old_ids = (
                blobs.decode(TWEET, [(slot, old[slot])], ["id"], {})["id"].to_list() if slot in old else []
            )
            lookup.replace_tweets(connection, slot, old_ids, ids)
        query = f"DELETE FROM graph_parts WHERE run = ? AND name = ? AND slot {AMONG} RETURNING slot"
        replaced = [slot for (slot,) in connection.execute(query, (*name, json.dumps(list(new.blobs))))]
        for column, rows in new.keys.items():
            lookup.replace_keys(connection, f"{new.table.name}.{column}", replaced, rows)
        for slot, blob in new.blobs.items():
            if blob:
                part = connection.execute(
                    "INSERT INTO graph_parts VALUES (NULL, ?, ?, ?)", (*name, slot)
                ).lastrowid
                connection.execute("INSERT INTO graph_blobs VALUES (?, ?, ?)", (part, zlib.crc32(blob), blob))

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[sqlite3.Connection]:
        with self._lock, sqlite.explained(self.path):
            if self._connection.in_transaction:
                yield self._connection
                return
            if self._read_only:
                self._close()
                self._connect()
            with self._connection:
                self._connection.execute(f"BEGIN {mode}")
                yield self._connection
