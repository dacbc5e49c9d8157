"""Tell a platform's ids from row numbers and rounded numbers, and give every other post a stable id."""

from hashlib import blake2b

import polars as pl

from graphstore.schema.tables import TIME

# A Twitter id since November 2010 is the milliseconds since this moment, followed by 22 bits.
_TWITTER_EPOCH_MS = 1_288_834_974_657
_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "nan", "NaN", "\\N"]
_SHIELDED = r"""^(?:['"x]|="|(?i:id)[:_ ]?|tag:search\.twitter\.com,2005:|https?://[\w.]*\b(?:twitter|x)\.com/.*status(?:es)?/)([0-9]{15,19})(?:['"]|[/?].*)?$"""  # noqa: E501
_FLOAT = r"^[0-9]([.,][0-9]+)?[eE]\+?[12][0-9]$|^[0-9]{16,}\.0+$"

LONG_ID = r"^[1-9][0-9]{16,18}$"
"""Too long to be a row number, and too long for a spreadsheet or JavaScript to hold exactly."""


def tidy(value: pl.Expr) -> pl.Expr:
    """Strip a field, and read the usual spellings of "missing" as null."""
    value = value.str.strip_chars()
    return pl.when(~value.is_in(_MISSING)).then(value)


def bare(value: pl.Expr) -> pl.Expr:
    """Take a tweet id out of its link, or out of what shields it from a spreadsheet."""
    return value.str.replace(_SHIELDED, "$1")


def is_rounded(value: pl.Expr, zeros: int | None) -> pl.Expr:
    """`zeros` is how many final zeros mark a rounded id in this file, if it has such ids."""
    pattern = _FLOAT if zeros is None else rf"{_FLOAT}|^[0-9]{{{17 - zeros},}}0{{{zeros}}}$"
    return value.str.contains(pattern).fill_null(False)


def time_of(value: pl.Expr) -> pl.Expr:
    """Return the time that a Twitter id holds, or null if the value is no such id."""
    exact = value.cast(pl.Int64, strict=False)
    rounded = value.str.replace(",", ".").cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
    number = pl.coalesce(exact, rounded)
    milliseconds = number // 2**22 + _TWITTER_EPOCH_MS
    # The upper bound is the year 2041. TikTok's ids, for one, lie above it.
    return pl.when(number.is_between(10**15, 4 * 10**18)).then((milliseconds * 1000).cast(TIME))


def is_platform_id(value: pl.Expr, time: pl.Expr) -> pl.Expr:
    """Judge an id of a table, which does not say where it came from."""
    agrees_with_time = (time_of(value) - time).abs() < pl.duration(days=2)
    return value.str.contains(rf"{LONG_ID}|^at://|^tag:[\w.-]+,\d|^https?://\S+/statuses/\w+$") | (
        value.str.contains("^[0-9]{16}$") & agrees_with_time
    )


def hashed(tweets: pl.DataFrame) -> pl.Series:
    """Name each tweet by its time and a hash of time, author, text and source id."""
    parts = [
        pl.col("time").dt.epoch("us"),
        *(pl.col(name).fill_null("") for name in ("author", "text", "source_id")),
    ]
    keys = tweets.select(pl.concat_str(parts, separator="\0").cast(pl.Binary)).to_series()
    digests = pl.Series([blake2b(key, digest_size=8).hexdigest() for key in keys.to_list()], dtype=pl.String)
    return tweets["time"].dt.strftime("%Y%m%dT%H%M%S-") + digests
