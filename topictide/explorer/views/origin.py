"""Who began a story, wrote it and carried it. This reads all its tweets, so the story's page fetches it afterwards."""

import polars as pl

from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, View, Visit, cypher
from topictide.explorer.panels import author_column
from topictide.queries.authors.voices import Voices, voices
from topictide.queries.stories import story_tweets

VOICES, LISTED = 5, 10
TITLES = FIRST, AMPLIFIERS, RELAYED, AUTHORS = "First tweets", "Amplifiers", "Most relayed tweets", "Authors"


def _voices(workspace: Stores, id: str) -> Voices:
    return voices(workspace, story_tweets(workspace, id).drop("weight"), LISTED)


def origin(visit: Visit) -> Page:
    id = visit.text("id")
    label = visit.tables.story(id)["label"][0]
    found = visit.remember(_voices, id)
    author = author_column(visit)
    name = pl.coalesce("author_name", "author").alias("name")
    query = """
        MATCH (p:Tweet)-[:TELLS]->(:Story {id: $story}) WHERE p.author IS NOT NULL
        WITH p ORDER BY p.time, p.id
        RETURN p.author AS author, coalesce(last(collect(p.author_name)), p.author) AS name, count(*) AS tweets
        ORDER BY tweets DESC, author LIMIT $limit"""
    panels = [
        Panel(
            FIRST,
            "The earliest that are about it.",
            rows=found["earliest"].head(VOICES),
            template="tweets.html",
            half=True,
        ),
        Panel(
            AMPLIFIERS,
            "Those who most often retweeted, copied or answered its tweets.",
            rows=found["amplifiers"].head(VOICES).with_columns(name),
            columns=[author, Column("relays", bar=True)],
            empty="No known author relayed its tweets.",
            half=True,
        ),
        Panel(
            RELAYED,
            rows=found["sources"].head(VOICES).with_columns(name),
            columns=[Column("time", minor=True), author, "text", Column("relays", bar=True)],
            empty="None of its tweets was relayed.",
        ),
        Panel(
            AUTHORS,
            "Those with the most tweets in it.",
            rows=found["authors"].select("author", name, "tweets"),
            columns=[author, Column("tweets", bar=True)],
            cypher=cypher(query, story=id, limit=LISTED),
            empty="These tweets name no authors.",
            half=True,
        ),
    ]
    return Page(
        label, panels, kind="Origin of a story", links=[Link("Back to the story", visit.link(id), "s")]
    )


def origin_panels(visit: Visit, id: str) -> list[Panel]:
    address = visit.url("/origin", id=id)
    return [Panel(title, source=address, half=title != RELAYED) for title in TITLES]


VIEWS = [View("/origin", origin)]
