"""Cross tables: stories by the user's own columns, by language or by camp."""

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, Select, View, Visit
from topictide.explorer.page import Row
from topictide.explorer.panels import PAGE, paging, story_choice, story_link
from topictide.explorer.views.authors import has_authors
from topictide.figures.groups import groups_figure
from topictide.queries.camps import camp_rows
from topictide.queries.tweets import kept_columns
from topictide.studies.groups.crosstab import Count, Crosstab, crosstab

READING = "A z beyond ±2 says that the group is in the story more or less than chance would have it."


def groups_page(visit: Visit) -> Page:
    columns = [own.name for own in kept_columns(visit.workspace)]
    columns += ["camp"] * bool(visit.remember(camp_rows, visit.run).height) + ["lang"]
    column = visit.text("column", columns[0])
    count = "authors" if visit.text("count") == "authors" else "tweets"
    counts = {"tweets": "Tweets"} | ({"authors": "Authors"} if has_authors(visit) else {})
    controls = [
        Select("column", "By", dict(zip(columns, columns, strict=True)), column),
        Select("count", "Count", counts, count),
        story_choice(visit),
    ]
    try:
        panels = _panels(visit, visit.remember(_crosstab, visit.run, column, count, visit.text("story")))
    except TopictideError as error:
        panels = [Panel("Groups", rows=pl.DataFrame(), empty=str(error))]
    return Page(f"Stories by {column}", panels, controls=controls, links=[story_link(visit)])


def _crosstab(workspace: Stores, run: str, column: str, count: Count, story: str) -> Crosstab:
    return crosstab(workspace, column, run=run, count=count, story=story or None)


def _panels(visit: Visit, found: Crosstab) -> list[Panel]:
    cells = found.cells.sort("z", descending=True, nulls_last=True, maintain_order=True)
    offset, place, links = paging(visit, cells.height, "groups")
    story = Column("label", "Story", href=lambda row: row["story"] and visit.link(row["story"]))
    return [
        Panel(
            "Cross table" if found.course is None else "Over time",
            chart=lambda width: groups_figure(found, width),
            rows=found.cells if found.course is None else found.course,
        ),
        Panel(
            "Groups",
            f"By {found.column}, the highest z first: {place}. {READING}",
            rows=cells.slice(offset, PAGE),
            all_rows=lambda: cells,
            columns=[
                *([story] if found.course is None else []),
                Column("group"),
                Column("share", "Share of the group", format=".1%", minor=True),
                Column("z", "z", format="+.1f"),
                Column(found.count, bar=True),
            ],
            links=links,
        ),
    ]


def story_panels(visit: Visit, story: Row) -> list[Panel]:
    address = visit.url("/groups", story=story["story"])
    panel = Panel("Groups", source=address, links=[Link("Over time, and by other columns", address)])
    return [panel] * bool(kept_columns(visit.workspace))


VIEWS = [View("/groups", groups_page, "Cross tables", 33, "Who said it", prepared={})]
