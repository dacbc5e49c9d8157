"""What the report says: the overview, told for a reader who has no other pages to open."""

from __future__ import annotations

import polars as pl

from topictide.explorer.page import Column, Page, Panel
from topictide.explorer.panels import river_panel, story_column
from topictide.explorer.views import additions
from topictide.explorer.views.overview import READING, staleness, stories_panel, summary
from topictide.explorer.visit import Visit
from topictide.output.methods import methods
from topictide.queries.tweets import with_tweets

DRAWN, LISTED = 22, 40


def digest(visit: Visit) -> Page:
    tables, volume = visit.tables, visit.span
    ranked = tables.main_stories(volume["slot"][0], volume["end"][-1])
    cited = methods(visit.workspace, run=visit.run)
    privacy = (
        "It quotes tweets and names authors."
        if visit.tweets
        else "It holds no tweet text and no author names."
    )
    return Page(
        visit.period(volume["slot"][0], volume["slot"][-1]),
        [
            river_panel(visit, "Stories over time", READING, tables.story_river(ranked.head(DRAWN), volume)),
            _chronicle(visit, ranked.head(DRAWN)),
            *additions("report_panels", visit),
            *([_headlines(visit, ranked.head(DRAWN))] if visit.tweets and ranked.height else []),
            *([stories_panel(visit, ranked[DRAWN:LISTED], "More stories")] if ranked.height > DRAWN else []),
            Panel("Method", template="method.html", context=cited),
        ],
        kind="Report",
        lead=f"The main stories in the run “{visit.run}”. {privacy} {staleness(visit)}",
        facts=summary(visit, volume, ranked.height),
    )


def _chronicle(visit: Visit, stories: pl.DataFrame) -> Panel:
    return Panel(
        "What happened",
        "The stories of the river, in the order in which they took off.",
        rows=stories.sort("onset", "peak", "place").drop("headline", "phrase"),
        columns=[
            Column("onset", "Took off"),
            story_column(visit),
            Column("words", minor=True),
            Column("kind", minor=True),
            Column("peak", minor=True),
            Column("tweets", bar=True),
        ],
        empty="No stories were found. There may be too few tweets.",
    )


def _headlines(visit: Visit, stories: pl.DataFrame) -> Panel:
    located = visit.workspace.store.locate(stories["headline"]).rename({"id": "tweet"})
    chosen = stories.sort("onset", "peak", "place").select("story", "label", tweet="headline")
    return Panel(
        "Headlines",
        "One typical tweet of each story.",
        rows=with_tweets(visit.workspace, chosen.join(located, on="tweet", maintain_order="left")),
        template="tweets.html",
    )
