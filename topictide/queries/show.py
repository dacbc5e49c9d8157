"""`show`: all that is known of one topic or lineage."""

from __future__ import annotations

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import Table
from graphstore.schema.topics import BECOMES, HAS_AUTHOR, HAS_WORD
from topictide.core.results import Result
from topictide.core.runs import consistent, parse_id
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries.hiding import shown
from topictide.queries.topics import lineage_rows, members, topic_rows
from topictide.queries.tweets import breakdown, tweets


class Shown(Result):
    """A topic, or a lineage with its topics. The figure is its volume over time."""

    lineage: pl.DataFrame | None = None
    topics: pl.DataFrame | None = None
    topic: pl.DataFrame | None = None
    words: pl.DataFrame
    authors: pl.DataFrame
    tweets: pl.DataFrame
    transitions: pl.DataFrame
    groups: pl.DataFrame | None = None
    scale: Timescale


@consistent
def show(workspace: Stores, id: str, *, limit: int = 10, by: str | None = None) -> Shown:
    """Describe a topic or lineage: its words, authors, typical tweets and transitions, `limit` of each.

    >>> lineage = workspace.lineages()["lineage"][0]
    >>> workspace.show(lineage, limit=3).tweets.height
    3
    """
    run, _, is_lineage = parse_id(id)
    topics = members(workspace, id)
    return Shown(
        lineage=lineage_rows(workspace, run).filter(lineage=id) if is_lineage else None,
        topics=topics if is_lineage else None,
        topic=None if is_lineage else topics,
        words=feature_words(workspace, topics).head(limit),
        authors=feature_authors(workspace, topics, limit),
        tweets=tweets(workspace, id, limit=limit),
        transitions=neighbours(workspace, topics),
        groups=breakdown(workspace, id, by) if by else None,
        scale=workspace.timescale(),
    )


def feature_words(workspace: Stores, topics: pl.DataFrame) -> pl.DataFrame:
    """Return the words of some topics, each topic counting by its tweets."""
    return _pooled(workspace, HAS_WORD, "word", topics).drop("slot")


def feature_authors(workspace: Stores, topics: pl.DataFrame, limit: int) -> pl.DataFrame:
    """Return the main authors of some topics, with their handles."""
    authors = _pooled(workspace, HAS_AUTHOR, "author", topics).head(limit)
    return authors.join(handles(workspace, authors), on="author", how="left", maintain_order="left").select(
        "author", "author_name", "weight"
    )


def handles(workspace: Stores, authors: pl.DataFrame) -> pl.DataFrame:
    """Return the `author_name` of each `author`, given a `slot` in which each posted."""
    slots, where = authors["slot"].unique().to_list(), {"author": authors["author"].to_list()}
    names = workspace.store.read(TWEET, slots=slots, columns=["author", "author_name"], where=where)
    return names.unique("author", keep="last", maintain_order=True)


def neighbours(workspace: Stores, topics: pl.DataFrame) -> pl.DataFrame:
    """Return the transitions into and out of some topics, with the topic at the other end."""
    run, own = parse_id(topics["topic"][0])[0], topics["topic"].to_list()
    sides = [
        workspace.store.read(BECOMES, run=run, where={near: own}).select(
            pl.lit(direction).alias("direction"), pl.col(far).alias("topic"), pl.all()
        )
        for direction, near, far in (("from", "target", "source"), ("to", "source", "target"))
    ]
    links = pl.concat(sides).filter(~pl.col("topic").is_in(own))
    others = shown(
        workspace, run, topic_rows(workspace, run, {parse_id(topic)[1] for topic in links["topic"]})
    )
    return links.join(others.select("topic", "slot", "lineage", "label", "tweets"), on="topic").sort(
        "direction", "weight", "source", "target", descending=[False, True, False, False]
    )


def _pooled(workspace: Stores, table: Table, member: str, topics: pl.DataFrame) -> pl.DataFrame:
    run, slots = parse_id(topics["topic"][0])[0], topics["slot"].unique().to_list()
    rows = workspace.store.read(table, run=run, slots=slots, where={"topic": topics["topic"].to_list()})
    shares = topics.select("topic", share=pl.col("tweets") / pl.sum("tweets"))
    return (
        rows.join(shares, on="topic", maintain_order="left")
        .group_by(member)
        .agg((pl.col("weight") * pl.col("share")).sum().round(9), pl.max("slot"))
        .sort("weight", member, descending=[True, False])
    )
