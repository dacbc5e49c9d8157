"""The user's names, hidings and merges, applied to stories."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache

import polars as pl

from graphstore.schema.edits import EDIT
from graphstore.schema.tables import Table
from graphstore.schema.topics import LINEAGE
from topictide.core.stores import Stores
from topictide.topics.anchors import Grouping
from topictide.topics.placing import Placement, place, recorded_edits


def place_edits(workspace: Stores, read: Callable[[], pl.LazyFrame]) -> Placement:
    """Match the edits of stories to a run's, given a way to `read` each `tweet` with its `story` and `time`."""
    tells = cache(read)

    def holders(tweets: pl.DataFrame) -> pl.DataFrame:
        return (
            tells()
            .filter(pl.col("tweet").is_in(tweets["id"].implode()))
            .select("tweet", group="story")
            .collect()
        )

    def sizes(first: datetime, last: datetime) -> dict[str, int]:
        return dict(
            tells().filter(pl.col("time").is_between(first, last)).group_by("story").len().collect().rows()
        )

    return place(workspace, "story", Grouping(holders, sizes))


def with_lineage_names(
    workspace: Stores, stories: pl.DataFrame, lineages: Mapping[Table, pl.DataFrame]
) -> pl.DataFrame:
    """Label each story by its `phrase`, or by the user's name for a lineage that is most of it."""
    namings = [edit["id"] for edit in recorded_edits(workspace) if edit["kind"] == "label"]
    targets = lineages[EDIT].filter(pl.col("id").is_in(namings)).select(id="target")
    named = (
        lineages[LINEAGE].join(targets, on="id", how="semi").select(lineage="id", name="label", size="tweets")
    )
    alike = (pl.col("size") / pl.col("tweets")).is_between(1 / 2, 2)
    return (
        stories.cast({"lineage": pl.String})
        .join(named, on="lineage", how="left", maintain_order="left")
        .with_columns(label=pl.when(alike).then("name").otherwise("phrase"))
    )
