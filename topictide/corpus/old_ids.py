"""Recognise tweets that were stored or erased in format 1, which named some of them otherwise.

Its made ids also hashed the row's own id. It read a title or a body where now both are read, chose some
columns that are now kept, missed some authors, and stored each version of an edited tweet under that
version's id.
"""

import polars as pl

from topictide.readers import ids
from topictide.readers.times import parse_times

_OWN_ID = pl.coalesce("source_id", pl.when(~pl.col("id").str.contains(ids.MADE)).then("id"))
_MAY_DIFFER = ~pl.col("id").str.contains(rf"{ids.LONG_ID}|://")
BARE_AUTHOR = pl.coalesce("stated_author", "author").str.replace(
    f"^([^{ids.OWN_FILE}]+){ids.OWN_FILE}.+", "$1"
)
_TEXTS = (
    pl.col("text"),
    *(pl.col("text").str.splitn("\n", 2).struct[part].str.strip_chars() for part in (0, 1)),
)


def old_ids(tweets: pl.DataFrame) -> pl.DataFrame:
    """Return each `id` with every `old` id that format 1 may have given the tweet, the likeliest first."""
    tweets = tweets.filter(_MAY_DIFFER)
    other_time = parse_times(tweets.select(_kept("timestamp|datetime|date")).to_series(), "UTC", None)
    choices = {
        "time": ("time", pl.lit(other_time)),
        "author": (BARE_AUTHOR.fill_null("[deleted]"), pl.lit(""), _kept("name")),
        "text": _TEXTS,
        "own": (_OWN_ID, pl.lit(""), _kept("post_id|id")),
    }
    readings = tweets.select(
        "id", **{name: pl.concat_list(own).list.drop_nulls() for name, own in choices.items()}
    )
    for name in choices:
        readings = readings.explode(name)
    readings = readings.unique(maintain_order=True).with_columns(author_name=pl.lit(None, pl.String))
    return readings.select("id", old=ids.made(readings, pl.col("own")))


def _kept(names: str) -> pl.Expr:
    return pl.col("kept").str.extract(f'(?i)"(?:{names})":"([^"]*)"')


def adopted(staged: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Give each staged record the id under which its tweet is already stored."""
    new = staged.filter(~pl.col("id").is_in(stored["id"].implode()))
    free = stored.filter(~pl.col("id").is_in(staged["id"].implode()))

    def by_content(tweets: pl.DataFrame) -> pl.DataFrame:
        made = tweets.filter(pl.col("id").str.contains(ids.MADE)).unique("id").sort("source_id", "id")
        content = made.select("id", "time", "text", author=BARE_AUTHOR.fill_null(""))
        return content.with_columns(copy=pl.int_range(pl.len()).over("time", "author", "text"))

    alike = by_content(new).join(by_content(free), on=["time", "author", "text", "copy"]).sort("id")
    versions = staged.filter(pl.col("edited").is_not_null()).select("id", old="source_id")
    pairs = pl.concat([old_ids(new), alike.select("id", old="id_right"), versions])
    pairs = pairs.filter(pl.col("old").is_in(free["id"].implode()))
    pairs = pairs.unique("old", keep="first", maintain_order=True).unique("id", keep="first")
    return staged.with_columns(pl.col("id").replace(pairs["id"], pairs["old"]))
