"""Reading a table's rows through the index that suits the request."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import polars as pl
from neo4j import Transaction

from graphstore.neo4j import layout, values
from graphstore.schema.tables import TIME, WORDS, Node, Table

NUMBER = "number on the server"
"""A column that may be asked for beside the table's own: the server's number for the node or edge."""


@dataclass(frozen=True)
class Pull:
    """A request for rows. Its query returns a record for each slot, with a list for each column."""

    table: Table
    columns: Sequence[str]
    run: str | None = None
    slots: Collection[datetime] | None = None
    where: Mapping[str, Collection[str]] = field(default_factory=dict)

    def rows(self, transaction: Transaction) -> pl.DataFrame:
        """Return the rows in no particular order, with `slot` too if the table is kept by slot."""
        slots: list[int] = []
        lists: list[list[Any]] = [[] for _ in self.columns]
        for slot, *columns in transaction.run(*self.statement()):
            slots += [slot] * len(columns[0])
            for whole, more in zip(lists, columns, strict=True):
                whole += more
        series = [
            values.received(name, column, self.table.columns.get(name, pl.Int64))
            for name, column in zip(self.columns, lists, strict=True)
        ]
        return pl.DataFrame([values.received("slot", slots, TIME), *series] if self.table.by_slot else series)

    def statement(self) -> tuple[str, dict[str, Any]]:
        return values.planned_once(self._query(), self._parameters())

    def _parameters(self) -> dict[str, Any]:
        wanted = {f"where{number}": list(set(among)) for number, among in enumerate(self.where.values())}
        return {"run": self.run, "slots": values.sent_slots(self.slots or ()), **wanted}

    def _query(self) -> str:
        table, holder = self.table, layout.slot_holder(self.table)
        gather = f"collect([{', '.join(map(self._expression, self.columns))}]) AS rows"
        columns = ", ".join(f"[row IN rows | row[{number}]]" for number in range(len(self.columns)))
        result = f"RETURN {values.returned('slot', TIME)}, {columns}"
        runs = layout.run_holders(table)
        column = self._sought_column()
        if not table.by_slot:
            seek = (
                self._seek_value(column)
                if column
                else layout.seek(self.table, runs[0], "run")
                if runs
                else layout.pattern(table)
            )
            return f"{self._match(seek)} WITH {gather} RETURN null, {columns}"
        if column:
            among = [] if self.slots is None else [f"{holder}.slot IN [slot IN $slots | datetime(slot)]"]
            match = self._match(self._seek_value(column), *among)
            return f"{match} WITH {holder}.slot AS slot, {gather} {result}"
        seek = layout.seek(self.table, holder, *["run"] * (holder in runs), "slot")
        one_slot = f"{self._match(seek, f'{holder}.slot = slot')} RETURN {gather}"
        return f"{self._each_slot()} CALL (slot) {{ {one_slot} }} WITH * WHERE size(rows) > 0 {result}"

    def _each_slot(self) -> str:
        if self.slots is not None:
            return "UNWIND $slots AS text WITH datetime(text) AS slot"
        holder = layout.slot_holder(self.table)
        run = "x.run = $run AND " * (holder in layout.run_holders(self.table))
        everywhere = layout.alone("x", layout.kinds(self.table)[holder])
        return f"MATCH {everywhere} WHERE {run}x.slot IS NOT NULL WITH DISTINCT x.slot AS slot"

    def _match(self, seek: str, *conditions: str) -> str:
        tests = [*conditions, *(f"{variable}.run = $run" for variable in layout.run_holders(self.table))]
        tests += [self._holds(column, f"$where{number}") for number, column in enumerate(self.where)]
        return f"MATCH {seek} WHERE {' AND '.join(tests) or 'true'}"

    def _holds(self, column: str, among: str) -> str:
        if self.table.columns[column] == WORDS:
            return f"any(word IN {self._expression(column)} WHERE word IN {among})"
        return f"{self._expression(column)} IN {among}"

    def _sought_column(self) -> str | None:
        """Return a column of `where` whose index leads to the rows sooner than their slots do."""
        if isinstance(self.table, Node) and "id" in self.where:
            return "id"
        indexed = (*self.table.indexed, *(end.column for end in layout.ends(self.table).values()))
        column = next((column for column in indexed if column in self.where), None)
        if (
            column
            and self.table.by_slot
            and self.slots is not None
            and len(self.slots) <= len(self.where[column])
        ):
            return None
        return column

    def _seek_value(self, column: str) -> str:
        for link in self.table.links if isinstance(self.table, Node) else ():
            if link.column == column:
                source, key = f"s:`{link.source.label}`", f"`{link.source.key}`"
                among = f"s.{key} IN $where{list(self.where).index(column)}"
                linked = f"{layout.pattern(self.table)}<-[:`{link.type}`]-({source} WHERE {among})"
                return f"{linked} USING INDEX SEEK {source}({key})"
        return layout.seek(self.table, *layout.place(self.table, column))

    def _expression(self, column: str) -> str:
        if column == NUMBER:
            return "id(n)"
        variable, name = layout.place(self.table, column)
        return values.returned(f"{variable}.`{name}`", self.table.columns[column])
