"""The groups' shares of one story over time."""

import polars as pl

from analytics.proportions import clustered_shares
from topictide.core.slots import Calendar

CELL = ("period", "group")


def story_course(tweets: pl.DataFrame, story: str, periods: Calendar, *, by_author: bool) -> pl.DataFrame:
    """Return both shares of each `period` and `group`, with 95% intervals that take an author as one cluster."""
    posts = (
        tweets.with_columns(period=periods.slots(tweets["slot"]))
        .group_by(*CELL, author=pl.coalesce("author", "id"))
        .agg(tweets=pl.col("story").eq_missing(story).sum().cast(pl.Int64), total=pl.len().cast(pl.Int64))
        .sort(*CELL, "author")
        .with_columns(
            hits=pl.col("tweets").sign() if by_author else "tweets", trials=1 if by_author else "total"
        )
    )
    in_story = posts.filter(pl.col("hits") > 0)
    # In a group's share of the story, every author of the story is a cluster, whatever their own group.
    of_story = (
        in_story.group_by("period", "author", maintain_order=True)
        .agg(trials=pl.sum("hits"))
        .join(posts.select(CELL).unique(maintain_order=True), on="period", maintain_order="left_right")
        .join(
            in_story.select(*CELL, "author", "hits"), on=[*CELL, "author"], how="left", maintain_order="left"
        )
        .with_columns(pl.col("hits").fill_null(0))
    )
    counts = posts.group_by(CELL, maintain_order=True).agg(
        pl.sum("tweets"), authors=pl.col("tweets").sign().sum(), group_total=pl.sum("trials").cast(pl.Int64)
    )
    if not tweets["author"].count():
        counts = counts.with_columns(authors=pl.lit(0, pl.Int64))
    rows = counts.join(_shares(posts, "share"), on=CELL, maintain_order="left").join(
        _shares(of_story, "share_of_story"), on=CELL, how="left", maintain_order="left"
    )
    return rows.insert_column(1, periods.ends(rows["period"]))


def _shares(clusters: pl.DataFrame, name: str) -> pl.DataFrame:
    clusters = clusters.sort(CELL, maintain_order=True)
    cell = clusters.select(pl.struct(CELL).rle_id().cast(pl.Int64)).to_series().to_numpy()
    hits, trials = (clusters[own].cast(pl.Float64).to_numpy() for own in ("hits", "trials"))
    found = clustered_shares(cell, hits, trials)
    named = {name + end: own.round(6) for end, own in zip(("", "_low", "_high"), found, strict=True)}
    return clusters.select(CELL).unique(maintain_order=True).with_columns(**named)
