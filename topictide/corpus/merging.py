"""One tweet from several records of it.

Each field is settled by taking a minimum or a maximum, so the result is the same in whatever order the
records arrive, and however many ingests bring them.
"""

import json

import polars as pl

from graphstore.schema.corpus import TWEET
from topictide.core.digests import digest

DERIVED = ("lang", "words", "hashtags")
RECORD = pl.Schema({name: dtype for name, dtype in TWEET.columns.items() if name not in DERIVED})
"""The columns of a tweet that come from the user's files."""


def merge(records: pl.DataFrame) -> pl.DataFrame:
    """Return one row for each id, in canonical order."""
    records = records.select(RECORD.names())
    repeated = records["id"].is_duplicated()
    if repeated.any():
        records = pl.concat([records.filter(~repeated), _settle(records.filter(repeated).unique())])
    return records.sort(TWEET.order)


def slot_digest(tweets: pl.DataFrame, lexicon_digest: str) -> str:
    """Fingerprint all that decides a slot's graph."""
    return digest([digest(tweets.select(RECORD.names())), lexicon_digest])


def _settle(records: pl.DataFrame) -> pl.DataFrame:
    # A platform's user id is better than a handle that stands in for one.
    has_user_id = (pl.col("author") != pl.col("author_name")).fill_null(False)
    merged = records.group_by("id").agg(
        pl.min("time"),
        pl.col("author", "author_name").sort_by(has_user_id, "author", "author_name").last(),
        pl.col("text").sort_by(pl.col("text").str.len_chars(), "text").last(),
        pl.exclude("time", "author", "author_name", "text", "kept").sort().last(),
        pl.col("kept").drop_nulls().unique(),
    )
    kept = pl.Series("kept", [_united(versions) for versions in merged["kept"].to_list()], pl.String)
    return merged.with_columns(kept).select(RECORD.names())


def _united(versions: list[str]) -> str | None:
    if len(versions) < 2:
        return next(iter(versions), None)
    pairs = [pair for version in versions for pair in json.loads(version).items()]
    united = dict(sorted(pairs, key=lambda pair: (pair[0], pair[1] is not None, pair[1])))
    return json.dumps(united, ensure_ascii=False, separators=(",", ":"))
