"""`camps`: who keeps apart from whom, in which words, and over which stories."""

import polars as pl

from graphstore.schema.authors import REFERS_TO, SHARES
from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.runs import consistent, is_story, parse_id, run_name
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries.authors.profiles import profiles
from topictide.queries.contrast import IS_DISTINCTIVE, contrast
from topictide.queries.stories import story_rows, tweet_stories
from topictide.queries.tweets import kept_columns, presented, with_tweets
from topictide.studies.camps.choosing import Chosen, corpus_camps, story_camps

# Words and typical tweets come from this many tweets of each camp, and this many of one author.
READ_TWEETS = 5_000
READ_BY_AUTHOR = 25
FEWEST_USERS = 3
"""A word or source must have this many authors to stand for a camp."""
LEAST_Z = 2.0
"""A story divides the camps if it leans to one by this many standard errors."""
FIELDS = (
    "camp",
    "label",
    "division",
    "authors",
    "tweets",
    "separation",
    "z",
    "returning",
    "crossed",
    "expected",
)


class Camps(Result):
    """Camps and their evidence. Every table is empty if there are none. The figure is their shares over time."""

    camps: pl.DataFrame
    words: pl.DataFrame
    sources: pl.DataFrame
    authors: pl.DataFrame
    tweets: pl.DataFrame
    stories: pl.DataFrame
    course: pl.DataFrame
    scale: Timescale


@consistent
def camps(workspace: Stores, story: str | None = None, *, run: str | None = None, limit: int = 10) -> Camps:
    """Describe the camps of the corpus, or of a story. Each list has `limit` rows for each camp.

    >>> workspace.camps().camps.height
    2
    """
    if story is not None and not is_story(story):
        raise TopictideError(f"{story!r} is not the id of a story.\n`topictide stories` lists them.")
    run = run_name(workspace, parse_id(story)[0] if story else run)
    chosen = story_camps(workspace, story) if story else corpus_camps(workspace, run)
    posted = chosen.tweets.join(chosen.camps.select("camp", "division"), on="camp", maintain_order="left")
    sizes = (
        posted.group_by("camp")
        .agg(authors=pl.col("author").n_unique(), tweets=pl.len())
        .cast({pl.UInt32: pl.Int64})
    )
    sample = posted.sort(pl.col("id").hash()).filter(pl.int_range(pl.len()).over("author") < READ_BY_AUTHOR)
    sample = sample.filter(pl.int_range(pl.len()).over("camp") < READ_TWEETS)
    read = with_tweets(workspace, sample.drop("author").rename({"id": "tweet"})).unique(
        ["author", "words"], keep="first", maintain_order=True
    )
    words = _distinctive(read.select("division", "camp", "author", items="words"))
    referred = _references(workspace, posted)

    def top(rows: pl.DataFrame) -> pl.DataFrame:
        first = rows.filter(pl.int_range(pl.len()).over("camp") < limit)
        return chosen.camps.select("camp").join(first, on="camp", maintain_order="left_right")

    typical = top(_typical(read, words))
    return Camps(
        camps=chosen.camps.drop("authors").join(sizes, on="camp", maintain_order="left").select(FIELDS),
        words=top(words).drop("gap").rename({"item": "word", "count": "texts"}),
        sources=_named(workspace, top(_sources(posted, referred))),
        authors=_with_names(workspace, top(_leading(posted, referred))),
        tweets=presented(typical, kept_columns(workspace)).select(typical["camp"], pl.exclude("camp")),
        stories=_dividing(workspace, run, posted).head(limit),
        course=_course(Chosen(chosen.camps, posted)),
        scale=workspace.timescale(),
    )


def _distinctive(units: pl.DataFrame) -> pl.DataFrame:
    """Return the `items` that tell each camp from the others of its division, the best first."""
    users = units.explode("items").group_by("camp", item="items").agg(users=pl.col("author").n_unique())
    divisions = units.rename({"camp": "group"}).partition_by("division") or [units.rename({"camp": "group"})]
    return (
        pl.concat(map(contrast, divisions))
        .rename({"group": "camp"})
        .filter(IS_DISTINCTIVE)
        .join(
            users.filter(pl.col("users") >= FEWEST_USERS),
            on=["camp", "item"],
            how="semi",
            maintain_order="left",
        )
    )


