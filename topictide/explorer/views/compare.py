"""Two runs side by side."""

import polars as pl

from topictide.core.errors import TopictideError
from topictide.explorer import Column, Link, Page, Panel, Select, TextBox, View, Visit
from topictide.explorer.panels import axis_for, lineage_column
from topictide.figures.comparing import life_cycles_figure, measures_figure
from topictide.studies.compare import Comparison, life_cycles, measure

TITLE = "Compare runs"
LINEAGES = 15
ONE_RUN = "There is only one run, so there is nothing to compare it with."


def compare(visit: Visit) -> Page:
    first, word = visit.run, visit.text("word")
    others = [run for run in visit.runs if run != first]
    if not others:
        return Page(TITLE, [Panel("Runs", rows=pl.DataFrame(), empty=ONE_RUN)])
    # Choosing this very run at the top of the page must not leave it compared with itself.
    second = others[-1] if visit.text("with") in ("", first) else visit.text("with")
    controls: list[Select | TextBox] = [
        Select("with", "With", {run: run for run in others}, second),
        TextBox("word", "Word", word, "to see its life cycle in both"),
    ]
    try:
        found = visit.remember(measure, first, second)
    except TopictideError as error:
        return Page(TITLE, [Panel("Runs", rows=pl.DataFrame(), empty=str(error))], controls=controls)
    cycles = [_life_cycles(visit, found, word)] if word else []
    over_time = Panel(
        "Over time",
        "Coherence is weighted by distinct texts. Agreement is the adjusted Rand index.",
        chart=lambda width: measures_figure(
            found["slots"], found["runs"], axis_for(visit, visit.volume, width)
        ),
        rows=found["slots"],
    )
    return Page(
        f"{first} and {second}",
        [
            *cycles,
            _runs(found["runs"]),
            _agreement(found["agreement"]),
            over_time,
            _lineages(visit, found, second),
        ],
        kind=TITLE,
        controls=controls,
    )


def word_panels(visit: Visit, word: str) -> list[Link]:
    return [Link("Compare runs", visit.url("/compare", word=word))] if len(visit.runs) > 1 else []


def _life_cycles(visit: Visit, found: Comparison, word: str) -> Panel:
    runs, matches = found["runs"], found["lineages"]
    try:
        topics = visit.remember(life_cycles, *runs["run"], word)
    except TopictideError as error:
        return Panel("Life cycles", rows=pl.DataFrame(), empty=str(error))
    linked = topics.with_columns(
        href=pl.Series([visit.link(each) for each in topics["topic"]], dtype=pl.String)
    )
    return Panel(
        "Life cycles",
        "Each dot is a topic that holds the word, and each line is a lineage. "
        "The axes are the same, and lineages that match share a colour.",
        chart=lambda width: life_cycles_figure(
            word, linked, runs, matches, axis_for(visit, visit.volume, width)
        ),
        rows=topics.select("run", "topic", "slot", "lineage", "label", "tweets", "coherence", "npmi"),
        empty="No topic of either run holds this word.",
    )


def _runs(runs: pl.DataFrame) -> Panel:
    columns: list[Column | str] = [
        "run",
        Column("method", minor=True),
        Column("slots", minor=True),
        "topics",
        Column("lineages", minor=True),
        Column("weighted_npmi", "Coherence", format=".3f"),
        Column("diversity", format=".2f"),
        Column("seconds", format=",.1f", minor=True),
    ]
    if runs["stability"].count():
        columns.append(Column("stability", format=".0%", minor=True))
    note = (
        "On the slots that both have. Coherence is NPMI, weighted by distinct texts. "
        "Diversity is the share of a slot's top words that differ."
    )
    return Panel("Runs", note, rows=runs, columns=columns)


def _agreement(rows: pl.DataFrame) -> Panel:
    return Panel(
        "Agreement",
        "ARI is 1 for the same groups of tweets, and 0 for chance. "
        "A run is whole if the other does not cut its groups.",
        rows=rows,
        columns=[
            Column("of", "Groups"),
            Column("tweets", minor=True),
            Column("ari", "ARI", format=".2f"),
            Column("nmi", "NMI", format=".2f", minor=True),
            Column("first_whole", "First whole", format=".0%"),
            Column("second_whole", "Second whole", format=".0%"),
        ],
        empty="The runs have no tweet in common.",
    )


def _lineages(visit: Visit, found: Comparison, second: str) -> Panel:
    return Panel(
        "Lineages",
        f"The main lineages of {visit.run}, each with the one of {second} whose tweets are most nearly the same.",
        rows=found["lineages"].head(LINEAGES),
        all_rows=lambda: found["lineages"],
        columns=[
            lineage_column(visit),
            Column("tweets", minor=True),
            Column("match_label", "Closest", href=lambda row: visit.link(row["match"])),
            Column("match_tweets", "Its tweets", minor=True),
            Column("overlap", format=".0%", bar=True),
        ],
        empty="The runs have no tweet in common.",
    )


VIEWS = [
    View(
        "/compare",
        compare,
        nav="Compare",
        order=80,
        question="More",
        offered=lambda visit: len(visit.runs) > 1,
    )
]
