"""`show`: all that is known of one story, lineage or topic."""

from dataclasses import field
from typing import Any

import numpy as np
import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import Table
from graphstore.schema.topics import BECOMES, HAS_AUTHOR, HAS_WORD
from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.runs import consistent, is_story, parse_id
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries.authors.voices import voices
from topictide.queries.hiding import shown
from topictide.queries.stories import story_lineages, story_row, story_tweets
from topictide.queries.topics import lineage_rows, members, topic_rows
from topictide.queries.tweets import breakdown, ranked_tweets, readable

SEARCHED = (5, 50)
"""To find distinct typical tweets, so many times as many are read, and then if need be so many."""


class Shown(Result):
    """A story with its lineages, a lineage with its topics, or a topic. The figure is its volume over time."""

    story: pl.DataFrame | None = None
    lineage: pl.DataFrame | None = None
    topic: pl.DataFrame | None = None
    tweets: pl.DataFrame
    words: pl.DataFrame
    authors: pl.DataFrame
    lineages: pl.DataFrame | None = None
    topics: pl.DataFrame | None = None
    transitions: pl.DataFrame | None = None
    concentration: pl.DataFrame | None = None
    earliest: pl.DataFrame | None = None
    sources: pl.DataFrame | None = None
    amplifiers: pl.DataFrame | None = None
    links: pl.DataFrame | None = None
    groups: pl.DataFrame | None = None
    volume: pl.DataFrame = field(repr=False)
    scale: Timescale


@consistent
def show(
    workspace: Stores,
    id: str,
    *,
    limit: int = 10,
    by: str | None = None,
    sample: int | None = None,
    seed: int = 0,
) -> Shown:
    """Describe a story, lineage or topic: its typical tweets, words, authors and parts, `limit` of each.

    `sample` draws that many of its tweets at random, in place of the typical ones.

    >>> story = workspace.stories()["story"][0]
    >>> workspace.show(story, sample=20).tweets.height
    20
    """
    if sample is not None and (sample < 1 or seed < 0):
        raise TopictideError("--sample must be at least 1, and --seed at least 0.")
    if is_story(id):
        row, in_story = story_row(workspace, id), story_tweets(workspace, id)
        own: dict[str, Any] = {
            "story": row,
            "words": _story_words(in_story, row["words"][0]).head(limit),
            "lineages": story_lineages(workspace, id).head(limit),
            "volume": in_story.group_by("slot").agg(tweets=pl.len()).sort("slot"),
            **voices(workspace, in_story.drop("weight"), limit),
        }
    else:
        run, _, is_lineage = parse_id(id)
        topics = members(workspace, id)
        head = {"lineage": lineage_rows(workspace, run).filter(lineage=id), "topics": topics}
        own = (head if is_lineage else {"topic": topics}) | {
            "words": feature_words(workspace, topics).head(limit),
            "authors": feature_authors(workspace, topics, limit),
            "transitions": neighbours(workspace, topics),
            "volume": topics,
        }
    return Shown(
        **own,
        tweets=sampled_tweets(workspace, id, sample, seed)
        if sample
        else typical_tweets(workspace, id, limit),
        groups=breakdown(workspace, id, by) if by else None,
        scale=workspace.timescale(),
    )


def typical_tweets(workspace: Stores, id: str, limit: int) -> pl.DataFrame:
    """Return the most typical tweets. A story's begin with its headline, and hold no copies."""
    ranked = ranked_tweets(workspace, id)
    if not is_story(id):
        return readable(workspace, ranked.head(limit))
    ranked = ranked.sort(pl.col("tweet") != story_row(workspace, id)["headline"][0], maintain_order=True)
    # Copies have one weight, so a text that was posted thousands of times need not be read as often.
    few = ranked.filter(pl.int_range(pl.len()).over("weight") < limit)
    for times in SEARCHED:
        distinct = readable(workspace, few.head(times * limit)).unique(
            "words", keep="first", maintain_order=True
        )
        if distinct.height >= limit:
            break
    return distinct.head(limit)


def sampled_tweets(workspace: Stores, id: str, size: int, seed: int) -> pl.DataFrame:
    """Draw tweets without replacement, and return them in order of time."""
    ranked = ranked_tweets(workspace, id)
    drawn = np.random.default_rng(seed).choice(ranked.height, min(size, ranked.height), replace=False)
    return readable(workspace, ranked[drawn]).sort("time", "id")


def _story_words(in_story: pl.DataFrame, words: pl.Series) -> pl.DataFrame:
    """A word's `weight` is the share of the story's tweets that hold it."""
    shares = [in_story["words"].list.contains(word).mean() for word in words]
    return pl.DataFrame({"word": words, "weight": pl.Series(shares, dtype=pl.Float64)})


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
