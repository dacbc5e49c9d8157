"""Giving many tweets their stories. The last run's table is kept in memory, for the next question."""

from weakref import WeakKeyDictionary

import polars as pl

from graphstore.schema.stories import TELLS
from graphstore.store import GraphStore
from topictide.core.stores import Stores

_HELD: WeakKeyDictionary[GraphStore, tuple[tuple[str, int], pl.DataFrame]] = WeakKeyDictionary()


def with_story(workspace: Stores, run: str, tweets: pl.DataFrame) -> pl.DataFrame:
    """Add the `story` of each tweet's `id`, as an Enum of the run's stories, or null."""
    store = workspace.store
    version, known = (run, store.stamp()), _HELD.get(store)
    if not known or known[0] != version:
        rows = store.read(TELLS, run=run, columns=["tweet", "story"])
        story = pl.col("story").cast(pl.Enum(rows["story"].unique().sort()))
        # 64 bits tell tweets apart, and are several times quicker to join than their ids.
        known = _HELD[store] = version, rows.select(story, key=pl.col("tweet").hash())
    found = tweets.select(key=pl.col("id").hash()).join(known[1], on="key", how="left", maintain_order="left")
    return tweets.with_columns(found["story"])
