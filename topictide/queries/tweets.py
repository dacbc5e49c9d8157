"""Tweets as users see them: under their own ids, with their own columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.stories import TELLS
from graphstore.schema.topics import ABOUT
from topictide.core.errors import TopictideError
from topictide.core.runs import consistent, is_story, no_story, parse_id, run_name
from topictide.core.stores import Stores
from topictide.queries.topics import members

FEW, FEW_SHARE = 1_000, 0.05
"""So many tweets, or that share of their slots, are asked for by id. For more, whole slots are read."""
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


@dataclass(frozen=True)
class Kept:
    """One of the user's own columns."""

    name: str
    shown: str
    """Its name in results, which must not hide one of ours."""
    dtype: type[pl.DataType]


def kept_columns(workspace: Stores, taken: Collection[str] = ()) -> list[Kept]:
    """List the kept columns, for a result that has a tweet's fields and any that are `taken`."""
    ours = {"id", "key", "topic", "weight", "rank", "tweets", *TWEET_FIELDS, *taken}
    names, kinds = workspace.catalog.fact("kept") or (), workspace.catalog.fact("kept_types") or {}
    types = {"integer": pl.Int64, "number": pl.Float64}
    return [
        Kept(name, f"kept_{name}" if name in ours else name, types.get(kinds.get(name, ""), pl.String))
        for name in names
    ]


def find_kept(columns: Sequence[Kept], typed: str) -> Kept | None:
    """Return the column that a user means: by either of its names, exactly or else in any case."""
    named = (
        own
        for fold in (str, str.casefold)
        for own in columns
        if fold(typed.strip()) in (fold(own.name), fold(own.shown))
    )
    return next(named, None)


def kept_column(workspace: Stores, typed: str, others: Sequence[str] = ()) -> Kept:
    """Like `find_kept`, but with an error that offers the kept columns and some `others`."""
    if found := find_kept(columns := kept_columns(workspace), typed):
        return found
    names = [*(own.shown for own in columns), *others]
    known = f"Choose one of: {', '.join(names)}. " if names else ""
    raise TopictideError(
        f"No column {typed!r} was kept.\n{known}If the file has it, ingest that again with --keep {typed}."
    )


def kept_values(columns: Collection[Kept]) -> list[pl.Expr]:
    decoded = pl.col("kept").str.json_decode(pl.Struct({own.name: pl.String for own in columns}))
    return [
        decoded.struct[place].cast(own.dtype, strict=False).alias(own.shown)
        for place, own in enumerate(columns)
    ]


def presented(rows: pl.DataFrame, kept: Collection[Kept], *more: str) -> pl.DataFrame:
    return rows.select(OWN_ID.alias("id"), *TWEET_FIELDS, *kept_values(kept), *more, key="id")


def with_tweets(workspace: Stores, about: pl.DataFrame, columns: Sequence[str] | None = None) -> pl.DataFrame:
    """Join ABOUT rows to their tweets, in the same order."""
    slots, sizes = about["slot"].unique().to_list(), workspace.slot_sizes()
    few = about.height < max(FEW, FEW_SHARE * sum(sizes.get(slot, 0) for slot in slots))
    where = {"id": about["tweet"].to_list()} if few else None
    tweets = workspace.store.read(
        TWEET, slots=slots, columns=columns and ["slot", "id", *columns], where=where
    )
    return about.rename({"tweet": "id"}).join(tweets, on=["slot", "id"], maintain_order="left")


def about(workspace: Stores, topics: pl.DataFrame) -> pl.DataFrame:
    """Return the ABOUT rows of some topics of one run."""
    run, slots = parse_id(topics["topic"][0])[0], topics["slot"].unique().to_list()
    return workspace.store.read(ABOUT, run=run, slots=slots, where={"topic": topics["topic"].to_list()})


def ranked_tweets(workspace: Stores, id: str) -> pl.DataFrame:
    """Return the `slot`, `tweet`, `weight` and `rank` of a story's, lineage's or topic's tweets, typical ones first.

    Each also has its `story`, or else its `topic`.
    """
    if not is_story(id):
        # In a lineage, each topic gives tweets in proportion to its size.
        depth = (pl.col("rank") - 0.5) / pl.len().over("topic")
        return about(workspace, members(workspace, id)).sort(depth, "slot", "topic")
    rows = workspace.store.read(TELLS, run=run_name(workspace, parse_id(id)[0]), where={"story": [id]})
    if rows.is_empty():
        raise no_story(id)
    rows = rows.select(workspace.calendar.slots(rows["time"]), "tweet", "story", "weight")
    return rows.sort("weight", descending=True, maintain_order=True).with_columns(
        rank=pl.int_range(1, pl.len() + 1)
    )


def readable(workspace: Stores, ranked: pl.DataFrame) -> pl.DataFrame:
    """Return some rows of `ranked_tweets` as users see them."""
    more = ranked.drop("slot", "tweet").columns
    return presented(with_tweets(workspace, ranked), kept_columns(workspace), *more)


@consistent
def tweets(workspace: Stores, id: str, *, limit: int | None = None, offset: int = 0) -> pl.DataFrame:
    """Return the tweets of a story, lineage or topic, the most typical first.

    >>> lineage = workspace.lineages()["lineage"][0]
    >>> second_page = workspace.tweets(lineage, limit=20, offset=20)
    """
    return readable(workspace, ranked_tweets(workspace, id).slice(offset, limit))


@consistent
def breakdown(workspace: Stores, id: str, by: str) -> pl.DataFrame:
    """Count the tweets of a story, lineage or topic in each slot, by a column that was kept at ingest.

    >>> study = Workspace("study")
    >>> lineage = study.run("posts.csv", keep="party")["lineage"][0]
    >>> by_party = study.breakdown(lineage, "party")
    """
    column = kept_column(workspace, by)
    rows = with_tweets(workspace, ranked_tweets(workspace, id), ["kept"])
    return rows.group_by("slot", *kept_values([column])).agg(tweets=pl.len()).sort("slot", column.shown)
