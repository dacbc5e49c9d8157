"""Rivals side by side, and what they add to other pages."""

import polars as pl

from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, View, Visit, cypher
from topictide.explorer.page import Row
from topictide.explorer.panels import RETURN_TWEET, TWEET_COLUMNS, author_column
from topictide.explorer.steps import cards
from topictide.figures.rivals import course_figure, words_figure
from topictide.studies.rivals.evidence import Rivalry, rivalry
from topictide.studies.rivals.listing import rival_edges
from topictide.studies.rivals.listing import rivals as listed_rivals

TWEETS, SWITCHED, LISTED, REPORTED = 6, 15, 30, 5
KINDS = {"rivals": "Rivals", "turn": "A turn to denial"}
NONE = "No two topics of this run share a subject and are held by different camps, and no lineage turns to denial."
CAUTION = "Which side is right is for you to judge."


def rivals(visit: Visit) -> Page:
    pairs = _pairs(visit)
    if pairs.is_empty():
        return Page("No rivals were found", [_list(visit, pairs)], kind="Rivals")
    chosen = (
        (visit.text("id"), visit.text("rival")) if visit.text("id") else pairs.select("topic", "rival").row(0)
    )
    evidence = visit.remember(_evidence, *chosen)
    pair = evidence["pair"].row(0, named=True)
    words = Panel(
        "Words that tell them apart",
        "The share of each side's texts that hold a word.",
        chart=lambda width: words_figure(evidence, width),
        rows=evidence["words"],
        half=True,
        name="words",
    )
    sides = [
        _side(visit, evidence, "first", "", "ArrowLeft"),
        _side(visit, evidence, "second", "rival_", "ArrowRight"),
    ]
    return Page(
        f"“{pair['label']}” and “{pair['rival_label']}”",
        [
            _course(visit, evidence),
            *sides,
            words,
            _switched(visit, evidence["switched"]),
            _list(visit, pairs),
        ],
        lead=f"{_claim(evidence)} {CAUTION}",
        kind=f"{KINDS[pair['kind']]} · {visit.period(pair['start'], pair['end'])}",
    )


def _denying(evidence: Rivalry, side: str) -> float:
    """Return the share of a side's texts that deny. For a turn it is the figure's own point beside that moment."""
    pair = evidence.pair.row(0, named=True)
    if pair["kind"] != "turn":
        return pair["denial" if side == "first" else "rival_denial"]
    points = evidence.course.filter(side=side).drop_nulls("negation")
    earlier = points.filter(pl.col("slot") < pair["slot"])["negation"]
    return earlier[-1] if len(earlier) else points["negation"][0]


def _claim(evidence: Rivalry) -> str:
    pair = evidence.pair.row(0, named=True)
    if pair["kind"] == "turn":
        before, after = _denying(evidence, "first"), _denying(evidence, "second")
        return f"Texts that deny or negate go from {before:.0%} in the slot before the turn to {after:.0%} in its own."
    return (
        f"Their words overlap by {pair['overlap']:.0%}. Of their {pair['authors']:,} authors, "
        f"{pair['on_both_sides']:,} posted on both sides. Their camps have a separation of {pair['separation']:.2f}, "
        "where chance gives 0 and a clean divide 1."
    )


def _listed(workspace: Stores, run: str) -> pl.DataFrame:
    return listed_rivals(workspace, run=run)


def _evidence(workspace: Stores, topic: str, rival: str) -> Rivalry:
    return rivalry(workspace, topic, rival or None)


def _pairs(visit: Visit) -> pl.DataFrame:
    return visit.remember(_listed, visit.run)


def _address(visit: Visit, pair: Row) -> str | None:
    return visit.url("/rivals", id=pair["topic"], rival=pair["rival"])


def _course(visit: Visit, evidence: Rivalry) -> Panel:
    pair = evidence["pair"].row(0, named=True)
    lineages = [pair["lineage"], pair["rival_lineage"]]
    query = """
        WITH $lineages AS sides
        MATCH (t:Topic)-[:PART_OF]->(l:Lineage) WHERE l.id IN sides
        UNWIND [0, 1] AS side
        WITH t.slot AS slot, side, sum(t.tweets) AS total,
          sum(CASE l.id WHEN sides[side] THEN t.tweets ELSE 0 END) AS tweets
        RETURN slot, ["first", "second"][side] AS side, tweets, toFloat(tweets) / total AS share
        ORDER BY slot, side"""
    whole = pair["kind"] == "rivals" and lineages[0] != lineages[1]
    return Panel(
        "Each side over time",
        chart=lambda width: course_figure(visit.timescale, evidence, width),
        rows=evidence["course"].select("slot", "side", "tweets", "share") if whole else evidence["course"],
        cypher=cypher(query, lineages=lineages) if whole else None,
        name="course",
    )


