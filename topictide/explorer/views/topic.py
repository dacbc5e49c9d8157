"""One topic: where it came from and went, its words, its authors and all its tweets."""

import polars as pl

from topictide.concepts.lookup import concept_settings
from topictide.core.slots import slot_id
from topictide.explorer import Link, Page, Panel, View, Visit, cypher
from topictide.explorer.page import Row
from topictide.explorer.panels import (
    PAGE,
    RETURN_TWEET,
    TWEET_COLUMNS,
    added,
    authors_panel,
    paging,
    words_panel,
)
from topictide.explorer.steps import steps_panel
from topictide.figures.theme import colour
from topictide.figures.word_graph import WORDS, word_graph_figure
from topictide.queries.show import feature_words
from topictide.queries.tweets import about, presented, with_tweets
from topictide.studies.word_pairs import word_pairs


def topic(visit: Visit) -> Page:
    rows = visit.tables.topic(visit.text("id"))
    row = rows.row(0, named=True)
    lineage = visit.tables.lineage(row["lineage"]).row(0, named=True)
    words = feature_words(visit.workspace, rows).head(WORDS)
    links, panels = added("topic_panels", visit, row)
    transitions, id = visit.tables.transitions, row["topic"]
    along = _along(visit, row)
    steps = steps_panel(
        visit,
        transitions.filter(target=id),
        transitions.filter(source=id),
        row["lineage"],
        [link.key or "" for link in along],
    )
    return Page(
        row["label"],
        [
            steps,
            *panels,
            _tweets(visit, rows),
            _word_graph(visit, row, words, colour(lineage["place"])),
            words_panel(visit, rows, words.head(10), "Each word's share of the topic."),
            authors_panel(visit, rows, "Those who hold the topic most."),
        ],
        kind=f"Topic · {visit.when(row['slot'])}",
        facts=_facts(row),
        links=[
            *along,
            Link(f"Lineage: {lineage['label']}", visit.link(row["lineage"]), "l"),
            Link("Topics of this slot", visit.url("/topics", slot=slot_id(row["slot"])), "s"),
            Link("Graph", visit.url("/graph", n0=f"topic:{id}"), "g"),
            *links,
        ],
    )


def _along(visit: Visit, row: Row) -> list[Link]:
    """Step to the neighbours in the topic's lineage, which its strongest transitions may pass over."""
    topics = visit.tables.topics.filter(lineage=row["lineage"])["topic"].to_list()
    place = topics.index(row["topic"])
    steps = (
        ("Earlier in this lineage", place - 1, "ArrowLeft"),
        ("Later in this lineage", place + 1, "ArrowRight"),
    )
    return [Link(text, visit.link(topics[to]), key) for text, to, key in steps if 0 <= to < len(topics)]


def _facts(row: Row) -> dict[str, object]:
    formats = {
        "Tweets": ("tweets", ","),
        "Authors": ("authors", ","),
        "Coherence (NPMI)": ("npmi", ".2f"),
        "Coherence (Mimno)": ("coherence", ".1f"),
        "Distinct texts": ("distinct_share", ".0%"),
        "From its top author": ("top_author_share", ".0%"),
        "Stability": ("stability", ".0%"),
    }
    return {name: f"{row[field]:{form}}" for name, (field, form) in formats.items() if row.get(field)}


def _tweets(visit: Visit, topic: pl.DataFrame) -> Panel:
    ranked = about(visit.workspace, topic)
    offset, place, links = paging(visit, ranked.height, "tweets")

    def read(rows: pl.DataFrame) -> pl.DataFrame:
        tweets = presented(with_tweets(visit.workspace, rows), (), "weight", "rank")
        return tweets.select(*TWEET_COLUMNS, "weight", "rank")

    query = f"""
        MATCH (p:Tweet)-[a:ABOUT]->(:Topic {{id: $topic}})
        {RETURN_TWEET}, a.weight AS weight, a.rank AS rank
        ORDER BY rank"""
    return Panel(
        "Tweets",
        f"The most typical first: {place}.",
        rows=read(ranked.slice(offset, PAGE)),
        all_rows=lambda: read(ranked),
        template="tweets.html",
        links=links,
        cypher=cypher(query, topic=topic["topic"][0]),
        empty="No tweet has this as its best topic.",
        half=True,
        tall=True,
    )


def _word_graph(visit: Visit, row: Row, words: pl.DataFrame, fill: str) -> Panel:
    names = words["word"].to_list()
    pairs = word_pairs(visit.workspace, visit.run, row["slot"], names)
    query = """
        MATCH (w:Word)-[c:COOCCURS {slot: $slot}]->(o:Word)
        WHERE w.text IN $words AND o.text IN $words
        RETURN w.text AS word, o.text AS other, c.count AS count
        ORDER BY count DESC, word, other"""
    return Panel(
        "Word graph",
        "Lines join the words that share the most tweets in this slot.",
        chart=lambda width: word_graph_figure(
            words, pairs, width, lambda word: visit.url("/word", word=word), fill
        ),
        rows=pairs,
        cypher=cypher(query, slot=row["slot"], words=names)
        if not concept_settings(visit.workspace, visit.run)
        else None,
        empty="No two words of this topic share a tweet.",
        half=True,
    )


VIEWS = [View("/topic", topic)]
