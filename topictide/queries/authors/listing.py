"""`authors`: the table of authors, one author, and the groups that post together."""

from dataclasses import field
from datetime import datetime
from typing import Literal

import polars as pl

from graphstore.schema.authors import APPEARS, INTERACTIONS, PROFILE, SHARES
from graphstore.schema.corpus import TWEET
from topictide.core.errors import TopictideError, check_choice
from topictide.core.results import Result
from topictide.core.runs import consistent
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries.authors.network import chosen_tweets, interactions_of, kind_counts, profiles_among
from topictide.queries.authors.profiles import AUTOMATED, profiles, stored_groups
from topictide.queries.authors.stories import author_stories, with_run_columns
from topictide.queries.tweets import OWN_ID

AuthorOrder = Literal["tweets", "retweeted", "replied", "mentioned", "pagerank", "followers", "automated"]
_FIELDS = ("author", *list(PROFILE.columns)[1:])
COLUMNS = (*_FIELDS[:6], "stories", "camp", *_FIELDS[6:])


@consistent
def authors(
    workspace: Stores,
    *,
    story: str | None = None,
    search: str | None = None,
    run: str | None = None,
    automated: bool = False,
    sort: AuthorOrder = "tweets",
    limit: int | None = None,
) -> pl.DataFrame:
    """List the authors of the corpus, a `story` or a `search`, with those whom their tweets only refer to.

    Counts, times and `pagerank` cover the chosen tweets. The other columns always cover
    the corpus. `automated` keeps only the marked accounts.

    >>> workspace.authors(limit=3)["tweets"].is_sorted(descending=True)
    True
    """
    check_choice("sort", sort, AuthorOrder)
    tweets = chosen_tweets(workspace, story, search, run)
    rows = (
        profiles(workspace)
        if tweets is None
        else profiles_among(workspace, tweets, interactions_of(workspace, tweets))
    )
    rows = rows.filter(pl.col("automated") >= AUTOMATED) if automated else rows
    return with_run_columns(workspace, ranked(rows, sort, limit), run, story).select(COLUMNS)


def ranked(rows: pl.DataFrame, sort: AuthorOrder, limit: int | None = None) -> pl.DataFrame:
    order = list(dict.fromkeys([sort, "tweets", "author"]))
    ordered = rows.lazy().sort(order, descending=[name != "author" for name in order], nulls_last=True)
    return ordered.slice(0, limit).collect()


class Author(Result):
    """One author. The figure is their tweets over time."""

    author: pl.DataFrame
    stories: pl.DataFrame
    refers_to: pl.DataFrame
    referred_to_by: pl.DataFrame
    domains: pl.DataFrame
    tweets: pl.DataFrame
    """The latest."""
    volume: pl.DataFrame = field(repr=False)
    scale: Timescale


@consistent
def author(workspace: Stores, name: str, *, run: str | None = None, limit: int = 10) -> Author:
    """Describe the author with this id or handle: their stories, contacts, links and tweets, `limit` of each.

    >>> busiest = workspace.authors(limit=1)["name"][0]
    >>> workspace.author(busiest).author["name"][0] == busiest
    True
    """
    id, store = find_author(workspace, name), workspace.store
    columns = ["slot", "id", "source_id", "time", "text", "retweet_count", "like_count"]
    tweets = store.read(TWEET, columns=columns, where={"author": [id]})
    slots = store.read(APPEARS, columns=["slot"], where={"author": [id]})["slot"].unique().to_list()
    links = store.read(SHARES, slots=slots, columns=["tweet", "domain"], where={"author": [id]})
    domains = links.group_by("domain").agg(tweets=pl.col("tweet").n_unique())
    contacts = _named(
        workspace, [_contacts(workspace, id, slots, end).head(limit) for end in ("source", "target")]
    )
    return Author(
        author=with_run_columns(workspace, profiles(workspace, authors=[id]), run).select(COLUMNS),
        stories=author_stories(workspace, id, run).head(limit),
        refers_to=contacts[0],
        referred_to_by=contacts[1],
        domains=domains.sort("tweets", "domain", descending=[True, False]).head(limit),
        tweets=tweets.tail(limit).reverse().select(OWN_ID.alias("id"), *columns[3:]),
        volume=tweets.group_by("slot").len("tweets").sort("slot"),
        scale=workspace.timescale(),
    )


def find_author(workspace: Stores, name: str) -> str:
    """Return the author whose id this is, or else the one who has gone by this handle."""
    handle = name.removeprefix("@")
    rows = workspace.store.read(APPEARS, columns=["author", "name"], where={"handle": [handle.lower()]})
    found = sorted(set(rows.filter(name=handle)["author"]) or set(rows["author"]))
    if (name == handle or not found) and (name in found or profiles(workspace, ["author"], [name]).height):
        return name
    if not found:
        raise TopictideError(f"No author has the id or handle {name!r}.\n`topictide authors` lists them.")
    if len(found) > 1:
        raise TopictideError(f"Several authors go by {name!r}.\nName one by id: {', '.join(found[:20])}.")
    return str(found[0])


def _contacts(workspace: Stores, id: str, slots: list[datetime], end: str) -> pl.DataFrame:
    """Count, for each other `author`, the interactions in which this one is at `end`."""
    other = "target" if end == "source" else "source"
    edges = pl.concat(
        workspace.store.read(table, slots=slots, where={end: [id]}).select(
            "count", author=other, kind=pl.lit(kind)
        )
        for kind, table in INTERACTIONS.items()
    )
    counts = edges.filter(pl.col("author") != id).group_by("author").agg(kind_counts(pl.col("count")))
    return counts.sort(-pl.sum_horizontal(pl.exclude("author")), "author")


def _named(workspace: Stores, tables: list[pl.DataFrame]) -> list[pl.DataFrame]:
    names = profiles(workspace, ["author", "name"], [id for rows in tables for id in rows["author"]])
    return [names.join(rows, on="author", maintain_order="right") for rows in tables]


@consistent
def coposting_groups(workspace: Stores, *, limit: int | None = None) -> pl.DataFrame:
    """List the groups of accounts that keep posting the same texts or links, the busiest first.

    `tweets` counts their posts with shared content, and `together` those within a minute of another member's.

    >>> workspace.coposting_groups().columns[:2]
    ['group', 'authors']
    """
    groups = stored_groups(workspace).slice(0, limit)
    names = profiles(workspace, ["author", "name"], groups["members"].explode().drop_nulls().to_list())
    named = pl.element().replace(names["author"], names["name"])
    return groups.with_columns(names=pl.col("members").list.eval(named))
