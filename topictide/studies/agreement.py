"""How far two groupings of the same tweets agree.

Both functions take a table of how many `tweets` each group of the `first` shares with each of the `second`.
"""

import polars as pl

SHARED = pl.col("tweets").cast(pl.Float64)


def agreement(shared: pl.DataFrame, by: str) -> pl.DataFrame:
    """Measure agreement for each value of the column `by`.

    `ari` is the adjusted Rand index and `nmi` the mutual information over the mean entropy. For the average
    tweet, `first_whole` is the share of its first group that is in its second group too, and `second_whole`
    is the reverse. Where one grouping only cuts the other finer, the finer one is whole.
    """
    total, one, other = SHARED.sum(), pl.col("one"), pl.col("other")

    def mean(of: pl.Expr) -> pl.Expr:
        return (SHARED * of).sum() / total

    # The number of other tweets in the average tweet's group stands for the number of pairs.
    both, first, second = mean(SHARED - 1), mean(one - 1), mean(other - 1)
    chance = first * second / (total - 1)
    entropies = mean((total / one).log()) + mean((total / other).log())
    # Both formulas are 0/0 for some groupings that are the same.
    same = (one == other).all() & (one == SHARED).all()
    return (
        _with_sizes(shared, by)
        .group_by(by, maintain_order=True)
        .agg(
            pl.sum("tweets"),
            ari=pl.when(same).then(1.0).otherwise((both - chance) / ((first + second) / 2 - chance)),
            nmi=pl.when(same).then(1.0).otherwise(2 * mean((SHARED * total / one / other).log()) / entropies),
            first_whole=mean(SHARED / one),
            second_whole=mean(SHARED / other),
        )
    )


def _with_sizes(shared: pl.DataFrame, *by: str) -> pl.DataFrame:
    return shared.with_columns(one=SHARED.sum().over(*by, "first"), other=SHARED.sum().over(*by, "second"))
