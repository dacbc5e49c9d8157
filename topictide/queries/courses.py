"""What a river shows: which lineages, their volume over time, and where they split and merge."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import polars as pl

from graphstore.schema.topics import BECOMES
from topictide.core.errors import TopictideError
from topictide.core.stores import Stores
from topictide.queries.topics import lineage_rows, topic_rows

LINEAGES = 18
LARGE_EVERY = 5
"""The nth largest lineage ranks no lower than n times this, so that steady talk is in the river too."""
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

    @classmethod
    def read(cls, workspace: Stores, run: str) -> RunTables:
        topics, transitions = topic_rows(workspace, run), workspace.store.read(BECOMES, run=run)
        for end in ("source", "target"):
            ends = topics.select(
                pl.col("topic").alias(end), pl.col("slot", "lineage", "tweets").name.prefix(f"{end}_")
            )
            transitions = transitions.join(ends, on=end, maintain_order="left")
        return cls(topics, lineage_rows(workspace, run).with_row_index("place"), transitions)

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
        )

    def main_lineages(self, start: datetime, end: datetime) -> pl.DataFrame:
        """Rank the lineages of a range of time, each by the salience of the part that lies inside."""
        inside = self.topics.filter(pl.col("slot").is_between(start, end, closed="left"))
        shares = inside.group_by("lineage").agg(in_view=pl.sum("tweets"), said=pl.sum("texts"))
        weight = pl.col("salience") * pl.col("in_view") / pl.col("tweets")
        rows = self.lineages.filter(~pl.col("hidden")).join(shares, on="lineage", maintain_order="left")
        salient, large = (each.rank("ordinal", descending=True) for each in (weight, pl.col("said")))
        return rows.sort(pl.min_horizontal(salient, large * LARGE_EVERY), salient)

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
        return River(lineages, topics.select("slot", "lineage", "topic", "tweets"), junctions, volume)


@dataclass(frozen=True)
class River:
    lineages: pl.DataFrame
    topics: pl.DataFrame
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
