"""Pieces that several views share."""

import math
from dataclasses import replace
from datetime import datetime

import polars as pl

from topictide.core.slots import slot_id
from topictide.explorer.cypher import cypher
from topictide.explorer.page import Column, Link, Panel, Select, Slider
from topictide.explorer.views import additions
from topictide.explorer.visit import Visit
from topictide.figures.river import river_figure
from topictide.figures.theme import Spec, colour, pastel
from topictide.figures.time_axis import TimeAxis
from topictide.queries.courses import River
from topictide.queries.show import feature_authors
from topictide.queries.stories import story_rows

AUTHORS, PAGE, CHOICES = 10, 15, 40
TWEET_COLUMNS = ("id", "time", "author", "author_name", "lang", "text")
RETURN_TWEET = """RETURN coalesce(p.source_id, p.id) AS id, p.time AS time, p.author AS author,
  p.author_name AS author_name, p.lang AS lang, p.text AS text"""
TOPIC_COLUMNS = ("topic", "slot", "label", "tweets", "authors", "npmi", "words")
RETURN_TOPIC = """RETURN t.id AS topic, t.slot AS slot, t.label AS label, t.tweets AS tweets,
  t.authors AS authors, t.npmi AS npmi, t.words AS words"""


def added(hook: str, *arguments: object) -> tuple[list[Link], list[Panel]]:
    """Return the links and the panels that other modules add through a hook."""
    items = additions(hook, *arguments)
    return [item for item in items if isinstance(item, Link)], [
        item for item in items if isinstance(item, Panel)
    ]


def axis_for(visit: Visit, slots: pl.DataFrame, width: int) -> TimeAxis:
    return TimeAxis.of(visit.timescale, slots["slot"][0], slots["end"][-1], width=width)


