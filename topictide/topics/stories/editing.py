"""The user's names, hidings and merges, applied to stories."""

from datetime import datetime

import polars as pl

from topictide.core.stores import Stores
from topictide.topics.anchors import Grouping
from topictide.topics.placing import Placement, place


def place_edits(workspace: Stores, tells: pl.DataFrame) -> Placement:
    """Match the edits of stories to a run's, given each `tweet` with its `story` and `time`."""

    def holders(tweets: pl.DataFrame) -> pl.DataFrame:
        return tells.filter(pl.col("tweet").is_in(tweets["id"].implode())).select("tweet", group="story")

    def sizes(first: datetime, last: datetime) -> dict[str, int]:
        return dict(tells.filter(pl.col("time").is_between(first, last))["story"].value_counts().iter_rows())

    return place(workspace, "story", Grouping(holders, sizes))
