"""The stories of a run, from its lineages and tweets."""

import numpy as np
import polars as pl

from analytics.stories.find import find_stories
from analytics.stories.membership import Members
from analytics.stories.settings import StorySettings
from analytics.stories.texts import renumbered
from analytics.stories.threads import follow
from graphstore.catalog.tables import RUNS
from graphstore.schema import stories
from graphstore.schema.stories import LINEAGE_PART_OF, STORY, TELLS
from graphstore.schema.tables import Table
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.topics.describing import UNRELATED
from topictide.topics.draft import Draft
from topictide.topics.stories.corpus import Corpus, read_corpus
from topictide.topics.stories.describing import describe_stories
from topictide.topics.stories.ids import story_ids

LEAST_PART = 0.25
"""A lineage is part of the story that holds most of its tweets, if that is at least this share."""


def build_stories(
    workspace: Stores, draft: Draft, settings: RunSettings, topics: pl.DataFrame, parts: pl.DataFrame
) -> dict[Table, pl.DataFrame]:
    """Return a run's STORY, TELLS and LINEAGE_PART_OF rows, given its TOPIC and PART_OF rows."""
    nothing: dict[Table, pl.DataFrame] = {table: table.empty() for table in stories.TABLES}
    related = parts.join(
        topics.filter(pl.col("label") != UNRELATED), left_on="topic", right_on="id", how="semi"
    )
    if related.is_empty():
        return nothing
    chained = related.select("topic", pl.col("lineage").cast(pl.Enum(related["lineage"].unique().sort())))
    corpus = read_corpus(workspace, draft, settings, chained)
    found = find_stories(corpus.texts, _lineage_of_texts(corpus), StorySettings(count=settings.stories))
    tweets = _with_stories(corpus.tweets, found.members)
    if (told := tweets.drop_nulls("story")).is_empty():
        return nothing
    shares = _lineage_shares(tweets)
    ids = story_ids(draft.run, told, shares.filter("part"), _earlier(workspace, draft.run, settings))
    main = shares.sort("part", "len", "lineage").group_by("story").agg(pl.last("lineage"))
    rows = describe_stories(workspace, corpus, told, ids, found.topicality).join(main, on="story", how="left")
    named, fit = pl.lit(ids).gather("story").alias("story"), pl.col("fit")
    return {
        STORY: STORY.conform(rows),
        TELLS: TELLS.conform(
            told.select(named, "time", "author", tweet="id", weight=(fit / (1 + fit)).round(3))
        ),
        LINEAGE_PART_OF: LINEAGE_PART_OF.conform(shares.filter("part").with_columns(named)),
    }


def _lineage_of_texts(corpus: Corpus) -> np.ndarray:
    first = corpus.tweets.filter(pl.col("text").is_first_distinct())
    return first["lineage"].to_physical().cast(pl.Int64).fill_null(-1).to_numpy()


def _with_stories(tweets: pl.DataFrame, texts: Members) -> pl.DataFrame:
    """Add each tweet's `fit` and `story`, which is numbered from 0 and null for none."""
    text = tweets["text"].to_numpy()
    own = Members(texts.story[text], texts.fit[text])
    members = follow(own, tweets["follows"].to_numpy(), tweets["retweet"].to_numpy())
    story = pl.Series(renumbered(members.story))
    return tweets.with_columns(story=pl.when(story >= 0).then(story), fit=members.fit)


def _lineage_shares(tweets: pl.DataFrame) -> pl.DataFrame:
    """Count the tweets that each `lineage` shares with each `story`, and say whether it is `part` of it."""
    size = pl.col("len")
    return (
        tweets.drop_nulls("lineage")
        .group_by("lineage", "story")
        .len()
        .with_columns(enough=size >= LEAST_PART * size.sum().over("lineage"))
        .drop_nulls("story")
        .sort("lineage", "len", "story")
        .with_columns(part=pl.col("enough") & pl.col("lineage").is_last_distinct())
    )


def _earlier(workspace: Stores, run: str, settings: RunSettings) -> pl.DataFrame:
    """Return the stories whose ids are to hold. New settings, or an erasure, start afresh."""
    recorded = [RunSettings.restore(row["settings"]) for row in workspace.catalog.rows(RUNS, run=run)]
    if recorded != [settings] or workspace.catalog.fact("erasing"):
        return TELLS.empty()
    return workspace.store.read(TELLS, run=run, columns=["tweet", "story"])
