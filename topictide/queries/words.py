"""`lifecycle`: the topics that hold a word, a concept or any other query."""

import polars as pl

from graphstore.schema.topics import ABOUT, HAS_WORD
from topictide.core.bundles import bundles
from topictide.core.runs import consistent, run_name
from topictide.core.stores import Stores
from topictide.queries.hiding import shown
from topictide.queries.search import Found, find
from topictide.queries.topics import topic_rows

FEATURE_RANK = 20
"""A topic holds a word that ranks this high in it, or that no other topic of the slot uses more."""
FEATURE_SHARE = 0.2
"""Likewise, it holds any other query that this share of its tweets match."""


@consistent
def lifecycle(workspace: Stores, word: str, *, run: str | None = None) -> pl.DataFrame:
    """Return the topics that hold a word, a concept or any query, over time, with their volume and coherence.

    For a word or concept, `weight` and `rank` are its own in the topic. For any other query, `weight` is the
    share of the topic's tweets that match.

    >>> course = workspace.lifecycle("veldmere").select("slot", "tweets", "npmi")
    """
    return holding_topics(find(workspace, word, run=run_name(workspace, run)).required())


def holding_topics(found: Found) -> pl.DataFrame:
    workspace, run, slots = (
        found.workspace,
        run_name(found.workspace, found.run),
        found.occurs["slot"].to_list(),
    )
    topics = shown(workspace, run, topic_rows(workspace, run, slots))
    own = workspace.store.read(HAS_WORD, run=run, slots=slots, where={"word": found.units})
    if own.height:
        held = own.group_by("topic").agg(pl.col("weight").sort().sum(), pl.min("rank"))
        features = pl.col("rank") <= FEATURE_RANK
    else:
        sizes = workspace.slot_sizes()
        counts = pl.concat(
            workspace.store.read(ABOUT, run=run, slots=bundle, columns=["tweet", "topic"])
            .join(
                found.tweets.filter(pl.col("slot").is_in(bundle)), left_on="tweet", right_on="id", how="semi"
            )
            .group_by("topic")
            .len()
            for bundle in bundles({slot: sizes[slot] for slot in slots})
        )
        held = counts.join(topics, on="topic").select(
            "topic", weight=pl.col("len") / pl.col("tweets"), rank=pl.lit(None, own.schema["rank"])
        )
        features = pl.col("weight") >= FEATURE_SHARE
    use = (pl.col("weight") * pl.col("tweets")).round(9)
    return (
        topics.join(held, on="topic", maintain_order="left")
        .filter(features | (use == use.max().over("slot")))
        .join(found.occurs.select("slot", word_tweets="tweets"), on="slot", maintain_order="left")
    )
