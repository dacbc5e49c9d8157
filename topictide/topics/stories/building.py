"""The stories of a run, from its lineages and tweets."""

from functools import partial

import polars as pl

from analytics.stories.find import find_stories
from analytics.stories.settings import StorySettings
from graphstore.catalog.tables import RUNS
from graphstore.schema import stories
from graphstore.schema.edits import EDIT
from graphstore.schema.spread import FITS_STORY, STORY_FIT
from graphstore.schema.stories import LINEAGE_PART_OF, STORY, TELLS
from graphstore.schema.tables import Table
from graphstore.schema.topics import PART_OF, TOPIC
from topictide.core.runs import find_run
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.topics.draft import Draft
from topictide.topics.stories.corpus import read_corpus
from topictide.topics.stories.describing import describe_stories
from topictide.topics.stories.editing import place_edits, with_lineage_names
from topictide.topics.stories.ids import story_ids

LEAST_PART = 0.25
"""A lineage is part of the story that holds most of its tweets, if that is at least this share."""


Rows = dict[Table, pl.DataFrame]


def build_stories(
    workspace: Stores, draft: Draft, settings: RunSettings, topics: pl.DataFrame, lineages: Rows
) -> Rows:
    """Return a run's STORY, TELLS and LINEAGE_PART_OF rows as the user has edited them, and all its EDIT rows.

    `topics` are its TOPIC rows, and `lineages` is what `edited_lineages` returned.
    """
    nothing: Rows = {table: table.empty() for table in (*stories.TABLES, STORY_FIT, FITS_STORY)}
    if not (corpus := read_corpus(workspace, draft, settings, topics, lineages[PART_OF])):
        return nothing
    found = find_stories(corpus.texts, corpus.seeds, StorySettings(count=settings.stories))
    tweets = corpus.with_stories(found.members)
    if not tweets["story"].count():
        return nothing
    earlier = _earlier(workspace, draft.run, settings)
    ids = story_ids(draft.run, tweets.drop_nulls("story"), _lineage_shares(tweets).filter("part"), earlier)
    placement = place_edits(workspace, _tells(tweets, ids))
    becomes = ids.replace(placement.merges)
    ids = becomes.unique().sort()
    tweets = tweets.with_columns(story=ids.search_sorted(becomes).cast(pl.Int64).gather(tweets["story"]))
    shares = _lineage_shares(tweets)
    main = shares.sort("part", "len", "lineage").group_by("story").agg(pl.last("lineage"))
    rows = describe_stories(workspace, corpus, tweets.drop_nulls("story"), ids, found.topicality)
    rows = rows.join(main, on="story", how="left").with_columns(
        merged=pl.col("id").is_in(list(placement.merges.values()))
    )
    rows = STORY.conform(placement.applied(with_lineage_names(workspace, rows, lineages)))
    # An epidemic that was fitted to a story holds only while the stories do.
    same = workspace.store.read(STORY, run=draft.run, columns=["id", "tweets"]).equals(rows["id", "tweets"])
    return ({} if same else nothing) | {
        STORY: rows,
        TELLS: TELLS.conform(_tells(tweets, ids)),
        LINEAGE_PART_OF: LINEAGE_PART_OF.conform(
            shares.filter("part").with_columns(story=pl.lit(ids).gather("story"))
        ),
        EDIT: EDIT.conform(pl.concat([lineages[EDIT], placement.rows])),
    }


def edited_stories(workspace: Stores, run: str, lineages: Rows) -> Rows:
    """Return the rows of a published run's stories that change with the edits, as `build_stories` would make them.

    Names and hidings are only applied again. A merge changes counts, kinds and labels, so then all is rebuilt.
    """
    read = partial(workspace.store.read, run=run)
    rows, placement = read(STORY), place_edits(workspace, read(TELLS, columns=["tweet", "story", "time"]))
    if placement.merges or rows["merged"].any() or not read(PART_OF).equals(lineages[PART_OF]):
        topics, settings = read(TOPIC), RunSettings.restore(find_run(workspace, run)["settings"])
        draft = Draft(run, topics["slot"].unique().sort().to_list(), frozenset())
        return build_stories(workspace, draft, settings, topics, lineages)
    return {
        STORY: STORY.conform(placement.applied(with_lineage_names(workspace, rows, lineages))),
        EDIT: EDIT.conform(pl.concat([lineages[EDIT], placement.rows])),
    }


def _tells(tweets: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    weight = (pl.col("fit") / (1 + pl.col("fit"))).round(3)
    return tweets.drop_nulls("story").select(
        "time", "author", tweet="id", story=pl.lit(ids).gather("story"), weight=weight
    )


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
    # The parts of a merged story are found apart again, and take their own ids before the merge is applied.
    found = workspace.store.read(STORY, run=run, columns=["id", "merged"]).filter(~pl.col("merged"))["id"]
    tells = workspace.store.read(TELLS, run=run, columns=["tweet", "story"])
    return tells.filter(pl.col("story").is_in(found.implode()))
