"""Tweets as users see them: under their own ids, with their own columns."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.topics import ABOUT
from topictide.core.errors import TopictideError
from topictide.core.runs import consistent, parse_id
from topictide.core.stores import Stores
from topictide.queries.topics import members

OWN_ID = pl.coalesce("source_id", "id")
TWEET_FIELDS = (
    "time",
    "slot",
    "author",
    "text",
    "words",
    "author_name",
    "lang",
    "hashtags",
    "retweet_of",
    "reply_to",
)


class Kept(dict[str, str]):
    """Maps each column that the user kept to its name in results, which must not hide one of ours."""

    numeric: dict[str, type[pl.DataType]]
    """The type of each column whose values are all numbers."""


def kept_columns(workspace: Stores) -> Kept:
    ours = {"id", "key", "topic", "weight", "rank", "tweets", *TWEET_FIELDS}
    names, kinds = workspace.catalog.fact("kept") or (), workspace.catalog.fact("kept_types") or {}
    kept = Kept({name: f"kept_{name}" if name in ours else name for name in names})
    types = {"integer": pl.Int64, "number": pl.Float64}
    kept.numeric = {name: types[kind] for name, kind in kinds.items() if kind in types}
    return kept


def kept_column(workspace: Stores, typed: str, others: Sequence[str] = ()) -> str:
    """Return the kept column that a user means, in any case. An error also offers `others`."""
    kept = kept_columns(workspace)
    for fold in (str, str.casefold):
        for name, shown in kept.items():
            if fold(typed.strip()) in (fold(name), fold(shown)):
                return name
    known = f"Choose one of: {', '.join([*kept.values(), *others])}. " if kept or others else ""
    raise TopictideError(
        f"No column {typed!r} was kept.\n{known}If the file has it, ingest that again with --keep {typed}."
    )


def kept_values(columns: dict[str, str]) -> list[pl.Expr]:
    """Decode kept columns. They are text, unless `columns` is what `kept_columns` gave."""
    decoded = pl.col("kept").str.json_decode(pl.Struct(dict.fromkeys(columns, pl.String)))
    types = columns.numeric if isinstance(columns, Kept) else {}
    return [
        decoded.struct[place].cast(types.get(name, pl.String), strict=False).alias(shown)
        for place, (name, shown) in enumerate(columns.items())
    ]


def presented(rows: pl.DataFrame, kept: dict[str, str], *more: str) -> pl.DataFrame:
    return rows.select(OWN_ID.alias("id"), *TWEET_FIELDS, *kept_values(kept), *more, key="id")


def with_tweets(workspace: Stores, about: pl.DataFrame, columns: Sequence[str] | None = None) -> pl.DataFrame:
    """Join ABOUT rows to their tweets, in the same order."""
    where = {"id": about["tweet"].to_list()} if about.height < 1_000 else None
    names = columns and ["slot", "id", *columns]
    tweets = workspace.store.read(TWEET, slots=about["slot"].unique().to_list(), columns=names, where=where)
    return about.rename({"tweet": "id"}).join(tweets, on=["slot", "id"], maintain_order="left")


def about(workspace: Stores, topics: pl.DataFrame) -> pl.DataFrame:
    """Return the ABOUT rows of some topics of one run."""
    run, slots = parse_id(topics["topic"][0])[0], topics["slot"].unique().to_list()
    return workspace.store.read(ABOUT, run=run, slots=slots, where={"topic": topics["topic"].to_list()})


@consistent
def tweets(workspace: Stores, id: str, *, limit: int | None = None, offset: int = 0) -> pl.DataFrame:
    """Return the tweets of a topic or lineage, the most typical first.

    >>> lineage = workspace.lineages()["lineage"][0]
    >>> second_page = workspace.tweets(lineage, limit=20, offset=20)
    """
    # In a lineage, each topic gives tweets in proportion to its size.
    depth = (pl.col("rank") - 0.5) / pl.len().over("topic")
    page = about(workspace, members(workspace, id)).sort(depth, "slot", "topic").slice(offset, limit)
    return presented(with_tweets(workspace, page), kept_columns(workspace), "topic", "weight", "rank")


@consistent
def breakdown(workspace: Stores, id: str, by: str) -> pl.DataFrame:
    """Count the tweets of a topic or lineage in each slot, by a column that was kept at ingest.

    >>> study = Workspace("study")
    >>> lineage = study.run("posts.csv", keep="party")["lineage"][0]
    >>> by_party = study.breakdown(lineage, "party")
    """
    kept, name = kept_columns(workspace), kept_column(workspace, by)
    rows = with_tweets(workspace, about(workspace, members(workspace, id)), ["kept"])
    return (
        rows.group_by("slot", kept_values(kept)[list(kept).index(name)])
        .agg(tweets=pl.len())
        .sort("slot", kept[name])
    )
