"""A box for the reader's own Cypher, where the workspace has a Neo4j. Its answer is a table or a graph."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any

import polars as pl

from topictide.core.errors import StoreError, TopictideError
from topictide.explorer import Column, Page, Panel, View, Visit, cypher
from topictide.explorer.notices import for_a_browser
from topictide.figures.network import Node, network_figure
from topictide.figures.theme import Spec, colour, tint
from topictide.queries.cypher import answer, as_frame, nested_as_text
from topictide.queries.mirror import has_neo4j

if TYPE_CHECKING:
    from graphstore.neo4j.querying import Answer

ROWS = 10_000
NODES = 60
SECONDS = 30
CAPTIONS = ("label", "name", "text", "url", "id")
"""A node is drawn as the first of these properties that it has."""
EXAMPLE = """
    MATCH (l:Lineage {run: $run})
    WITH l ORDER BY l.tweets DESC LIMIT 1
    MATCH path = (l)<-[:PART_OF]-(:Topic)-[:BECOMES]->(:Topic)
    RETURN path LIMIT 15"""


def query(visit: Visit) -> Page:
    if not has_neo4j(visit.workspace):
        return Page(
            "Cypher", lead="This page needs Neo4j. Start one with `topictide neo4j start`, and reload."
        )
    text = visit.text("query") or cypher(EXAMPLE, run=visit.run if visit.runs else "main")
    panels, fault = [], ""
    try:
        found = answer(visit.workspace, text, timeout=SECONDS, limit=ROWS)
        panels = [_graph(visit, found) if found.nodes and visit.text("view") != "table" else _table(found)]
    except (StoreError, TopictideError) as error:
        fault = for_a_browser(str(error))
    return Page(
        "Cypher",
        panels,
        lead=f"Ask the graph a question. A query can only read, and has {SECONDS} seconds.",
        template="query.html",
        context={"query": text, "fault": fault},
    )


def _table(found: Answer) -> Panel:
    rows = nested_as_text(as_frame(found))
    note = f"The query has more than {ROWS:,} rows. `topictide cypher` gives them all." if found.cut else ""
    columns = [
        Column(name, name, format="exact" if kind == pl.Datetime else "")
        for name, kind in rows.schema.items()
    ]
    return Panel("Result", note, rows=rows, columns=columns, empty="The query has no rows.")


def _graph(visit: Visit, found: Answer) -> Panel:
    shown = list(found.nodes)[:NODES]
    places = {id: place for place, id in enumerate(shown)}
    edges = [(places[a], places[b], kind) for a, kind, b in found.edges if a in places and b in places]
    kinds = dict.fromkeys(found.nodes[id][0] for id in shown)
    colours = {kind: colour(place) for place, kind in enumerate(kinds)}

    def chart(width: int) -> Spec:
        nodes = [_node(visit, *found.nodes[id], colours[found.nodes[id][0]]) for id in shown]
        pairs = sorted({(min(a, b), max(a, b), 0.2) for a, b, _ in edges if a != b})
        return network_figure(nodes, pairs, width, 420)

    types = ", ".join(sorted({kind for *_, kind in edges}))
    note = f"Edges: {types}." if types else "Return edges or paths to see how these nodes are joined."
    if len(found.nodes) > NODES:
        note = f"The first {NODES} of {len(found.nodes):,}{'+' * found.cut} nodes. {note}"
    legend = {kind: tint(own, 0.45) for kind, own in colours.items()}
    rows = nested_as_text(as_frame(found))
    return Panel("Result", note, chart=chart, rows=rows, legend=legend)


def _node(visit: Visit, kind: str, properties: dict[str, Any], own_colour: str) -> Node:
    label = next((str(properties[name]) for name in CAPTIONS if properties.get(name)), kind or "Node")
    time = properties.get("time") or properties.get("slot")
    id, href = str(properties.get("id", "")), None
    if kind in ("Topic", "Lineage", "Story"):
        href = visit.link(id)
    elif kind in ("Author", "Word"):
        href = visit.url(f"/{kind.lower()}", **{kind.lower(): id or label})
    caption = visit.when(time, exact=kind == "Tweet") if isinstance(time, datetime) else ""
    return Node(" ".join(label.split()), own_colour, href=href, caption=caption)


VIEWS = [
    View(
        "/cypher",
        query,
        nav="Cypher",
        order=90,
        question="More",
        needs="nothing",
        offered=lambda visit: has_neo4j(visit.workspace),
    )
]
