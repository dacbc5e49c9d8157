"""A word, a concept or any query: how many tweets match, the topics that held it, and the matches in context."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.slots import slot_id
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, Slider, TextBox, View, Visit, cypher
from topictide.explorer.panels import (
    PAGE,
    RETURN_TWEET,
    TWEET_COLUMNS,
    added,
    author_column,
    axis_for,
    lineage_column,
    paging,
    with_stories,
)
from topictide.explorer.views.concept import thesaurus_panel
from topictide.figures.timelines import life_cycle_figure, volume_figure
from topictide.queries.authors.profiles import profiles
from topictide.queries.search import Found, find
from topictide.queries.search.finding import nothing_matches
from topictide.queries.search.report import by_author, by_story, marker
from topictide.queries.search.terms import Among
from topictide.queries.stories import story_rows
from topictide.queries.tweets import OWN_ID
from topictide.queries.words import holding_topics
from topictide.words.cleaning import folded

LINEAGES, NAMESAKES = 10, 3
NOT_HELD = "No topic holds this: it is too rare, or too evenly spread."
HELP = 'Type words, "exact phrases", OR, -word, #tag, @name, from:, lang:, since:, until:, story: or column:value.'


def word(visit: Visit) -> Page:
    if not (text := visit.text("word")):
        return _nothing("", HELP)
    try:
        found, topics, (authors, leaders) = visit.remember(_found, text, visit.run)
    except TopictideError as error:
        return _nothing(text, str(error), _namesakes(visit, text))
    concept = found.query.concept if isinstance(found.query, Among) else None
    title, others = concept.name if concept else text, _namesakes(visit, text)
    thesaurus = [thesaurus_panel(visit, concept)] if concept else []
    if topics is None:
        return _nothing(title, str(nothing_matches(text, found.query)), [*others, *thesaurus])
    topics, occurs = with_stories(visit, topics), found.occurs
    slot = visit.calendar.slot(time) if (time := visit.time("slot")) else None
    links, panels = added("word_panels", visit, text)
    return Page(
        title,
        [
            *others,
            _volume(visit, found, slot),
            _life_cycle(visit, topics),
            replace(_context(visit, found, slot), tall=True),
            _stories(visit, by_story(found)),
            _lineages(visit, topics),
            *([_authors(visit, leaders)] if authors else []),
            *thesaurus,
            *panels,
        ],
        f"Read as {found.query}.",
        kind="Concept" if concept else "Search",
        facts={
            "Tweets": found.tweets.height,
            **({"Authors": authors} if authors else {}),
            "First used": occurs["slot"][0],
            "Peak": occurs.sort("tweets", descending=True, maintain_order=True)["slot"][0],
        },
        controls=[TextBox("word", "Query", text), _slot_choice(visit, occurs["slot"], slot)],
        links=[Link("Graph", visit.url("/graph", start=text), "g"), *links],
    )


def _found(
    workspace: Stores, text: str, run: str
) -> tuple[Found, pl.DataFrame | None, tuple[int, pl.DataFrame]]:
    found = find(workspace, text, run=run, stories=True)
    return found, holding_topics(found) if found.tweets.height else None, by_author(found)


def _nothing(title: str, message: str, panels: Sequence[Panel] = ()) -> Page:
    empty = Panel("Life cycle", rows=pl.DataFrame(), empty=message)
    return Page(
        title or "Search", [*panels, empty], kind="Search", controls=[TextBox("word", "Query", title)]
    )


def _names(workspace: Stores, run: str) -> pl.DataFrame:
    stories = (
        story_rows(workspace, run)
        .filter(~pl.col("hidden"))
        .select(kind=pl.lit("story"), id="story", name="label", tweets="tweets")
    )
    authors = profiles(workspace, ["author", "name", "tweets"]).select(
        kind=pl.lit("author"), id="author", name=pl.coalesce("name", "author"), tweets="tweets"
    )
    rows = pl.concat([stories, authors.filter(pl.col("tweets") > 0)])
    return rows.with_columns(spelling=folded(rows["name"]))


def _namesakes(visit: Visit, text: str) -> list[Panel]:
    """List the stories and authors whose names hold all that was typed."""
    parts = folded(pl.Series([text.replace('"', " ").lstrip("@")]))[0].split()
    named = visit.remember(_names, visit.run).filter(
        bool(parts), *(pl.col("spelling").str.contains(part, literal=True) for part in parts)
    )
    ranked = named.sort(
        "kind", pl.col("spelling") == " ".join(parts), "tweets", "id", descending=[True, True, True, False]
    )
    rows = ranked.filter(pl.int_range(pl.len()).over("kind") < NAMESAKES).drop("spelling")

    def page_of(row: Mapping[str, Any]) -> str | None:
        return visit.link(row["id"]) if row["kind"] == "story" else visit.url("/author", author=row["id"])

    columns: list[Column | str] = [Column("name", href=page_of), "kind", "tweets"]
    return (
        [Panel("Names", "Stories and authors that are called so.", rows=rows, columns=columns)]
        if rows.height
        else []
    )


def _slot_choice(visit: Visit, slots: pl.Series, chosen: datetime | None) -> Slider:
    """The keyboard's way to a bar of the volume."""
    options = {slot_id(slot): visit.when(slot) for slot in slots} | {"": "all"}
    return Slider("slot", "Matches in the slot", options, slot_id(chosen) if chosen else "")


