"""Running an analyst's own query."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from itertools import islice
from typing import Any

import neo4j
from neo4j import graph, spatial, time
from neo4j.exceptions import ClientError

from graphstore.errors import StoreError
from graphstore.neo4j import values
from graphstore.neo4j.connection import Connection
from graphstore.neo4j.layout import MARK

OPTIONS = re.compile(r"(\s*(EXPLAIN\b|PROFILE\b|CYPHER\b(\s+\d+\b)?(\s+\w+\s*=\s*\w+)*))*", re.IGNORECASE)
PLANNING = re.compile(r"\b(EXPLAIN|PROFILE)\b", re.IGNORECASE)
VERSION = re.compile(r"CYPHER\s+\d", re.IGNORECASE)
QUOTATION = re.compile(
    rf' \(line 1, .*\n"(?P<added>(EXPLAIN )?({values.CYPHER} )?)(?P<line>.*)\n(?P<indent> *)\^'
)
READING_PROCEDURE = re.compile(
    r"(db\.(labels|relationshipTypes|propertyKeys|schema\.\w+|index\.\w+\.query\w+)|dbms\.components)\("
)
"""Other procedures that Neo4j counts as reading may open files and URLs, or run further queries."""


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[list[Any]]
    """Plain Python values. A node or an edge is a dict of its properties, and a path a list of those."""
    changes: Mapping[str, int]
    nodes: Mapping[str, tuple[str, dict[str, Any]]]
    """The label and the properties of each node in the rows, by the server's id for it."""
    edges: Sequence[tuple[str, str, str]]
    """The source, type and target of each edge in the rows."""
    cut: bool
    """Whether the query had more rows than the limit."""


def ask(
    connection: Connection,
    query: str,
    parameters: dict[str, Any],
    *,
    write: bool,
    seconds: float,
    limit: int | None = None,
) -> Answer:
    """Run a query. One that starts with EXPLAIN or PROFILE gives its plan."""
    options = found[0] if (found := OPTIONS.match(query)) else ""
    version = "" if VERSION.search(options) else values.versioned("")
    entities: list[graph.Node | graph.Relationship] = []
    with connection.session(write=write) as session:
        try:
            if not write:
                explain = f"EXPLAIN {version}{PLANNING.sub('', options)}{query[len(options) :]}"
                _require_reading(session.run(neo4j.Query(explain, timeout=seconds), parameters).consume())
            result = session.run(neo4j.Query(version + query, timeout=seconds), parameters)
            columns = list(result.keys())
            rows = [[_plain(value, entities) for value in record] for record in islice(result, limit)]
            cut = result.peek() is not None
            summary = result.consume()
        except ClientError as error:
            if "TimedOut" in (error.code or ""):
                raise StoreError(
                    f"The query took more than {seconds:g} seconds.\nNarrow it, or raise --timeout."
                ) from None
            if ".Security." in (error.code or ""):
                raise
            raise StoreError(f"Neo4j cannot run the query: {_as_typed(error.message or '')}") from None
    if plan := summary.profile or summary.plan:
        columns = ["operator", "details", "rows", "hits"]
        rows = [
            [_operator(step), step["args"].get("Details"), step.get("rows"), step.get("dbHits")]
            for step in steps(plan)
        ]
    changes = {name: count for name, count in vars(summary.counters).items() if type(count) is int and count}
    nodes = {
        own.element_id: (min(own.labels, default=""), _plain(dict(own), []))
        for own in dict.fromkeys(entities)
        if isinstance(own, graph.Node)
    }
    edges = [
        (own.start_node.element_id, own.type, own.end_node.element_id)
        for own in dict.fromkeys(entities)
        if isinstance(own, graph.Relationship) and own.start_node is not None and own.end_node is not None
    ]
    return Answer(columns, rows, changes, nodes, edges, cut)


def _as_typed(message: str) -> str:
    """Take what was put before a query out of the server's quotation of it, and move the pointer below."""
    if not (found := QUOTATION.search(message)):
        return message
    pointer = found["indent"][len(found["added"]) :]
    return f'{message[: found.start()]}\n"{found["line"]}\n{pointer}^'


def steps(plan: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield plan
    for child in plan.get("children", ()):
        yield from steps(child)


def _operator(step: Mapping[str, Any]) -> str:
    return step["operatorType"].partition("@")[0]


def _require_reading(summary: neo4j.ResultSummary) -> None:
    """Judge a query by the server's own plan, which no comment or spelling can disguise."""

    def only_reads(step: Mapping[str, Any]) -> bool:
        details = step["args"].get("Details", "")
        if _operator(step) == "ProcedureCall":
            return bool(READING_PROCEDURE.match(details))
        return _operator(step) not in ("LoadCSV", "TerminateTransactions") and "apoc.cypher." not in details

    if summary.query_type != "r" or not summary.plan or not all(map(only_reads, steps(summary.plan))):
        raise StoreError(
            "This query could change the database or reach outside it, and queries are read-only.\n"
            "Give --write to allow it."
        )


def _plain(value: Any, entities: list[graph.Node | graph.Relationship]) -> Any:
    """Return a value in Python's own types, and add the nodes and edges in it to `entities`."""
    match value:
        case graph.Path():
            onward = (
                entity for pair in zip(value.relationships, value.nodes[1:], strict=True) for entity in pair
            )
            return [_plain(entity, entities) for entity in (value.start_node, *onward)]
        case graph.Node() | graph.Relationship():
            entities.append(value)
            return {name: _plain(item, entities) for name, item in sorted(value.items()) if name != MARK}
        case dict():
            return {name: _plain(item, entities) for name, item in value.items()}
        case time.DateTime() if value.tzinfo:
            return value.to_native().astimezone(UTC)
        case time.DateTime() | time.Date() | time.Time() | time.Duration():
            return value.iso_format()
        case list() | spatial.Point() | bytes():
            return [_plain(item, entities) for item in value]
    return value
