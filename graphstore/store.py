"""The contract that both graph stores keep."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

import polars as pl

from graphstore.schema.tables import Table


@dataclass(frozen=True)
class Part:
    """The rows of some tables for one slot, one run, or one slot of a run, in `Table.conform` form."""

    rows: Mapping[Table, pl.DataFrame]
    slot: datetime | None = None
    run: str | None = None


class GraphStore(Protocol):
    """Reads, writes and drops rows of the declared tables. Safe to share between threads."""

    derived: Collection[Table]
    """Tables that need not be written: a slot that has no rows in one gets those that follow from its tweets."""

    def read(
        self,
        table: Table,
        *,
        run: str | None = None,
        slots: Collection[datetime] | None = None,
        columns: Sequence[str] | None = None,
        where: Mapping[str, Collection[str]] | None = None,
    ) -> pl.DataFrame:
        """Return rows by slot and then in the table's order, with `table.schema` or just `columns`.

        `slots=None` means every slot. `where` keeps the rows whose text columns hold one of the given
        values, or whose lists of words do. It does not read every slot if one of those columns is indexed.
        """

    def locate(self, ids: pl.Series) -> pl.DataFrame:
        """Return `id` and `slot` for those of these tweets that are stored."""

    def write(self, parts: Sequence[Part]) -> None:
        """Replace the given tables of each part. A reader or a crash finds a part wholly old or wholly new.

        A node that is in both the old and the new rows keeps its edges from other tables.
        """

    def publish(
        self, draft: str, run: str, slots: Collection[datetime], whole: Part, parts: Sequence[Part] = ()
    ) -> None:
        """In one step, let the draft's rows replace the run's in `slots`, and write `whole` and then `parts`.

        A slot that the draft lacks becomes empty. `whole` holds tables of the run that are not kept by
        slot; the run's other tables of that kind stay, apart from any edges to the replaced nodes.
        """

    def drop_slots(self, slots: Collection[datetime]) -> None:
        """Remove what ingest stored for these slots."""

    def drop_run(self, run: str) -> None:
        """Remove every row of a run or draft."""

    def stamp(self) -> int:
        """Return a number that changes in the same step as any `publish`, so readers can notice one."""

    def close(self) -> None: ...
