"""The store contract on Neo4j."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache, partial

import polars as pl

from graphstore.errors import StoreError
from graphstore.neo4j import layout, values
from graphstore.neo4j.changes import Change
from graphstore.neo4j.connection import Connection
from graphstore.neo4j.reading import Pull
from graphstore.neo4j.transactions import CONTROL, OWNER, TURN, Transactions
from graphstore.schema import TABLES
from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import Node, Table
from graphstore.store import Part

ROWS_AT_ONCE = 50_000
"""Small parts are written together up to this size."""
INDEX_SECONDS = 3600


class Neo4jStore:
    """The `GraphStore` of a workspace on servers. Opening it claims a database that has no owner yet."""

    derived: Collection[Table] = ()

    def __init__(
        self, url: str, password: str | None, workspace_id: str, tables: Sequence[Table] = TABLES
    ) -> None:
        self.connection = Connection(url, password)
        self.transactions = Transactions(self.connection, workspace_id, tables)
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
        self.transactions.purge()  # of what a crash may have left
        for batch in _batches(parts):
            # A write is undone if it is cut short, since the server may never accept the new rows.
            self.transactions.apply(Change(batch), partial(self._as_stored, batch))

    def publish(
        self, draft: str, run: str, slots: Collection[datetime], whole: Part, parts: Sequence[Part] = ()
    ) -> None:
        self._replace_run(Change([whole, *parts], run, sorted(slots), draft))

    def drop_slots(self, slots: Collection[datetime]) -> None:
        nothing = {table: table.empty() for table in self._tables if table.by_slot and not table.by_run}
        sizes = dict(self._pull(Pull(TWEET, ["id"], slots=slots))["slot"].value_counts().rows())
        # A tweet brings some ten edges with it.
        for batch in _batches(
            [Part(nothing, slot) for slot in slots], [10 * sizes.get(slot, 0) for slot in slots]
        ):
            self._complete(Change(batch))

    def drop_run(self, run: str) -> None:
        self._replace_run(Change(run=run))

    def stamp(self) -> int:
        return int(self.transactions.ask(f"MATCH {OWNER} RETURN owner.stamp"))

    def link_references(self) -> None:
        """Give the stored nodes the edges of references that were declared after they were written."""
        for table in self._tables:
            if not isinstance(table, Node):
                continue
            for reference in table.references:
                self.transactions.ask(
                    f"MATCH (a:`{table.name}` {{{layout.MARK}: true}}) WHERE a.`{reference.column}` IS NOT NULL "
                    f"CALL (a) {{ {layout.relinking(table, reference)} }} IN TRANSACTIONS OF 10000 ROWS "
                    "RETURN count(*)",
                    write=True,
                )

    def close(self) -> None:
        self.connection.close()

    def _prepare(self) -> None:
        with self.connection.session(write=True) as session:
            claimed = values.versioned(f"MATCH {OWNER} RETURN owner.workspace, EXISTS {{ {TURN} }}")
            if owner := session.run(claimed).single():
                self.transactions.require_ours(owner[0])
            show = values.versioned("SHOW RANGE INDEXES YIELD labelsOrTypes, properties, state")
            listed = session.run(show).values()
            present = {(labels[0], tuple(properties)) for labels, properties, _ in listed}
            wanted = (layout.Index(CONTROL, (CONTROL.key, layout.MARK), True), *layout.indexes(self._tables))
            missing = {index.signature: index for index in wanted if index.signature not in present}
            if missing:
                with session.begin_transaction() as transaction:
                    for index in missing.values():
                        transaction.run(values.versioned(index.definition())).consume()
            if missing or any(state == "POPULATING" for *_, state in listed):
                session.run(values.versioned(f"CALL db.awaitIndexes({INDEX_SECONDS})")).consume()
        if not (owner and owner[1]):
            self.transactions.claim()

    def _pull(self, pull: Pull) -> pl.DataFrame:
        return self.transactions.read(partial(self._committed, pull))

    def _committed(self, pull: Pull) -> pl.DataFrame:
        with self.connection.session(write=False) as session, session.begin_transaction() as transaction:
            return pull.rows(transaction)

    def _as_stored(self, parts: Sequence[Part]) -> Change:
        """Return the change that puts back what these parts hold now."""

        slots = {part.slot for part in parts if part.slot}

        @cache
        def pulled(table: Table, run: str | None) -> pl.DataFrame:
            return self._committed(Pull(table, list(table.columns), run, slots))

        def stored(table: Table, part: Part) -> pl.DataFrame:
            rows = pulled(table, part.run)
            return table.conform(rows.filter(slot=part.slot) if table.by_slot else rows)

        return Change(
            [Part({table: stored(table, part) for table in part.rows}, part.slot, part.run) for part in parts]
        )

    def _complete(self, change: Change) -> None:
        """Make a change that is completed, not undone, if it is cut short."""
        self.transactions.apply(change, lambda: change)

    def _replace_run(self, change: Change) -> None:
        self._complete(change)
        self.transactions.purge()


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
