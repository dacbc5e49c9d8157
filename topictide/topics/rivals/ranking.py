"""Choosing and ranking rivals among the topics that resemble each other."""

from statistics import NormalDist

import polars as pl

from graphstore.schema.rivals import RIVALS

CHANCE = 0.002
"""How often a run without rivals may report some, by the normal approximation."""
LEAST_SEPARATION = 0.5
FEWEST_EXPECTED = 4.0
"""Below this many crossings by chance, their absence proves nothing."""
HALF_BREADTH = 30
"""The voices on the smaller side that earn half the credit for size."""
DENIAL_WORTH = 3.0


def least_z(tests: int) -> float:
    """Return the z that chance reaches too seldom in so many tests."""
    return -NormalDist().inv_cdf(CHANCE / max(tests, 1))


def breadth(voices: pl.Expr) -> pl.Expr:
    return voices / (voices + HALF_BREADTH)


def rank_rivals(alike: pl.DataFrame, topics: pl.DataFrame) -> pl.DataFrame:
    """Return a run's RIVALS rows, given its RESEMBLES rows and its topics with their `lineage`.

    The evidence of two lineages is summed over the slots in which they meet, as in a Mantel–Haenszel test.
    """
    sides = topics.select(
        "lineage",
        "texts",
        "denying",
        topic="id",
        voices=pl.min_horizontal("texts", "authors"),
        seniority=pl.struct(
            start=pl.min("slot").over("lineage"),
            denial=(pl.sum("denying") / pl.sum("texts")).over("lineage"),
            id="lineage",
        ).rank("dense"),
    )
    both_ways = pl.concat([alike, alike.with_columns(topic="other", other="topic")]).rename(
        {"other": "rival"}
    )
    pairs = (
        both_ways.join(sides, on="topic")
        .join(sides.rename({"topic": "rival"}), on="rival", suffix="_rival")
        .filter(pl.col("seniority") < pl.col("seniority_rival"))
        .sort("topic", "rival")
    )
    lineages = ["lineage", "lineage_rival"]

    def total(column: str | pl.Expr) -> pl.Expr:
        return (pl.col(column) if isinstance(column, str) else column).sum().over(lineages)

    voices = pl.min_horizontal("voices", "voices_rival")
    pooled = pairs.with_columns(
        *map(total, ("returning", "crossed", "expected", "variance", "repeating")),
        subject=total(pl.col("overlap") * voices) / total(voices),
        voices=voices,
        denial=total("denying") / total("texts"),
        rival_denial=total("denying_rival") / total("texts_rival"),
    )
    shortfall, spread = pl.col("expected") - pl.col("crossed"), pl.col("variance").sqrt()
    tested = pooled.filter(pl.col("expected") >= FEWEST_EXPECTED, spread > 0)
    passed = tested.with_columns(separation=shortfall / pl.col("expected"), z=shortfall / spread).filter(
        pl.col("separation") >= LEAST_SEPARATION, pl.col("z") >= least_z(tested.n_unique(lineages))
    )
    own_words = pl.col("returning") / (pl.col("returning") + pl.col("repeating"))
    contrast = (DENIAL_WORTH * (pl.col("denial") - pl.col("rival_denial")).abs()).clip(0, 1)
    score = (
        (shortfall - spread)
        / pl.col("expected")
        * pl.col("subject").sqrt()
        * breadth(pl.col("voices"))
        * own_words
        * (1 + contrast)
        / 2
    )
    return RIVALS.conform(passed.with_columns(score=score).with_columns(pl.col(pl.Float64).round(6)))
