"""A run as it will be once its draft is published."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from graphstore.schema.tables import Table
from graphstore.store import GraphStore
from topictide.core.runs import draft_of


@dataclass(frozen=True)
class Draft:
    run: str
    slots: Sequence[datetime]
    """The slots that will have topics, in order."""
    changed: frozenset[datetime]
    """The slots that the draft replaces, which may leave them empty."""

    def read(
        self,
        store: GraphStore,
        table: Table,
        slots: Collection[datetime] | None = None,
        columns: Sequence[str] | None = None,
    ) -> pl.DataFrame:
        """Read a table that is kept by slot: changed slots from the draft, and the others from the run."""
        wanted = set(self.slots if slots is None else slots)
        names = columns and ["slot", *(name for name in columns if name != "slot")]
        sides = ((draft_of(self.run), wanted & self.changed), (self.run, wanted - self.changed))
        rows = pl.concat(store.read(table, run=run, slots=own, columns=names) for run, own in sides)
        return rows.sort("slot", maintain_order=True)
