"""Reading a run's stories and their tweets."""

from collections.abc import Collection, Sequence
from typing import Literal

import polars as pl

from graphstore.schema.stories import LINEAGE_PART_OF, STORY, TELLS
from topictide.core.cache import Cache
from topictide.core.digests import digest
from topictide.core.errors import check_choice
from topictide.core.runs import consistent, no_story, parse_id, run_name
from topictide.core.stores import Stores
from topictide.queries.topics import lineage_rows
from topictide.queries.tweets import ranked_tweets, with_tweets

StoryKind = Literal["event", "theme", "chatter", "campaign"]
MAIN_KINDS = ("event", "theme")


@consistent
def stories(
    workspace: Stores,
    *,
    run: str | None = None,
    kind: StoryKind | None = None,
    hidden: bool = False,
    limit: int | None = None,
) -> pl.DataFrame:
    """Return stories, the main ones first: events and themes, and then chatter and campaigns.

    `start` and `end` are the times of the first and last tweets, and `onset` is when the story took off.

    >>> workspace.stories(kind="event", limit=3).height
    3
    """
    if kind is not None:
        check_choice("kind", kind, StoryKind)
    rows = story_rows(workspace, run_name(workspace, run))
    rows = rows.filter(kind=kind) if kind else rows
    return (rows if hidden else rows.filter(~pl.col("hidden")))[:limit]


def story_rows(workspace: Stores, run: str) -> pl.DataFrame:
    """Return all of a run's stories, the main ones first."""
    rows = workspace.store.read(STORY, run=run).rename({"id": "story"})
    return rows.sort(pl.col("kind").is_in(MAIN_KINDS), "salience", "story", descending=[True, True, False])


def leading(stories: pl.DataFrame) -> pl.DataFrame:
    """Keep the events and themes. Chatter and campaigns stand in where there is nothing else."""
    main = pl.col("kind").is_in(MAIN_KINDS)
    return stories.filter(main | ~main.any())


def main_stories(workspace: Stores, run: str, limit: int) -> pl.DataFrame:
    """Return the main lineages of the leading stories, with each story's fields as `story_label` and so on."""
    rows = leading(story_rows(workspace, run).filter(~pl.col("hidden"))).head(limit)
    own = rows.select("lineage", "story", pl.exclude("lineage", "story").name.prefix("story_"))
    lineages = lineage_rows(workspace, run)
    joined = own.join(lineages, on="lineage", how="left", maintain_order="left")
    return joined.select(*lineages.columns, pl.exclude(lineages.columns))


def unassigned_share(workspace: Stores, run: str) -> float:
    """Return the share of the tweets that a run looked at which are in no story."""
    rows = workspace.store.read(STORY, run=run, columns=["share"])
    return max(1 - float(rows["share"].sum()), 0)


def story_row(workspace: Stores, id: str) -> pl.DataFrame:
    row = story_rows(workspace, run_name(workspace, parse_id(id)[0])).filter(story=id)
    if row.is_empty():
        raise no_story(id)
    return row


def story_lineages(workspace: Stores, id: str) -> pl.DataFrame:
    """Return the lineages that are part of a story, the largest first."""
    run = parse_id(id)[0]
    parts = workspace.store.read(LINEAGE_PART_OF, run=run, where={"story": [id]})
    rows = lineage_rows(workspace, run).join(parts, on="lineage", how="semi")
    return rows.sort("tweets", "lineage", descending=[True, False])


def tweet_stories(workspace: Stores, run: str, ids: Collection[str] | None = None) -> pl.DataFrame:
    """Return `slot`, `tweet`, `story`, `time`, `author` and `weight` for the tweets of all stories, or of some.

    `tweet` is the stored key. A tweet has at most one story.
    """
    rows = workspace.store.read(TELLS, run=run, where=None if ids is None else {"story": ids})
    return rows.select(workspace.calendar.slots(rows["time"]), pl.exclude("slot"))


def story_tweets(workspace: Stores, id: str, columns: Sequence[str] | None = None) -> pl.DataFrame:
    """Return the stored rows of a story's tweets, with `slot`, `id` and `weight`, the most typical first."""
    others = columns and ([name for name in columns if name not in ("slot", "id")] or ["time"])
    return with_tweets(workspace, ranked_tweets(workspace, id).select("slot", "tweet", "weight"), others)


def story_cache(workspace: Stores, run: str) -> Cache:
    return Cache(workspace, f"stories-{run}")


def stories_key(stories: pl.DataFrame) -> str:
    """Name what the cache keeps with some STORY rows. It then holds exactly while those are stored."""
    return digest(stories.drop("label", "hidden"))


def story_volumes(workspace: Stores, run: str) -> pl.DataFrame:
    """Count the `tweets` of each `story` in each `slot`."""
    cache = story_cache(workspace, run)
    if cache.folder.exists() and (
        kept := cache.find(stories_key(workspace.store.read(STORY, run=run)), ["volumes"])
    ):
        return kept["volumes"].collect()
    rows = workspace.store.read(TELLS, run=run, columns=["story", "time"])
    counts = rows.group_by(workspace.calendar.slots(rows["time"]), "story").agg(
        tweets=pl.len().cast(pl.Int64)
    )
    return counts.sort("slot", "story")
