"""An entity over time, the words that changed most, and the reactions to a lineage."""

from typing import Any

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.slots import LADDER
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, Select, TextBox, View, Visit
from topictide.figures.change import entity_figure, reactions_figure
from topictide.studies.change.changed import changed
from topictide.studies.change.entity import EntityProfile, entity
from topictide.studies.change.reactions import reactions

LEAD = "How the company that a word keeps, and its sentiment, change over time."


def entity_page(visit: Visit) -> Page:
    word, other, period = (visit.text(name) for name in ("word", "other", "period"))
    widths = LADDER[LADDER.index(visit.calendar.width) :]
    controls: list[TextBox | Select] = [
        TextBox("word", "Word", word, "Commas part spellings"),
        TextBox("other", "Compare with", other),
        Select("period", "Period", {"": "Automatic"} | {width: width for width in widths}, period),
    ]
    try:
        if not word:
            return Page("Entities", [_changed(visit, period)], LEAD, controls=controls)
        sections = visit.remember(_entity, word, other or None, period or None)
    except TopictideError as error:
        panel = Panel("Over time", rows=pl.DataFrame(), empty=str(error))
        return Page(word or "Entities", [panel], LEAD, controls=controls)
    links = [
        Link("Breakpoints", visit.url("/breakpoints", word=word)),
        Link("Tweets", visit.url("/word", word=word)),
    ]
    title = f"{word} and {other}" if other else word
    return Page(title, _panels(visit, sections), LEAD, kind="Entity", controls=controls, links=links)


def _entity(workspace: Stores, word: str, other: str | None, period: str | None) -> EntityProfile:
    return entity(workspace, word, other, period=period)


def _most_changed(workspace: Stores, period: str | None) -> pl.DataFrame:
    return changed(workspace, period=period)


def _changed(visit: Visit, period: str) -> Panel:
    return Panel(
        "Changed most",
        "Drift runs from 0, the same neighbours before and after, to 1, none in common.",
        rows=visit.remember(_most_changed, period or None),
        columns=[
            Column("word", href=lambda row: visit.here(word=row["word"])),
            Column("time", "From", minor=True),
            Column("drift", format=".2f", bar=True),
            Column("before"),
            Column("after"),
        ],
        empty="No word's neighbours change by more than chance.",
    )


def _panels(visit: Visit, sections: EntityProfile) -> list[Panel]:
    periods = sections["periods"]
    whose = [Column("entity")] if "comparison" in sections else []
    note = "Drift runs from 0 to 1, and sentiment from −1 to 1."
    if (
        periods["scored"].count()
        and (scored := periods.select((pl.col("scored") * pl.col("texts")).sum() / pl.sum("texts")).item())
        < 0.9
    ):
        note += f" {1 - scored:.0%} of these texts are in languages with no sentiment lexicon, and are not scored."
    sentiment = Column("sentiment", format="+.2f", minor=True)
    panels = [
        Panel(
            "Over time",
            note,
            chart=lambda width: entity_figure(visit.timescale, sections, width),
            rows=periods,
        ),
        Panel(
            "Senses",
            "Groups of neighbours that come together. In the figure, a period with few texts is pale.",
            rows=sections["senses"],
            columns=[
                *whose,
                Column("words"),
                Column("share", format=".0%", bar=True),
                Column("peak", minor=True),
                sentiment,
            ],
            empty="It has too few neighbours to have senses.",
        ),
        Panel(
            "Strongest neighbours",
            rows=periods.filter(pl.col("mentions") > 0),
            columns=[
                *whose,
                Column("period"),
                Column("mentions", bar=True, minor=True),
                Column("neighbours"),
                sentiment,
                Column("emotion", minor=True),
            ],
        ),
    ]
    if whose:
        first, second = periods["entity"].unique(maintain_order=True)
        columns = [
            Column("period"),
            Column("similarity", format=".2f", minor=True),
            Column("first_more", f"More with {first}"),
            Column("second_more", f"More with {second}"),
        ]
        rows = sections["comparison"].drop_nulls("similarity")
        panels.insert(
            1,
            Panel("What sets them apart", rows=rows, columns=columns, empty="No period has enough of both."),
        )
    return panels


def reactions_page(visit: Visit) -> Page:
    if not (id := visit.text("id")):
        raise TopictideError("No lineage is named.\nOpen one from the overview, and choose Reactions.")
    sections = visit.remember(reactions, id)
    whole, slots = sections["lineages"].row(0, named=True), sections["slots"]
    panel = Panel(
        "Sentiment",
        "From −1 to 1. A reply counts in the slot in which it was posted.",
        chart=lambda width: reactions_figure(visit.timescale, slots, width),
        rows=slots,
        columns=[
            Column("slot"),
            Column("tweets", bar=True),
            Column("sentiment", format="+.2f"),
            Column("emotion", minor=True),
            Column("replies"),
            Column("reply_sentiment", "Their sentiment", format="+.2f"),
            Column("reply_emotion", "Their emotion", minor=True),
        ],
    )
    facts = {"Tweets": whole["tweets"], "Replies": whole["replies"]}
    return Page(
        whole["label"],
        [panel],
        kind="Reactions",
        facts=facts,
        links=[Link("Lineage", visit.link(whole["lineage"]))],
    )


def word_panels(visit: Visit, word: str) -> list[Link]:
    return [Link("Change over time", visit.url("/entity", word=word))]


def lineage_panels(visit: Visit, lineage: dict[str, Any]) -> list[Link]:
    return [Link("Reactions", visit.url("/reactions", id=lineage["lineage"]))]


VIEWS = [
    View("/entity", entity_page, nav="Entities", order=53, question="Change and spread", needs="slots"),
    View("/reactions", reactions_page, question="Change and spread"),
]
