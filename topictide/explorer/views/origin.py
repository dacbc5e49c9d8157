"""Who began a story and who carried it. This reads all its tweets, so the story's page fetches it afterwards."""

import polars as pl

from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, View, Visit
from topictide.explorer.panels import author_column
from topictide.queries.authors.voices import Voices, voices
from topictide.queries.stories import story_tweets

VOICES = 5
FIRST, AMPLIFIERS, RELAYED = "First tweets", "Amplifiers", "Most relayed tweets"


def _voices(workspace: Stores, id: str) -> Voices:
    return voices(workspace, story_tweets(workspace, id).drop("weight"), VOICES)


def origin(visit: Visit) -> Page:
    id = visit.text("id")
    label = visit.tables.story(id)["label"][0]
    found = visit.remember(_voices, id)
    author = author_column(visit)
    name = pl.coalesce("author_name", "author").alias("name")
    panels = [
        Panel(
            FIRST,
            "The earliest that are about it.",
            rows=found["earliest"],
            template="tweets.html",
            half=True,
        ),
        Panel(
            AMPLIFIERS,
            "Those who most often retweeted, copied or answered its tweets.",
            rows=found["amplifiers"].with_columns(name),
            columns=[author, Column("relays", bar=True)],
            empty="No known author relayed its tweets.",
            half=True,
        ),
        Panel(
            RELAYED,
            rows=found["sources"].with_columns(name),
            columns=[Column("time", minor=True), author, "text", Column("relays", bar=True)],
            empty="None of its tweets was relayed.",
        ),
    ]
    return Page(
        label, panels, kind="Origin of a story", links=[Link("Back to the story", visit.link(id), "s")]
    )


def origin_panels(visit: Visit, id: str) -> list[Panel]:
    address = visit.url("/origin", id=id)
    return [Panel(title, source=address, half=title != RELAYED) for title in (FIRST, AMPLIFIERS, RELAYED)]


VIEWS = [View("/origin", origin)]
