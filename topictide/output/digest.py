"""What the report says: the overview, told for a reader who has no other pages to open."""

from __future__ import annotations

import polars as pl

from topictide.explorer.page import Column, Page, Panel
from topictide.explorer.panels import lineage_column, river_panel
from topictide.explorer.views import additions
from topictide.explorer.views.overview import READING, lineages_panel, staleness, summary
from topictide.explorer.visit import Visit
from topictide.output.methods import methods
from topictide.queries.tweets import about, with_tweets

DRAWN, LISTED, QUOTED, QUOTES = 22, 40, 12, 3


def digest(visit: Visit) -> Page:
    tables, volume = visit.tables, visit.span
    ranked = tables.main_lineages(volume["slot"][0], volume["end"][-1])
    cited = methods(visit.workspace, run=visit.run)
    privacy = (
        "It quotes tweets and names authors."
        if visit.tweets
        else "It holds no tweet text and no author names."
    )
    return Page(
        visit.period(volume["slot"][0], volume["slot"][-1]),
        [
            river_panel(visit, "Lineages over time", READING, tables.river(ranked.head(DRAWN), volume)),
            _chronicle(visit, ranked.head(DRAWN)),
            *additions("report_panels", visit),
            *([_quotes(visit, ranked.head(QUOTED))] if visit.tweets and ranked.height else []),
            *(
                [lineages_panel(visit, ranked[DRAWN:LISTED], "More lineages")]
                if ranked.height > DRAWN
                else []
            ),
            Panel("Method", template="method.html", context=cited),
        ],
        kind="Report",
        lead=f"The main stories in the run “{visit.run}”. {privacy} {staleness(visit)}",
        facts=summary(visit, volume, ranked.height),
    )


def _chronicle(visit: Visit, lineages: pl.DataFrame) -> Panel:
    return Panel(
        "What happened",
        "The lineages of the river, in the order in which they began.",
        rows=lineages.sort("start", "peak", "place"),
        columns=[
            Column("start", "Began"),
            lineage_column(visit),
            Column("words", minor=True),
            Column("peak", minor=True),
            Column("tweets", bar=True),
        ],
        empty="No topics were found. The slots may hold too few tweets.",
    )


def _quotes(visit: Visit, lineages: pl.DataFrame) -> Panel:
    peaks = lineages.select("lineage", "label", slot="peak").join(
        visit.tables.topics.drop("label"), on=["lineage", "slot"], maintain_order="left"
    )
    typical = about(visit.workspace, peaks).filter(pl.col("rank") <= QUOTES)
    rows = with_tweets(visit.workspace, typical).join(
        peaks.select("topic", "label"), on="topic", maintain_order="left"
    )
    return Panel(
        "Typical tweets",
        "From the peak of each main lineage.",
        rows=rows.drop("weight"),
        template="tweets.html",
    )
