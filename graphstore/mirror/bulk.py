"""The files from which Neo4j's bulk importer builds the graph that `Neo4jStore` would write.

Nodes are numbered here, and edges name their ends by number. That spares the importer its own search for ids.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from pathlib import Path

import polars as pl
from polars._typing import PolarsDataType

from graphstore.embedded import EmbeddedStore
from graphstore.mirror.inventory import KEY as PART
from graphstore.mirror.inventory import Batch, batches
from graphstore.neo4j import layout, values
from graphstore.schema import TABLES
from graphstore.schema.tables import TIME, WORDS, Edge, End, Node, Shared, Table

ARGUMENTS_FILE = "import.args"
FINISH_FILE = "finish.cypher"
SEPARATOR = "\x1f"
EMPTY = "\x1e"
"""The importer drops an empty list of texts. It gets a list of this instead, which a statement then empties."""
OPTIONS = (
    "--id-type=actual",
    f"--array-delimiter=U+{ord(SEPARATOR):04X}",
    "--multiline-fields=true",
    "--read-buffer-size=16m",  # the longest text
    "--normalize-types=false",
)
NUMBER, KEY = ":ID", "the node's key"


class ImportFiles:
    """Writes a CSV file for each table that has rows."""

    def __init__(self, store: EmbeddedStore, folder: Path, tables: Sequence[Table] = TABLES) -> None:
        self._inexact: list[tuple[str, str, datetime]] = []
        self.statements: list[str] = []
        """What the server must run after the import."""
        self._store, self._folder, self._tables = store, folder, tables
        self._arguments: dict[str, str] = {}
        self._count = 0
        self._names: defaultdict[tuple[Node, str | None], list[pl.DataFrame]] = defaultdict(list)
        self._emptied: defaultdict[Table | Shared, set[str]] = defaultdict(set)
        self._numbers: dict[tuple[Node | Shared, str | None], pl.DataFrame] = {}
        self._properties: dict[Shared, list[pl.DataFrame]] = {}

    def write(self, inventory: pl.DataFrame, advance: Callable[[int], object] = lambda parts: None) -> None:
        """Write the parts of an inventory, the importer's arguments, and the statements that finish the graph."""
        nodes = [table for table in self._tables if isinstance(table, Node)]
        for node in nodes:
            for batch in batches(inventory, node):
                self._nodes(node, batch)
                advance(len(batch.slots))
        for node in nodes:
            for link in node.links:
                edge = layout.link_edge(node, link)
                for batch in batches(inventory, node):
                    self._edges(edge, batch, batch.read(self._store, list(edge.columns)))
        for edge in (table for table in self._tables if isinstance(table, Edge)):
            for batch in batches(inventory, edge):
                self._edges(edge, batch, batch.read(self._store))
                advance(len(batch.slots))
        # A reference may point to a later slot, so these wait until every node has its number.
        for (node, _), frames in self._names.items():
            self._references(node, pl.concat(frames))
        for shared in layout.shared_nodes(self._tables):
            self._shared_nodes(shared)
        indexes = dict.fromkeys(index.definition() for index in layout.indexes(self._tables))
        self.statements = [_emptying(kind, columns) for kind, columns in self._emptied.items()]
        finish = [*self.statements, *map(values.versioned, indexes)]
        self._lines(FINISH_FILE, [f"{statement};" for statement in finish])
        self._lines(ARGUMENTS_FILE, [*OPTIONS, *self._arguments.values()])

    def inexact(self, inventory: pl.DataFrame) -> pl.DataFrame:
        """Return the written parts in which CSV could not carry a value exactly."""
        parts = pl.DataFrame(self._inexact, inventory.select(PART).schema, orient="row")
        return inventory.join(parts, on=PART, how="semi")

    def _nodes(self, table: Node, batch: Batch) -> None:
        rows = batch.read(self._store)
        # While an ingest moves a tweet, two slots can hold it.
        rows = rows.unique("id", keep="first", maintain_order=True)
        rows = rows.join(
            self._known(table, batch.run), left_on="id", right_on=KEY, how="anti", maintain_order="left"
        )
        numbers = self._number(table, batch.run, rows["id"])
        run = [pl.lit(batch.run).alias("run")] * table.by_run
        self._append(
            table, rows.with_columns(*run, pl.lit(True).alias(layout.MARK)), {NUMBER: numbers}, batch
        )
        if table.references:
            named = ("id", *table.aliases, *(reference.column for reference in table.references))
            self._names[table, batch.run].append(rows.select(*named, numbers.alias(NUMBER)))
        for link in table.links:
            self._note(End(link.source, link.column, link.properties), rows, latest=True)

    def _edges(self, table: Edge, batch: Batch, rows: pl.DataFrame) -> None:
        ends = {":START_ID": table.source, ":END_ID": table.target}
        rows = rows.drop_nulls([end.column for end in ends.values()])
        # Stored nodes come first: an edge to one that is gone is left out, and brings no shared node to life.
        for name, end in sorted(ends.items(), key=lambda pair: isinstance(pair[1].node, Shared)):
            if isinstance(end.node, Shared):
                keys = rows.select(pl.col(end.column).unique().alias(KEY))
                self._number(
                    end.node, None, keys.join(self._known(end.node, None), on=KEY, how="anti")[KEY].sort()
                )
                self._note(end, rows, latest=False)
            known = self._known(end.node, batch.run).rename({NUMBER: name})
            rows = rows.join(known, left_on=end.column, right_on=KEY, maintain_order="left")
        run = [pl.lit(batch.run).alias("run")] * (layout.run_holders(table) == ["n"])
        own = rows.select(*layout.own_columns(table), *ends).with_columns(*run).drop(*ends)
        self._append(table, own, {name: rows[name] for name in ends}, batch)

    def _references(self, table: Node, rows: pl.DataFrame) -> None:
        names = pl.concat(
            rows.select(name=name, target=NUMBER).drop_nulls() for name in ("id", *table.aliases)
        )
        targets = names.unique().unique("name", keep="none")
        for reference in table.references:
            pairs = rows.join(targets, left_on=reference.column, right_on="name", maintain_order="left")
            source, target = End(table, "id"), End(table, reference.column)
            edge = Edge(name=reference.type, columns={}, order=(), source=source, target=target)
            self._append(edge, pl.DataFrame(), {":START_ID": pairs[NUMBER], ":END_ID": pairs["target"]})

    def _note(self, end: End, rows: pl.DataFrame, *, latest: bool) -> None:
        """Keep the properties that rows give to shared nodes. A link's latest row outranks any edge."""
        if isinstance(end.node, Shared) and end.properties:
            given = rows.select(**{KEY: end.column}, **end.properties).unique(KEY, keep="last")
            held = self._properties.get(end.node, [])
            ranked = pl.concat([*held, given] if latest else [given, *held], how="diagonal")
            self._properties[end.node] = [ranked.unique(KEY, keep="last")]

    def _shared_nodes(self, shared: Shared) -> None:
        rows = self._known(shared, None)
        for properties in self._properties.get(shared, ()):
            rows = rows.join(properties, on=KEY, how="left", maintain_order="left")
        own = rows.drop(NUMBER).rename({KEY: shared.key}).with_columns(pl.lit(True).alias(layout.MARK))
        self._append(shared, own, {NUMBER: rows[NUMBER]})

    def _known(self, node: Node | Shared, run: str | None) -> pl.DataFrame:
        nothing = pl.DataFrame(schema={KEY: pl.String, NUMBER: pl.Int64})
        return self._numbers.get((node, run if layout.in_run(node) else None), nothing)

    def _number(self, node: Node | Shared, run: str | None, keys: pl.Series) -> pl.Series:
        numbers = pl.int_range(self._count, self._count + len(keys), eager=True)
        self._count += len(keys)
        new = pl.DataFrame({KEY: keys, NUMBER: numbers})
        self._numbers[node, run] = pl.concat([self._known(node, run), new])
        return numbers

    def _append(
        self,
        kind: Table | Shared,
        rows: pl.DataFrame,
        numbers: Mapping[str, pl.Series],
        batch: Batch | None = None,
    ) -> None:
        columns = [column.alias(name) for name, column in numbers.items()]
        if not len(columns[0]):
            return
        if batch and any(_is_inexact(column) for column in rows.iter_columns()):
            self._inexact += [(batch.run or "", batch.table.name, slot) for slot in batch.slots]
        columns += [
            _cell(column).alias(f"{column.name}:{_type(column.dtype)}") for column in rows.iter_columns()
        ]
        for column in rows.iter_columns():
            if column.dtype == WORDS and 0 in column.list.len():
                self._emptied[kind].add(column.name)
        option = "relationships" if isinstance(kind, Edge) else "nodes"
        name = f"{option}-{kind.label if isinstance(kind, Shared) else kind.name}.csv"
        first = name not in self._arguments
        self._arguments[name] = f"--{option}={layout.label(kind)}={name}"
        with (self._folder / name).open("wb" if first else "ab") as file:
            pl.DataFrame(columns).write_csv(file, include_header=first, datetime_format=values.TIME_FORMAT)

    def _lines(self, name: str, lines: Sequence[str]) -> None:
        (self._folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _type(dtype: PolarsDataType) -> str:
    if isinstance(dtype, pl.List):
        return f"{_type(dtype.inner)}[]"
    if dtype.is_numeric():
        return "long" if dtype.is_integer() else "double"
    return "datetime" if dtype == TIME else "boolean" if dtype == pl.Boolean else "string"


def _cell(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.cast(pl.Float64).cast(pl.String).str.replace("inf", "Infinity")
    if isinstance(column.dtype, pl.List):
        joined = column.cast(pl.List(pl.String)).list.join(SEPARATOR)
        return joined.replace("", EMPTY) if column.dtype == WORDS else joined
    return column


def _is_inexact(column: pl.Series) -> bool:
    if column.dtype != WORDS:
        return False
    # A list of one empty text would be taken for an empty list.
    alone = column.filter(column.list.len() == 1).list.first()
    return alone.is_in(["", EMPTY]).any() or column.explode().str.contains(SEPARATOR, literal=True).any()


def _emptying(kind: Table | Shared, columns: Collection[str]) -> str:
    marked = {name: f"n.`{name}` = {json.dumps([EMPTY])}" for name in sorted(columns)}
    emptied = (f"n.`{name}` = CASE WHEN {test} THEN [] ELSE n.`{name}` END" for name, test in marked.items())
    return values.versioned(
        f"MATCH {layout.alone('n', kind)} WHERE {' OR '.join(marked.values())} "
        f"CALL (n) {{ SET {', '.join(emptied)} }} IN TRANSACTIONS OF 20000 ROWS"
    )
