"""One lineage: its course among its relatives, and what was said in it."""

import polars as pl

from topictide.explorer import Column, Link, Page, Panel, View, Visit, cypher
from topictide.explorer.panels import (
    PAGE,
    RETURN_TOPIC,
    RETURN_TWEET,
    TOPIC_COLUMNS,
    TWEET_COLUMNS,
    added,
    around,
    authors_panel,
    paging,
    river_panel,
    topic_column,
    words_panel,
)
from topictide.explorer.steps import steps_panel
from topictide.explorer.views.edits import edit
from topictide.queries.show import feature_words
from topictide.queries.tweets import about, presented, with_tweets

SAMPLE, TWEETS = 4, 8
"""Words, authors and tweets come from the largest topics, so that a long lineage opens as fast as a short one."""
RELATIVES = 7
ORIGINS = {"birth": "A new subject", "split": "A split", "merge": "A merge"}
FATES = {"end": "Faded", "split": "Split up", "merge": "Merged", "ongoing": "Still going"}


def lineage(visit: Visit) -> Page:
    tables, id = visit.tables, visit.text("id")
    row = tables.lineage(id).row(0, named=True)
    topics = tables.topics.filter(lineage=id)
    largest = topics.sort("tweets", descending=True, maintain_order=True).head(SAMPLE)
    junctions = tables.junctions([id], both=False)
    related = {*junctions["source_lineage"], *junctions["target_lineage"]} - {id}
    relatives = tables.lineages.filter(pl.col("lineage").is_in(related), ~pl.col("hidden")).head(RELATIVES)
    river = tables.river(pl.concat([tables.lineage(id), relatives]), around(visit, row["start"], row["end"]))
    sampled = f"In its {largest.height} largest topics." if topics.height > SAMPLE else "In all its topics."
    links, panels = added("lineage_panels", visit, row)
    return Page(
        row["label"],
        [
            river_panel(
                visit, "Course", "Beside it are the lineages that it splits from or merges with.", river, id
            ),
            steps_panel(visit, junctions.filter(target_lineage=id), junctions.filter(source_lineage=id), id),
            *panels,
            _tweets(visit, largest, sampled),
            _topics(visit, topics),
            words_panel(visit, largest, feature_words(visit.workspace, largest).head(10), sampled),
            authors_panel(visit, largest, sampled),
        ],
        kind=f"Lineage · {visit.period(row['start'], row['end'])}",
        edit="Rename",
        template="rename.html",
        context={"hidden": row["hidden"]},
        facts={
            "Tweets": row["tweets"],
            "Topics": topics.height,
            "Peak": row["peak"],
            "Kind": row["kind"].capitalize(),
            "Began as": ORIGINS.get(row["origin"], row["origin"]),
            "Fate": FATES.get(row["fate"], row["fate"]),
        },
        links=[
            Link("First topic", visit.link(topics["topic"][0]), "f"),
            Link("Peak topic", visit.link(largest["topic"][0]), "t"),
            *links,
        ],
    )


def _tweets(visit: Visit, topics: pl.DataFrame, note: str) -> Panel:
    each = TWEETS // topics.height
    typical = about(visit.workspace, topics).filter(pl.col("rank") <= each)
    rows = presented(with_tweets(visit.workspace, typical), (), "topic", "rank").sort("slot", "topic", "rank")
    query = f"""
        MATCH (p:Tweet)-[a:ABOUT]->(t:Topic) WHERE t.id IN $topics AND a.rank <= $each
        {RETURN_TWEET}, t.id AS topic
        ORDER BY t.slot, topic, a.rank"""
    return Panel(
        "Typical tweets",
        f"{note} Open a topic to read all of its tweets.",
        rows=rows.select(*TWEET_COLUMNS, "topic"),
        template="tweets.html",
        cypher=cypher(query, topics=topics["topic"].to_list(), each=each),
        half=True,
    )


def _topics(visit: Visit, topics: pl.DataFrame) -> Panel:
    offset, place, links = paging(visit, topics.height, "topics")
    rows = topics.select(TOPIC_COLUMNS)
    query = f"""
        MATCH (t:Topic)-[:PART_OF]->(:Lineage {{id: $lineage}})
        {RETURN_TOPIC}
        ORDER BY slot, t.rank"""
    return Panel(
        "Topics",
        f"In order of time: {place}.",
        rows=rows.slice(offset, PAGE),
        all_rows=lambda: rows,
        columns=["slot", topic_column(visit), Column("tweets", bar=True)],
        links=links,
        cypher=cypher(query, lineage=topics["lineage"][0]),
        half=True,
    )


VIEWS = [View("/lineage", lineage, post=edit)]
