"""`cypher`: an analyst's own questions to a graph in Neo4j."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl
from msgspec import json

from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.stores import Stores
from topictide.queries.mirror import neo4j_graph

if TYPE_CHECKING:
    from graphstore.neo4j.querying import Answer

SECONDS = 60.0
LONGEST = 10**9


def cypher(
    workspace: Stores,
    query: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    write: bool = False,
    timeout: float | None = None,
) -> pl.DataFrame:
    """Run a query, read-only unless `write`, for at most `timeout` seconds.

    An embedded workspace needs `neo4j_start` first. A column of maps, nodes, edges, paths or mixed values
    has the type Object.

    >>> served.cypher("MATCH (t:Tweet) RETURN count(t) > $least AS many", {"least": 100}).item()
    True
    """
    found = answer(workspace, query, parameters, write=write, timeout=timeout)
    for change, count in found.changes.items():
        log.info("%s: %s", change.replace("_", " ").capitalize(), f"{count:,}")
    return as_frame(found)


def answer(
    workspace: Stores,
    query: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    write: bool = False,
    timeout: float | None = None,
    limit: int | None = None,
) -> Answer:
    """Return at most `limit` rows of a query, from one state of the graph."""
    from graphstore.neo4j.querying import ask

    seconds = SECONDS if timeout is None else timeout
    if not 0 < seconds <= LONGEST:
        raise TopictideError(f"A query cannot be limited to {timeout} seconds.\nGive a number above 0.")
    if not query.strip():
        raise TopictideError("The query is empty.\nTry: MATCH (t:Topic) RETURN t.id, t.label LIMIT 5")
    if write and not workspace.config.graph:
        raise TopictideError(
            "The local Neo4j only mirrors this workspace, so a change there would be lost.\n"
            "Put a copy on a server of your own with `topictide copy FOLDER --graph URL`, and change that."
        )
    with workspace.writing() if write else nullcontext(), neo4j_graph(workspace) as graph:
        asking = partial(
            ask, graph.connection, query, dict(parameters or {}), write=write, seconds=seconds, limit=limit
        )
        return asking() if write else graph.transactions.read(asking)


def as_frame(found: Answer) -> pl.DataFrame:
    return pl.DataFrame(
        [_column(name, [row[place] for row in found.rows]) for place, name in enumerate(found.columns)]
    )


def nested_as_text(rows: pl.DataFrame) -> pl.DataFrame:
    """Write the values of the columns of type Object as JSON."""
    return rows.with_columns(
        pl.Series(column.name, [None if value is None else json.encode(value).decode() for value in column])
        for column in rows.iter_columns()
        if column.dtype == pl.Object
    )


def _column(name: str, values: Sequence[Any]) -> pl.Series:
    kinds = _kinds(values)
    if kinds <= {int, float} or kinds in ({str}, {bool}, {datetime}):
        return pl.Series(name, values, strict=False)
    items = _kinds([item for value in values if value for item in value]) if kinds == {list} else None
    for kind, dtype in ((str, pl.String), (int, pl.Int64), (float, pl.Float64)):
        if items is not None and items <= {kind}:
            return pl.Series(name, values, pl.List(dtype))
    return pl.Series(name, values, pl.Object)


def _kinds(values: Sequence[Any]) -> set[type]:
    return {type(value) for value in values if value is not None}
