"""Leaving out what the user has hidden. The lineages of a hidden story are hidden too."""

import polars as pl

from graphstore.schema.topics import ABOUT, LINEAGE, PART_OF
from topictide.core.stores import Stores


def hidden_lineages(workspace: Stores, run: str) -> pl.Series:
    return workspace.store.read(LINEAGE, run=run, columns=["id", "hidden"]).filter("hidden")["id"]


def hidden_topics(workspace: Stores, run: str) -> pl.Series:
    if (lineages := hidden_lineages(workspace, run)).is_empty():
        return lineages
    return workspace.store.read(PART_OF, run=run, where={"lineage": lineages.to_list()})["topic"]


def shown(workspace: Stores, run: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Keep the rows whose `lineage` is not hidden."""
    return rows.filter(~pl.col("lineage").is_in(hidden_lineages(workspace, run).implode()))


def without_hidden_tweets(workspace: Stores, run: str | None, tweets: pl.DataFrame) -> pl.DataFrame:
    """Keep the rows whose tweet, given by `slot` and `id`, is in no hidden lineage."""
    if not run or (topics := hidden_topics(workspace, run)).is_empty():
        return tweets
    slots = tweets["slot"].unique().to_list()
    hidden = workspace.store.read(
        ABOUT, run=run, slots=slots, columns=["tweet"], where={"topic": topics.to_list()}
    )
    return tweets.filter(~pl.col("id").is_in(hidden["tweet"].implode()))


def without_hidden_words(workspace: Stores, run: str | None, breaks: pl.DataFrame) -> pl.DataFrame:
    """Take out of the words that `rose` and `fell` those that describe only hidden lineages."""
    if not run or hidden_lineages(workspace, run).is_empty():
        return breaks
    words = workspace.store.read(LINEAGE, run=run, columns=["words", "hidden"]).explode("words").drop_nulls()
    junk = words.filter(pl.col("hidden").all().over("words"))["words"].unique().to_list()
    return breaks.with_columns(pl.col("rose", "fell").list.filter(~pl.element().is_in(junk)))
