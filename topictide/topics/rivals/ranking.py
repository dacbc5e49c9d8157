"""Choosing and ranking rivals: topics that resemble each other, and are held by different camps."""

from statistics import NormalDist

import polars as pl

from graphstore.schema.rivals import RIVALS

CHANCE = 0.002
"""How often a run without rivals may report some, by the normal approximation."""
LEAST_SEPARATION = 0.5
FEWEST_EXPECTED = 4.0
"""Below this many crossings by chance, their absence proves nothing."""
HALF_BREADTH = 30
"""The authors or texts on the smaller side that earn half the credit for size."""
DENIAL_WORTH = 3.0
LINEAGES = ["lineage", "lineage_rival"]


def least_z(tests: int) -> float:
    """Return the z that chance reaches too seldom in so many tests."""
    return -NormalDist().inv_cdf(CHANCE / max(tests, 1))


def breadth(size: pl.Expr) -> pl.Expr:
    return size / (size + HALF_BREADTH)


def rank_rivals(alike: pl.DataFrame, topics: pl.DataFrame, held: pl.DataFrame) -> pl.DataFrame:
    """Return a run's RIVALS rows, given its RESEMBLES rows and its topics with their `lineage`.

    `held` counts the `members` of each `camp`, with its `division`, in each `topic`. The evidence of two lineages
    is summed over the slots in which they meet, as in a Mantel–Haenszel test.
    """
    sides = topics.select(
        "lineage",
        "texts",
        "denying",
        topic="id",
        size=pl.min_horizontal("texts", "authors"),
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
    pairs = _with_crossing(pairs, held)

    def total(column: str | pl.Expr) -> pl.Expr:
        return (pl.col(column) if isinstance(column, str) else column).sum().over(LINEAGES)

    size = pl.min_horizontal("size", "size_rival")
    pooled = pairs.with_columns(
        *map(total, ("returning", "crossed", "expected", "variance")),
        subject=total(pl.col("overlap") * size) / total(size),
        size=size,
        denial=total("denying") / total("texts"),
        rival_denial=total("denying_rival") / total("texts_rival"),
    )
    shortfall, spread = pl.col("expected") - pl.col("crossed"), pl.col("variance").sqrt()
    tested = pooled.filter(pl.col("expected") >= FEWEST_EXPECTED, spread > 0)
    passed = tested.with_columns(separation=shortfall / pl.col("expected"), z=shortfall / spread).filter(
        pl.col("separation") >= LEAST_SEPARATION, pl.col("z") >= least_z(tested.n_unique(LINEAGES))
    )
    contrast = (DENIAL_WORTH * (pl.col("denial") - pl.col("rival_denial")).abs()).clip(0, 1)
    score = (
        (shortfall - spread)
        / pl.col("expected")
        * pl.col("subject").sqrt()
        * breadth(pl.col("size"))
        * (1 + contrast)
        / 2
    )
    return RIVALS.conform(passed.with_columns(score=score).with_columns(pl.col(pl.Float64).round(6)))


def _with_crossing(pairs: pl.DataFrame, held: pl.DataFrame) -> pl.DataFrame:
    """Find the camp that leads each lineage, and count in each slot who posted on the other camp's side."""
    first, second = (
        pairs.select(*LINEAGES, "topic", "rival").join(held, left_on=end, right_on="topic")
        for end in ("topic", "rival")
    )

    def leading(side: pl.DataFrame) -> pl.DataFrame:
        totals = side.group_by(*LINEAGES, "division", "camp").agg(pl.sum("members"))
        return totals.sort("members", "camp").unique(LINEAGES, keep="last").drop("members")

    camps = (
        leading(first)
        .join(leading(second).rename({"camp": "rival_camp"}), on=[*LINEAGES, "division"])
        .filter(pl.col("camp") != pl.col("rival_camp"))
    )
    table = pairs.join(camps, on=LINEAGES, maintain_order="left")
    cells = {
        "a": ("topic", "camp"),
        "b": ("topic", "rival_camp"),
        "c": ("rival", "camp"),
        "d": ("rival", "rival_camp"),
    }
    for cell, (end, camp) in cells.items():
        counts = held.select(
            pl.col("topic").alias(end), pl.col("camp").alias(camp), pl.col("members").alias(cell)
        )
        table = table.join(counts, on=[end, camp], how="left", maintain_order="left")
    a, b, c, d = (pl.col(cell).fill_null(0).cast(pl.Float64) for cell in cells)
    # With the authors shuffled, the cells of the 2 × 2 table are hypergeometric.
    count = a + b + c + d
    return table.filter(count > 1).with_columns(
        returning=count,
        crossed=b + c,
        expected=((a + b) * (b + d) + (c + d) * (a + c)) / count,
        variance=4 * (a + b) * (c + d) * (a + c) * (b + d) / (count**2 * (count - 1)),
    )
