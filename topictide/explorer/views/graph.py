"""The graph around some topics, words and authors. A click expands a node into its neighbours."""

import polars as pl

from graphstore.schema.corpus import TWEET
from topictide.core.runs import ID, parse_id
from topictide.core.stores import Stores
from topictide.explorer import Link, Page, Panel, TextBox, View, Visit
from topictide.explorer.neighbours import neighbours
from topictide.figures.network import Node, network_figure
from topictide.figures.theme import ACCENT, CONTRAST, MUTED, Spec, tint
from topictide.queries.search import find
from topictide.queries.words import holding_topics

OPEN = 6
"""The most nodes that are expanded at once. One more closes the oldest."""
COLOURS = {"topic": ACCENT, "word": MUTED, "author": CONTRAST}


def graph(visit: Visit) -> Page:
    opened = _opened(visit)
    found = [edges for node in opened for edges in visit.remember(neighbours, visit.run, node)]
    rows = (
        pl.concat([edges.frame() for edges in found])
        if found
        else pl.DataFrame({"node": [], "neighbour": []})
    )
    nodes = list(dict.fromkeys([*opened, *rows["neighbour"]]))
    labels = _labels(visit, nodes, rows)

    def toggled(node: str) -> str | None:
        after = [each for each in opened if each != node] if node in opened else [*opened, node][-OPEN:]
        return visit.url("/graph", **{f"n{place}": each for place, each in enumerate(after or opened)})

    def chart(width: int) -> Spec:
        drawn = [
            Node(
                labels[node][0],
                COLOURS[node.partition(":")[0]],
                12,
                node in opened,
                toggled(node),
                labels[node][1],
            )
            for node in nodes
        ]
        pairs = {tuple(sorted(map(nodes.index, pair))) for pair in rows.select("node", "neighbour").rows()}
        return network_figure(drawn, [(one, other, 0.2) for one, other in sorted(pairs)], width, 460)

    panel = Panel(
        "Neighbours",
        "Click a node to expand it, and again to close it. Each brings its strongest edges.",
        chart=chart,
        rows=rows,
        legend={kind.capitalize(): tint(colour, 0.45) for kind, colour in COLOURS.items()},
        links=[Link(f"Open {labels[node][0]}", _page_of(visit, node)) for node in opened],
        cypher="\nUNION ALL\n".join(edges.query() for edges in found),
        empty="There are no neighbours to show. Start from a word.",
    )
    start = TextBox("start", "Start from", placeholder="A word, a query or a topic's id")
    return Page(labels[opened[-1]][0] if opened else "Graph", [panel], kind="Graph", controls=[start])


def _opened(visit: Visit) -> list[str]:
    """Return the nodes in the address, or else the peak of the main lineage."""
    if start := visit.text("start"):
        return [f"topic:{start}"] if ID.fullmatch(start) else visit.remember(_matching, start, visit.run)
    if named := [node for place in range(OPEN) if (node := visit.text(f"n{place}"))]:
        return list(dict.fromkeys(named))
    main = visit.tables.lineages.filter(~pl.col("hidden")).head(1)
    peak = visit.tables.topics.join(main.select("lineage", slot="peak"), on=["lineage", "slot"])
    return [f"topic:{id}" for id in peak["topic"]]


def _matching(workspace: Stores, query: str, run: str) -> list[str]:
    """Return a word's own node, or for any other query the topics that hold it most."""
    found = find(workspace, query, run=run).required(quietly=True)
    if found.forms and found.units:
        return [f"word:{found.units[0]}"]
    topics = holding_topics(found).sort(pl.col("weight") * pl.col("tweets"), maintain_order=True)
    return [f"topic:{topic}" for topic in topics["topic"].tail(OPEN // 2)]


def _labels(visit: Visit, nodes: list[str], edges: pl.DataFrame) -> dict[str, tuple[str, str]]:
    """Return each node's label and caption."""
    keys = [node.partition(":")[2] for node in nodes]
    topics = {row["topic"]: row for row in visit.tables.topics.filter(pl.col("topic").is_in(keys)).to_dicts()}
    holders = {neighbour: node for node, neighbour in edges.select("node", "neighbour").rows()}
    labels = {}
    for node, key in zip(nodes, keys, strict=True):
        if node.startswith("topic:"):
            row = topics[key]
            labels[node] = (
                row["label"],
                visit.when(row["slot"]),
            )
        else:
            name = visit.remember(_handle, key, holders.get(node)) if node.startswith("author:") else key
            labels[node] = name, ""
    return labels


def _handle(workspace: Stores, author: str, topic: str | None) -> str:
    slots = [parse_id(topic.removeprefix("topic:"))[1]] if topic else None
    names = workspace.store.read(TWEET, slots=slots, columns=["author_name"], where={"author": [author]})
    return next(iter(names["author_name"].drop_nulls().tail(1)), author)


def _page_of(visit: Visit, node: str) -> str | None:
    kind, _, key = node.partition(":")
    return visit.link(key) if kind == "topic" else visit.url(f"/{kind}", **{kind: key})


VIEWS = [View("/graph", graph, nav="Graph", order=30, question="More")]
