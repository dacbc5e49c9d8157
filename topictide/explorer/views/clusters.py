"""The clusters of an embedding run: their map, their shares over time, and the sweep that chose their number."""

import json

import polars as pl

from graphstore.schema.clusters import POINT
from graphstore.schema.corpus import TWEET
from topictide.core.errors import TopictideError
from topictide.core.runs import find_run
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, View, Visit
from topictide.explorer.page import Row
from topictide.explorer.panels import lineage_column
from topictide.figures import TimeAxis
from topictide.figures.clusters import SHARE_ROWS, shares_figure, sweep_figure
from topictide.figures.theme import colour, shade
from topictide.studies.clusters import Clusters, clusters

HOVER_CHARACTERS = 400


def page(visit: Visit) -> Page:
    try:
        found = visit.remember(_clusters, visit.run)
    except TopictideError as error:
        return Page("Map", [Panel("Tweets by meaning", rows=pl.DataFrame(), empty=str(error))])
    rows, shares, sweep = found["clusters"], found["shares"], found["sweep"]
    span = shares["slot"][0], shares["end"][-1]
    return Page(
        "Map",
        [
            _map(visit, rows),
            Panel(
                "Clusters",
                "Dispersion is the mean distance of a cluster's texts from their centroid.",
                rows=rows,
                columns=[
                    Column("cluster", "No."),
                    lineage_column(visit),
                    Column("tweets", bar=True),
                    Column("share", format=".1%", minor=True),
                    Column("dispersion", format=".2f"),
                ],
            ),
            Panel(
                "Shares over time",
                "Each cluster's share of the tweets of each slot."
                + f" The {SHARE_ROWS} largest are drawn." * (rows.height > SHARE_ROWS),
                chart=lambda width: shares_figure(
                    shares, rows, TimeAxis.of(visit.timescale, *span, width=width)
                ),
                rows=shares,
            ),
            Panel(
                "Number of topics",
                "Mean coherence at each count, with one standard deviation over the repeats. "
                "At a hollow point most top words never meet, which inflates the score.",
                chart=lambda width: sweep_figure(sweep, rows.height),
                rows=sweep,
                empty="No sweep was run.",
            ),
        ],
        facts={"Clusters": rows.height, "Tweets": rows["tweets"].sum()},
    )


def _clusters(workspace: Stores, run: str) -> Clusters:
    return clusters(workspace, run=run)


def _points(workspace: Stores, run: str) -> pl.DataFrame:
    numbers = (
        clusters(workspace, run=run).clusters.select(shown="cluster", cluster="joins").explode("cluster")
    )
    points = workspace.store.read(POINT, run=run).join(numbers, on="cluster", maintain_order="left")
    return points.with_columns(cluster="shown").drop("shown")


def _map(visit: Visit, rows: pl.DataFrame) -> Panel:
    points, places = visit.remember(_points, visit.run), visit.tables.places
    middles = points.group_by("cluster").agg(pl.median("x", "y"))
    named = [
        {name: row[name] for name in ("cluster", "label", "x", "y")}
        | {
            "colour": (own := colour(places[row["lineage"]])),
            "ink": shade(own),
            "href": visit.link(row["lineage"]),
        }
        for row in rows.join(middles, on="cluster", maintain_order="left").to_dicts()
    ]
    # An id ties both addresses to this analysis, so that a later one cannot answer for these points.
    addresses = {name: visit.url(f"/map/{name}", id=rows["lineage"][0]) for name in ("points", "tweet")}
    return Panel(
        "Tweets by meaning",
        "A UMAP picture: each dot is a tweet, and near dots are alike. Point at one to read it, and click to open "
        "its cluster. Drag to move, and zoom with the buttons or with Ctrl and the wheel.",
        rows=points,
        template="map.html",
        script="map.js",
        context={"map": {"clusters": named, **addresses}},
    )


def points(visit: Visit) -> bytes:
    """Serve x, y and cluster of each point as 32-bit floats."""
    rows = visit.remember(_points, visit.run).select("x", "y", "cluster")
    return rows.to_numpy().astype("<f4").tobytes()


def tweet(visit: Visit) -> bytes:
    rows, place = visit.remember(_points, visit.run), int(visit.number("point", -1))
    if not 0 <= place < rows.height:
        raise TopictideError("The map has no such point.\nLoad it again.")
    slot, id = rows.select("slot", "id").row(place)
    found = visit.workspace.store.read(
        TWEET, slots=[slot], columns=["text", "author_name", "time"], where={"id": [id]}
    )
    if found.is_empty():
        raise TopictideError("That tweet is no longer stored.\nLoad the map again.")
    text, author, time = found.row(0)
    byline = " · ".join(filter(None, (author, visit.when(time, exact=True))))
    return json.dumps({"text": text[:HOVER_CHARACTERS], "byline": byline}).encode()


def _has_map(visit: Visit) -> bool:
    return find_run(visit.workspace, visit.run)["settings"]["method"] == "embedding"


def lineage_panels(visit: Visit, lineage: Row) -> list[Panel | Link]:
    if not _has_map(visit):
        return []
    found = visit.remember(_clusters, visit.run)
    own = found["clusters"].filter(lineage=lineage["lineage"])
    if own.is_empty():
        return []
    panel = Panel(
        "Representative tweets",
        "Those nearest the centre of the cluster.",
        facts={"Dispersion": ", ".join(f"{value:.2f}" for value in own["dispersion"])},
        rows=found["representatives"].join(own, on="cluster", how="semi", maintain_order="left"),
        template="tweets.html",
    )
    return [Link("Map", visit.url("/map")), panel]


VIEWS = [
    View("/map", page, nav="Map", order=56, offered=_has_map),
    View("/map/points", points),
    View("/map/tweet", tweet),
]
