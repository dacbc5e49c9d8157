"""Naming the emotion that some texts show more than the corpus does."""

import polars as pl

from topictide.core.stores import Stores
from topictide.studies.change import passages
from topictide.studies.change.sentiment import Scorer
from topictide.studies.change.timeline import Timeline

FEWEST_TEXTS = 4
LEAST_RATIO = 2
LARGEST_P = 0.001
BASELINE_TWEETS, BASELINE_TEXTS, BASELINE_PERIODS = 100_000, 30_000, 12
"""A large corpus's baseline comes from about so many tweets, and texts of those, across so many periods."""


def baseline(workspace: Stores, scorer: Scorer) -> pl.DataFrame:
    """Return the `rate` at which the corpus's distinct texts in each `lang` show each `emotion`."""
    timeline = Timeline.of(workspace)
    slots = timeline.sample(timeline.periods(None, BASELINE_PERIODS), BASELINE_TWEETS, "cost")
    texts = passages.read(timeline, slots)
    counts = tally(scorer.score(texts.sort(passages.DRAW).head(BASELINE_TEXTS)), [])
    totals = counts.filter(pl.col("emotion").is_null()).select("lang", total="texts")
    emotions = scorer.entries.select(emotion=pl.col("emotions").explode().drop_nulls().unique())
    # One more text of each emotion keeps a rate above zero where the sample happens to have none.
    return (
        totals.join(emotions, how="cross")
        .join(counts, on=["lang", "emotion"], how="left")
        .select("lang", "emotion", rate=(pl.col("texts").fill_null(0) + 1) / (pl.col("total") + 2))
    )


def tally(scored: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Count distinct `texts` by some keys, `lang` and `emotion`. Rows without an emotion count all texts."""
    covered = scored.filter("covered").select(*keys, pl.col("lang").fill_null(""), emotion="emotions")
    felt = covered.explode("emotion").drop_nulls("emotion")
    rows = pl.concat([covered.with_columns(emotion=pl.lit(None, pl.String)), felt])
    return rows.group_by(pl.all()).len("texts")


def standing_out(counts: pl.DataFrame, keys: list[str], rates: pl.DataFrame) -> pl.DataFrame:
    """Return the keys for which an `emotion` stands out in a tally, by a one-sided binomial test.

    Of several, it is the one with the most texts beyond those expected.
    """
    from scipy.special import bdtrc

    texts = pl.col("texts").cast(pl.Int64)
    expected = (
        counts.filter(pl.col("emotion").is_null())
        .select(*keys, "lang", "texts")
        .join(rates, on="lang")
        .group_by(*keys, "emotion")
        .agg(total=texts.sum(), expected=(texts * pl.col("rate")).sum().round(6))
    )
    observed = counts.join(rates, on=["lang", "emotion"]).group_by(*keys, "emotion").agg(texts.sum())
    rows = observed.join(expected, on=[*keys, "emotion"])
    seen, total, mean = (rows[name].to_numpy() for name in ("texts", "total", "expected"))
    clear = (
        (seen >= FEWEST_TEXTS)
        & (seen >= LEAST_RATIO * mean)
        & (bdtrc(seen - 1, total, mean / total) < LARGEST_P)
    )
    ranked = rows.filter(clear).sort(pl.col("expected") - texts, "emotion")
    return ranked.unique(keys, keep="first").select(*keys, "emotion")
