"""Replacing rows within one transaction.

The stored rows are compared with the new ones, and only the difference is written. So an edge is always
created, never merged, which would search the edges of its ends. Its ends are looked up once for a whole
batch, and each row names them by their positions.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

import polars as pl
from neo4j import Transaction

from graphstore.neo4j import layout, values
from graphstore.neo4j.layout import MARK
from graphstore.neo4j.reading import ELEMENT, Pull
from graphstore.schema.tables import TIME, Edge, Link, Node, Shared, Table
from graphstore.store import Part

NODES_AT_ONCE = 20_000
EDGES_AT_ONCE = 500_000
EACH_ROW = "UNWIND range(0, $count - 1) AS i"
SLOTS = "[slot IN $slots | datetime(slot)] AS slots"


class Writer:
    """The changes of one transaction. `sweep` ends them."""

    def __init__(self, transaction: Transaction, tables: Sequence[Table]) -> None:
        self.transaction = transaction
        self.tables = tables
        self._loosened: defaultdict[Shared, set[str]] = defaultdict(set)

    def write(self, parts: Sequence[Part]) -> None:
        frames: dict[Table, dict[str | None, dict[Any, pl.DataFrame]]] = {table: {} for table in self.tables}
        for part in parts:
            for table, rows in part.rows.items():
                run, slot = part.run if table.by_run else None, part.slot if table.by_slot else None
                frames[table].setdefault(run, {})[slot] = rows
        for table, runs in frames.items():
            for run, slots in runs.items():
                self._replace(table, run, slots)

    def delete(self, match: str, limit: int | None = None, **parameters: Any) -> int:
        """Delete the edges `n` that a MATCH finds, and return how many."""
        shared = layout.shared_nodes(self.tables)
        keys = "".join(
            f", collect(DISTINCT CASE WHEN x:`{node.label}` THEN x.`{node.key}` END)" for node in shared
        )
        query = (
            f"{match} WITH DISTINCT n {'LIMIT $limit' if limit else ''} "
            "WITH n, startNode(n) AS a, endNode(n) AS b DELETE n "
            f"WITH a, b UNWIND [a, b] AS x RETURN count(*) / 2{keys}"
        )
        count, *loosened = self.transaction.run(query, parameters, limit=limit).single(strict=True)
        for node, found in zip(shared, loosened, strict=True):
            self._loosened[node].update(found)
        return int(count)

    def sweep(self) -> None:
        """Delete the shared nodes that have lost their last edge."""
        types = "|".join({f"`{layout.label(edge)}`": None for edge in layout.edges(self.tables)})
        for node, keys in self._loosened.items():
            if keys:
                self._run(
                    f"UNWIND $keys AS key MATCH {layout.identity('n', node, 'key')} "
                    f"WHERE NOT EXISTS {{ (n)-[:{types}]-({{{MARK}: true}}) }} DETACH DELETE n",
                    keys=list(keys),
                )

    def _replace(self, table: Table, run: str | None, frames: Mapping[datetime, pl.DataFrame]) -> None:
        new = pl.concat(frames.values())
        if table.by_slot:
            slots = pl.Series("slot", list(frames), TIME).repeat_by(
                pl.Series([len(rows) for rows in frames.values()])
            )
            new = new.with_columns(slots.explode().drop_nulls())
        columns = [*table.columns, ELEMENT] if isinstance(table, Edge) else list(table.columns)
        old = Pull(table, columns, run, frames if table.by_slot else None).rows(self.transaction)
        if len(old):
            old, new = (
                these.join(
                    those, on=table.schema.names(), how="anti", nulls_equal=True, maintain_order="left"
                )
                for these, those in ((old, new), (new, old))
            )
        if isinstance(table, Node):
            self._replace_nodes(table, run, old, new)
        elif isinstance(table, Edge):
            for rows in old.iter_slices(EDGES_AT_ONCE):
                match = "UNWIND $ids AS id MATCH ()-[n]->() WHERE elementId(n) = id"
                self.delete(match, ids=rows[ELEMENT].to_list())
            self._create_edges(table, run, new)

    def _replace_nodes(self, table: Node, run: str | None, old: pl.DataFrame, new: pl.DataFrame) -> None:
        each = f"UNWIND $ids AS id MATCH {layout.identity('node', table, 'id')}"
        if gone := old.join(new, on="id", how="anti")["id"].to_list():
            self.delete(f"{each} MATCH (node)-[n]-()", ids=gone, run=run)
            self._run(f"{each} DELETE node", ids=gone, run=run)
        # A changed node may come from any slot, so `old` does not tell which links there are.
        unlinked = {link.type: old[link.column].drop_nulls().to_list() for link in table.links}
        for link in table.links if len(new) else ():
            query = f"{each} MATCH (node)<-[n:`{link.type}`]-(a {{{MARK}: true}}) DELETE n RETURN collect(a[$key])"
            found = self.transaction.run(query, ids=new["id"].to_list(), run=run, key=link.source.key)
            unlinked[link.type] += found.single(strict=True)[0]
        for rows in new.iter_slices(NODES_AT_ONCE):
            properties, parameters = _properties(table, rows, table.columns, slot=table.by_slot)
            self._run(
                f"WITH {SLOTS} {EACH_ROW} MERGE {layout.identity('n', table, '$ids[i]')} SET "
                + ", ".join(f"n.`{name}` = {value}" for name, value in properties.items() if name != "id"),
                **parameters,
                ids=rows["id"].to_list(),
                run=run,
            )
        for link in table.links:
            linked = new.drop_nulls(link.column)
            self._create_edges(layout.link_edge(table, link), run, linked)
            self._loosened[link.source].update(unlinked[link.type])
            self._copy_latest(table, link, linked, unlinked[link.type])

    def _copy_latest(self, table: Node, link: Link, linked: pl.DataFrame, unlinked: Collection[str]) -> None:
        """Give shared nodes the properties of their latest rows, looking only where those can have changed."""
        if not link.properties or not (len(linked) or unlinked):
            return
        rows = linked.select(link.column, *link.properties.values()).unique()
        sent, parameters = _properties(table, rows, rows.columns, slot=False)
        differs = " OR ".join(
            f"NOT coalesce(a.`{name}` = {sent[column]}, a.`{name}` IS NULL AND {sent[column]} IS NULL)"
            for name, column in link.properties.items()
        )
        latest_first = ", ".join(f"n.`{column}` DESC" for column in table.order)
        self._run(
            f"CALL () {{ {EACH_ROW} MATCH {layout.identity('a', link.source, sent[link.column])} "
            f"WHERE {differs} RETURN a "
            f"UNION UNWIND $unlinked AS key MATCH {layout.identity('a', link.source, 'key')} RETURN a }} "
            f"CALL (a) {{ MATCH (a)-[:`{link.type}`]->{layout.pattern(table)} "
            f"RETURN n ORDER BY {latest_first} LIMIT 1 }} SET "
            + ", ".join(f"a.`{name}` = n.`{column}`" for name, column in link.properties.items()),
            **parameters,
            unlinked=list(set(unlinked)),
        )

    def _create_edges(self, table: Edge, run: str | None, new: pl.DataFrame) -> None:
        ends = layout.ends(table)
        own = [column for column in table.columns if layout.place(table, column)[0] == "n"]
        for rows in new.iter_slices(EDGES_AT_ONCE):
            own_slot = table.by_slot and layout.slot_holder(table) == "n"
            properties, parameters = _properties(table, rows, own, slot=own_slot)
            if layout.run_holders(table) == ["n"]:
                properties["run"] = "$run"
            lookups = ""
            for variable, end in ends.items():
                keys, parameters[variable] = _numbered(rows[end.column])
                parameters[f"{variable}_keys"] = keys
                find = "MERGE" if isinstance(end.node, Shared) else "OPTIONAL MATCH"
                # A list around each node keeps the place of one that is missing.
                lookups += (
                    f"CALL () {{ UNWIND range(0, size(${variable}_keys) - 1) AS i "
                    f"{find} {layout.identity('x', end.node, f'${variable}_keys[i]')} "
                    f"WITH x ORDER BY i RETURN collect([x]) AS {variable}_nodes }} "
                )
            assigned = ", ".join(f"`{name}`: {value}" for name, value in properties.items())
            query = (
                f"{lookups} WITH *, {SLOTS} {EACH_ROW} "
                "WITH slots, i, a_nodes[$a[i]][0] AS a, b_nodes[$b[i]][0] AS b "
                f"WHERE a IS NOT NULL AND b IS NOT NULL CREATE (a)-[:`{layout.label(table)}` {{{assigned}}}]->(b)"
            )
            created = (
                self.transaction.run(query, parameters, run=run).consume().counters.relationships_created
            )
            if created < len(rows):  # an edge to a node that is gone, such as an erased tweet, is left out
                for variable, end in ends.items():
                    if isinstance(end.node, Shared):
                        self._loosened[end.node].update(parameters[f"{variable}_keys"])

    def _run(self, query: str, **parameters: Any) -> None:
        self.transaction.run(query, parameters).consume()


def _properties(
    table: Table, rows: pl.DataFrame, columns: Collection[str], *, slot: bool
) -> tuple[dict[str, str], dict[str, Any]]:
    """Return the expression for each column in row `i`, and the parameters that those read."""
    properties: dict[str, str] = {}
    parameters: dict[str, Any] = {"count": len(rows), "slots": []}
    for number, column in enumerate(columns):
        properties[column] = values.stored(f"$column{number}[i]", table.columns[column])
        parameters[f"column{number}"] = values.sent(rows[column])
    if slot:
        properties["slot"] = "slots[$slot[i]]"
        parameters["slots"], parameters["slot"] = _numbered(rows["slot"])
    return properties, parameters


def _numbered(column: pl.Series) -> tuple[list[Any], list[int]]:
    """Return a column's distinct values, and each row's position among them."""
    return values.sent(column.unique().sort()), (column.rank("dense") - 1).to_list()
