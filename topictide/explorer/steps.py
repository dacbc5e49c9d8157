"""The panel that steps along transitions: back to parents, and on to children."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from topictide.explorer.cypher import cypher
from topictide.explorer.page import Panel, Row
from topictide.explorer.panels import with_stories
from topictide.explorer.visit import Visit
from topictide.figures.theme import colour, pastel

OVERLAPS = {"word_overlap": "Word overlap", "author_overlap": "Author overlap"}
FIELDS = ("source", "target", "weight", "word_overlap", "author_overlap")


def steps_panel(
    visit: Visit, parents: pl.DataFrame, children: pl.DataFrame, lineage: str, taken: Collection[str] = ()
) -> Panel:
    """Show rows of the run's transitions. Digits follow them, and arrow keys the first on each side unless `taken`."""
    parents, children = (
        links.filter(
            (pl.col(far) == lineage) | pl.col(far).is_in(visit.tables.shown(links, far)[far].implode())
        )
        for links, far in ((parents, "source_lineage"), (children, "target_lineage"))
    )
    sides = []
    for title, links, end, keys, none in (
        ("Came from", parents, "source", ["ArrowLeft", *"123"], "Nothing earlier leads here."),
        ("Went on to", children, "target", ["ArrowRight", *"456"], "Nothing later follows from this."),
    ):
        ends = links.with_columns(topic=end, same=pl.col(f"{end}_lineage") == lineage)
        keys = [key for key in keys if key not in taken]
        shown = cards(visit, ends.sort("same", "weight", end, descending=[True, True, False]), OVERLAPS, keys)
        sides.append({"title": title, "cards": shown, "none": none, "more": links.height - len(shown)})
    rows = pl.concat([parents.select(FIELDS), children.select(FIELDS)]).sort("source", "target")
    query = """
        UNWIND $pairs AS pair
        MATCH (s:Topic {id: pair[0]})-[b:BECOMES]->(t:Topic {id: pair[1]})
        RETURN s.id AS source, t.id AS target, b.weight AS weight,
          b.word_overlap AS word_overlap, b.author_overlap AS author_overlap"""
    return Panel(
        "Before and after",
        "Word overlap is how alike two topics' words are. Author overlap is how many authors they share "
        "beyond chance: 0% is chance, and less is fewer than chance.",
        rows=rows,
        template="steps.html",
        context={"sides": sides},
        cypher=cypher(query, pairs=rows.select("source", "target").rows()),
        empty="It stands alone: nothing earlier leads here, and nothing later follows from it.",
        name="transitions",
    )


def cards(visit: Visit, links: pl.DataFrame, measures: Mapping[str, str], keys: Sequence[str]) -> list[Row]:
    """Describe the `topic` at the far end of each link, for as many links as there are keys to follow them."""
    links = links.head(len(keys))
    ends = with_stories(visit, visit.tables.topics.filter(pl.col("topic").is_in(links["topic"].to_list())))
    topics = {row["topic"]: row for row in ends.to_dicts()}
    return [
        topics[link["topic"]]
        | {
            "key": key,
            "colour": pastel(colour(topics[link["topic"]]["place"])),
            "same": link.get("same", False),
            "measures": {name: link[field] for field, name in measures.items() if link[field] is not None},
        }
        for link, key in zip(links.to_dicts(), keys, strict=False)
    ]
