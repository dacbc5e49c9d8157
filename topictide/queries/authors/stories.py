"""What a run says of authors: their stories and their camps. Hidden stories do not count."""

import polars as pl

from graphstore.schema.stories import STORY, TELLS
from topictide.core.runs import DEFAULT_RUN, optional_run, parse_id
from topictide.core.stores import Stores
from topictide.queries.camps import author_camps

FEW = 1_000
"""Up to this many authors are looked up. For more, it is quicker to read all."""


def with_run_columns(
    workspace: Stores, authors: pl.DataFrame, run: str | None, story: str | None = None
) -> pl.DataFrame:
    """Add each author's number of `stories` and their `camp`. Both are null until something has been analysed."""
    if not (run := optional_run(workspace, run or (story and parse_id(story)[0]))):
        return authors.with_columns(stories=pl.lit(None, pl.Int64), camp=pl.lit(None, pl.String))
    where = {"author": authors["author"].to_list()} if authors.height <= FEW else None
    in_story = workspace.store.read(TELLS, run=run, columns=["author", "story"], where=where).unique()
    counts = in_story.join(_shown(workspace, run), on="story", how="semi").group_by("author").len("stories")
    for more in (counts, author_camps(workspace, run).select("author", "camp")):
        authors = authors.join(more, on="author", how="left", maintain_order="left")
    return authors.with_columns(pl.col("stories").fill_null(0).cast(pl.Int64))


def author_stories(workspace: Stores, author: str, run: str | None) -> pl.DataFrame:
    """Return an author's stories, with their `tweets` in each and the `first` and `last` of those."""
    run = optional_run(workspace, run) or DEFAULT_RUN  # which has no rows yet
    in_story = workspace.store.read(TELLS, run=run, columns=["story", "time"], where={"author": [author]})
    counts = in_story.group_by("story").agg(tweets=pl.len(), first=pl.min("time"), last=pl.max("time"))
    return _shown(workspace, run).join(counts, on="story").sort("tweets", "story", descending=[True, False])


def _shown(workspace: Stores, run: str) -> pl.DataFrame:
    stories = workspace.store.read(STORY, run=run, columns=["id", "label", "kind", "hidden"])
    return stories.filter(~pl.col("hidden")).select(pl.col("id").alias("story"), "label", "kind")
