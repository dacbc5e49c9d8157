"""Checksums of a tweet's wording and template, by which repeats are found without reading texts again."""

import zlib

import polars as pl

from topictide.words.cleaning import LINK

EDGE = 16
"""The letters at either end of a text that stand for its template."""
SHORTEST_TEMPLATE = 12
FEWEST_WORDS = 3
"""Strangers write shorter texts, such as "goal" or "good morning", alike by chance."""


def wording(text: pl.Expr) -> pl.Expr:
    """Lower the case, drop mentions, and even out the spaces."""
    bare = text.str.to_lowercase().str.replace_all(r"@\S*", "")
    return bare.str.replace_all(r"\s{2,}|[\s&&[^ ]]", " ").str.strip_chars()


def signatures(tweets: pl.DataFrame) -> pl.DataFrame:
    """Return `openings`, `closings`, `wordings` and `links` for tweets with text, words, hashtags and `url`."""
    # A platform shortens a link anew for each post.
    worded = tweets.with_columns(wording(pl.col("text").str.replace_all(LINK, " ")))
    # People end every post of an evening with its hashtag. Tickers change only their numbers.
    skeleton = (
        pl.col("text").str.replace_all(r"[#＃]\w+|[^\p{L}\p{M}0-9#＃]+", "").str.replace_all("[0-9]+", "0")
    )
    shaped = worded.with_columns(skeleton=skeleton)
    skeleton = pl.col("skeleton")
    long = pl.when(skeleton.str.len_bytes() >= SHORTEST_TEMPLATE)
    own_words = pl.col("words").list.n_unique().cast(pl.Int64) - pl.col("hashtags").list.n_unique()
    parts = shaped.select(
        openings=long.then(skeleton.str.head(EDGE)),
        closings=long.then(skeleton.str.tail(EDGE)),
        wordings=pl.when(own_words >= FEWEST_WORDS).then("text"),
        links="url",
    )
    return pl.DataFrame([_checksums(part) for part in parts])


def _checksums(texts: pl.Series) -> pl.Series:
    """Polars' own hashes change between its versions, so they cannot be stored. A null gives 0."""
    encoded = texts.fill_null("").cast(pl.Binary).to_list()
    return pl.Series(texts.name, list(map(zlib.crc32, encoded)), pl.Int64)
