"""Turnover: total and new topics by slot, the transition matrix, and the flash and stable lineages."""

from datetime import datetime

import polars as pl

from topictide.core.stores import Stores
from topictide.explorer import Column, Page, Panel, View, Visit, cypher
from topictide.explorer.panels import axis_for, lineage_column, slot_slider
from topictide.figures.turnover import counts_figure, matrix_figure
from topictide.studies.turnover import LARGEST, NEW_BELOW, Turnover, turnover

NOTES = {"flash": "The main lineages that last a short time.", "stable": "The main lineages that last."}


def page(visit: Visit) -> Page:
    found = visit.remember(_turnover, visit.run, visit.time("slot"))
    counts, matrix = found["counts"], found["matrix"]
    linked = matrix.with_columns(href=pl.Series(map(visit.link, matrix["target"]), dtype=pl.String))
    slot = matrix["slot"][0] if matrix.height else counts["slot"][0]
    query = """
        MATCH (t:Topic {run: $run})
        RETURN t.slot AS slot, sum(t.tweets) AS tweets, count(*) AS total,
          count(CASE WHEN NOT EXISTS { ()-[b:BECOMES]->(t) WHERE b.weight >= $least } THEN 1 END) AS new
        ORDER BY slot"""
    return Page(
        "Turnover",
        [
            Panel(
                "Total and new topics",
                f"A topic is new when no earlier one leads to it with a weight of {NEW_BELOW}.",
                chart=lambda width: counts_figure(counts, axis_for(visit, visit.volume, width)),
                rows=counts,
                cypher=cypher(query, run=visit.run, least=NEW_BELOW),
            ),
            Panel(
                "Transition matrix",
                f"How the largest topics of {visit.when(slot)}, up to {LARGEST}, are made of those of the slot "
                "before. An empty row is a new topic, or one that returns after a pause.",
                chart=lambda width: matrix_figure(linked, width),
                rows=matrix,
                empty="This slot has no topics, or no slot with topics comes before it.",
            ),
            *(_lineages(visit, kind, found[kind]) for kind in NOTES),
        ],
        lead="How quickly the topics change.",
        facts={"Topics": counts["total"].sum(), "New": f"{counts['new'].sum() / counts['total'].sum():.0%}"},  # type: ignore[operator]
        controls=[slot_slider(visit, counts["slot"], slot)],
    )


def _turnover(workspace: Stores, run: str, slot: datetime | None) -> Turnover:
    return turnover(workspace, run=run, slot=slot)


def _lineages(visit: Visit, kind: str, rows: pl.DataFrame) -> Panel:
    return Panel(
        f"{kind.capitalize()} topics",
        NOTES[kind],
        rows=rows,
        columns=[lineage_column(visit), Column("start", minor=True), "slots", Column("tweets", bar=True)],
        empty=f"This run has no {kind} lineage.",
        half=True,
    )


VIEWS = [
    View(
        "/turnover",
        page,
        nav="Turnover",
        order=55,
        question="Change and spread",
        offered=lambda visit: visit.span.height > 1,
    )
]
