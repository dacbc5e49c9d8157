"""`claims`: the widely relayed tweets, and the evidence on one. Neither says that a claim is false."""

from datetime import timedelta
from typing import Literal

import polars as pl

from graphstore.schema.camps import CHALLENGES, CLAIM
from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import Table
from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries import ngrams
from topictide.queries.tweets import OWN_ID, ranked_tweets
from topictide.studies.claims.finding import MOST_CLAIMS, claim_tables
from topictide.topics.rivals.cues import DENIAL

FIELDS = (
    *("tweet", "time", "relays", "challenged", "first_challenge", "challenges"),
    *("relays_before", "relays_after", "spreaders", "switched", "retweet_count", "stored"),
)
REACH = pl.max_horizontal("relays", "retweet_count")
STEPS = [timedelta(minutes=minutes) for minutes in (1, 5, 15, 60, 360, 1_440, 10_080, 525_600)]
MOST_STEPS = 300


class Claim(Result):
    """The evidence on a claim. The figure is its relays and its challenges over time."""

    claim: pl.DataFrame
    first_challenge: pl.DataFrame
    challenges: pl.DataFrame
    switched: pl.DataFrame
    course: pl.DataFrame
    scale: Timescale


def claims(
    workspace: Stores,
    story: str | None = None,
    *,
    sort: Literal["relays", "challenged", "time"] = "relays",
    limit: int | None = None,
) -> pl.DataFrame:
    """Return the widely relayed tweets of the corpus or a story, with how they were challenged.

    >>> workspace.claims(sort="challenged", limit=1)["challenges"].item() > 0
    True
    """
    tables = _tables(workspace)
    rows = tables[CLAIM]
    if story is not None:
        rows = rows.filter(pl.col("id").is_in(ranked_tweets(workspace, story)["tweet"].implode()))
    rows = rows.sort(REACH, "challenged", "time", descending=[True, True, False], maintain_order=True)
    if sort != "relays":
        rows = rows.sort(sort, descending=sort != "time", maintain_order=True)
    return _with_texts(workspace, rows[:limit], tables[CHALLENGES])


def claim_rows(workspace: Stores) -> pl.DataFrame:
    """Return the claims for `export`, with no text and no author."""
    return _tables(workspace)[CLAIM].sort("time", "id").select(*FIELDS, key="id")


def claim(workspace: Stores, tweet: str, *, limit: int = 10) -> Claim:
    """Lay out the evidence on a claim, given its source's id. `limit` keeps the most relayed `challenges`.

    >>> source = workspace.claims(sort="challenged")["tweet"][0]
    >>> chart = workspace.claim(source).figure()
    """
    tables = _tables(workspace)
    row = tables[CLAIM].filter((pl.col("tweet") == tweet) | (pl.col("id") == tweet)).head(1)
    if row.is_empty():
        raise TopictideError(
            f"{tweet} is not the source of a claim.\n"
            f"`topictide claims` lists them: the {MOST_CLAIMS:,} most relayed tweets, or fewer."
        )
    against = tables[CHALLENGES].filter(claim=row["id"][0])
    origins, switched = _origins(against), against.filter("switched")

    def shown(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
        said = _said(workspace, rows["tweet"])
        joined = rows.join(said, left_on="tweet", right_on="id", maintain_order="left")
        return joined.select(
            pl.col("own_id").alias("tweet"), "time", "author", "author_name", *columns, "text"
        )

    details = "kind", "via", "cue", "relays", "retweet_count"
    return Claim(
        claim=_with_texts(workspace, row, against),
        first_challenge=shown(_first(origins), *details),
        challenges=shown(origins.head(limit), *details),
        switched=shown(switched).unique("author", keep="first", maintain_order=True),
        course=_course(row, against["time"]),
        scale=workspace.timescale(),
    )


def _tables(workspace: Stores) -> dict[Table, pl.DataFrame]:
    workspace.require_readable()
    ngrams.refuse(workspace, "have claims")
    workspace.calendar  # noqa: B018  It refuses a workspace with no tweets.
    return claim_tables(workspace)


def _origins(against: pl.DataFrame) -> pl.DataFrame:
    """Return the challenges themselves, the most relayed first, each with its `relays`."""
    return (
        against.with_columns(relays=pl.len().over("claim", "origin").cast(pl.Int64) - 1)
        .filter(pl.col("tweet") == pl.col("origin"))
        .sort(REACH, "kind", "time", "tweet", descending=[True, False, False, False])
    )


def _first(origins: pl.DataFrame) -> pl.DataFrame:
    """Return each claim's first denial, or its first question if nobody denies it."""
    return origins.sort(pl.col("kind") != DENIAL, "time", "tweet").unique("claim", keep="first")


def _said(workspace: Stores, ids: pl.Series) -> pl.DataFrame:
    columns = ["id", "source_id", "author", "author_name", "text", "retweeted_author", "retweeted_name"]
    rows = workspace.store.read(TWEET, columns=columns, where={"id": ids.unique().to_list()})
    return rows.with_columns(own_id=OWN_ID)


def _with_texts(workspace: Stores, rows: pl.DataFrame, against: pl.DataFrame) -> pl.DataFrame:
    """Add each claim's author and text, and the id and text of its first and its most relayed challenge."""
    origins = _origins(against.filter(pl.col("claim").is_in(rows["id"].implode())))
    chosen = {"first_challenge": _first(origins), "top_challenge": origins.unique("claim", keep="first")}
    said = _said(workspace, pl.concat([rows["id"], *(own["tweet"] for own in chosen.values())]))
    # Where a retweet stands in for the source, its own author did not make the claim.
    rows = rows.join(said, on="id", maintain_order="left").select(
        "id",
        *FIELDS,
        author=pl.when("stored").then("author").otherwise("retweeted_author"),
        author_name=pl.when("stored").then("author_name").otherwise("retweeted_name"),
        text="text",
    )
    for name, own in chosen.items():
        texts = own.join(said, left_on="tweet", right_on="id").select(
            pl.col("claim").alias("id"),
            pl.col("own_id").alias(f"{name}_tweet"),
            pl.col("text").alias(f"{name}_text"),
        )
        rows = rows.join(texts, on="id", how="left", maintain_order="left")
    return rows.drop("id")


def _course(row: pl.DataFrame, challenges: pl.Series) -> pl.DataFrame:
    """Count the relays, and the challenges with their own relays, in equal steps from the claim on."""
    start = row["time"][0]
    relays = (
        row.select(pl.lit(start) + pl.duration(seconds=pl.col("relay_seconds").explode()))
        .to_series()
        .drop_nulls()
    )
    times = pl.concat([row["time"], relays.alias("time"), challenges]).to_frame("time")
    first, last = times.select(first=pl.min("time"), last=pl.max("time")).row(0)
    step = next((step for step in STEPS if (last - first) / step < MOST_STEPS), STEPS[-1])
    steps = pl.datetime_range(first, last, step, eager=True)

    def counted(moments: pl.Series) -> pl.Series:
        return (moments.sort().search_sorted(steps + step) - moments.sort().search_sorted(steps)).cast(
            pl.Int64
        )

    return pl.DataFrame(
        {"start": steps, "end": steps + step, "relays": counted(relays), "challenges": counted(challenges)}
    )
