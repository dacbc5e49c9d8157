"""The vocabulary in which the schema is declared."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl
from polars._typing import PolarsDataType

TIME = pl.Datetime("us", "UTC")
WORDS = pl.List(pl.String)


@dataclass(frozen=True)
class Shared:
    """A node that belongs to no slot or run. It exists while an edge touches it, and has no table."""

    label: str
    key: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """Rows of one kind of node or edge.

    Rows are written and dropped a part at a time. A part is named by a slot, a run, or both. Rows that are
    written carry exactly `columns`; rows that are read also carry `slot` when the table is kept by slot.
    """

    name: str
    columns: Mapping[str, PolarsDataType]
    """Any value may be null, apart from a list of numbers."""
    order: tuple[str, ...]
    """The columns that identify a row within its part. Every store returns a part sorted by them."""
    by_slot: bool = False
    by_run: bool = False
    indexed: tuple[str, ...] = ()
    """Text columns whose values are found without reading every slot."""

    @property
    def schema(self) -> pl.Schema:
        """The columns of rows that are read."""
        return pl.Schema({**({"slot": TIME} if self.by_slot else {}), **self.columns})

    def conform(self, rows: pl.DataFrame, *, ordered: bool = False) -> pl.DataFrame:
        """Put rows in the form in which they are written: declared columns, types and order."""
        if rows.columns != list(self.columns):
            rows = rows[list(self.columns)]
        if rows.dtypes != list(self.columns.values()):
            rows = pl.DataFrame([rows[name].cast(dtype) for name, dtype in self.columns.items()])
        return rows if ordered else rows.sort(self.order)

    def empty(self) -> pl.DataFrame:
        return self._empty.clone()

    @cached_property
    def _empty(self) -> pl.DataFrame:
        return pl.DataFrame(schema=pl.Schema(self.columns))


@dataclass(frozen=True)
class Link:
    """An edge from a shared node that a node's own column implies, such as POSTED from a tweet's author."""

    type: str
    source: Shared
    column: str
    properties: Mapping[str, str] = field(default_factory=dict)
    """Properties of the shared node, each copied from a column of its latest row."""


@dataclass(frozen=True)
class Reference:
    """An edge to the node of the same table that a column names. It exists while exactly one has that name."""

    type: str
    column: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Node(Table):
    """A node table, keyed by its `id` column: within the run when kept by run, else everywhere."""

    links: tuple[Link, ...] = ()
    references: tuple[Reference, ...] = ()
    aliases: tuple[str, ...] = ()
    """Columns besides `id` by which a reference may name a node."""


@dataclass(frozen=True)
class End:
    """One end of an edge: the node's kind, and the edge's column that holds the node's key."""

    node: Node | Shared
    column: str
    properties: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Properties that a shared node takes from columns of the edge that creates it. The edge keeps them too."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Edge(Table):
    """An edge table. Columns other than the two ends are the edge's properties."""

    source: End
    target: End
    type: str = ""
    """The relationship type, where several tables share one. It is the table's name otherwise."""
