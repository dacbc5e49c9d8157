"""The mentions of an entity, by period, with their sentiment."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from analytics.arrays import Floats
from analytics.change.contexts import strengths
from graphstore.schema.corpus import OCCURS
from topictide.core.slots import Calendar
from topictide.studies.change import passages
from topictide.studies.change.passages import Entity
from topictide.studies.change.sentiment import Scorer
from topictide.studies.change.timeline import Timeline

BUDGET = 200_000
"""About this many tweets are read, whatever the size of the workspace."""
KEPT = 24_000
FEWEST_KEPT = 200
"""Of each slot that is read."""
BACKGROUND, BACKGROUND_SLOTS = 80_000, 60
VOCABULARY = 3_000


@dataclass(frozen=True)
class Mentions:
    entity: Entity
    timeline: Timeline
    periods: pl.DataFrame
    """Each `period` with its `end`, its `mentions`, the `tweets` that hold them, and `per_million` words."""
    passages: pl.DataFrame
    """Scored passages, with their `period` and its place, `at`."""

    @classmethod
    def read(
        cls, timeline: Timeline, entity: Entity, calendar: Calendar, scorer: Scorer, *, exact: bool = False
    ) -> Mentions:
        slots, most = entity.occurs["slot"], None
        if not exact:
            if entity.counted:
                slots = timeline.sample(calendar, BUDGET, "count", entity.occurs)
            most = max(FEWEST_KEPT, KEPT // len(slots))
        kept, counts = [], []
        for rows in passages.texts(timeline, slots, of=entity):
            rows = passages.mentions(rows, entity)
            counts.append(rows.group_by("slot").agg(count=pl.sum("weight"), tweets=pl.n_unique("id")))
            rows = passages.distinct(rows, ngrams=timeline.ngrams)
            kept.append(passages.capped(rows, most) if most else rows)
        if (found := pl.concat(kept)).is_empty() and not entity.counted:
            raise passages.unknown(entity.name)
        occurs = entity.occurs if entity.counted else pl.concat(counts)
        periods = (
            timeline.slots.select("slot", "tokens")
            .join(occurs, on="slot", how="left", maintain_order="left")
            .group_by(period=calendar.slots(timeline.slots["slot"]), maintain_order=True)
            .agg(
                mentions=pl.sum("count").round().cast(pl.Int64),
                tweets=pl.sum("tweets").cast(pl.Int64) * (not timeline.ngrams),
                per_million=(1e6 * pl.sum("count") / pl.sum("tokens").clip(1)).round(6),
            )
        )
        period = calendar.slots(found["slot"])
        found = found.with_columns(period=period, at=periods["period"].search_sorted(period))
        periods = periods.insert_column(1, calendar.ends(periods["period"]))
        return cls(entity, timeline, periods, scorer.score(found, entity.words))

    @cached_property
    def neighbours(self) -> pl.DataFrame:
        return passages.neighbours(self.passages.select("at", "weight", "words"), self.entity.words)

    @cached_property
    def sizes(self) -> Floats:
        """The weight of the passages of each period."""
        return passages.counted(self.passages.with_columns(column=0), "at", (self.periods.height, 1))[:, 0]

    def counts(self, vocabulary: pl.Series) -> Floats:
        """Return periods × words: the passages that hold each."""
        cells = passages.numbered(self.neighbours, vocabulary)
        return passages.counted(cells, "at", (self.periods.height, len(vocabulary)))

    @cached_property
    def vocabulary(self) -> pl.Series:
        return passages.commonest(self.neighbours, VOCABULARY)

    @cached_property
    def strengths(self) -> Floats:
        """Periods × vocabulary: how strong a neighbour each word is."""
        return strengths(self.counts(self.vocabulary), self._background(self.vocabulary))

    def _background(self, vocabulary: pl.Series) -> Floats:
        """Return each word's share of all words, in some slots from across the whole time."""
        slots = self.timeline.slots["slot"]
        step = max(len(slots) // BACKGROUND_SLOTS, int(self.timeline.slots["cost"].sum()) // BACKGROUND) + 1
        slots = slots.gather_every(step)
        rows = self.timeline.workspace.store.read(OCCURS, slots=slots.to_list(), columns=["word", "count"])
        cells = passages.numbered(rows, vocabulary).with_columns(row=0)
        return passages.counted(cells, "row", (1, len(vocabulary)), "count")[0] / max(rows["count"].sum(), 1)
