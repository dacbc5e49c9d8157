"""The authors of the corpus or of some tweets, and what they do to one another."""

import polars as pl

from topictide.core.stores import Stores
from topictide.queries.authors.interactions import interactions
from topictide.queries.authors.profiles import profiles
from topictide.queries.authors.references import IS_RETWEET, RETWEET_COLUMNS
from topictide.queries.authors.standing import with_standing
from topictide.queries.search import find
from topictide.queries.stories import story_tweets

TWEET_COLUMNS = ("slot", "id", "time", "author", *RETWEET_COLUMNS)
"""What the functions here need of some tweets."""
OF_THE_CORPUS = ("name", "followers", "automated", "reasons", "group")
PLURALS = {"retweet": "retweets", "quote": "quotes", "reply": "replies", "mention": "mentions"}


def interactions_of(stores: Stores, tweets: pl.DataFrame) -> pl.DataFrame:
    rows = interactions(stores, tweets["slot"].unique().to_list())
    return rows.join(tweets, left_on="tweet", right_on="id", how="semi", maintain_order="left")


def profiles_among(stores: Stores, tweets: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """Return profiles whose counts, times and PageRank come from these tweets and their interactions alone."""
    posted = (
        tweets.drop_nulls("author")
        .with_columns(retweet=IS_RETWEET)
        .group_by("author")
        .agg(tweets=pl.len(), retweets=pl.sum("retweet"), first=pl.min("time"), last=pl.max("time"))
    )
    people = posted.join(edges.select(author="target").unique(), on="author", how="full", coalesce=True)
    people = people.with_columns(pl.col("tweets", "retweets").fill_null(0).cast(pl.Int64))
    known = profiles(stores, ["author", *OF_THE_CORPUS], people["author"].to_list())
    return with_standing(people, edges.with_columns(count=1)).join(
        known, on="author", how="left", maintain_order="left"
    )


def kind_counts(count: pl.Expr) -> list[pl.Expr]:
    """Sum up interactions in a column for each kind."""
    return [count.filter(pl.col("kind") == kind).sum().alias(plural) for kind, plural in PLURALS.items()]


def chosen_tweets(
    stores: Stores, story: str | None, search: str | None = None, run: str | None = None
) -> pl.DataFrame | None:
    """Return the tweets of a story, of a search, or of both. None stands for the whole corpus."""
    in_story = story_tweets(stores, story, TWEET_COLUMNS) if story else None
    if search is None:
        return in_story
    found = pl.concat(find(stores, search, run=run).required().rows(TWEET_COLUMNS))
    return found if in_story is None else found.join(in_story, on="id", how="semi")


def author_network(stores: Stores, story: str | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the authors, and one edge from each to each other that they refer to, with its counts and times."""
    tweets = chosen_tweets(stores, story)
    edges = interactions(stores) if tweets is None else interactions_of(stores, tweets)
    nodes = profiles(stores) if tweets is None else profiles_among(stores, tweets, edges)
    # An author who never posts is there from the first tweet that names them.
    named = edges.group_by(author="target").agg(start=pl.min("time"), end=pl.max("time"))
    nodes = nodes.join(named, on="author", how="left", maintain_order="left").with_columns(
        start=pl.min_horizontal("start", "first"), end=pl.max_horizontal("end", "last")
    )
    pairs = (
        edges.filter(pl.col("source") != pl.col("target"))
        .with_columns(count=pl.lit(1, pl.Int64))
        .group_by("source", "target")
        .agg(
            *kind_counts(pl.col("count")),
            weight=pl.len().cast(pl.Float64),
            start=pl.min("time"),
            end=pl.max("time"),
        )
    )
    return nodes, pairs.sort("source", "target")
