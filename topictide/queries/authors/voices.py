"""Who wrote a story and who started it, whose tweets carried it, who amplified it, and how few they are."""

from typing import TypedDict

import polars as pl

from graphstore.schema.authors import SHARES
from topictide.core.stores import Stores
from topictide.queries.authors.network import interactions_of, profiles_among
from topictide.queries.authors.profiles import AUTOMATED
from topictide.queries.authors.references import IS_RETWEET
from topictide.queries.relays import fingerprints, trace
from topictide.queries.tweets import OWN_ID

TOP = 10


class Voices(TypedDict):
    authors: pl.DataFrame
    concentration: pl.DataFrame
    earliest: pl.DataFrame
    sources: pl.DataFrame
    amplifiers: pl.DataFrame
    links: pl.DataFrame


def voices(stores: Stores, tweets: pl.DataFrame, limit: int) -> Voices:
    """Describe some stored tweets, given whole and with their `slot`, in tables of at most `limit` rows."""
    traced = trace(tweets.sort("time", "id").with_columns(*fingerprints(), is_retweet=IS_RETWEET))
    # Replies to a tweet that is not among these do not relay one another.
    astray = (pl.col("missing").is_not_null() & ~pl.col("is_retweet")).gather("source")
    traced = traced.with_columns(source=pl.when(astray).then("origin").otherwise("source"))
    edges = interactions_of(stores, traced)
    people = profiles_among(stores, traced, edges)
    traced = traced.with_columns(relay=pl.col("is_retweet") | (pl.col("source") != pl.col("row")))
    return Voices(
        authors=_authors(traced).head(limit),
        concentration=_concentration(traced, people),
        earliest=traced.head(limit).select(OWN_ID.alias("id"), "time", "author", "author_name", "text"),
        sources=_sources(traced, edges, people).head(limit),
        amplifiers=_amplifiers(traced, people).head(limit),
        links=_links(stores, traced).head(limit),
    )


def _authors(traced: pl.DataFrame) -> pl.DataFrame:
    """Rank authors by their `tweets`, under their latest name here. `weight` is their share of all."""
    own = traced.drop_nulls("author").group_by("author")
    rows = own.agg(pl.last("author_name"), tweets=pl.len().cast(pl.Int64))
    ranked = rows.sort("tweets", "author", descending=[True, False])
    return ranked.with_columns(weight=pl.col("tweets") / traced.height)


def _concentration(traced: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Shares of authors are of the tweets that have one. `effective_authors` is 1 / Σ share²."""
    posters = people.filter(pl.col("tweets") > 0)
    share, known = pl.col("tweets") / pl.sum("tweets"), pl.when(pl.len() > 0)
    by_author = posters.select(
        authors=pl.len(),
        effective_authors=known.then(1 / (share**2).sum()),
        top_ten_share=known.then(share.top_k(TOP).sum()),
        automated_share=known.then(share.filter(pl.col("automated") >= AUTOMATED).sum()),
    )
    by_tweet = traced.select(
        relay_share=pl.mean("relay"), top_source_share=pl.col("source").unique_counts().max() / pl.len()
    )
    return by_author.hstack(by_tweet).with_columns(pl.selectors.float().round(4))


def _sources(traced: pl.DataFrame, edges: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Rank sources by their relays here, or by the platform's count of retweets where that is larger.

    A source that is known only from its retweets is credited to its own author, at the time of the first one.
    """
    relays = traced.group_by("source").agg(
        relays=pl.sum("relay"), relayers=pl.col("author").filter("relay").drop_nulls().n_unique()
    )
    counted = traced.group_by("origin").agg(pl.max("retweet_count"))
    retweeted = edges.filter(kind="retweet").select("target", id="tweet")
    heads = (
        traced.drop("retweet_count")
        .join(relays, left_on="row", right_on="source")
        .join(counted, left_on="row", right_on="origin", how="left")
        .join(retweeted, on="id", how="left")
        .with_columns(
            id=pl.when("is_retweet").then("retweet_of").otherwise(OWN_ID),
            author=pl.when("is_retweet").then("target").otherwise("author"),
            reach=pl.max_horizontal("relays", "retweet_count"),
        )
        .join(people.select("author", "name"), on="author", how="left")
    )
    ranked = heads.filter(pl.col("reach") > 0).sort("reach", "row", descending=[True, False])
    return ranked.select(
        "id",
        "time",
        "author",
        pl.col("name").alias("author_name"),
        "relays",
        "relayers",
        "retweet_count",
        "text",
    )


def _amplifiers(traced: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Rank those who retweet, quote or copy others by how often they do, then by their followers."""
    others = pl.col("is_retweet") | pl.col("author").ne_missing(pl.col("author").gather("source"))
    relays = traced.filter("relay", others, pl.col("via") != "reply").group_by("author")
    counts = relays.agg(relays=pl.len(), first=pl.min("time"))
    rows = people.select("author", author_name="name", followers="followers", automated="automated")
    return rows.join(counts, on="author").sort(
        "relays", "followers", "first", "author", descending=[True, True, False, False], nulls_last=True
    )


def _links(stores: Stores, traced: pl.DataFrame) -> pl.DataFrame:
    shares = stores.store.read(SHARES, slots=traced["slot"].unique().to_list())
    counts = (
        shares.join(traced.select("time", tweet="id"), on="tweet")
        .group_by("url", "domain")
        .agg(tweets=pl.len(), authors=pl.col("author").drop_nulls().n_unique(), first=pl.min("time"))
    )
    return counts.sort("tweets", "first", "url", descending=[True, False, False])
