"""One tweet from several records of it.

Each field is settled by taking a minimum or a maximum, so the result is the same in whatever order the
records arrive, and however many ingests bring them.
"""

import json
from datetime import datetime
from typing import Any

import polars as pl

from graphstore.frames import SEPARATOR, with_null_columns, without_null_columns
from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import WORDS
from topictide.core.digests import digest
from topictide.readers import ids
from topictide.readers.raw import LISTS, RECORD

# What collectors add to a text, or write in different ways: its addressees, links, spaces and a closing "…".
_WRAPPING = r"^(RT @\S* )?(@\S+\s+)*|https?:\S*|pic\.twitter\.com/\S*|(\bh?t?t?p?s?…|\.\.\.)\s*($|https?:\S*)|…|\\n|\s"
_WORDING = pl.col("text").str.replace_all(_WRAPPING, "")


def merge(records: pl.DataFrame) -> pl.DataFrame:
    """Return one row for each post, in canonical order."""
    if "stated_author" in records:
        records = records.with_columns(author=pl.coalesce("stated_author", "author")).drop("stated_author")
    records = without_null_columns(records, TWEET.order)
    for step in (pl.DataFrame.unique, _parted, _settled):
        repeated = records["id"].is_duplicated()
        if not repeated.any():
            break
        merged = step(with_null_columns(records.filter(repeated), RECORD))
        records = pl.concat([records.filter(~repeated), without_null_columns(merged)], how="diagonal")
    return with_null_columns(records.sort(TWEET.order), RECORD)


def slot_rows(tweets: pl.DataFrame, lexicon_digest: str) -> dict[datetime, dict[str, Any]]:
    """Return each `slot`'s row of the catalog, with a digest of all that decides its graph."""
    fields = (
        pl.lit(f"\0{name}=") + _as_text(pl.col(name), RECORD[name])
        for name in without_null_columns(tweets[RECORD.names()], ("id",)).columns
    )
    records = tweets.select("slot", text=pl.concat_str(fields, ignore_nulls=True))
    slots = records.group_by("slot", maintain_order=True).agg("text")
    contents = slots.select(
        "slot", pl.col("text").list.len(), content=pl.col("text").list.join("").cast(pl.Binary)
    )
    return {
        slot: {"slot": slot, "tweets": size, "digest": digest([digest(content), lexicon_digest])}
        for slot, size, content in contents.iter_rows()
    }


def _as_text(field: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    return field.list.join(SEPARATOR) if dtype == WORDS else field.to_physical().cast(pl.String)


def _parted(records: pl.DataFrame) -> pl.DataFrame:
    """Where different posts have one id, leave it to the earliest, and give the others ids of their own."""
    differ = (pl.struct("author", "text").n_unique().over("id") > 1) & ~pl.col("id").str.contains(ids.MADE)
    doubtful = records.filter(differ).sort("time", "author", "text", "edited")
    if doubtful.is_empty():
        return records
    first: dict[str, dict[str, Any]] = {}
    # A Twitter id that holds the record's very time is that tweet's own, though its author may have been renamed.
    is_own = (ids.time_of(pl.col("id")) - pl.col("time")).abs() < pl.duration(seconds=2)
    is_name = is_own.fill_null(False) & pl.col("author").eq_missing(pl.col("author_name"))
    author = pl.when(~is_name).then(pl.col("author", "author_name"))
    rows = doubtful.select("id", author, "edited", _WORDING).iter_rows(named=True)
    strangers = pl.Series([not _joins(first.setdefault(row["id"], row), row) for row in rows])
    others = doubtful.filter(strangers)
    others = others.with_columns(id=ids.made(others), source_id=pl.coalesce("source_id", "id"))
    return pl.concat([records.filter(~differ), doubtful.filter(~strangers), others])


def _joins(post: dict[str, Any], record: dict[str, Any]) -> bool:
    """Add a record to a post if it has the same author, and the same text, cut short or edited."""
    shorter, longer = sorted((post["text"], record["text"]), key=len)
    if not _same_author(post, record) or not (
        longer.startswith(shorter) or post["edited"] != record["edited"]
    ):
        return False
    post["text"] = longer
    if post["author"] is None:
        post |= {"author": record["author"], "author_name": record["author_name"]}
    return True


def _same_author(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """One file may give an author's id, and another the handle."""
    numbers = {row["author"] for row in (one, other) if row["author"] not in (None, row["author_name"])}
    handles = {row["author_name"].casefold() for row in (one, other) if row["author_name"]}
    return one["author"] == other["author"] or (len(numbers) < 2 and len(handles) < 2)


def _settled(records: pl.DataFrame) -> pl.DataFrame:
    # A platform's user id is better than a handle that stands in for one.
    has_user_id = pl.col("author").is_not_null() & pl.col("author").ne_missing(pl.col("author_name"))
    fullest = records.sort(
        "edited",
        _WORDING.str.len_chars(),
        pl.col("text").str.len_chars(),
        "text",
        *(pl.col(name).list.join(" ") for name in LISTS),
    )
    has_text = pl.col("text") == pl.col("text").last()
    merged = fullest.group_by("id").agg(
        # An edit does not move a post.
        pl.col("time").filter(has_text | pl.col("edited").is_not_null().any()).min(),
        pl.col("author", "author_name").sort_by(has_user_id, "author", "author_name").last(),
        pl.col("text", *LISTS).drop_nulls().last(),
        pl.col("kept").drop_nulls().unique(),
        pl.exclude("time", "author", "author_name", "text", "kept", *LISTS).max(),
    )
    kept = pl.Series("kept", [_united(versions) for versions in merged["kept"].to_list()], pl.String)
    return merged.with_columns(kept).select(RECORD.names())


def _united(versions: list[str]) -> str | None:
    if len(versions) < 2:
        return next(iter(versions), None)
    pairs = [pair for version in versions for pair in json.loads(version).items()]
    united = dict(sorted(pairs, key=lambda pair: (pair[0], pair[1] is not None, pair[1])))
    return json.dumps(united, ensure_ascii=False, separators=(",", ":"))
