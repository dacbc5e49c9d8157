"""The panel that steps along transitions: back to parents, and on to children."""

from __future__ import annotations

import polars as pl

from topictide.explorer.cypher import cypher
from topictide.explorer.page import Panel, Row
from topictide.explorer.panels import with_stories
from topictide.explorer.visit import Visit
from topictide.figures.theme import colour

SHOWN = 4
FIELDS = ("source", "target", "weight", "word_overlap", "author_overlap")


def steps_panel(visit: Visit, parents: pl.DataFrame, children: pl.DataFrame, lineage: str) -> Panel:
    """Show rows of the run's transitions. Arrow keys follow the first on each side, and digits the others."""
    digits = iter("123456789")
    sides = []
    for title, links, end, arrow, none in (
        ("Came from", parents, "source", "ArrowLeft", "Nothing earlier leads here."),
        ("Went on to", children, "target", "ArrowRight", "Nothing later follows from this."),
    ):
        cards = _cards(visit, links, end, lineage)
        for place, card in enumerate(cards):
            card["key"] = next(digits) if place else arrow
        sides.append({"title": title, "cards": cards, "none": none, "more": links.height - len(cards)})
    rows = pl.concat([parents.select(FIELDS), children.select(FIELDS)]).sort("source", "target")
    query = """
        UNWIND $pairs AS pair
        MATCH (s:Topic {id: pair[0]})-[b:BECOMES]->(t:Topic {id: pair[1]})
        RETURN s.id AS source, t.id AS target, b.weight AS weight,
          b.word_overlap AS word_overlap, b.author_overlap AS author_overlap"""
    return Panel(
        "Before and after",
        rows=rows,
        template="steps.html",
        context={"sides": sides},
        cypher=cypher(query, pairs=rows.select("source", "target").rows()),
        empty="It stands alone: nothing earlier leads here, and nothing later follows from it.",
        name="transitions",
    )


def _cards(visit: Visit, links: pl.DataFrame, end: str, lineage: str) -> list[Row]:
    same = pl.col(f"{end}_lineage") == lineage
    first = links.sort(same, "weight", end, descending=[True, True, False]).head(SHOWN)
    topics = visit.tables.topics.filter(pl.col("topic").is_in(first[end].to_list()))
    rows = first.select("word_overlap", "author_overlap", topic=end, same=same).join(
        with_stories(visit, topics), on="topic", maintain_order="left"
    )
    return [row | {"colour": colour(row["place"])} for row in rows.to_dicts()]
