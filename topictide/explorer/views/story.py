"""One story: its course, its tweets, and the lineages that it is made of."""

import polars as pl

from topictide.explorer import Column, Link, Page, Panel, View, Visit, cypher
from topictide.explorer.panels import (
    RETURN_TWEET,
    TWEET_COLUMNS,
    added,
    around,
    lineage_column,
    river_panel,
)
from topictide.explorer.views.lineage import edit
from topictide.explorer.views.origin import origin_panels
from topictide.queries.show import sampled_tweets, typical_tweets
from topictide.queries.stories import story_lineages

TWEETS, DRAWN, LISTED = 6, 10, 15
STRAY = 0.01
"""Of a story's busiest slot."""


def story(visit: Visit) -> Page:
    tables, id = visit.tables, visit.text("id")
    row = tables.story(id).row(0, named=True)
    volume = _window(visit, tables.story_sizes.filter(story=id))
    parts = visit.remember(story_lineages, id).select("lineage")
    lineages = parts.join(tables.lineages.filter(~pl.col("hidden")), on="lineage", maintain_order="left")
    inside = river_panel(
        visit,
        "Inside the story",
        "Its largest lineages, with their splits and merges. A lineage also holds tweets that are not about the story.",
        tables.river(lineages.head(DRAWN), volume),
        name="inside",
    )
    *origins, authors = origin_panels(visit, id)
    links, panels = added("story_panels", visit, row)
    return Page(
        row["label"],
        [
            river_panel(
                visit, "Course", "Its tweets in each slot.", tables.story_river(tables.story(id), volume)
            ),
            _tweets(
                visit,
                "Typical tweets",
                "The headline comes first.",
                visit.remember(typical_tweets, id, TWEETS),
            ),
            _sample(visit, id),
            *([inside, _lineages(visit, lineages.head(LISTED), lineages.height)] if lineages.height else []),
            *origins,
            *panels,
            _words(visit, id, row["words"]),
            authors,
        ],
        kind=f"Story · {visit.period(row['start'], row['end'])}",
        edit="Rename",
        template="rename.html",
        context={"hidden": row["hidden"]},
        facts={
            "Tweets": row["tweets"],
            **({"Authors": row["authors"]} if row["authors"] else {}),
            "Took off": row["onset"],
            "Peak": row["peak"],
            "Kind": row["kind"].capitalize(),
        },
        links=[
            Link("Search its tweets", visit.url("/word", word=f"story:{id}")),
            Link("Spread", visit.url("/spread", tag=id)),
            *links,
        ],
    )


def _window(visit: Visit, sizes: pl.DataFrame) -> pl.DataFrame:
    """Return the slots around a story's course. Stray tweets, and slots beyond a long gap, do not stretch it."""
    slots = sizes.filter(pl.col("tweets") >= STRAY * pl.max("tweets"))["slot"]
    volume = around(visit, slots[0], slots[-1])
    margin = slots[-1] - slots[0] + 2 * (volume["end"][0] - volume["slot"][0])
    return volume.filter(pl.col("slot").is_between(slots[0] - margin, slots[-1] + margin))


def _tweets(visit: Visit, title: str, note: str, rows: pl.DataFrame, *links: Link) -> Panel:
    query = f"""
        UNWIND $ids AS id
        MATCH (p:Tweet)-[:TELLS]->(:Story {{id: $story}}) WHERE coalesce(p.source_id, p.id) = id
        {RETURN_TWEET}"""
    return Panel(
        title,
        note,
        rows=rows.select(TWEET_COLUMNS),
        template="tweets.html",
        links=links,
        cypher=cypher(query, ids=rows["id"].to_list(), story=visit.text("id")),
        half=True,
    )


def _sample(visit: Visit, id: str) -> Panel:
    seed = min(max(int(visit.number("seed", 0)), 0), 2**31)
    again = Link("Draw again", f"{visit.here(seed=seed + 1)}#random-tweets")
    rows = visit.remember(sampled_tweets, id, TWEETS, seed)
    return _tweets(visit, "Random tweets", "Read these to judge how clean the story is.", rows, again)


def _lineages(visit: Visit, lineages: pl.DataFrame, total: int) -> Panel:
    query = """
        MATCH (l:Lineage {hidden: false})-[:PART_OF]->(:Story {id: $story})
        RETURN l.id AS lineage, l.label AS label, l.peak AS peak, l.tweets AS tweets
        ORDER BY tweets DESC, lineage LIMIT $limit"""
    return Panel(
        "Lineages",
        f"The largest {lineages.height} of {total:,}."
        if total > lineages.height
        else "The largest come first.",
        rows=lineages.select("lineage", "label", "peak", "tweets"),
        columns=[lineage_column(visit), Column("peak"), Column("tweets", bar=True)],
        cypher=cypher(query, story=visit.text("id"), limit=LISTED),
    )


def _words(visit: Visit, id: str, words: list[str]) -> Panel:
    return Panel(
        "Words",
        "Those that say most about it come first.",
        rows=pl.DataFrame({"word": words}, {"word": pl.String}),
        columns=[Column("word", href=lambda row: visit.url("/word", word=row["word"]))],
        cypher=cypher("MATCH (s:Story {id: $story}) UNWIND s.words AS word RETURN word", story=id),
        half=True,
    )


VIEWS = [View("/story", story, post=edit)]
