"""The store contract on Neo4j.

One node records which workspace owns the database, and writers take turns by locking it. Neo4j gives no
snapshots: a read that overlaps a commit can see half of it. So a writer announces each commit on a second
node, and a read that overlaps one is repeated under the lock.
"""

from __future__ import annotations

import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import polars as pl
from neo4j.exceptions import Neo4jError

from graphstore.errors import StoreError
from graphstore.neo4j import layout, retiring
from graphstore.neo4j.connection import Connection
from graphstore.neo4j.reading import Pull
from graphstore.neo4j.writing import Writer
from graphstore.schema import TABLES
from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import Shared, Table
from graphstore.store import Part

CONTROL = Shared("Topictide", "role")
OWNER = f"(owner:{CONTROL.label} {{role: 'owner', {layout.MARK}: true}})"
COMMITS = f"(commits:{CONTROL.label} {{role: 'commits', {layout.MARK}: true}})"
LOCK = f"MATCH {OWNER} SET owner.locked = true REMOVE owner.locked RETURN owner.workspace"
ROWS_AT_ONCE = 50_000
"""Small parts share a transaction up to this size. A part is never split."""
INDEX_SECONDS = 3600


class Neo4jStore:
    """The `GraphStore` of a workspace on servers. Opening it claims a database that has no owner yet."""

    def __init__(
        self, url: str, password: str | None, workspace_id: str, tables: Sequence[Table] = TABLES
    ) -> None:
        self.connection = Connection(url, password)
        self._workspace_id = workspace_id
        self._tables = tables
        try:
            self._prepare()
        except StoreError:
            self.close()
            raise

    def read(
        self,
        table: Table,
        *,
        run: str | None = None,
        slots: Collection[datetime] | None = None,
        columns: Sequence[str] | None = None,
        where: Mapping[str, Collection[str]] | None = None,
    ) -> pl.DataFrame:
        columns = columns or table.schema.names()
        needed = [name for name in table.columns if name in columns or name in table.order]
        rows = self._pull(Pull(table, needed, run, slots, where or {}))
        return rows.sort([*["slot"] * table.by_slot, *table.order]).select(columns)

    def locate(self, ids: pl.Series) -> pl.DataFrame:
        batches = (
            ids.slice(start, ROWS_AT_ONCE).to_list() for start in range(0, len(ids) or 1, ROWS_AT_ONCE)
        )
        found = pl.concat(self._pull(Pull(TWEET, ["id"], where={"id": batch})) for batch in batches)
        return found.select("id", "slot").unique("id").sort("id")

    def write(self, parts: Sequence[Part]) -> None:
        self._purge()  # a crash may have left retired rows, which keep their authors and words alive
        for batch in _batches(parts):
            with self._writing() as writer:
                writer.write(batch)

    def publish(self, draft: str, run: str, slots: Collection[datetime], whole: Part) -> None:
        with self._writing() as writer:
            retiring.retire(writer, run, slots)
            retiring.rename(writer, draft, run, slots)
            writer.write([whole])
            writer.run(f"MATCH {OWNER} SET owner.stamp = owner.stamp + 1, owner.purging = true")
        self._purge()

    def drop_slots(self, slots: Collection[datetime]) -> None:
        nothing = {table: table.empty() for table in self._tables if table.by_slot and not table.by_run}
        with self.connection.session(write=False) as session, session.begin_transaction() as transaction:
            sizes = dict(Pull(TWEET, ["id"], slots=slots).rows(transaction)["slot"].value_counts().rows())
        # A tweet brings some ten edges with it.
        for batch in _batches(
            [Part(nothing, slot) for slot in slots], [10 * sizes.get(slot, 0) for slot in slots]
        ):
            self.write(batch)

    def drop_run(self, run: str) -> None:
        with self._writing() as writer:
            retiring.retire(writer, run, None)
            writer.run(f"MATCH {OWNER} SET owner.purging = true")
        self._purge()

    def stamp(self) -> int:
        return int(self._ask(f"MATCH {OWNER} RETURN owner.stamp"))

    def close(self) -> None:
        self.connection.close()

    def _prepare(self) -> None:
        with self.connection.session(write=True) as session:
            owner = session.run(f"MATCH {OWNER} RETURN owner.workspace").single()
            if owner:
                self._require_ours(owner[0])
            listed = session.run("SHOW RANGE INDEXES YIELD labelsOrTypes, properties, state").values()
            present = {(labels[0], tuple(properties)) for labels, properties, _ in listed}
            wanted = (layout.Index(CONTROL, (CONTROL.key, layout.MARK), True), *layout.indexes(self._tables))
            missing = {index.signature: index for index in wanted if index.signature not in present}
            if missing:
                with session.begin_transaction() as transaction:
                    for index in missing.values():
                        transaction.run(index.definition()).consume()
            if missing or any(state == "POPULATING" for *_, state in listed):
                session.run(f"CALL db.awaitIndexes({INDEX_SECONDS})").consume()
            if not owner:
                claim = (
                    f"MERGE {OWNER} ON CREATE SET owner.workspace = $id, owner.stamp = 0 "
                    f"MERGE {COMMITS} ON CREATE SET commits.begun = '', commits.ended = '' "
                    "RETURN owner.workspace"
                )
                self._require_ours(session.run(claim, id=self._workspace_id).single(strict=True)[0])

    def _require_ours(self, workspace_id: str | None) -> None:
        if workspace_id != self._workspace_id:
            raise StoreError(
                f"The graph at {self.connection.url} belongs to another workspace.\n"
                "Use another database, or share that workspace by copying its topictide.toml."
            )

    def _ask(self, query: str, *, write: bool = False, **parameters: str) -> Any:
        """Run a query on the control nodes in a transaction of its own, and return its one value."""
        with self.connection.session(write=write) as session:
            if record := session.run(query, parameters).single():
                return record[0]
        raise StoreError(
            f"The graph at {self.connection.url} was emptied while in use.\nRestore it from a backup."
        )

    def _pull(self, pull: Pull) -> pl.DataFrame:
        commits = f"MATCH {COMMITS} RETURN [commits.begun, commits.ended]"
        begun, ended = before = self._ask(commits)
        if begun == ended:
            with self.connection.session(write=False) as session:
                try:
                    with session.begin_transaction() as transaction:
                        rows = pull.rows(transaction)
                except Neo4jError:  # a commit can delete a node from under the read
                    if self._ask(commits) == before:
                        raise
                else:
                    if self._ask(commits) == before:
                        return rows
        with self.connection.session(write=True) as session, session.begin_transaction() as transaction:
            transaction.run(LOCK).consume()
            return pull.rows(transaction)

    @contextmanager
    def _writing(self) -> Iterator[Writer]:
        token = uuid.uuid4().hex
        with self.connection.session(write=True) as session, session.begin_transaction() as transaction:
            self._require_ours(next(iter(transaction.run(LOCK).value()), None))
            writer = Writer(transaction, self._tables)
            yield writer
            writer.sweep()
            self._ask(f"MATCH {COMMITS} SET commits.begun = $token RETURN 1", write=True, token=token)
        self._ask(f"MATCH {COMMITS} SET commits.ended = $token RETURN 1", write=True, token=token)

    def _purge(self) -> None:
        while self._ask(f"MATCH {OWNER} RETURN owner.purging"):
            with self._writing() as writer:
                more = retiring.purge_batch(writer)
                writer.run(f"MATCH {OWNER} SET owner.purging = $more", more=more)


def _batches(parts: Sequence[Part], sizes: Sequence[int] | None = None) -> Iterator[list[Part]]:
    batch: list[Part] = []
    total = 0
    for part, size in zip(parts, sizes or [sum(map(len, part.rows.values())) for part in parts], strict=True):
        if batch and total + size > ROWS_AT_ONCE:
            yield batch
            batch, total = [], 0
        batch.append(part)
        total += size
    if batch:
        yield batch