def _typical(tweets: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Order tweets by how much of their camp's distinctive wording they hold. An author or a text comes once."""
    scores = (
        tweets.select("id", "camp", item=pl.col("words").list.unique())
        .explode("item")
        .join(words, on=["camp", "item"])
        .group_by("id")
        .agg(pl.col("gap").sum().round(6))
    )
    return (
        tweets.join(scores, on="id")
        .sort(pl.col("gap") / pl.col("words").list.len().sqrt(), "id", descending=[True, False])
        .unique("words", keep="first", maintain_order=True)
        .unique("author", keep="first", maintain_order=True)
    )


def _references(workspace: Stores, posted: pl.DataFrame) -> pl.DataFrame:
    """Return the `author`, `camp`, `kind` and `target` of each account or domain that these tweets refer to."""
    slots = posted["slot"].unique().to_list()
    accounts = workspace.store.read(REFERS_TO, slots=slots, columns=["tweet", "kind", "target"])
    domains = workspace.store.read(SHARES, slots=slots, columns=["tweet", "domain"])
    both = pl.concat([accounts, domains.select("tweet", kind=pl.lit("link"), target="domain")])
    return posted.join(both, left_on="id", right_on="tweet").filter(pl.col("target") != pl.col("author"))


def _sources(posted: pl.DataFrame, referred: pl.DataFrame) -> pl.DataFrame:
    """Return what each camp retweets, quotes, mentions or links to, by the share of its authors."""
    items = (
        referred.filter(pl.col("kind") != "reply")
        .group_by("author")
        .agg(items=pl.format("{} {}", "kind", "target"))
    )
    authors = (
        posted.select("division", "camp", "author")
        .unique(maintain_order=True)
        .join(items, on="author", how="left")
    )
    parts = pl.col("item").str.splitn(" ", 2).struct.rename_fields(["kind", "source"]).struct.unnest()
    return _distinctive(authors).select(
        "camp", parts, authors="count", share="share", other_share="other_share"
    )


def _leading(posted: pl.DataFrame, referred: pl.DataFrame) -> pl.DataFrame:
    """Order members by how many of their own camp retweet or quote them, and then by their tweets."""
    relays = referred.filter(pl.col("kind").is_in(["retweet", "quote"]))
    relayed = relays.group_by("camp", "target").agg(relayed_by=pl.col("author").n_unique().cast(pl.Int64))
    return (
        posted.group_by("camp", "author")
        .agg(pl.first("weight"), tweets=pl.len().cast(pl.Int64))
        .join(relayed, left_on=["camp", "author"], right_on=["camp", "target"], how="left")
        .with_columns(pl.col("relayed_by").fill_null(0))
        .sort("relayed_by", "tweets", "author", descending=[True, True, False])
    )


def _with_names(workspace: Stores, rows: pl.DataFrame, column: str = "author") -> pl.DataFrame:
    names = profiles(workspace, ["author", "name"], rows[column].to_list())
    return rows.join(names, left_on=column, right_on="author", how="left", maintain_order="left")


def _named(workspace: Stores, sources: pl.DataFrame) -> pl.DataFrame:
    return _with_names(workspace, sources, "source").with_columns(pl.coalesce("name", "source"))


def _dividing(workspace: Stores, run: str, posted: pl.DataFrame) -> pl.DataFrame:
    """Order stories by how far their authors lean to one `camp`, against that camp's share of all members."""
    authors, size = pl.col("authors"), pl.col("author").n_unique()
    members = (
        posted.select("division", "camp", "author")
        .unique()
        .with_columns(expected=pl.len().over("camp") / pl.len().over("division"))
    )
    in_story = tweet_stories(workspace, run, None if posted.height else ()).select("story", id="tweet")
    counts = (
        in_story.join(posted.select("id", "author"), on="id")
        .join(members, on="author")
        .group_by("story", "division", "camp")
        .agg(pl.first("expected"), own=size)
        .with_columns(authors=pl.sum("own").over("story", "division").cast(pl.Int64))
        .with_columns(share=pl.col("own") / authors)
    )
    # The share's distance from the expected, in standard errors.
    z = (pl.col("share") - pl.col("expected")) / (
        pl.col("expected") * (1 - pl.col("expected")) / authors
    ).sqrt()
    return (
        counts.filter(authors >= FEWEST_USERS)
        .with_columns(z=z.round(4))
        .filter(pl.col("z") >= LEAST_Z)
        .sort("z", "story", "camp", descending=[True, False, False])
        .unique("story", keep="first", maintain_order=True)
        .join(
            story_rows(workspace, run).filter(~pl.col("hidden")).select("story", "label"),
            on="story",
            maintain_order="left",
        )
        .select("story", "label", "authors", "camp", "share", "expected", "z")
    )


def _course(chosen: Chosen) -> pl.DataFrame:
    """Count each camp's tweets and authors in every slot where its division has any."""
    counts = chosen.tweets.group_by("slot", "camp").agg(tweets=pl.len(), authors=pl.col("author").n_unique())
    return (
        chosen.tweets.select("slot", "division")
        .unique()
        .join(chosen.camps.select("camp", "division"), on="division")
        .join(counts, on=["slot", "camp"], how="left")
        .with_columns(pl.col("tweets", "authors").fill_null(0).cast(pl.Int64))
        .with_columns(share=pl.col("tweets") / pl.sum("tweets").over("slot", "division"))
        .sort("slot", "camp")
    )
