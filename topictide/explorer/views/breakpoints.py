"""Where the stream, a word or a lineage changes, and what happened there."""

from typing import Any

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.runs import ID
from topictide.core.slots import slot_id
from topictide.explorer import Column, Link, Page, Panel, Select, TextBox, View, Visit
from topictide.figures import Mark
from topictide.figures.change import break_marks, breaks_figure
from topictide.queries.hiding import without_hidden_words
from topictide.studies.change.breakpoints import METHODS, Found, find, stored_breakpoints

MARKED = 6
"""The overview marks only the strongest breaks."""
NO_BREAK = "No break: nothing changes by more than neighbouring slots usually differ."
STRENGTH = "A strength of 1 is the threshold, which chance alone seldom reaches."


def breakpoints(visit: Visit) -> Page:
    word, method = visit.text("word"), visit.text("method")
    method = method if method in METHODS else METHODS[0]
    controls: list[TextBox | Select] = [
        TextBox("word", "Word or lineage", word, "The whole stream"),
        Select("method", "Method", dict(zip(METHODS, ("Calibrated", "Akcora"), strict=True)), method),
    ]
    lead = "Where what is said changes. More tweets alone, or the time of day, make no break."
    try:
        found = visit.remember(find, word or None, method, None, None, visit.run if visit.runs else None)
    except TopictideError as error:
        return Page(
            "Breakpoints", [Panel("Breaks", rows=pl.DataFrame(), empty=str(error))], lead, controls=controls
        )
    links = []
    if word:
        links = [
            Link("Lineage", visit.link(word))
            if ID.fullmatch(word)
            else Link("Entity", visit.url("/entity", word=word))
        ]
    curve = Panel(
        "Over time", chart=lambda width: breaks_figure(visit.timescale, found, width), rows=found.curve
    )
    return Page(
        "Breakpoints",
        [curve, _table(visit, found), *_chosen(visit, found)],
        lead,
        controls=controls,
        links=links,
    )


def _table(visit: Visit, found: Found) -> Panel:
    own = [Column("kind", minor=True), Column("ratio", "Frequency ×", minor=True)] if found.name else []
    return Panel(
        "Breaks",
        f"{STRENGTH} Click a time to see what happened.",
        rows=found.breaks,
        columns=[
            Column("time", href=lambda row: f"{visit.here(at=slot_id(row['time']))}#break"),
            Column("strength", format=".1f", bar=True),
            *own,
            Column("rose"),
            Column("fell", minor=True),
        ],
        empty=NO_BREAK,
    )


def _chosen(visit: Visit, found: Found) -> list[Panel]:
    """Describe the break that the address names, or else the strongest."""
    if found.breaks.is_empty():
        return []
    ranked = found.breaks.sort(pl.col("time").eq_missing(visit.time("at")), "strength", descending=True)
    one = ranked.row(0, named=True)
    when = visit.when(one["time"])
    event = (
        {"Nearest event": f"{one['event']}, {visit.when(one['event_time'], exact=True)}"}
        if one["event"]
        else {}
    )
    born = pl.DataFrame(
        {"lineage": one["lineages"], "label": one["topics"]}, {"lineage": pl.String, "label": pl.String}
    )
    return [
        Panel(
            f"Typical tweets from {when}",
            rows=pl.DataFrame({"id": one["tweet_ids"], "text": one["tweets"], "time": one["tweet_times"]}),
            template="tweets.html",
            empty="No tweet follows this break.",
            half=True,
            name="break",
        ),
        Panel(
            f"Born at {when}",
            facts=event,
            rows=born,
            columns=[Column("label", "Lineage", href=lambda row: visit.link(row["lineage"]))],
            empty="No lineage begins here.",
            half=True,
            name="born",
        ),
    ]


def _stored(visit: Visit) -> pl.DataFrame:
    return without_hidden_words(visit.workspace, visit.run, stored_breakpoints(visit.workspace))


def overview_marks(visit: Visit) -> list[Mark]:
    strongest = _stored(visit).sort("strength", descending=True, maintain_order=True)
    return break_marks(strongest.head(MARKED), visit.url("/breakpoints"))


def report_panels(visit: Visit) -> list[Panel]:
    breaks = _stored(visit)
    columns = [
        Column("time"),
        Column("strength", format=".1f", bar=True),
        Column("rose"),
        Column("fell", minor=True),
    ]
    return [Panel("Breakpoints", STRENGTH, rows=breaks, columns=columns)] if breaks.height else []


def word_panels(visit: Visit, word: str) -> list[Link]:
    return [Link("Breakpoints", visit.url("/breakpoints", word=word))]


def lineage_panels(visit: Visit, lineage: dict[str, Any]) -> list[Link]:
    return word_panels(visit, lineage["lineage"])


VIEWS = [
    View("/breakpoints", breakpoints, nav="Breaks", order=52, question="Change and spread", needs="slots")
]
