"""The overview: the main stories of a range of time, as a river and as a list."""

from dataclasses import replace

import polars as pl

from topictide.core.runs import find_run, stale_slots
from topictide.core.slots import slot_id
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, View, Visit, cypher
from topictide.explorer.panels import added, river_panel, story_column
from topictide.queries.courses import slots_between
from topictide.queries.stories import MAIN_KINDS, leading

STORIES, MOST_STORIES = 18, 80
FOLDED = 20
LISTED = ("story", "label", "kind", "onset", "peak", "words")
FEWEST_SLOTS = 3
READING = "Each ribbon is a story, as wide as its volume. Dots are pauses, and orange lines are breakpoints."


def overview(visit: Visit) -> Page:
    volume = slots_between(visit.span, visit.time("since"), visit.time("until"))
    if volume.is_empty():
        nothing = Panel(
            "Stories over time", rows=volume, empty="No tweets are stored for this range of time."
        )
        return Page("Overview", [nothing], links=[Link("Whole period", visit.url("/"), "0")])
    limit = min(max(int(visit.number("limit", STORIES)), 1), MOST_STORIES)
    start, end = volume["slot"][0], volume["end"][-1]
    ranked = visit.tables.main_stories(start, end)
    main = leading(ranked)
    chosen = [visit.tables.story(id) for id in dict.fromkeys(visit.text("stories").split(",")) if id]
    drawn = pl.concat(chosen) if chosen else main.head(limit)
    others = ranked.join(main.head(limit), on="story", how="anti", maintain_order="left")
    note = f"{READING} Click a ribbon to read it, or drag to zoom in."
    river = river_panel(visit, "Stories over time", note, visit.tables.story_river(drawn, volume))
    links, panels = added("overview_panels", visit)
    if main.height > limit < MOST_STORIES:
        links.insert(0, Link("More stories", visit.here(limit=limit + STORIES), "m"))
    return Page(
        visit.period(start, volume["slot"][-1]),
        [river, chronicle(visit, main.head(limit), volume), *panels, *rest(visit, others, volume)],
        lead=staleness(visit),
        kind="Overview",
        facts=summary(visit, volume, ranked),
        links=[*_zooms(visit, volume), *links],
    )


def summary(visit: Visit, volume: pl.DataFrame, stories: pl.DataFrame) -> dict[str, object]:
    tweets = int(volume["tweets"].sum())
    return {
        "Tweets": tweets,
        "Stories": stories.height,
        "In no story": f"{max(1 - int(stories['in_view'].sum()) / max(tweets, 1), 0):.0%}",
        f"Slots of {visit.calendar.width}": volume.height,
        "Time zone": visit.calendar.tz,
    }


def staleness(visit: Visit) -> str:
    stale = visit.remember(_stale_slots, visit.run)
    return (
        f"Slots whose tweets have changed since this run: {stale:,}. `topictide analyze` updates it."
        if stale
        else ""
    )


def _stale_slots(workspace: Stores, run: str) -> int:
    return stale_slots(workspace, find_run(workspace, run))


def chronicle(visit: Visit, stories: pl.DataFrame, volume: pl.DataFrame) -> Panel:
    note = "The stories of the river, in the order in which they took off."
    return _listing(visit, "What happened", note, stories.sort("onset", "peak", "story"), volume)


def rest(visit: Visit, stories: pl.DataFrame, volume: pl.DataFrame) -> list[Panel]:
    """List, folded, the next events and themes, and the largest chatter and campaigns."""
    main = pl.col("kind").is_in(MAIN_KINDS)
    largest = stories.filter(~main).sort("in_view", descending=True, maintain_order=True)
    lists = [
        ("More stories", "The next events and themes.", stories.filter(main)),
        ("Chatter and campaigns", "Talk with no subject; templates, feeds and few accounts.", largest),
    ]
    return [
        replace(_listing(visit, title, note, rows.head(FOLDED), volume), folded=True)
        for title, note, rows in lists
        if rows.height
    ]


def _listing(visit: Visit, title: str, note: str, stories: pl.DataFrame, volume: pl.DataFrame) -> Panel:
    query = """
        UNWIND $stories AS id
        MATCH (s:Story {id: id})
        RETURN s.id AS story, s.label AS label, s.kind AS kind, s.onset AS onset, s.peak AS peak, s.words AS words,
          COUNT { (p:Tweet)-[:TELLS]->(s) WHERE p.slot >= $first AND p.slot <= $last } AS tweets"""
    slots = volume["slot"]
    return Panel(
        title,
        f"{note} Tweets are counted in the range shown." if volume.height < visit.span.height else note,
        rows=stories.select(*LISTED, tweets="in_view"),
        columns=[
            Column("onset", "Took off"),
            story_column(visit),
            Column("words", minor=True),
            Column("kind", minor=True),
            Column("tweets", bar=True),
        ],
        cypher=cypher(query, stories=stories["story"].to_list(), first=slots[0], last=slots[-1]),
        empty="There are no stories in this range. It may hold too few tweets.",
    )


def _zooms(visit: Visit, shown: pl.DataFrame) -> list[Link]:
    volume, count = visit.span, shown.height
    first = volume["slot"].search_sorted(shown["slot"][0])

    def to(start: int, length: int) -> str | None:
        part = volume.slice(max(min(start, volume.height - length), 0), length)
        return visit.here(since=slot_id(part["slot"][0]), until=slot_id(part["end"][-1]))

    half, zoomed = max(count // 2, 1), count < volume.height
    moves = [
        (count > FEWEST_SLOTS, Link("Zoom in", to(first + count // 4, max(half, FEWEST_SLOTS)), "+")),
        (zoomed, Link("Zoom out", to(first - half, 2 * count), "-")),
        (first > 0, Link("Earlier", to(first - half, count), "ArrowLeft")),
        (first + count < volume.height, Link("Later", to(first + half, count), "ArrowRight")),
        (zoomed, Link("Whole period", visit.here(since=None, until=None), "0")),
    ]
    return [link for possible, link in moves if possible]


VIEWS = [View("/", overview, nav="Stories", order=10)]
