"""Stories as rows of the graph: their spans, counts, kinds, salience and labels."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from analytics.stories.traits import LOUDEST, Authorship, describe, kinds, salience
from graphstore.schema.stories import STORY
from topictide.core.stores import Stores
from topictide.queries.authors.profiles import marked_authors
from topictide.queries.stories import MAIN_KINDS
from topictide.topics.stories.corpus import Corpus
from topictide.topics.stories.naming import name_stories

SHOWN_WORDS = 10
ONSET = 0.05
"""A story's onset is its first tweet in the first slot that reaches this share of its busiest."""


def describe_stories(
    workspace: Stores, corpus: Corpus, told: pl.DataFrame, ids: pl.Series, topicality: np.ndarray
) -> pl.DataFrame:
    """Return the STORY rows but for `lineage` and the edits, given the tweets with a `story` number and a `fit`."""
    distinct = told.unique(["story", "wording"], keep="first", maintain_order=True)
    sources = told.filter(pl.col("follows") < 0)
    story = np.full(corpus.texts.words.shape[0], -1)
    story[sources["text"].to_numpy()] = sources["story"].to_numpy()
    traits = describe(corpus.texts, story, len(ids), topicality)
    marked = marked_authors(workspace).implode()
    rows = (
        _counts(told, marked).join(_voices(distinct), on="story").join(_peaks(told), on="story").sort("story")
    )
    everything = corpus.tweets.with_columns(story=0)
    whole = _counts(everything, marked).join(
        _voices(everything.filter(pl.col("wording").is_first_distinct())), on="story"
    )
    rows = rows.with_columns(
        id=ids,
        share=(pl.col("tweets") / corpus.tweets.height).round(9),
        kind=pl.Series(kinds(traits, _authorship(rows), _authorship(whole))),
        salience=salience(traits, rows["voices"].to_numpy()).round(6),
    )
    rows = rows.sort(pl.col("kind").is_in(MAIN_KINDS), "salience", "id", descending=[True, True, False])
    values = _word_values(traits.values, rows["story"], corpus.vocabulary)
    places = rows.select("story").with_row_index("place")
    rows = rows.hstack(
        name_stories(
            workspace, told.join(places, on="story", maintain_order="left"), values, rows["kind"].to_list()
        )
    )
    words = pl.Series([list(own)[:SHOWN_WORDS] for own in values], dtype=STORY.columns["words"])
    return rows.with_columns(words=words)


def _word_values(worth: csr_array, stories: pl.Series, vocabulary: pl.Series) -> list[dict[str, float]]:
    """Return what each word adds to a phrase for each of some stories, the best first."""
    spelled, values = vocabulary.gather(worth.indices).to_list(), np.sqrt(worth.data)
    rows = (range(*worth.indptr[story : story + 2]) for story in stories)
    return [
        {spelled[at]: float(values[at]) for at in sorted(row, key=lambda at: -values[at])} for row in rows
    ]


def _authorship(rows: pl.DataFrame) -> Authorship:
    shares = rows.select(
        "texts",
        loudest=pl.col("loudest") / pl.col("texts"),
        automated=pl.col("automated") / pl.col("tweets"),
        distinct=pl.col("texts") / pl.col("originals").clip(1),
    )
    return Authorship(**{column.name: column.cast(pl.Float64).to_numpy() for column in shares})


def _counts(told: pl.DataFrame, marked: pl.Series) -> pl.DataFrame:
    return told.group_by("story").agg(
        start=pl.min("time"),
        end=pl.max("time"),
        tweets=pl.len(),
        originals=(~pl.col("retweet")).sum(),
        authors=pl.col("author").drop_nulls().n_unique(),
        automated=pl.col("author").is_in(marked).sum(),
    )


def _voices(distinct: pl.DataFrame) -> pl.DataFrame:
    """Count the distinct `texts`, the people who wrote them, and the texts of the loudest few.

    An author of n texts counts as √n `voices`. A text with no known author counts as another person's.
    """
    written, known = pl.col("len"), pl.col("author").is_not_null()
    return (
        distinct.group_by("story", "author")
        .len()
        .group_by("story")
        .agg(
            texts=written.sum(),
            voices=pl.when(known).then(written.sqrt()).otherwise(written).sort().sum(),
            loudest=written.filter(known).top_k(LOUDEST).sum(),
        )
    )


def _peaks(told: pl.DataFrame) -> pl.DataFrame:
    slots = told.group_by("story", "slot", maintain_order=True).agg(
        pl.len(), first=pl.first("time"), middle=pl.col("time").get(pl.len() // 2)
    )
    size = pl.col("len")
    return slots.group_by("story").agg(
        peak=pl.col("middle").get(size.arg_max()),
        onset=pl.col("first").filter(size >= ONSET * size.max()).first(),
    )
