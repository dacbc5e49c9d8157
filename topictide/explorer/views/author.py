"""One author: their stories, whom they refer to, their path through topics, and their tweets."""

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.topics import ABOUT
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, View, Visit, cypher
from topictide.explorer.panels import (
    PAGE,
    RETURN_TWEET,
    TWEET_COLUMNS,
    author_column,
    axis_for,
    paging,
    with_stories,
)
from topictide.figures.theme import colour
from topictide.figures.timelines import path_figure
from topictide.queries.authors import listing
from topictide.queries.authors.profiles import AUTOMATED
from topictide.queries.tweets import OWN_ID


def posted(workspace: Stores, author: str, run: str) -> pl.DataFrame:
    """Return an author's tweets, each with its `topic` if it has one."""
    columns = ["slot", "source_id", *TWEET_COLUMNS]
    tweets = workspace.store.read(TWEET, columns=columns, where={"author": [author]})
    slots, where = tweets["slot"].unique().to_list(), {"tweet": tweets["id"].to_list()}
    topics = workspace.store.read(ABOUT, run=run, slots=slots, columns=["tweet", "topic"], where=where)
    return tweets.join(topics, left_on="id", right_on="tweet", how="left", maintain_order="left")


def author(visit: Visit) -> Page:
    found = visit.remember(_described, visit.text("author"), visit.run)
    own = found.author.row(0, named=True)
    id, tweets = own["author"], visit.remember(posted, own["author"], visit.run)
    counts = tweets.group_by("topic").agg(own=pl.len())
    topics = with_stories(
        visit, visit.tables.shown(visit.tables.topics).join(counts, on="topic", maintain_order="left")
    )
    stories = Panel(
        "Stories",
        "Those in which the author posted most.",
        rows=found.stories,
        columns=[
            Column("label", "Story", href=lambda row: visit.link(row["story"])),
            Column("first", "First tweet", format="exact"),
            Column("tweets", bar=True),
        ],
        empty="None of this author's tweets is in a story.",
    )
    contacts = [
        _contacts(visit, "Refers to", found.refers_to),
        _contacts(visit, "Referred to by", found.referred_to_by),
    ]
    facts = {
        "Tweets": "tweets",
        "Stories": "stories",
        "Retweeted": "retweeted",
        "Answered": "replied",
        "Followers": "followers",
    }
    return Page(
        own["name"] or id,
        [stories, *contacts, _path(visit, id, topics), _tweets(visit, id, tweets, topics)]
        if tweets.height
        else contacts[1:],
        lead=f"This account looks automated: {own['reasons']}."
        if (own["automated"] or 0) >= AUTOMATED
        else "",
        kind=f"Author · {visit.period(own['first'], own['last'])}"
        if tweets.height
        else "Author, known only from others' tweets",
        facts={name: own[field] for name, field in facts.items() if own[field] is not None},
        links=[
            Link("Their camp", visit.url("/camps") if own["camp"] else None, "c"),
            Link("Graph", visit.url("/graph", n0=f"author:{id}") if tweets.height else None, "g"),
        ],
    )


def _described(workspace: Stores, name: str, run: str) -> listing.Author:
    return listing.author(workspace, name, run=run)


def _contacts(visit: Visit, title: str, rows: pl.DataFrame) -> Panel:
    counts = [
        Column("retweets"),
        Column("quotes", minor=True),
        Column("replies"),
        Column("mentions", minor=True),
    ]
    named = rows.with_columns(name=pl.coalesce("name", "author"))
    return Panel(
        title,
        "The most frequent.",
        rows=named,
        columns=[author_column(visit), *counts],
        empty="Nobody.",
        half=True,
    )


def _path(visit: Visit, author: str, topics: pl.DataFrame) -> Panel:
    coloured = topics.with_columns(
        colour=pl.Series([colour(place) for place in topics["place"]], dtype=pl.String)
    )
    query = """
        MATCH (:Author {id: $author})-[:POSTED]->(p:Tweet)-[:ABOUT]->(t:Topic {run: $run})
        MATCH (t)-[:PART_OF]->(l:Lineage {hidden: false})
        WITH t, l, count(p) AS tweets
        RETURN t.slot AS slot, t.id AS topic, l.id AS lineage, t.label AS label, tweets
        ORDER BY slot, t.rank"""
    return Panel(
        "Path through topics",
        "Each dot is a topic in which the author posted, in the lane of its lineage.",
        chart=lambda width: path_figure(coloured, axis_for(visit, visit.volume, width)),
        rows=topics.select("slot", "topic", "lineage", "label", tweets="own"),
        cypher=cypher(query, author=author, run=visit.run),
        empty="None of this author's tweets has a topic in this run.",
        name="path",
    )


def _tweets(visit: Visit, author: str, tweets: pl.DataFrame, topics: pl.DataFrame) -> Panel:
    rows = tweets.with_columns(id=OWN_ID).join(
        topics.select("topic", "label"), on="topic", how="left", maintain_order="left"
    )
    rows = rows.select(*TWEET_COLUMNS, pl.when(pl.col("label").is_not_null()).then("topic"), "label")
    offset, place, links = paging(visit, rows.height, "tweets")
    query = f"""
        MATCH (:Author {{id: $author}})-[:POSTED]->(p:Tweet)
        OPTIONAL MATCH (p)-[:ABOUT]->(t:Topic {{run: $run}})-[:PART_OF]->(:Lineage {{hidden: false}})
        {RETURN_TWEET}, t.id AS topic, t.label AS label
        ORDER BY time, p.id"""
    return Panel(
        "Tweets",
        f"In order of time: {place}.",
        rows=rows.slice(offset, PAGE),
        all_rows=lambda: rows,
        template="tweets.html",
        links=links,
        cypher=cypher(query, author=author, run=visit.run),
    )


VIEWS = [View("/author", author, question="Who said it")]
