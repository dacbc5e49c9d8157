"""Which author a handle stands for. The answer depends on all stored tweets, and not on their order."""

import polars as pl

KEYS = ("author", "name", "handle", "identified")


def spellings(people: pl.DataFrame) -> pl.DataFrame:
    """Add `handle` and `identified` to people as a file gives them: an id or a handle `given`, and a `name`."""
    name = pl.coalesce("name", "given")
    return people.with_columns(name=name, handle=name.str.to_lowercase(), identified=name != pl.col("given"))


def directory(appearances: pl.DataFrame) -> pl.DataFrame:
    """Return the `author` of each `name` that comes without an id, given KEYS, `tweets` and `named`.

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
        appearances.filter(~pl.col("identified")).group_by("handle", "name").agg(pl.sum("tweets", "named"))
    )
    usual = names.sort("tweets", "named", "name").unique("handle", keep="last").select("handle", usual="name")
    return (
        names.join(ids, on="handle", how="left")
        .join(usual, on="handle")
        .select("name", author=pl.coalesce("id", pl.when(pl.col("tweets") > 0).then("name"), "usual"))
    )


def resolved(people: pl.DataFrame, authors: pl.DataFrame) -> pl.DataFrame:
    """Add the `author` of each of some `spellings`, from a `directory`."""
    return people.join(authors, on="name", how="left", maintain_order="left").with_columns(
        author=pl.when("identified").then("given").otherwise("author")
    )
