"""Replacing rows, in steps that can each be committed.

The stored rows are compared with the new ones, and only the difference is written. So an edge is always
created, never merged, which would search the edges of its ends. Each node is looked up once, and is named
from then on by the server's number for it, which holds for as long as the writer has its turn.

Each step leaves whole rows, so a write that was cut short is mended by any later write of the same parts.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, Protocol

import polars as pl
from neo4j import Transaction

from graphstore.neo4j import layout, values
from graphstore.neo4j.layout import MARK
from graphstore.neo4j.reading import NUMBER, Pull
from graphstore.schema.tables import TIME, Edge, Link, Node, Shared, Table
from graphstore.store import Part

ROWS_PER_QUERY = 25_000
NODE_COST = 5
"""A node, with its properties and links, takes the server's memory of about this many edges."""
EACH_ROW = "WITH [slot IN $slots | datetime(slot)] AS slots UNWIND range(0, $count - 1) AS i"
EACH_NODE = "UNWIND $nodes AS number MATCH (node) WHERE id(node) = number"


class Steps(Protocol):
    transaction: Transaction

    def advance(self, rows: int) -> None:
        """Count changed rows. This may commit, and put a new transaction in place."""


class Writer:
    """The queries of one change, which is one transaction unless it is `bounded`. `sweep` ends it."""

    def __init__(self, steps: Steps, tables: Sequence[Table], *, bounded: bool = True) -> None:
        self.tables = tables
        self._steps = steps
        self._advance = steps.advance if bounded else lambda rows: None
        self._numbers: defaultdict[tuple[Node | Shared, str | None], dict[str, int]] = defaultdict(dict)
        self._loosened: set[int] = set()

    def write(self, parts: Sequence[Part]) -> None:
        frames: dict[Table, dict[str | None, dict[Any, pl.DataFrame]]] = {table: {} for table in self.tables}
        for part in parts:
            for table, rows in part.rows.items():
                run, slot = part.run if table.by_run else None, part.slot if table.by_slot else None
                frames[table].setdefault(run, {})[slot] = rows
        for table, runs in frames.items():
            for run, slots in runs.items():
                old, new = self._difference(table, run, slots)
                if isinstance(table, Node):
                    self._delete_nodes(table, run, old.join(new, on="id", how="anti")[NUMBER])
                    for rows in new.iter_slices(max(1, ROWS_PER_QUERY // NODE_COST)):
                        self._put_nodes(table, run, rows)
                        self._advance(NODE_COST * len(rows))
                elif isinstance(table, Edge):
                    for rows in old.iter_slices(ROWS_PER_QUERY):
                        each = "UNWIND $edges AS number MATCH ()-[n]->() WHERE id(n) = number"
                        self.delete_edges(each, edges=rows[NUMBER].to_list())
                        self._advance(len(rows))
                    for rows in new.iter_slices(ROWS_PER_QUERY):
                        self._create_edges(table, run, rows)
                        self._advance(len(rows))

    def repeat(self, match: str, change: str, **parameters: Any) -> None:
        """Change the nodes or edges `n` that a query finds, a batch at a time, until it finds none."""
        query, count = f"{match} WITH n LIMIT {ROWS_PER_QUERY} {change} RETURN count(*)", ROWS_PER_QUERY
        while count == ROWS_PER_QUERY:
            (count,) = self.one(query, **parameters)
            self._advance(count)

    def delete_edges(self, match: str, **parameters: Any) -> list[int]:
        """Delete the edges `n` that a query finds, and return the number of each one's source."""
        query = f"{match} WITH DISTINCT n WITH n, id(startNode(n)) AS a, id(endNode(n)) AS b DELETE n"
        sources, targets = self.one(f"{query} RETURN collect(a), collect(DISTINCT b)", **parameters)
        self._loosened.update(sources, targets)
        return sources

    def sweep(self, *, everywhere: bool = False) -> None:
        """Delete the shared nodes that have lost their last edge in this change, or in any."""
        labels = [f"`{node.label}`" for node in layout.shared_nodes(self.tables)]
        types = "|".join(sorted({f"`{layout.label(edge)}`" for edge in layout.edges(self.tables)}))
        loose = f"n.{MARK} = true AND NOT EXISTS {{ (n)-[:{types}]-(other WHERE other.{MARK} = true) }}"
        if everywhere:
            for label in labels:
                self.repeat(f"MATCH (n:{label}) WHERE {loose}", "DETACH DELETE n")
            return
        loosened = sorted(self._loosened)
        for start in range(0, len(loosened), ROWS_PER_QUERY):
            (count,) = self.one(
                f"{EACH_NODE} WITH node AS n WHERE n:{'|'.join(labels)} AND {loose} DETACH DELETE n RETURN count(*)",
                nodes=loosened[start : start + ROWS_PER_QUERY],
            )
            self._advance(count)

    def _difference(
        self, table: Table, run: str | None, frames: Mapping[datetime, pl.DataFrame]
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return the stored rows that are not wanted, and the wanted rows that are not stored."""
        new = pl.concat(frames.values())
        if table.by_slot:
            heights = pl.Series([len(rows) for rows in frames.values()])
            slots = pl.Series("slot", list(frames), TIME).repeat_by(heights).explode().drop_nulls()
            new = new.with_columns(slots)
        pull = Pull(table, [*table.columns, NUMBER], run, frames if table.by_slot else None)
        old = pull.rows(self._steps.transaction)

        def without(these: pl.DataFrame, those: pl.DataFrame) -> pl.DataFrame:
            return these.join(
                those, on=table.schema.names(), how="anti", nulls_equal=True, maintain_order="left"
            )

        return (without(old, new), without(new, old)) if len(old) else (old, new)

    def _delete_nodes(self, table: Node, run: str | None, gone: pl.Series) -> None:
        unlinked = "".join(f" AND NOT n:`{link.type}`" for link in table.links)
        size = max(1, ROWS_PER_QUERY // NODE_COST)
        for start in range(0, len(gone), size):
            nodes = gone.slice(start, size).to_list()
            # One node, such as a story, can have more edges than a transaction holds.
            edges = (
                f"{EACH_NODE} MATCH (node)-[n]-() WHERE true{unlinked} WITH DISTINCT n LIMIT {ROWS_PER_QUERY}"
            )
            while len(self.delete_edges(edges, nodes=nodes)) == ROWS_PER_QUERY:
                self._advance(ROWS_PER_QUERY)
            for link in table.links:
                self._copy_latest(table, link, self._unlink(link, nodes))
            aliases = self._aliases(table, nodes)
            self.run(f"{EACH_NODE} DETACH DELETE node", nodes=nodes)
            self._relink_to(table, run, {name for pair in aliases for name in pair})
            self._advance(NODE_COST * len(nodes))

    def _put_nodes(self, table: Node, run: str | None, new: pl.DataFrame) -> None:
        # A changed node may come from any slot, so the part's old rows do not tell which nodes there are.
        new = new.with_columns(self._find(table, run, new["id"]))
        changed, fresh = new.drop_nulls(NUMBER), new.filter(pl.col(NUMBER).is_null()).drop(NUMBER)
        aliases = self._aliases(table, nodes := changed[NUMBER].to_list())
        if nodes:
            properties, parameters = _properties(changed.drop("id", NUMBER), slot=table.by_slot)
            query = f"{EACH_ROW} MATCH (n) WHERE id(n) = $nodes[i] SET n += {_map(properties)}"
            self.run(query, **parameters, nodes=nodes)
        self._create_nodes(table, run, fresh)
        for link in table.links:
            self._link(
                table, link, run, new.drop_nulls(link.column), self._unlink(link, nodes) if nodes else []
            )
        for reference in table.references:
            own = self._find(table, run, fresh.drop_nulls(reference.column)["id"]).to_list()
            if own or nodes:
                self.run(
                    f"{EACH_NODE} WITH node AS a {layout.relinking(table, reference)}", nodes=[*own, *nodes]
                )
        given = {pair for name in table.aliases for pair in new.select("id", name).drop_nulls().rows()}
        self._relink_to(table, run, {*fresh["id"], *(name for _, name in aliases ^ given)})

    def _aliases(self, table: Node, nodes: list[int]) -> set[tuple[str, str]]:
        """Return each id of these nodes with each of its aliases."""
        if not (nodes and table.aliases):
            return set()
        names = ", ".join(f"node.`{name}`" for name in table.aliases)
        query = f"{EACH_NODE} UNWIND [{names}] AS name WITH * WHERE name IS NOT NULL RETURN collect([node.id, name])"
        return set(map(tuple, self.one(query, nodes=nodes)[0]))

    def _relink_to(self, table: Node, run: str | None, names: Collection[str]) -> None:
        """Settle the references to names that a node has just gained or lost."""
        for reference in table.references if names else ():
            kind, column = f"a:`{table.name}`", f"`{reference.column}`"
            self.run(
                f"UNWIND $names AS name MATCH ({kind} {{{column}: name}}) USING INDEX SEEK {kind}({column}) "
                f"WHERE a.{MARK} = true {'AND a.run = $run' * table.by_run} {layout.relinking(table, reference)}",
                names=sorted(names),
                run=run,
            )

    def _unlink(self, link: Link, nodes: list[int]) -> list[int]:
        return self.delete_edges(f"{EACH_NODE} MATCH (node)<-[n:`{link.type}`]-()", nodes=nodes)

    def _link(
        self, table: Node, link: Link, run: str | None, linked: pl.DataFrame, unlinked: Collection[int]
    ) -> None:
        """Link rows to their shared nodes, and give each of those the properties of its latest row."""
        latest = linked.sort(table.order).unique(link.column, keep="last", maintain_order=True)
        latest = latest.select(**{link.source.key: link.column}, **link.properties)
        numbers = self._find(link.source, None, latest[link.source.key])
        self._create_nodes(link.source, None, latest.filter(numbers.is_null()))
        self._create_edges(layout.link_edge(table, link), run, linked)
        if not link.properties or not (unlinked or numbers.count()):
            return
        # A node's rows are searched only if it has lost one, or a new one disagrees with it.
        sent, parameters = _properties(
            latest.filter(numbers.is_not_null()).select(*link.properties), slot=False
        )
        agrees = " AND ".join(
            f"coalesce(node.`{name}` = {value}, node.`{name}` IS NULL AND {value} IS NULL)"
            for name, value in sent.items()
        )
        query = (
            f"{EACH_ROW} MATCH (node) WHERE id(node) = $nodes[i] AND NOT ({agrees}) RETURN collect(id(node))"
        )
        (disagreeing,) = self.one(query, **parameters, nodes=numbers.drop_nulls().to_list())
        self._copy_latest(table, link, {*disagreeing, *unlinked})

    def _copy_latest(self, table: Node, link: Link, doubtful: Collection[int]) -> None:
        if doubtful and link.properties:
            latest_first = ", ".join(f"n.`{column}` DESC" for column in table.order)
            copied = {name: f"n.`{column}`" for name, column in link.properties.items()}
            self.run(
                f"{EACH_NODE} AND node.{MARK} = true CALL (node) {{ MATCH (node)-[:`{link.type}`]->(n) "
                f"WHERE n.{MARK} = true RETURN n ORDER BY {latest_first} LIMIT 1 }} SET node += {_map(copied)}",
                nodes=list(set(doubtful)),
            )

    def _find(self, node: Node | Shared, run: str | None, keys: pl.Series) -> pl.Series:
        """Return the number of the node with each key, or null where there is none."""
        known = self._numbers[node, run if layout.in_run(node) else None]
        distinct = keys.unique().sort().to_list()
        if unknown := [key for key in distinct if key not in known]:
            kind, name = f"n:`{layout.label(node)}`", f"`{layout.key(node)}`"
            query = (
                f"UNWIND $keys AS key MATCH ({kind} {{{name}: key}}) USING INDEX SEEK {kind}({name}) "
                f"WHERE n.{MARK} = true {'AND n.run = $run' * layout.in_run(node)} RETURN collect([key, id(n)])"
            )
            known.update(self.one(query, keys=unknown, run=run)[0])
        numbers = pl.Series([known.get(key) for key in distinct], dtype=pl.Int64)
        return numbers.gather(keys.rank("dense") - 1).alias(NUMBER)

    def _create_nodes(self, node: Node | Shared, run: str | None, new: pl.DataFrame) -> None:
        if len(new):
            properties, parameters = _properties(new, slot=isinstance(node, Node) and node.by_slot)
            properties |= {MARK: "true", **({"run": "$run"} if layout.in_run(node) else {})}
            query = (
                f"{EACH_ROW} CREATE (n:`{layout.label(node)}` {_map(properties)}) "
                f"RETURN collect([{properties[layout.key(node)]}, id(n)])"
            )
            self._numbers[node, run].update(self.one(query, **parameters, run=run)[0])

    def _create_edges(self, table: Edge, run: str | None, new: pl.DataFrame) -> None:
        ends = layout.ends(table)
        # An edge to a node that is gone, such as an erased tweet, cannot be stored.
        for end in ends.values():
            if isinstance(end.node, Node):
                new = new.filter(self._find(end.node, run, new[end.column]).is_not_null())
        numbers = {}
        for variable, end in ends.items():
            keys = new[end.column]
            numbers[variable] = self._find(end.node, run, keys)
            if len(missing := new.filter(numbers[variable].is_null()).unique(end.column, keep="last")):
                nodes = missing.sort(end.column).select(
                    **{layout.key(end.node): end.column}, **end.properties
                )
                self._create_nodes(end.node, None, nodes)
                numbers[variable] = self._find(end.node, run, keys)
        own = layout.own_columns(table)
        if len(new):
            properties, parameters = _properties(new.select(own), slot=table.by_slot)
            properties |= {"run": "$run"} if layout.run_holders(table) == ["n"] else {}
            self.run(
                f"{EACH_ROW} MATCH (a) WHERE id(a) = $a[i] WITH * MATCH (b) WHERE id(b) = $b[i] "
                f"CREATE (a)-[:`{layout.label(table)}` {_map(properties)}]->(b)",
                **parameters | {"count": len(new)},
                **{name: found.to_list() for name, found in numbers.items()},
                run=run,
            )

    def run(self, query: str, **parameters: Any) -> None:
        self._steps.transaction.run(*values.planned_once(query, parameters)).consume()

    def one(self, query: str, **parameters: Any) -> list[Any]:
        """Return the values of a query's only record."""
        return (
            self._steps.transaction.run(*values.planned_once(query, parameters)).single(strict=True).values()
        )


def _properties(rows: pl.DataFrame, *, slot: bool) -> tuple[dict[str, str], dict[str, Any]]:
    """Return the expression for each column in row `i` of EACH_ROW, and the parameters that those read."""
    properties: dict[str, str] = {}
    parameters: dict[str, Any] = {"count": len(rows), "slots": []}
    for position, column in enumerate(rows.iter_columns()):
        sent = f"column{position}"
        if slot and column.name == "slot":  # each slot is parsed once
            properties["slot"] = f"slots[${sent}[i]]"
            parameters |= {
                "slots": values.sent(column.unique().sort()),
                sent: (column.rank("dense") - 1).to_list(),
            }
        else:
            properties[column.name] = values.stored(f"${sent}[i]", column.dtype)
            parameters[sent] = values.sent(column)
    return properties, parameters


def _map(properties: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"`{name}`: {value}" for name, value in properties.items()) + "}"
