"""Which parts of an embedded store belong in Neo4j, and reading them a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from graphstore.embedded import EmbeddedStore
from graphstore.schema.tables import Table

KEY = ("run", "table", "slot")
BATCH_BYTES = 4_000_000
DRAFT = "~"


@dataclass(frozen=True)
class Batch:
    """Some parts of one table and one run."""

    table: Table
    run: str | None
    slots: Sequence[datetime]

    def read(self, store: EmbeddedStore, columns: Sequence[str] | None = None) -> pl.DataFrame:
        return store.read(self.table, run=self.run, slots=self.slots, columns=columns)


def published(store: EmbeddedStore) -> pl.DataFrame:
    """Return the store's inventory without its drafts."""
    return store.inventory().filter(~pl.col("run").str.starts_with(DRAFT)).sort(KEY)


def batches(inventory: pl.DataFrame, table: Table) -> Iterator[Batch]:
    """Yield a table's parts by run and slot. Small parts share a batch."""
    own = inventory.filter(table=table.name).sort(KEY)
    groups = own.group_by("run", pl.col("bytes").cum_sum() // BATCH_BYTES, maintain_order=True).agg("slot")
    for run, _, slots in groups.iter_rows():
        yield Batch(table, run or None, slots)