def _side(visit: Visit, evidence: Rivalry, side: str, prefix: str, key: str) -> Panel:
    pair, tweets = evidence["pair"].row(0, named=True), evidence["tweets"].filter(side=side).head(TWEETS)
    leads = {"Leads from": pair["overtaken"]} if prefix and pair["overtaken"] else {}
    query = f"""
        UNWIND $ranks AS rank
        MATCH (p:Tweet)-[:ABOUT {{rank: rank[1]}}]->(:Topic {{id: rank[0]}})
        {RETURN_TWEET}"""
    return Panel(
        pair[f"{prefix}label"],
        "The side that began first." if side == "first" else "The side that began later.",
        facts={
            "Tweets when they meet": pair[f"{prefix}tweets"],
            "Texts that deny" + " or negate" * (pair["kind"] == "turn"): f"{_denying(evidence, side):.0%}",
        }
        | leads,
        rows=tweets.select(TWEET_COLUMNS),
        template="tweets.html",
        links=[
            Link("Topic", visit.link(pair["rival" if prefix else "topic"]), key),
            Link("Lineage", visit.link(pair[f"{prefix}lineage"])),
        ],
        cypher=cypher(query, ranks=tweets.select("topic", "rank").rows()),
        half=True,
        name=side,
    )


def _switched(visit: Visit, authors: pl.DataFrame) -> Panel:
    named = authors.with_columns(author_name=pl.coalesce("author_name", "author"))
    return Panel(
        "Authors who changed sides",
        f"The first {min(authors.height, SWITCHED)} of {authors.height:,}." if authors.height else "",
        rows=named.head(SWITCHED),
        all_rows=lambda: authors,
        columns=[
            author_column(visit, "author_name"),
            Column("to_side", "Went to the side"),
            Column("time", format="exact"),
        ],
        empty="Nobody changed sides.",
        half=True,
        name="switched",
    )


def _list(visit: Visit, pairs: pl.DataFrame, note: str = "The clearest first.", limit: int = LISTED) -> Panel:
    rows = pairs.head(limit).select(
        "kind", "topic", "rival", "slot", "label", "rival_label", "score", "denial", "rival_denial"
    )
    query = """
        UNWIND $pairs AS pair
        MATCH (a:Topic {id: pair[0]})-[r:RIVALS|TURNS]->(b:Topic {id: pair[1]})
        RETURN a.id AS topic, b.id AS rival, r.score AS score, r.denial AS denial, r.rival_denial AS rival_denial"""
    return Panel(
        "Rivals and turns",
        note,
        rows=rows,
        all_rows=lambda: rows.select("topic", "rival", "score", "denial", "rival_denial"),
        columns=[
            Column("label", "First side", href=lambda row: _address(visit, row)),
            Column("denial", "Denies", format=".0%", minor=True),
            Column("rival_label", "Second side", href=lambda row: _address(visit, row)),
            Column("rival_denial", "Denies", format=".0%", minor=True),
            Column("kind", minor=True),
            Column("slot", minor=True),
            Column("score", bar=True),
        ],
        cypher=cypher(query, pairs=rows.select("topic", "rival").rows()),
        empty=NONE,
        name="pairs",
    )


def topic_panels(visit: Visit, topic: Row) -> list[Panel]:
    id, edges = topic["topic"], visit.remember(rival_edges, visit.run)
    edges = edges.filter((pl.col("topic") == id) | (pl.col("rival") == id)).sort(
        "score", descending=True, maintain_order=True
    )
    if edges.is_empty():
        return []
    rows = edges.select("topic", "rival", "score", "overlap", "separation")
    other = pl.when(pl.col("topic") == id).then("rival").otherwise("topic")
    shown = cards(
        visit,
        rows.with_columns(topic=other),
        {"overlap": "Word overlap", "separation": "Author separation"},
        "rt",
    )
    query = """
        MATCH (:Topic {id: $topic})-[r:RIVALS]-(:Topic)
        RETURN startNode(r).id AS topic, endNode(r).id AS rival, r.score AS score,
          r.overlap AS overlap, r.separation AS separation
        ORDER BY score DESC"""
    return [
        Panel(
            "Rivals",
            "On the same subject in this slot, and held by other authors.",
            rows=rows,
            template="steps.html",
            context={"sides": [{"cards": [card]} for card in shown]},
            links=[Link("Compare side by side", _address(visit, rows.row(0, named=True)), "c")],
            cypher=cypher(query, topic=id),
        )
    ]


def lineage_panels(visit: Visit, lineage: Row) -> list[Link]:
    id = lineage["lineage"]
    pairs = _pairs(visit).filter((pl.col("lineage") == id) | (pl.col("rival_lineage") == id)).head(3)

    def text(pair: Row) -> str:
        other = pair["rival_label" if pair["lineage"] == id else "label"]
        return "Its turn to denial" if pair["kind"] == "turn" else f"Rival: {other}"

    return [
        Link(text(pair), _address(visit, pair), None if place else "r")
        for place, pair in enumerate(pairs.to_dicts())
    ]


def report_panels(visit: Visit) -> list[Panel]:
    note = f"Rivals share a subject but not their camp. In a turn, a story gives way to its denial. {CAUTION}"
    return [] if (pairs := _pairs(visit)).is_empty() else [_list(visit, pairs, note, REPORTED)]


VIEWS = [
    View(
        "/rivals",
        rivals,
        nav="Rivals",
        order=42,
        question="Who disagreed",
        offered=lambda visit: not _pairs(visit).is_empty(),
    )
]
