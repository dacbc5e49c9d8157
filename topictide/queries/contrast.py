"""What tells groups apart: the words, sources or other items that one uses much more than the rest."""

import polars as pl

IS_DISTINCTIVE = pl.col("share") > 2 * pl.col("other_share")


def contrast(units: pl.DataFrame) -> pl.DataFrame:
    """Given texts or authors with their `group` and `items`, count those of each group that have each `item`.

    `share` is that `count`'s part of the group, and `other_share` the same for all other groups together. `gap`,
    the difference of their roots, is a term of the Hellinger distance, and favours neither rare nor common items.
    """
    count, size = pl.col("count"), pl.col("size")
    counts = (
        units.select("group", item=pl.col("items").list.unique())
        .explode("item")
        .drop_nulls()
        .group_by("group", "item")
        .agg(count=pl.len().cast(pl.Int64))
    )
    return (
        counts.join(units.group_by("group").agg(size=pl.len()), on="group")
        .select(
            "group",
            "item",
            "count",
            share=count / size,
            other_share=(count.sum().over("item") - count) / (units.height - size).clip(1),
        )
        .with_columns(gap=pl.col("share").sqrt() - pl.col("other_share").sqrt())
        .sort("group", "gap", "item", descending=[False, True, False])
    )