def around(visit: Visit, first: datetime, last: datetime) -> pl.DataFrame:
    """Return the volume of the slots from `first` to `last`, and of a few on either side."""
    slots = visit.volume["slot"]
    start, stop = slots.search_sorted(first), slots.search_sorted(last, "right")
    margin = max(2, (stop - start) // 4)
    return visit.volume[max(start - margin, 0) : stop + margin]


def with_stories(visit: Visit, topics: pl.DataFrame) -> pl.DataFrame:
    """Add each topic's `href`, and its lineage's label as `story`, with its `place`."""
    stories = visit.tables.lineages.select("lineage", "place", story="label")
    links = pl.Series([visit.link(topic) for topic in topics["topic"]], dtype=pl.String)
    return topics.with_columns(href=links).join(stories, on="lineage", maintain_order="left")


def lineage_column(visit: Visit, name: str = "label") -> Column:
    places = visit.tables.places
    return Column(
        name,
        "Lineage",
        href=lambda row: visit.link(row["lineage"]),
        swatch=lambda row: pastel(colour(places[row["lineage"]])),
    )


def story_column(visit: Visit) -> Column:
    places = dict(visit.tables.stories.select("story", "place").iter_rows())
    return Column(
        "label",
        "Story",
        href=lambda row: visit.link(row["story"]),
        swatch=lambda row: pastel(colour(places[row["story"]])),
    )


def chosen_slot(visit: Visit) -> datetime:
    """Return the slot in the address, or else the busiest."""
    if time := visit.time("slot"):
        return visit.workspace.find_slot(time)
    return visit.span.sort("tweets", descending=True, maintain_order=True)["slot"][0]


def slot_steps(visit: Visit, slot: datetime) -> list[Link]:
    slots = visit.volume["slot"]
    place = slots.search_sorted(slot)
    steps = (("Earlier", place - 1, "ArrowLeft"), ("Later", place + 1, "ArrowRight"))
    return [
        Link(text, visit.here(slot=slot_id(slots[to])), key)
        for text, to, key in steps
        if 0 <= to < len(slots)
    ]


def slot_slider(visit: Visit, slots: pl.Series, chosen: datetime) -> Slider:
    return Slider("slot", "Slot", {slot_id(slot): visit.when(slot) for slot in slots}, slot_id(chosen))


def paging(visit: Visit, total: int, anchor: str) -> tuple[int, str, list[Link]]:
    """Return the offset of the page in the address, a line that says so, and links to its neighbours."""
    pages = max(math.ceil(total / PAGE), 1)
    page = min(max(int(visit.number("page", 1)), 1), pages)
    steps = (("First", 1, None), ("Previous", page - 1, "p"), ("Next", page + 1, "n"), ("Last", pages, None))
    links = [
        Link(text, f"{href}#{anchor}", key)
        for text, number, key in steps
        if 1 <= number <= pages and number != page and (href := visit.here(page=number))
    ]
    offset = (page - 1) * PAGE
    return offset, f"{offset + 1:,} to {min(offset + PAGE, total):,} of {total:,}" if total else "", links


def river_panel(
    visit: Visit, title: str, note: str, river: River, focus: str | None = None, name: str = "river"
) -> Panel:
    marks = additions("overview_marks", visit)

    def chart(width: int) -> Spec:
        axis = axis_for(visit, river.volume, width)
        return river_figure(river, replace(axis, marks=[*axis.marks, *marks]), visit.link, focus)

    query = """
        MATCH (t:Topic)-[:PART_OF]->(l:Lineage)
        WHERE l.id IN $lineages
          AND t.slot >= $first AND t.slot <= $last
        RETURN t.slot AS slot, l.id AS lineage, t.id AS topic, t.tweets AS tweets
        ORDER BY slot, t.rank"""
    ids, slots = river.ribbons[river.of].to_list(), river.volume["slot"]
    of_stories = """
        MATCH (p:Tweet)-[:TELLS]->(s:Story)
        WHERE s.id IN $stories
          AND p.slot >= $first AND p.slot <= $last
        RETURN p.slot AS slot, s.id AS story, count(*) AS tweets
        ORDER BY slot, story"""
    query, chosen = (of_stories, {"stories": ids}) if river.of == "story" else (query, {"lineages": ids})
    return Panel(
        title,
        note,
        chart=chart,
        rows=river.sizes,
        cypher=cypher(query, **chosen, first=slots[0], last=slots[-1]),
        empty="Nothing was found in this range. Its slots may hold too few tweets.",
        name=name,
    )


def authors_panel(visit: Visit, topics: pl.DataFrame, note: str) -> Panel:
    rows = feature_authors(visit.workspace, topics, AUTHORS).select(
        "author", name=pl.coalesce("author_name", "author"), weight="weight"
    )
    name = "coalesce(head([(m)-[:POSTED]->(p:Tweet {slot: slot}) | p.author_name]), m.id) AS name"
    return Panel(
        "Authors",
        note,
        rows=rows,
        columns=[
            author_column(visit),
            Column("weight", format=".1%", bar=True),
        ],
        cypher=pooled_query(topics, "HAS_AUTHOR", f"m.id AS author, {name}", "author", AUTHORS),
        empty="These tweets name no authors, or too few to say anything of an audience.",
        half=True,
    )


def words_panel(visit: Visit, topics: pl.DataFrame, words: pl.DataFrame, note: str) -> Panel:
    return Panel(
        "Words",
        note,
        rows=words,
        columns=[
            Column("word", href=lambda row: visit.url("/word", word=row["word"])),
            Column("weight", format=".1%", bar=True),
        ],
        cypher=pooled_query(topics, "HAS_WORD", "m.text AS word", "word", words.height),
        half=True,
    )


def pooled_query(topics: pl.DataFrame, edge: str, returned: str, key: str, limit: int) -> str:
    """Return the Cypher for the main words or authors of some topics, each counting by its tweets."""
    query = f"""
        MATCH (t:Topic)-[h:{edge}]->(m) WHERE t.id IN $topics
        WITH m, max(t.slot) AS slot, round(sum(h.weight * t.tweets) / $tweets, 9) AS weight
        RETURN {returned}, weight
        ORDER BY weight DESC, {key} LIMIT $limit"""
    return cypher(query, topics=topics["topic"].to_list(), tweets=topics["tweets"].sum(), limit=limit)


def topic_column(visit: Visit) -> Column:
    return Column("label", "Topic", href=lambda row: visit.link(row["topic"]))


def author_column(visit: Visit, name: str = "name", heading: str = "Author") -> Column:
    return Column(
        name, heading, href=lambda row: row["author"] and visit.url("/author", author=row["author"])
    )


def story_choice(visit: Visit) -> Select:
    """Let a page about the corpus be about one of the main stories."""
    rows = visit.remember(story_rows, visit.run).filter(~pl.col("hidden"))
    rows = rows.filter((pl.int_range(pl.len()) < CHOICES) | (pl.col("story") == visit.text("story")))
    return Select(
        "story", "Story", {"": "All tweets"} | dict(rows.select("story", "label").rows()), visit.text("story")
    )


def story_link(visit: Visit) -> Link:
    return Link("Back to the story", visit.link(story) if (story := visit.text("story")) else None, "s")
