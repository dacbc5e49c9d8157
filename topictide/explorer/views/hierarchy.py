"""The hierarchy of a slot: which topics join at coarser levels, and what they hold at a finer one."""

from datetime import datetime

import polars as pl

from topictide.core.slots import slot_id
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, View, Visit, cypher
from topictide.explorer.page import Row
from topictide.explorer.panels import chosen_slot, slot_slider, slot_steps
from topictide.figures.hierarchy import sweep_figure, tree_figure
from topictide.studies.hierarchy import Hierarchy
from topictide.studies.hierarchy import hierarchy as find_hierarchy


def hierarchy(visit: Visit) -> Page:
    slot = chosen_slot(visit)
    found = visit.remember(_found, slot, visit.run)
    subjects = (
        found["subjects"].filter(pl.col("level") != 0).select("level", "subject", "label", "tweets", "words")
    )
    subjects = subjects.sort("level", descending=True, maintain_order=True)
    query = f"""
        // Store the levels first: topictide hierarchy {slot_id(slot)} --run {visit.run}
        MATCH (s:Subject {{run: $run, slot: $slot}})
        RETURN s.level AS level, s.id AS subject, s.label AS label, s.tweets AS tweets, s.words AS words
        ORDER BY level DESC, s.rank"""
    panels = [
        Panel(
            "Which topics join",
            "Each subject holds the finer ones that lead to it.",
            chart=lambda width: tree_figure(found, width),
            rows=found["subjects"],
            empty="This slot has no topics.",
            name="tree",
        ),
        Panel(
            "Plateaus",
            "A number of subjects that lasts while α grows is a level.",
            chart=lambda width: sweep_figure(found),
            rows=found["sweep"],
            name="sweep",
        ),
        Panel(
            "Subjects",
            "Level −1 is finer than the run's topics, and 1 or more is coarser.",
            rows=subjects,
            columns=[
                Column("label", "Subject"),
                Column("words", minor=True),
                "level",
                Column("tweets", bar=True),
            ],
            cypher=cypher(query, run=visit.run, slot=slot),
            empty="The run's topics are the only level of this slot.",
        ),
    ]
    return Page(
        visit.when(slot),
        panels,
        kind="Hierarchy of a slot",
        links=[
            *slot_steps(visit, slot),
            Link("Topics of this slot", visit.url("/topics", slot=slot_id(slot)), "s"),
        ],
        controls=[slot_slider(visit, visit.volume["slot"], slot)],
    )


def _found(workspace: Stores, slot: datetime, run: str) -> Hierarchy:
    return find_hierarchy(workspace, slot, run=run, store=False)


def slot_panels(visit: Visit, slot: datetime) -> list[Link]:
    return [Link("Hierarchy", visit.url("/hierarchy", slot=slot_id(slot)), "h")]


def topic_panels(visit: Visit, topic: Row) -> list[Link]:
    return slot_panels(visit, topic["slot"])


VIEWS = [View("/hierarchy", hierarchy)]
