"""An author's path through topics."""

from __future__ import annotations

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.topics import ABOUT
from topictide.core.errors import TopictideError
from topictide.core.stores import Stores
from topictide.explorer import Link, Page, Panel, View, Visit, cypher
from topictide.explorer.panels import PAGE, RETURN_TWEET, TWEET_COLUMNS, axis_for, paging, with_stories
from topictide.figures.theme import colour
from topictide.figures.timelines import path_figure
from topictide.queries.tweets import OWN_ID


def posted(workspace: Stores, author: str, run: str) -> pl.DataFrame:
    """Return an author's tweets, each with its `topic` if it has one."""
    columns = ["slot", "source_id", *TWEET_COLUMNS]
    tweets = workspace.store.read(TWEET, columns=columns, where={"author": [author]})
    if tweets.is_empty():
        raise TopictideError(
            f"No tweet is by the author {author!r}.\nOpen an author from a topic or a tweet."
        )
    slots, where = tweets["slot"].unique().to_list(), {"tweet": tweets["id"].to_list()}
    topics = workspace.store.read(ABOUT, run=run, slots=slots, columns=["tweet", "topic"], where=where)
    return tweets.join(topics, left_on="id", right_on="tweet", how="left", maintain_order="left")


def author(visit: Visit) -> Page:
    id = visit.text("author")
    tweets = visit.remember(posted, id, visit.run)
    counts = tweets.group_by("topic").agg(own=pl.len())
    topics = with_stories(visit, visit.tables.topics.join(counts, on="topic", maintain_order="left"))
    return Page(
        tweets["author_name"][-1] or id,
        [_path(visit, id, topics), _tweets(visit, id, tweets, topics)],
        kind=f"Author · {visit.period(tweets['slot'][0], tweets['slot'][-1])}",
        facts={"Tweets": tweets.height, "Topics": topics.height, "Lineages": topics["lineage"].n_unique()},
        links=[Link("Graph", visit.url("/graph", n0=f"author:{id}"), "g")],
    )


def _path(visit: Visit, author: str, topics: pl.DataFrame) -> Panel:
    coloured = topics.with_columns(
        colour=pl.Series([colour(place) for place in topics["place"]], dtype=pl.String)
    )
    query = """
        MATCH (:Author {id: $author})-[:POSTED]->(p:Tweet)-[:ABOUT]->(t:Topic {run: $run})-[:PART_OF]->(l:Lineage)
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
    rows = rows.select(*TWEET_COLUMNS, "topic", "label")
    offset, place, links = paging(visit, rows.height, "tweets")
    query = f"""
        MATCH (:Author {{id: $author}})-[:POSTED]->(p:Tweet)
        OPTIONAL MATCH (p)-[:ABOUT]->(t:Topic {{run: $run}})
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
