"""A word: how much it was used, the topics that held it, and the word in context."""

from __future__ import annotations

import re
from datetime import datetime

import polars as pl

from graphstore.schema.corpus import TWEET
from topictide.core.errors import TopictideError
from topictide.core.slots import slot_id
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, TextBox, View, Visit, cypher
from topictide.explorer.panels import (
    PAGE,
    RETURN_TWEET,
    TWEET_COLUMNS,
    added,
    axis_for,
    lineage_column,
    paging,
    with_stories,
)
from topictide.explorer.views.concept import concept_page
from topictide.figures.timelines import life_cycle_figure, volume_figure
from topictide.queries.tweets import OWN_ID
from topictide.queries.words import holds, lifecycle, stored_form

LINEAGES = 10
NOT_HELD = "No topic holds this word: it is too rare, or too evenly spread."


def word(visit: Visit) -> Page:
    if concept := concept_page(visit):
        return concept
    text = visit.text("word")
    if not text:
        return _nothing(
            "Search for a word", text, "Type a word, a phrase or a hashtag to follow it over time."
        )
    try:
        form, occurs = visit.remember(stored_form, text)
    except TopictideError as error:
        return _nothing(text, text, str(error))
    topics = with_stories(visit, visit.remember(_held, text, visit.run))
    peak = occurs.sort("tweets", descending=True, maintain_order=True)["slot"][0]
    slot = visit.calendar.slot(time) if (time := visit.time("slot")) else peak
    links, panels = added("word_panels", visit, text)
    return Page(
        text,
        [
            _volume(visit, form, occurs, slot),
            _life_cycle(visit, topics),
            _context(visit, text, form, slot),
            _lineages(visit, topics),
            *panels,
        ],
        kind="Word",
        facts={
            "Stored as": " + ".join(form),
            "Tweets" if len(form) == 1 else "Tweets, at most": occurs["tweets"].sum(),
            "First used": occurs["slot"][0],
            "Peak": peak,
        },
        links=[Link("Graph", visit.url("/graph", n0=f"word:{form[0]}"), "g"), *links],
    )


def _held(workspace: Stores, text: str, run: str) -> pl.DataFrame:
    return lifecycle(workspace, text, run=run)


def _nothing(title: str, text: str, message: str) -> Page:
    panel = Panel("Life cycle", rows=pl.DataFrame(), empty=message)
    return Page(title, [panel], kind="Word", controls=[TextBox("word", "Word", text)])


def _volume(visit: Visit, form: tuple[str, ...], occurs: pl.DataFrame, slot: datetime) -> Panel:
    address = visit.here(slot=None, page=None)
    bars = occurs.join(visit.volume.select("slot", "end"), on="slot").with_columns(
        chosen=pl.col("slot") == slot,
        href=pl.Series(
            [address and f"{address}&slot={slot_id(each)}#in-context" for each in occurs["slot"]],
            dtype=pl.String,
        ),
    )
    query = """
        MATCH (w:Word)-[o:OCCURS]->(s:Slot) WHERE w.text IN $words
        WITH s.slot AS slot, min(o.tweets) AS tweets, count(*) AS found WHERE found = $count
        RETURN slot, tweets ORDER BY slot"""
    counted = "Tweets that hold the word" if len(form) == 1 else "Tweets that hold the rarest of these words"
    return Panel(
        "Volume",
        f"{counted}. Click a slot to read them.",
        chart=lambda width: volume_figure(bars, axis_for(visit, visit.volume, width), height=90),
        rows=occurs.select("slot", "tweets"),
        cypher=cypher(query, words=form, count=len(set(form))),
    )


def _life_cycle(visit: Visit, topics: pl.DataFrame) -> Panel:
    query = """
        UNWIND $topics AS id
        MATCH (t:Topic {id: id})-[:PART_OF]->(l:Lineage)
        RETURN t.id AS topic, t.slot AS slot, l.id AS lineage, t.label AS label,
          t.tweets AS tweets, t.coherence AS coherence, t.npmi AS npmi"""
    return Panel(
        "Life cycle",
        "Each dot is a topic that holds the word, larger where the word weighs more. Lines are lineages.",
        chart=lambda width: life_cycle_figure(topics, axis_for(visit, visit.volume, width)),
        rows=topics.select("topic", "slot", "lineage", "label", "tweets", "coherence", "npmi"),
        cypher=cypher(query, topics=topics["topic"].to_list()),
        empty=NOT_HELD,
    )


def _lineages(visit: Visit, topics: pl.DataFrame) -> Panel:
    use = topics.group_by("lineage").agg(use=(pl.col("tweets") * pl.col("weight")).sum())
    rows = visit.tables.lineages.join(use, on="lineage").sort("use", "place", descending=[True, False])
    rows = rows.head(LINEAGES).select("lineage", "label", "peak", "tweets")
    query = """
        UNWIND $lineages AS id
        MATCH (l:Lineage {id: id})
        RETURN l.id AS lineage, l.label AS label, l.peak AS peak, l.tweets AS tweets"""
    return Panel(
        "Lineages",
        "Those that use the word most.",
        rows=rows,
        columns=[lineage_column(visit), Column("peak", minor=True), Column("tweets", bar=True)],
        cypher=cypher(query, lineages=rows["lineage"].to_list()),
        empty=NOT_HELD,
        half=True,
    )


def _context(visit: Visit, text: str, form: tuple[str, ...], slot: datetime) -> Panel:
    columns = ["source_id", "words", *TWEET_COLUMNS]
    rows = (
        visit.workspace.store.read(TWEET, slots=[slot], columns=columns, where={"words": form})
        .filter(holds(form))
        .unique("text", keep="first", maintain_order=True)
        .with_columns(id=OWN_ID)
        .select(TWEET_COLUMNS)
    )
    offset, place, links = paging(visit, rows.height, "in-context")
    query = f"""
        MATCH (each:Tweet {{slot: $slot}}) WHERE all(word IN $words WHERE word IN each.words)
        WITH each ORDER BY each.time, each.id
        WITH each.text AS copy, head(collect(each)) AS p
        {RETURN_TWEET}
        ORDER BY time, p.id"""
    spellings = sorted({text.lstrip("#"), *form} - {""}, key=len, reverse=True)
    marked = "|".join(rf"(?<![a-z]){re.escape(each)}[a-z]{{0,3}}(?![a-z])" for each in spellings)
    return Panel(
        "In context",
        f"The distinct texts of {visit.when(slot)}: {place}." if place else "",
        rows=rows.slice(offset, PAGE),
        all_rows=lambda: rows,
        template="tweets.html",
        context={"marked": re.compile(f"({marked})", re.IGNORECASE)},
        links=links,
        cypher=cypher(query, slot=slot, words=form),
        empty=f"No tweet of {visit.when(slot)} holds this.",
        half=True,
    )


VIEWS = [View("/word", word)]
