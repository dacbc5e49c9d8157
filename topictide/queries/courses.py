"""What a river shows: which stories or lineages, their volume over time, and where they split and merge."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

import polars as pl

from graphstore.schema.topics import BECOMES
from topictide.core.errors import TopictideError
from topictide.core.stores import Stores
from topictide.queries.stories import story_rows, story_volumes
from topictide.queries.topics import lineage_rows, topic_rows

JUNCTIONS, SECOND_WEIGHT = 2, 0.45
"""A lineage is drawn with its strongest source and heir, and with the next if that has this weight."""


@dataclass(frozen=True)
class RunTables:
    """The tables of a run that are small enough to keep in memory."""

    topics: pl.DataFrame
    lineages: pl.DataFrame
    """The main ones first. `place` counts from 0."""
    transitions: pl.DataFrame
    """With the `slot`, `lineage` and `tweets` of both ends, as `source_slot` and so on."""
    stories: pl.DataFrame
    """The main ones first. `place` counts from 0."""
    story_sizes: pl.DataFrame
    """The `tweets` of each `story` in each `slot`."""

    @classmethod
    def read(cls, workspace: Stores, run: str) -> RunTables:
        topics, transitions = topic_rows(workspace, run), workspace.store.read(BECOMES, run=run)
        for end in ("source", "target"):
            ends = topics.select(
                pl.col("topic").alias(end), pl.col("slot", "lineage", "tweets").name.prefix(f"{end}_")
            )
            transitions = transitions.join(ends, on=end, maintain_order="left")
        lineages, stories = (
            rows(workspace, run).with_row_index("place") for rows in (lineage_rows, story_rows)
        )
        return cls(topics, lineages, transitions, stories, story_volumes(workspace, run))

    @cached_property
    def places(self) -> dict[str, int]:
        return dict(self.lineages.select("lineage", "place").iter_rows())

    def shown(self, rows: pl.DataFrame, column: str = "lineage") -> pl.DataFrame:
        """Keep the rows whose lineage is not hidden."""
        return rows.filter(~pl.col(column).is_in(self.lineages.filter("hidden")["lineage"].implode()))

    def topic(self, id: str) -> pl.DataFrame:
        return _one(self.topics.filter(topic=id), "topic", id)

    def lineage(self, id: str) -> pl.DataFrame:
        return _one(self.lineages.filter(lineage=id), "lineage", id)

    def story(self, id: str) -> pl.DataFrame:
        return _one(self.stories.filter(story=id), "story", id)

    def without_mentions(self) -> RunTables:
        """Leave the names of accounts out of labels and words."""
        words = pl.col("words").list.eval(pl.element().filter(~pl.element().str.starts_with("@")))
        label = pl.col("label").str.replace_all(r"(^| · | )@\S+", "").str.strip_chars(" ·")
        label = pl.when(label == "").then(words.list.head(3).list.join(" · ")).otherwise(label).alias("label")
        label = label.replace("", "(mentions only)")
        return replace(
            self,
            topics=self.topics.with_columns(words, label),
            lineages=self.lineages.with_columns(words, label),
            stories=self.stories.with_columns(words, label),
        )

    def main_stories(self, start: datetime, end: datetime) -> pl.DataFrame:
        """Rank the stories of a range of time, each by the salience of the part that is `in_view`."""
        inside = self.story_sizes.filter(pl.col("slot").is_between(start, end, closed="left"))
        shares = inside.group_by("story").agg(in_view=pl.sum("tweets"))
        weight = pl.col("salience") * (pl.col("in_view") / pl.col("tweets"))
        rows = self.stories.filter(~pl.col("hidden")).join(shares, on="story", maintain_order="left")
        return rows.sort(weight, descending=True, maintain_order=True)

    def story_river(self, stories: pl.DataFrame, volume: pl.DataFrame) -> River:
        """Gather some rows of `stories`, in the slots of `volume`."""
        within = pl.col("slot").is_between(volume["slot"][0], volume["slot"][-1])
        sizes = self.story_sizes.filter(pl.col("story").is_in(stories["story"].to_list()), within)
        return River("story", stories, sizes, pl.DataFrame(), volume)

    def junctions(self, lineages: Sequence[str], *, both: bool = True) -> pl.DataFrame:
        """Return the transitions at which these lineages branch from others or flow into them.

        Unless `both`, the lineage at the other end may be any.
        """
        among = pl.col("source_lineage", "target_lineage").is_in(lineages)
        links = self.transitions.filter(
            pl.all_horizontal(among) if both else pl.any_horizontal(among),
            pl.col("source_lineage") != pl.col("target_lineage"),
        )
        links = links.join(self.lineages.select("start", target_lineage="lineage"), on="target_lineage")
        links = links.join(self.lineages.select("end", source_lineage="lineage"), on="source_lineage")
        links = links.sort("weight", "source", "target", descending=[True, False, False])
        most = pl.when(pl.col("weight") >= SECOND_WEIGHT).then(JUNCTIONS).otherwise(1)
        sides = [
            links.filter(pl.col(f"{end}_slot") == pl.col(limit))
            .filter(pl.int_range(pl.len()).over(f"{end}_lineage") < most)
            .with_columns(kind=pl.lit(kind))
            for end, limit, kind in (("target", "start", "split"), ("source", "end", "merge"))
        ]
        pair = ["source_lineage", "target_lineage"]
        return pl.concat(sides).unique(pair, keep="first", maintain_order=True).drop("start", "end")

    def river(self, lineages: pl.DataFrame, volume: pl.DataFrame) -> River:
        """Gather some rows of `lineages`, in the slots of `volume`."""
        ids, within = lineages["lineage"].to_list(), (volume["slot"][0], volume["slot"][-1])
        topics = self.topics.filter(pl.col("lineage").is_in(ids), pl.col("slot").is_between(*within))
        junctions = self.junctions(ids).filter(
            pl.col("source_slot") >= within[0], pl.col("target_slot") <= within[1]
        )
        return River(
            "lineage", lineages, topics.select("slot", "lineage", "topic", "tweets"), junctions, volume
        )


@dataclass(frozen=True)
class River:
    of: Literal["story", "lineage"]
    """What a ribbon stands for, and the column of its id."""
    ribbons: pl.DataFrame
    sizes: pl.DataFrame
    """Each ribbon's `tweets` in each `slot`."""
    junctions: pl.DataFrame
    volume: pl.DataFrame
    """The `slot`, `end` and `tweets` of each slot in view."""


def slots_between(volume: pl.DataFrame, since: datetime | None, until: datetime | None) -> pl.DataFrame:
    """Return the rows of `volume` that reach into a range."""
    volume = volume.filter(pl.col("end") > since) if since else volume
    return volume.filter(pl.col("slot") < until) if until else volume


def _one(rows: pl.DataFrame, kind: str, id: str) -> pl.DataFrame:
    if rows.is_empty():
        raise TopictideError(f"There is no {kind} {id}.\nA new analysis may have given it another id.")
    return rows
