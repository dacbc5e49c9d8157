"""The topics of one slot."""

import polars as pl

from topictide.explorer import Column, Page, Panel, View, Visit, cypher
from topictide.explorer.panels import (
    RETURN_TOPIC,
    TOPIC_COLUMNS,
    added,
    axis_for,
    chosen_slot,
    lineage_column,
    slot_slider,
    slot_steps,
    topic_column,
    with_stories,
)
from topictide.figures.timelines import volume_figure


def topics(visit: Visit) -> Page:
    slot, volume = chosen_slot(visit), visit.volume
    rows = with_stories(visit, visit.tables.shown(visit.tables.topics.filter(slot=slot)))
    query = f"""
        MATCH (t:Topic {{run: $run, slot: $slot}})-[:PART_OF]->(l:Lineage {{hidden: false}})
        {RETURN_TOPIC}, l.id AS lineage, l.label AS story
        ORDER BY t.rank"""
    listed = Panel(
        "Topics",
        "The largest first. Coherence is the NPMI of a topic's main words, from −1 to 1.",
        rows=rows.select(*TOPIC_COLUMNS, "lineage", "story"),
        columns=[
            topic_column(visit),
            lineage_column(visit, "story"),
            Column("npmi", "Coherence", format=".2f", minor=True),
            Column("authors", minor=True),
            Column("tweets", bar=True),
        ],
        cypher=cypher(query, run=visit.run, slot=slot),
        empty="No topics were found in this slot. It may hold too few tweets, or lie outside this run.",
    )
    address = visit.url("/topics", slot="SLOT") or ""
    bars = volume.with_columns(
        chosen=pl.col("slot") == slot,
        href=pl.lit(address.removesuffix("SLOT")) + pl.col("slot").dt.to_string("%Y%m%dT%H%M"),
    )
    counts = Panel(
        "Volume",
        "Click a slot to list its topics.",
        chart=lambda width: volume_figure(bars, axis_for(visit, volume, width), height=80),
        rows=volume.select("slot", "tweets"),
        cypher="MATCH (s:Slot) RETURN s.slot AS slot, s.tweets AS tweets ORDER BY slot",
    )
    links, panels = added("slot_panels", visit, slot)
    return Page(
        visit.when(slot),
        [counts, listed, *panels],
        kind="Topics of a slot",
        facts={"Tweets": volume.filter(slot=slot)["tweets"].item(), "Topics": rows.height},
        controls=[slot_slider(visit, volume["slot"], slot)],
        links=[*slot_steps(visit, slot), *links],
    )


VIEWS = [View("/topics", topics, nav="Topics", order=20)]
