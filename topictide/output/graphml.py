"""A run's topics, their words and the links between them as GraphML, which Gephi opens."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import polars.selectors as cs

from graphstore.schema import TABLES
from graphstore.schema.tables import Edge
from graphstore.schema.topics import HAS_WORD, TOPIC
from topictide.core.errors import TopictideError
from topictide.core.files import output_file
from topictide.core.runs import run_name
from topictide.core.stores import Stores
from topictide.core.tabular import iso_times
from topictide.output import privacy
from topictide.queries.topics import topics as list_topics

ENDING = ".graphml"
TOPIC_WORDS = 10
NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
TYPES = {pl.Int64: "long", pl.Float64: "double", pl.Boolean: "boolean", pl.String: "string"}


def write_graphml(
    workspace: Stores, table: str, path: Path, *, run: str | None = None, pseudonyms: bool = False
) -> None:
    """Write `graph`, or without the words `topics` or `transitions`. Nodes and edges say their `kind`."""
    if path.suffix.lower() != ENDING or table not in ("graph", "topics", "transitions"):
        raise TopictideError(
            f"{table} cannot be written to {path.name}.\n"
            f"A file that ends in {ENDING} takes graph, topics or transitions, and graph takes no other file."
        )
    nodes, edges = _graph(workspace, run_name(workspace, run), with_words=table == "graph")
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    graph = ElementTree.Element("graph", edgedefault="directed")
    _add(root, graph, "node", ("id",), privacy.pseudonymiser()(nodes) if pseudonyms else nodes)
    _add(root, graph, "edge", ("source", "target"), edges)
    root.append(graph)
    ElementTree.indent(root)
    with output_file(path) as partial:
        ElementTree.ElementTree(root).write(partial, encoding="utf-8", xml_declaration=True)


def _graph(workspace: Stores, run: str, *, with_words: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    nodes = [list_topics(workspace, run=run).rename({"topic": "id"}).with_columns(kind=pl.lit("topic"))]
    edges = [
        workspace.store.read(table, run=run)
        .rename({table.source.column: "source", table.target.column: "target"})
        .with_columns(kind=pl.lit(table.name))
        for table in TABLES
        if isinstance(table, Edge) and table.source.node is TOPIC and table.target.node is TOPIC
    ]
    if with_words:
        words = (
            workspace.store.read(HAS_WORD, run=run).group_by("topic", maintain_order=True).head(TOPIC_WORDS)
        )
        words = words.with_columns(id=pl.format("word/{}", pl.col("word").rank("dense")))
        nodes.append(words.select("id", label="word", kind=pl.lit("word")).unique().sort("label"))
        edges.append(words.select("weight", source="topic", target="id", kind=pl.lit(HAS_WORD.name)))
    return pl.concat(nodes, how="diagonal"), pl.concat(edges, how="diagonal_relaxed")


def _add(
    root: ElementTree.Element, graph: ElementTree.Element, tag: str, own: tuple[str, ...], rows: pl.DataFrame
) -> None:
    """Declare the columns of nodes or edges as keys, and add an element for each row."""
    rows = iso_times(rows).with_columns(cs.list().cast(pl.List(pl.String)).list.join(" "))
    rows = rows.with_columns(cs.integer().cast(pl.Int64), cs.float().cast(pl.Float64).fill_nan(None))
    rows = rows.with_columns(cs.string().str.replace_all(NOT_XML, " "))
    # Gephi knows a node's label and an edge's weight by these very ids.
    keys = {
        name: name if (tag, name) in (("node", "label"), ("edge", "weight")) else f"{tag}_{name}"
        for name in rows.columns
        if name not in own
    }
    for name, key in keys.items():
        kind = TYPES[type(rows.schema[name])]
        ElementTree.SubElement(root, "key", {"id": key, "for": tag, "attr.name": name, "attr.type": kind})
    texts = rows.cast(pl.String)
    for row in texts.iter_rows(named=True):
        element = ElementTree.SubElement(graph, tag, {name: row[name] for name in own})
        for name, key in keys.items():
            if row[name] is not None:
                ElementTree.SubElement(element, "data", key=key).text = row[name]
