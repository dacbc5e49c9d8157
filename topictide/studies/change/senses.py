"""An entity's senses: communities of its neighbours, and the share of its mentions that each has over time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.change.senses import find_senses
from graphstore.schema.tables import WORDS
from topictide.studies.change import passages
from topictide.studies.change.mentions import Mentions
from topictide.studies.change.sentiment import weighted_sentiment

NEIGHBOURHOOD = 200
SHOWN_WORDS, LABEL_WORDS = 10, 3


@dataclass(frozen=True)
class Senses:
    mentions: Mentions
    words: list[list[str]]
    """Each sense's words, the most used first."""
    chosen: NDArray[np.int64]
    """The sense of each passage, or −1."""

    @classmethod
    def of(cls, mentions: Mentions) -> Senses:
        """Find senses once, over all periods, so that each is the same sense throughout."""
        # A neighbour that is strong in one period only must still get in, or a brief sense would be missed.
        overall = (mentions.strengths * np.sqrt(mentions.sizes)[:, None]) ** 2
        columns = np.argsort(-overall.sum(axis=0), kind="stable")[
            : min(NEIGHBOURHOOD, overall.any(axis=0).sum())
        ]
        words = mentions.vocabulary.gather(columns)
        cells = passages.numbered(mentions.neighbours, words)
        holds = np.zeros((mentions.passages.height, len(words)), np.float32)
        holds[cells["row"].to_numpy(), cells["column"].to_numpy()] = 1
        members, chosen = find_senses(holds, mentions.passages["weight"].to_numpy())
        return cls(mentions, [words.gather(own).to_list() for own in members], chosen)

    @property
    def _named(self) -> pl.DataFrame:
        rows = [(at + 1, " ".join(own[:LABEL_WORDS]), own[:SHOWN_WORDS]) for at, own in enumerate(self.words)]
        return pl.DataFrame(rows, {"sense": pl.Int64, "label": pl.String, "words": WORDS}, orient="row")

    @property
    def _passages(self) -> pl.DataFrame:
        return self.mentions.passages.with_columns(sense=self.chosen + 1)

    def shares(self) -> pl.DataFrame:
        """Return each `sense`'s `share` of each `period`. What is left over has none of their words."""
        held = self._passages.group_by("period", "sense").agg(pl.sum("weight"))
        held = held.select(
            "period", "sense", share=(pl.col("weight") / pl.sum("weight").over("period")).round(6)
        )
        every = self.mentions.periods.select("period", "end").join(held, on="period", how="semi")
        every = every.join(self._named.drop("words"), how="cross")
        return every.join(held, on=["period", "sense"], how="left").fill_null(0).sort("period", "sense")

    def described(self) -> pl.DataFrame:
        totals = self._passages.group_by("sense").agg(pl.sum("weight"), sentiment=weighted_sentiment())
        totals = totals.select("sense", "sentiment", share=(pl.col("weight") / pl.sum("weight")).round(6))
        sizes = self.mentions.periods.select("period", size=self.mentions.sizes)
        # A period of very few mentions must not be the peak by chance.
        weighed = pl.col("share") * pl.col("size") / (pl.col("size") + 10)
        peaks = self.shares().join(sizes, on="period", maintain_order="left")
        peaks = peaks.group_by("sense").agg(peak=pl.col("period").get(weighed.arg_max()))
        found = self._named.join(totals, on="sense").join(peaks, on="sense").sort("sense")
        return found.select("sense", "label", "share", "peak", "sentiment", "words")
