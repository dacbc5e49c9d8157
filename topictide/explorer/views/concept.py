"""A concept: its labels and neighbours, how much it was used, and the topics that held it."""

from __future__ import annotations

import polars as pl

from graphstore.schema.news import BROADER, CONCEPT
from topictide.concepts.lookup import Concept, find_concept
from topictide.core.errors import TopictideError
from topictide.core.slots import slot_id
from topictide.core.stores import Stores
from topictide.explorer import Column, Page, Panel, TextBox, Visit
from topictide.explorer.panels import PAGE, TWEET_COLUMNS, axis_for, paging, with_stories
from topictide.figures.timelines import life_cycle_figure, volume_figure
from topictide.queries.tweets import presented, with_tweets
from topictide.queries.words import lifecycle


def concept_page(visit: Visit) -> Page | None:
    """Return what the word view shows in a run made of concepts, or None if the text is a word there."""
    if not (text := visit.text("word")):
        return None
    try:
        concept = visit.remember(find_concept, text, visit.run)
    except TopictideError as error:
        nothing = Panel("Life cycle", rows=pl.DataFrame(), empty=str(error))
        return Page(text, [nothing], kind="Concept", controls=[TextBox("word", "Concept", text)])
    if concept is None:
        return None
    occurs, topics = concept.occurs, with_stories(visit, visit.remember(_held, concept.name, visit.run))
    peak = occurs.sort("tweets", descending=True, maintain_order=True)["slot"][0]
    slot = visit.calendar.slot(time) if (time := visit.time("slot")) else peak
    addresses = [visit.here(slot=slot_id(each), page=None) for each in occurs["slot"]]
    bars = occurs.with_columns(
        chosen=pl.col("slot") == slot, href=pl.Series(addresses, dtype=pl.String)
    ).join(visit.volume.select("slot", "end"), on="slot")
    mentions = concept.mentions.filter(slot=slot)
    offset, place, links = paging(visit, mentions.height, "in-context")
    return Page(
        concept.name,
        [
            Panel(
                "Volume",
                "Tweets that count towards the concept. Click a slot to read them.",
                chart=lambda width: volume_figure(bars, axis_for(visit, visit.volume, width), height=90),
                rows=occurs,
            ),
            Panel(
                "Life cycle",
                "Each dot is a topic that holds the concept, and each line is a lineage.",
                chart=lambda width: life_cycle_figure(topics, axis_for(visit, visit.volume, width)),
                rows=topics.select("topic", "slot", "lineage", "label", "tweets", "coherence", "npmi"),
                empty="No topic holds this concept: it is too rare, or too evenly spread.",
            ),
            Panel(
                "In context",
                f"The tweets of {visit.when(slot)}: {place}." if place else "",
                rows=_tweets(visit, mentions.slice(offset, PAGE)),
                all_rows=lambda: _tweets(visit, mentions),
                template="tweets.html",
                links=links,
                empty=f"No tweet of {visit.when(slot)} holds this.",
                half=True,
            ),
            _thesaurus(visit, concept),
        ],
        kind="Concept",
        facts={"Tweets": concept.mentions.height, "First used": occurs["slot"][0], "Peak": peak},
    )


def _held(workspace: Stores, name: str, run: str) -> pl.DataFrame:
    return lifecycle(workspace, name, run=run)


def _tweets(visit: Visit, mentions: pl.DataFrame) -> pl.DataFrame:
    return presented(with_tweets(visit.workspace, mentions), {}).select(TWEET_COLUMNS)


def _thesaurus(visit: Visit, concept: Concept) -> Panel:
    store = visit.workspace.store
    own = store.read(CONCEPT, where={"id": [concept.id]}).row(0, named=True)
    rows = []
    for relation, near, far in (("broader", "concept", "broader"), ("narrower", "broader", "concept")):
        others = store.read(BROADER, where={near: [concept.id]})[far].to_list()
        rows += [(relation, name) for name in store.read(CONCEPT, where={"id": others})["name"].sort()]
    rows += [
        (f"label {lang}".strip(), label) for lang, label in zip(own["langs"], own["labels"], strict=True)
    ]
    return Panel(
        "In the thesaurus",
        own["uri"],
        rows=pl.DataFrame(rows, ["relation", "name"], orient="row"),
        columns=[
            "relation",
            Column(
                "name",
                href=lambda row: None if "label" in row["relation"] else visit.url("/word", word=row["name"]),
            ),
        ],
        half=True,
    )