def _by_word(found: Found, query: str, **more: object) -> str | None:
    """Cypher can give the same rows only where one stored word accounts for every match."""
    whole = [form for form, own in found.forms.items() if own.drop("count").equals(found.occurs)]
    return cypher(query, word=whole[0][0], **more) if whole and found.units else None


def _volume(visit: Visit, found: Found, slot: datetime | None) -> Panel:
    address, occurs = visit.here(slot=None, page=None), found.occurs
    bars = occurs.join(visit.volume.select("slot", "end"), on="slot").with_columns(
        chosen=pl.col("slot") == slot if slot else True,
        href=pl.Series(
            [address and f"{address}&slot={slot_id(each)}#in-context" for each in occurs["slot"]],
            dtype=pl.String,
        ),
    )
    query = """
        MATCH (:Word {text: $word})-[o:OCCURS]->(s:Slot)
        RETURN s.slot AS slot, o.tweets AS tweets ORDER BY slot"""
    return Panel(
        "Volume",
        "Tweets that match. Click a slot to read them.",
        chart=lambda width: volume_figure(bars, axis_for(visit, visit.volume, width), height=90),
        rows=occurs,
        cypher=_by_word(found, query),
    )


def _life_cycle(visit: Visit, topics: pl.DataFrame) -> Panel:
    query = """
        UNWIND $topics AS id
        MATCH (t:Topic {id: id})-[:PART_OF]->(l:Lineage)
        RETURN t.id AS topic, t.slot AS slot, l.id AS lineage, t.label AS label,
          t.tweets AS tweets, t.coherence AS coherence, t.npmi AS npmi"""
    return Panel(
        "Life cycle",
        "Each dot is a topic that holds it, larger where it weighs more. Lines are lineages.",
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
        "Those that use it most.",
        rows=rows,
        columns=[lineage_column(visit), Column("peak", minor=True), Column("tweets", bar=True)],
        cypher=cypher(query, lineages=rows["lineage"].to_list()),
        empty=NOT_HELD,
        half=True,
    )


def _stories(visit: Visit, stories: pl.DataFrame) -> Panel:
    return Panel(
        "Stories",
        "Those with the most matches, and the share of each that matches.",
        rows=stories,
        columns=[
            Column("label", "Story", href=lambda row: visit.link(row["story"])),
            Column("share", format=".0%", minor=True),
            Column("tweets", bar=True),
        ],
        empty="No story holds a tweet that matches.",
        half=True,
    )


def _authors(visit: Visit, authors: pl.DataFrame) -> Panel:
    return Panel(
        "Authors",
        "Those with the most matches.",
        rows=authors.with_columns(name=pl.coalesce("name", "author")),
        columns=[
            author_column(visit),
            Column("tweets", bar=True),
        ],
        half=True,
    )


def _context(visit: Visit, found: Found, slot: datetime | None) -> Panel:
    shown = replace(found, tweets=found.tweets.filter(slot=slot)) if slot else found

    def rows(page: slice) -> pl.DataFrame:
        return (
            pl.concat(shown.rows(["source_id", *TWEET_COLUMNS], page))
            .with_columns(id=OWN_ID)
            .select(TWEET_COLUMNS)
        )

    offset, place, links = paging(visit, shown.tweets.height, "in-context")
    query = f"""
        MATCH (p:Tweet) WHERE $word IN p.words{" AND p.slot = $slot" if slot else ""}
        {RETURN_TWEET}
        ORDER BY time, p.id"""
    within = f" of {visit.when(slot)}" if slot else ""
    return Panel(
        "In context",
        f"The matches{within}, earliest first: {place}." if place else "",
        rows=rows(slice(offset, offset + PAGE)),
        all_rows=lambda: rows(slice(None)),
        template="tweets.html",
        context={"marked": marker(found.query)},
        links=[*links, *([Link("All slots", visit.here(slot=None, page=None))] if slot else [])],
        cypher=_by_word(found, query, slot=slot),
        empty=f"No tweet{within} holds this.",
        half=True,
    )


VIEWS = [View("/word", word, order=0, prepared={"word": "words"})]
