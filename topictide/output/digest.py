"""What the report says: the overview, told for a reader who has no other pages to open."""

import polars as pl

from topictide.explorer.page import Page, Panel
from topictide.explorer.panels import river_panel
from topictide.explorer.views import additions
from topictide.explorer.views.overview import READING, chronicle, rest, staleness, summary
from topictide.explorer.visit import Visit
from topictide.output.methods import methods
from topictide.queries.stories import leading
from topictide.queries.tweets import with_tweets

DRAWN = 10
"""So many stories fit on the first page of A4, with their river."""


def digest(visit: Visit) -> Page:
    tables, volume = visit.tables, visit.span
    ranked = tables.main_stories(volume["slot"][0], volume["end"][-1])
    drawn = leading(ranked).head(DRAWN)
    cited = methods(visit.workspace, run=visit.run)
    privacy = (
        "It quotes tweets and names authors."
        if visit.tweets
        else "It holds no tweet text and no author names."
    )
    return Page(
        visit.period(volume["slot"][0], volume["slot"][-1]),
        [
            river_panel(visit, "Stories over time", READING, tables.story_river(drawn, volume)),
            chronicle(visit, drawn, volume),
            *([_headlines(visit, drawn)] if visit.tweets and drawn.height else []),
            *additions("report_panels", visit),
            *rest(visit, ranked.join(drawn, on="story", how="anti", maintain_order="left"), volume),
            Panel("Method", template="method.html", context=cited),
        ],
        kind="Report",
        lead=f"The main stories in the run “{visit.run}”. {privacy} {staleness(visit)}",
        facts=summary(visit, volume, ranked),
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
