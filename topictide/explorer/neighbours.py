"""The nearest neighbours of a topic, a word or an author, each kind with the Cypher that finds it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import polars as pl

from graphstore.schema.corpus import COOCCURS, OCCURS, TWEET, USED
from graphstore.schema.topics import HAS_AUTHOR, HAS_WORD
from topictide.core.errors import TopictideError
from topictide.core.stores import Stores
from topictide.explorer.cypher import cypher
from topictide.explorer.visit import Visit
from topictide.queries.hiding import hidden_topics

WORDS, AUTHORS, TOPICS, STEPS = 6, 3, 5, 2
AUTHOR_SLOTS = 30
"""An author's topics are sought in the latest slots in which they posted."""
NOT_HIDDEN = "WHERE NOT EXISTS { (:Topic {id: key})-[:PART_OF]->(:Lineage {hidden: true}) }"


@dataclass(frozen=True)
class Edges:
    """Edges of one type at one node. Nodes are named by their kind and key, as in `word:fire`."""

    node: str
    type: str
    kind: str
    rows: pl.DataFrame
    """Each neighbour's `key` and `weight`."""
    limit: int
    match: str
    """Cypher that binds `key` and `weight`."""

    def frame(self) -> pl.DataFrame:
        rows = self.rows.sort("weight", "key", descending=[True, False]).head(self.limit)
        return rows.select(
            node=pl.lit(self.node),
            edge=pl.lit(self.type),
            neighbour=f"{self.kind}:" + pl.col("key"),
            weight=pl.col("weight").cast(pl.Float64),
        )

    def query(self) -> str:
        returned = """
            RETURN $node AS node, $type AS edge, $kind + key AS neighbour, toFloat(weight) AS weight
            ORDER BY weight DESC, neighbour LIMIT $limit"""
        names = {"node": self.node, "type": self.type, "kind": f"{self.kind}:", "limit": self.limit}
        return f"{self.match}\n{cypher(returned, **names)}"


def neighbours(workspace: Stores, run: str, node: str) -> list[Edges]:
    kind, _, key = node.partition(":")
    if not (find := {"topic": _of_topic, "word": _of_word, "author": _of_author}.get(kind)):
        raise TopictideError(f"{node!r} names no node.\nOpen the graph from a topic, a word or an author.")
    hidden = hidden_topics(workspace, run).implode()
    return [
        replace(
            edges, rows=edges.rows.filter(~pl.col("key").is_in(hidden)), match=f"{edges.match}\n{NOT_HIDDEN}"
        )
        if edges.kind == "topic"
        else edges
        for edges in find(Visit(workspace, parameters={"run": run}), node, key)
    ]


def _of_topic(visit: Visit, node: str, id: str) -> Iterator[Edges]:
    slot = visit.tables.topic(id)["slot"][0]
    for table, kind, key, limit in ((HAS_WORD, "word", "text", WORDS), (HAS_AUTHOR, "author", "id", AUTHORS)):
        rows = visit.workspace.store.read(table, run=visit.run, slots=[slot], where={"topic": [id]})
        match = f"MATCH (:Topic {{id: $id}})-[e:{table.name}]->(n) WITH n.{key} AS key, e.weight AS weight"
        yield Edges(node, table.name, kind, rows.select("weight", key=kind), limit, cypher(match, id=id))
    for near, far, arrow in (("target", "source", "<-[e:BECOMES]-"), ("source", "target", "-[e:BECOMES]->")):
        rows = visit.tables.transitions.filter(pl.col(near) == id).select("weight", key=far)
        match = f"MATCH (:Topic {{id: $id}}){arrow}(n) WITH n.id AS key, e.weight AS weight"
        yield Edges(node, "BECOMES", "topic", rows, STEPS, cypher(match, id=id))


def _of_word(visit: Visit, node: str, word: str) -> Iterator[Edges]:
    store = visit.workspace.store
    occurs = store.read(OCCURS, where={"word": [word]})
    if occurs.is_empty():
        raise TopictideError(f"No tweet holds the word {word!r}.\nCheck its spelling.")
    rows = visit.tables.topics.filter(pl.col("words").list.contains(word)).select(
        key="topic", weight="tweets"
    )
    match = """
        MATCH (:Word {text: $word})<-[:HAS_WORD]-(t:Topic {run: $run}) WHERE $word IN t.words
        WITH t.id AS key, t.tweets AS weight"""
    yield Edges(node, "HAS_WORD", "topic", rows, TOPICS, cypher(match, word=word, run=visit.run))
    peak = occurs.sort("tweets", descending=True, maintain_order=True)["slot"][0]
    # A store that derives the pairs counts all of a slot's, whichever are asked for.
    wheres = [None] if COOCCURS in store.derived else [{"word": [word]}, {"other": [word]}]
    pairs = pl.concat(store.read(COOCCURS, slots=[peak], where=where) for where in wheres)
    sides = [
        pairs.filter(pl.col(near) == word).select(key=far, weight="count")
        for near, far in (("word", "other"), ("other", "word"))
    ]
    match = "MATCH (:Word {text: $word})-[e:COOCCURS {slot: $slot}]-(n) WITH n.text AS key, e.count AS weight"
    yield Edges(node, "COOCCURS", "word", pl.concat(sides), WORDS, cypher(match, word=word, slot=peak))


def _of_author(visit: Visit, node: str, author: str) -> Iterator[Edges]:
    store, where = visit.workspace.store, {"author": [author]}
    slots = (
        store.read(TWEET, columns=["slot"], where=where)["slot"].unique().sort().tail(AUTHOR_SLOTS).to_list()
    )
    if not slots:
        raise TopictideError(
            f"No tweet is by the author {author!r}.\nOpen an author from a topic or a tweet."
        )
    rows = store.read(HAS_AUTHOR, run=visit.run, slots=slots, where=where).select("weight", key="topic")
    match = """
        MATCH (:Author {id: $author})<-[e:HAS_AUTHOR]-(t:Topic {run: $run}) WHERE t.slot >= $first
        WITH t.id AS key, e.weight AS weight"""
    yield Edges(
        node, "HAS_AUTHOR", "topic", rows, TOPICS, cypher(match, author=author, run=visit.run, first=slots[0])
    )
    rows = store.read(USED, slots=slots, where=where).group_by(key="word").agg(weight=pl.sum("count"))
    match = """
        MATCH (:Author {id: $author})-[e:USED]->(w:Word) WHERE e.slot >= $first
        WITH w.text AS key, sum(e.count) AS weight"""
    yield Edges(node, "USED", "word", rows, WORDS, cypher(match, author=author, first=slots[0]))
