"""Tell a platform's ids from row numbers and rounded numbers, and give every other post a stable id."""

from collections.abc import Callable
from hashlib import blake2b

import polars as pl

from graphstore.schema.tables import TIME

# A Twitter id since November 2010 is the milliseconds since this moment, followed by 22 bits.
_TWITTER_EPOCH_MS = 1_288_834_974_657
MISSING = [
    "",
    "[deleted]",
    "[removed]",
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "<NA>",
    "NULL",
    "null",
    "None",
    "nan",
    "NaN",
    "\\N",
]
TWITTER_LINK = r"https?://(?:\w+\.)?(?:twitter|x)\.com/(?:.*/)?status(?:es)?/"
_SHIELDED = (
    r"""^(?:['"x]|="|(?i:id)[:_ ]?|tag:search\.twitter\.com,2005:"""
    rf"|{TWITTER_LINK})"
    r"""([0-9]{15,19})(?:['"]|[/?].*)?$"""
)
FLOAT = r"^[0-9]([.,][0-9]+)?[eE]\+?[12][0-9]$|^[0-9]{16,}\.0+$"

DIGITS = "^[1-9][0-9]*$"
LONG_ID = r"^[1-9][0-9]{16,18}$"
"""Too long to be a row number, and too long for a spreadsheet or JavaScript to hold exactly."""
MADE = r"^\d{8}T\d{6}-[0-9a-f]{16}"
"""How an id from `made` starts."""
OWN_FILE = "~"
"""Follows a user id that holds only within its file."""
_GLOBAL_USER = r"^[0-9]{7,}$|:|^.{16,}$"


def tidy(value: pl.Expr) -> pl.Expr:
    """Strip a field, and read the usual spellings of "missing" as null."""
    value = value.str.replace_all("\0", " ", literal=True).str.strip_chars()
    return pl.when(~value.is_in(MISSING)).then(value)


def mend(
    values: pl.Series, sound: str, mended: Callable[[pl.Expr], pl.Expr] = lambda value: value
) -> pl.Series:
    """Tidy and mend the values that do not match `sound`. Most columns have none, and cost one match."""
    rows = (~values.str.contains(sound)).arg_true() if values.count() else values.clear()
    if rows.is_empty():
        return values
    tidied = values.gather(rows).to_frame("value").select(tidy(pl.col("value")))
    return values.clone().scatter(rows, tidied.select(mended(pl.first())).to_series())


def tweet_ids(values: pl.Series) -> pl.Series:
    """Take each id out of its link, or out of what shields it from a spreadsheet."""
    return mend(values, DIGITS, lambda value: value.str.replace(_SHIELDED, "$1"))


def references(values: pl.Series, zeros: int | None) -> pl.Series:
    """Read ids that point at an author or a tweet. A rounded one would join strangers, so it is null."""
    return mend(values, DIGITS if zeros is None else "^[1-9][0-9]{0,14}$", lambda value: _exact(value, zeros))


def people(numbers: pl.Series, handles: pl.Series, on_platform: pl.Series, zeros: int | None) -> pl.Series:
    """Name each person by id, or else by handle. A short id is some forum's or survey's own, and is marked."""
    if not numbers.count():
        return handles
    people = mend(
        references(numbers, zeros),
        DIGITS,
        lambda value: pl.when(value != "-1").then(value.str.strip_prefix("@")),
    )
    if not on_platform.all():
        people = people.zip_with(on_platform | people.str.contains(_GLOBAL_USER), people + OWN_FILE)
    return people.fill_null(handles)


def mentioned(people: pl.Series, handles: pl.Series) -> pl.Series:
    """Name by handle the deleted accounts, which a personal archive all gives the id -1."""
    if not people.count() or (rows := people.list.contains("-1").arg_true()).is_empty():
        return people
    lists = people.to_list()
    for row in rows:
        lists[row] = [
            name if one == "-1" else one for one, name in zip(lists[row], handles[row], strict=False)
        ]
    return pl.Series(lists, dtype=people.dtype)


def links(values: pl.Series, own_ids: pl.Series, zeros: int | None) -> pl.Series:
    """Read ids that point at a tweet, where tables also write 0, -1 or root for none, or a list of users."""

    def link(value: pl.Expr) -> pl.Expr:
        # Reddit writes the kind of post before a parent's id, and seldom before a post's own.
        value = value if own_ids.str.contains("^t[13]_").any() else value.str.replace("^t[13]_", "")
        return pl.when(~value.str.contains(r"^(0|-1|root)$|^\[")).then(value.str.replace(_SHIELDED, "$1"))

    return mend(references(values, zeros), DIGITS, link)


def handles(values: pl.Series) -> pl.Series:
    # macOS writes accents as characters of their own, which would split an author in two.
    return mend(
        values,
        r"(?-u)^(\w{5,}|[\w--[nN]]\w*)$",
        lambda value: _exact(value, None).str.strip_prefix("@").str.normalize("NFC"),
    )


def _exact(value: pl.Expr, zeros: int | None) -> pl.Expr:
    # A column with gaps makes pandas write 12 as 12.0.
    return pl.when(~is_rounded(value, zeros)).then(value.str.replace(r"^(-?[0-9]+)\.0$", "$1"))


def is_rounded(value: pl.Expr, zeros: int | None) -> pl.Expr:
    """`zeros` is how many final zeros mark a rounded id in this file, if it has such ids."""
    pattern = FLOAT if zeros is None else rf"{FLOAT}|^[0-9]{{{17 - zeros},}}0{{{zeros}}}$"
    return value.str.contains(pattern).fill_null(False)


def time_of(value: pl.Expr) -> pl.Expr:
    """Return the time that a Twitter id holds, or null if the value is no such id."""
    exact = value.cast(pl.Int64, strict=False)
    rounded = value.str.replace(",", ".").cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
    number = pl.coalesce(exact, rounded)
    milliseconds = number // 2**22 + _TWITTER_EPOCH_MS
    # The upper bound is the year 2041. TikTok's ids, for one, lie above it.
    return pl.when(number.is_between(10**15, 4 * 10**18)).then((milliseconds * 1000).cast(TIME))


def are_platform_ids(values: pl.Series, times: pl.Series) -> pl.Series:
    """Judge the ids of a table, which does not say where it came from."""
    judged = values.str.contains(rf"{LONG_ID}|^at://|^tag:[^,]+,[0-9]|^https?://[^ ]+/statuses/[^/]+$")
    if (doubtful := values.str.contains("^[0-9]{16}$")).any():  # Twitter's, if from late 2010
        agrees = (time_of(pl.lit(values)) - pl.lit(times)).abs() < pl.duration(days=2)
        judged |= doubtful & pl.select(agrees).to_series()
    return judged.fill_null(False)


def made(tweets: pl.DataFrame, salt: pl.Expr | None = None) -> pl.Series:
    """Name each tweet by its time and a hash of time, author and text, and of `salt` if that is given."""
    author = pl.col("author")
    local = pl.concat_str(author, pl.col("author_name")).fill_null(author.str.strip_suffix(OWN_FILE))
    author = pl.when(author.str.ends_with(OWN_FILE)).then(local).otherwise(author)
    last = pl.lit("") if salt is None else salt
    parts = [pl.col("time").dt.epoch("us"), author.fill_null(""), pl.col("text"), last.fill_null("")]
    keys = tweets.select(pl.concat_str(parts, separator="\0").cast(pl.Binary)).to_series()
    digests = pl.Series([blake2b(key, digest_size=8).hexdigest() for key in keys.to_list()], dtype=pl.String)
    return tweets["time"].dt.strftime("%Y%m%dT%H%M%S-") + digests
