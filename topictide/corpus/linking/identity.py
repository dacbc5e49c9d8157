"""Which author a handle stands for. The answer depends on all stored tweets, and not on their order."""

import polars as pl

COLUMNS = ("author", "name", "handle", "identified", "tweets", "named")
"""Of APPEARS."""


def directory(appearances: pl.DataFrame) -> pl.DataFrame:
    """Return the `author` of each `name` that comes without an id.

    It is the id that goes with the handle, if exactly one does. Otherwise a name that posts is its own author,
    and any other joins the spelling of its handle that posts most, or else is named most.
    """
    # A name made of digits is taken for an id.
    ids = (
        appearances.filter("identified", ~pl.col("handle").str.contains("^[0-9]+$"))
        .select("handle", id="author")
        .unique()
        .filter(pl.col("handle").is_unique())
    )
    names = (
        appearances.filter(~pl.col("identified"))
        .group_by("name")
        .agg(pl.first("handle"), pl.sum("tweets", "named"))
    )
    variants = names.filter(pl.col("handle").is_duplicated()).sort("tweets", "named", "name")
    usual = variants.unique("handle", keep="last").select("handle", usual="name")
    return (
        names.join(ids, on="handle", how="left")
        .join(usual, on="handle", how="left")
        .select("name", author=pl.coalesce("id", pl.when(pl.col("tweets") == 0).then("usual"), "name"))
    )
