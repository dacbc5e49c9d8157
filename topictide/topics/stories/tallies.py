"""What is counted of each block's stories, and the rows of STORY that such counts add up to."""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
import polars as pl

from analytics.numbering import factorize
from analytics.stories.traits import LOUDEST, Authorship, kinds, salience, timeliness
from topictide.queries.stories import MAIN_KINDS

ONSET = 0.05
"""A story's onset is its first tweet in the first slot that reaches this share of its busiest."""


class Tally(NamedTuple):
    """Counts for each `story`, which is −1 for the tweets in none. A `writer` is an author's hash, or 0."""

    volumes: pl.DataFrame
    """By `slot`: `tweets`, `originals`, `automated`, the `first`, `middle` and `last` times, and its texts'
    `weight` and sum of `squares`."""
    writers: pl.DataFrame
    """Each `writer` once."""
    wordings: pl.DataFrame
    """Each `wording` once, with its first `writer`, in order of time. `writers` and this are of stories only."""
    corpus: pl.DataFrame
    """The `_voices` of each block as a whole."""


def tally(tweets: pl.DataFrame, texts: pl.DataFrame, marked: pl.Series) -> Tally:
    """Count tweets in order of time, and `texts` with a `story`, `slot` and `weight`, given the automated authors."""
    time, weight = pl.col("time"), pl.col("weight")
    volumes = (
        tweets.select(
            "story", "slot", "time", "retweet", automated=pl.col("writer").is_in(marked.hash().implode())
        )
        .group_by("story", "slot")
        .agg(
            tweets=pl.len().cast(pl.Int64),
            originals=pl.len() - pl.sum("retweet"),
            automated=pl.sum("automated"),
            first=time.min(),
            middle=time.get(pl.len() // 2),
            last=time.max(),
        )
    )
    weights = (
        texts.with_columns(squares=weight**2).group_by("story", "slot").agg(weight.sum(), pl.sum("squares"))
    )
    volumes = volumes.join(weights, on=["story", "slot"], how="full", coalesce=True).fill_null(0)
    written = tweets.select("story", "wording", "writer")
    told = written.filter(pl.col("story") >= 0)
    return Tally(
        volumes.sort("story", "slot").with_columns(pl.col("weight", "squares").round(9)),
        _first(told.filter(pl.col("writer") != 0).drop("wording"), "writer"),
        _first(told, "wording"),
        _voices(_first(written.with_columns(story=pl.lit(0, pl.Int64)), "wording")),
    )


def _first(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """Keep each story's first row with each value of a column."""
    return rows[factorize(rows["story"].to_numpy(), rows[column].to_numpy()).first]


def without_repeats(counted: Tally, pool: Executor) -> Tally:
    """Mend the tallies of several blocks that were put together, or of stories that were given one number."""
    volumes = counted.volumes.group_by("story", "slot").agg(
        pl.sum("tweets", "originals", "automated", "weight", "squares"),
        pl.min("first"),
        pl.col("middle").get(pl.col("tweets").arg_max()),
        pl.max("last"),
    )
    writers, wordings = pool.map(_first, (counted.writers, counted.wordings), ("writer", "wording"))
    return Tally(volumes.sort("story", "slot"), writers, wordings, counted.corpus)


def measures(counted: Tally, coherence: pl.DataFrame, history: pl.DataFrame | None = None) -> pl.DataFrame:
    """Return the counts, times, `kind` and `salience` of each `story` that has a `coherence`, the main ones first.

    `history` holds the `volumes` of earlier blocks, which show whether a story is new.
    """
    volumes, size = counted.volumes, pl.col("tweets")
    sums = [pl.sum("tweets", "originals", "automated")]
    rows = (
        volumes.filter(size > 0)
        .group_by("story")
        .agg(
            *sums,
            start=pl.min("first"),
            end=pl.max("last"),
            peak=pl.col("middle").get(size.arg_max()),
            onset=pl.col("first").filter(size >= ONSET * size.max()).first(),
        )
        .join(coherence, on="story")
        .join(_voices(counted.wordings), on="story")
        .join(counted.writers["story"].value_counts(name="authors"), on="story", how="left")
        .with_columns(pl.col("authors").fill_null(0))
        .sort("story")
    )
    whole = volumes.select(sums).hstack(counted.corpus.sum())
    volumes = volumes if history is None else pl.concat([history, volumes])
    timely = timeliness(
        volumes["story"].to_numpy(),
        volumes["slot"].rank("dense").to_numpy(),
        volumes["weight"].to_numpy(),
        volumes["squares"].to_numpy(),
    )[rows["story"]]
    coherent = rows["coherence"].to_numpy()
    rows = rows.with_columns(
        share=(size / whole["tweets"].item()).round(9),
        kind=pl.Series(kinds(timely, coherent, _authorship(rows), _authorship(whole)), dtype=pl.String),
        salience=salience(timely, coherent, rows["voices"].to_numpy()).round(6),
    )
    return rows.sort(pl.col("kind").is_in(MAIN_KINDS), "salience", "story", descending=[True, True, False])


def _authorship(rows: pl.DataFrame) -> Authorship:
    shares = rows.select(
        "texts",
        loudest=pl.col("loudest") / pl.col("texts"),
        automated=pl.col("automated") / pl.col("tweets"),
        distinct=pl.col("texts") / pl.col("originals").clip(1),
    )
    return Authorship(**{column.name: column.cast(pl.Float64).to_numpy() for column in shares})


def _voices(wordings: pl.DataFrame) -> pl.DataFrame:
    """Count each story's distinct `texts`, the people who wrote them, and the texts of the loudest few.

    An author of n texts counts as √n `voices`. A text with no known author counts as another person's.
    """
    story, writer = wordings["story"].to_numpy(), wordings["writer"].to_numpy()
    pair, first = factorize(story, writer)
    pairs = pl.DataFrame({"story": story[first], "known": writer[first] != 0, "written": np.bincount(pair)})
    # Most authors wrote the same few numbers of texts.
    written, known, people = pl.col("written"), pl.col("known"), pl.col("len")
    counts = pairs.group_by(pl.all()).len().sort("story", -written, known)
    ahead = (people * known).cum_sum().over("story").cast(pl.Int64) - people
    return (
        counts.with_columns(loudest=known * written * (LOUDEST - ahead).clip(0, people))
        .group_by("story")
        .agg(
            pl.sum("loudest"),
            texts=(people * written).sum(),
            voices=(people * pl.when(known).then(written.sqrt()).otherwise(written)).sum().round(9),
        )
    )
