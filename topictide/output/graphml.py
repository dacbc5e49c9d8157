"""`export` of graphs, for Gephi: a run's topics and their words, or the network of authors."""

from pathlib import Path

import polars as pl

from graphstore.schema import TABLES
from graphstore.schema.tables import Edge
from graphstore.schema.topics import HAS_WORD, TOPIC
from topictide.core.errors import TopictideError
from topictide.core.runs import run_name
from topictide.core.stores import Stores
from topictide.output import privacy
from topictide.output.graph_xml import ENDINGS, write_graph
from topictide.queries.authors.network import author_network
from topictide.queries.authors.stories import with_run_columns
from topictide.queries.topics import topics as list_topics

TOPIC_WORDS = 10


def write_topic_graph(
    workspace: Stores, table: str, path: Path, *, run: str | None, pseudonyms: bool
) -> None:
    """Write `graph`, or without the words `topics` or `transitions`. Nodes and edges say their `kind`."""
    if path.suffix.lower() != ".graphml" or table not in ("graph", "topics", "transitions"):
        raise TopictideError(
            f"{table} cannot be written to {path.name}.\n"
            "A file that ends in .graphml takes graph, topics or transitions, and graph takes no other file. "
            "`graph --authors` also takes .gexf."
        )
    nodes, edges = _topic_graph(workspace, run_name(workspace, run), with_words=table == "graph")
    write_graph(privacy.pseudonymiser()(nodes) if pseudonyms else nodes, edges, path)


def write_author_graph(
    workspace: Stores, path: Path, *, story: str | None, run: str | None, ids_only: bool, pseudonyms: bool
) -> None:
    """Write who retweets, quotes, answers and mentions whom, in the corpus or in a story."""
    if path.suffix.lower() not in ENDINGS:
        raise TopictideError(
            f"The network of authors cannot be written to {path.name}.\n"
            "End the name in .graphml, or in .gexf for Gephi's timeline. `export interactions` writes a table."
        )
    hidden = privacy.pseudonyms() if pseudonyms else None
    nodes, edges = author_network(workspace, story)
    nodes = with_run_columns(workspace, nodes, run, story)
    ids = nodes["author"]
    if hidden or ids_only:
        shown = hidden(ids) if hidden else privacy.numbered(ids)
        nodes = nodes.with_columns(author=shown, name=shown).drop("followers").sort("author")
        ends = pl.col("source", "target").replace_strict(ids, shown, return_dtype=pl.String)
        edges = edges.with_columns(ends).sort("source", "target")
    write_graph(nodes.rename({"author": "id", "name": "label"}), edges, path)


def _topic_graph(workspace: Stores, run: str, *, with_words: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    nodes = [
        list_topics(workspace, run=run, hidden=True)
        .rename({"topic": "id"})
        .with_columns(kind=pl.lit("topic"))
    ]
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
