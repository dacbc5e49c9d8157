"""The overview: the main stories of a range of time, as a river and as a list."""

from __future__ import annotations

import polars as pl

from topictide.core.runs import find_run, stale_slots
from topictide.core.slots import slot_id
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, View, Visit, cypher
from topictide.explorer.panels import added, river_panel, story_column
from topictide.queries.courses import slots_between
from topictide.queries.stories import unassigned_share

STORIES, MOST_STORIES = 18, 80
LISTED = ("story", "label", "start", "end", "peak", "tweets", "kind", "words")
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
    chosen = [visit.tables.story(id) for id in dict.fromkeys(visit.text("stories").split(",")) if id]
    drawn = pl.concat(chosen) if chosen else ranked.head(limit)
    note = f"{READING} Click a ribbon to read it, or drag to zoom in."
    river = river_panel(visit, "Stories over time", note, visit.tables.story_river(drawn, volume))
    links, panels = added("overview_panels", visit)
    if ranked.height > limit < MOST_STORIES:
        links.insert(0, Link("More stories", visit.here(limit=limit + STORIES), "m"))
    return Page(
        visit.period(start, volume["slot"][-1]),
        [river, *panels, stories_panel(visit, ranked.head(2 * limit))],
        lead=staleness(visit),
        kind="Overview",
        facts=summary(visit, volume, ranked.height),
        links=[*_zooms(visit, volume), *links],
    )


def summary(visit: Visit, volume: pl.DataFrame, stories: int) -> dict[str, object]:
    topics = visit.tables.topics["slot"].is_between(volume["slot"][0], volume["slot"][-1]).sum()
    return {
        "Tweets": volume["tweets"].sum(),
        "Stories": stories,
        "In no story (whole run)": f"{visit.remember(unassigned_share, visit.run):.0%}",
        "Topics": topics,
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


def stories_panel(visit: Visit, stories: pl.DataFrame, title: str = "Main stories") -> Panel:
    query = """
        UNWIND $stories AS id
        MATCH (s:Story {id: id})
        RETURN s.id AS story, s.label AS label, s.start AS start, s.end AS end, s.peak AS peak,
          s.tweets AS tweets, s.kind AS kind, s.words AS words"""
    return Panel(
        title,
        "Events and themes come first, by how many people put them in their own words. Counts are of the whole run.",
        rows=stories.select(LISTED),
        columns=[
            story_column(visit),
            Column("words", minor=True),
            Column("peak"),
            Column("kind", minor=True),
            Column("tweets", bar=True),
        ],
        cypher=cypher(query, stories=stories["story"].to_list()),
        empty="There are no stories in this range.",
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
