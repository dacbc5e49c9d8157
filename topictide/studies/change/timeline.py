"""The slots that a question covers, their sizes, and the periods and cycles that they fall in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from analytics.change.rhythm import Clock
from graphstore.schema.corpus import SLOT
from graphstore.schema.tables import TIME
from topictide.core.bundles import bundles
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.slots import LADDER, Calendar, ladder_width
from topictide.core.stores import Stores

DAY = 86_400
WORDS_IN_A_TWEET = 12
NGRAMS_IN_A_YEAR = 5_000
"""Stands in for the size of a slot of n-grams, which the catalog does not hold."""


@dataclass(frozen=True)
class Timeline:
    workspace: Stores
    slots: pl.DataFrame
    """Each `slot` with its `index` among all stored ones, its totals, and the `cost` of reading it, in tweets."""
    ngrams: bool

    @classmethod
    def of(
        cls, workspace: Stores, since: str | datetime | None = None, until: str | datetime | None = None
    ) -> Timeline:
        calendar, ngrams = workspace.calendar, workspace.catalog.fact("ngrams")
        if ngrams == "writing":
            log.warning(
                "Storing the n-grams has not finished. If it was interrupted, run that command again."
            )
        stored = pl.Series(
            list(workspace.slot_sizes() if ngrams or since or until else workspace.usual_sizes()), dtype=TIME
        )
        cost = pl.max_horizontal("tweets", pl.col("tokens") // WORDS_IN_A_TWEET)
        slots = (
            workspace.store.read(SLOT, columns=["slot", "tweets", "texts", "tokens"])
            .filter(pl.col("slot").is_in(stored.implode()))
            .with_columns(index=pl.int_range(pl.len()), cost=pl.lit(NGRAMS_IN_A_YEAR) if ngrams else cost)
        )
        if since:
            slots = slots.filter(pl.col("slot") >= calendar.slot(calendar.time(since)))
        if until:
            slots = slots.filter(pl.col("slot") < calendar.time(until))
        if slots.is_empty():
            raise TopictideError(
                "No slot lies in that range.\n`topictide status` shows the first and the last."
            )
        return cls(workspace, slots, bool(ngrams))

    def bundles(self, chosen: pl.Series | None = None) -> Iterator[list[datetime]]:
        slots = self.slots if chosen is None else self.slots.filter(pl.col("slot").is_in(chosen.implode()))
        return bundles(dict(slots.select("slot", "cost").iter_rows()))

    def periods(self, width: str | None, most: int) -> Calendar:
        """Return the calendar of this width, or of the finest that gives at most so many periods."""
        own, slots = self.workspace.calendar, self.slots["slot"]
        widths = LADDER[LADDER.index(own.width) :]
        if width is None:
            fitting = (each for each in widths if Calendar(each, own.tz).slots(slots).n_unique() <= most)
            return Calendar(next(fitting, widths[-1]), own.tz)
        if ladder_width(width) not in widths:
            raise TopictideError(
                f"A period of {width} is shorter than this workspace's slots of {own.width}.\n"
                f"Choose a longer one, or run `topictide rebuild --slot {width}`."
            )
        return Calendar(ladder_width(width), own.tz)

    def sample(
        self, periods: Calendar, budget: int, weight: str, rows: pl.DataFrame | None = None
    ) -> pl.Series:
        """Draw a systematic sample of slots from every period, which costs about `budget`.

        A slot's chance is proportional to a `weight` column: its own, or that of some `rows` with a `slot`.
        """
        weights = (self.slots if rows is None else rows).select("slot", weight=weight)
        slots = self.slots.join(weights, on="slot", maintain_order="left")
        if slots["cost"].sum() <= budget:
            return slots["slot"]
        slots = slots.with_columns(period=periods.slots(slots["slot"]))
        draws = (budget / slots["period"].n_unique() / pl.mean("cost")).floor().clip(1)
        reached = pl.col("weight").cum_sum() / pl.sum("weight") * draws + 0.5
        drawn = reached.floor() > reached.shift(fill_value=0.5).floor()
        return slots.filter((drawn | (pl.len() <= draws)).over("period"))["slot"]

    def clock(self) -> Clock | None:
        return clock_of(self.slots["slot"], self.workspace.calendar.tz)


def clock_of(times: pl.Series, tz: str) -> Clock | None:
    """Return the daily cycle of times that are hours apart or less, or the weekly cycle of days."""
    seconds = times.dt.convert_time_zone(tz).dt.replace_time_zone(None).dt.epoch("s")
    steps = seconds.diff().filter(seconds.diff() > 0)
    step = int(steps.quantile(0.25, "lower") or 0)
    if not step or DAY % step:
        return None
    return Clock(seconds.to_numpy() // step, 7 if step == DAY else DAY // step)
