"""Who disagreed: the camps of the corpus or of a story."""

import polars as pl

from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, View, Visit
from topictide.explorer.page import Row
from topictide.explorer.panels import author_column, story_choice, story_link
from topictide.explorer.views.authors import has_authors
from topictide.figures.camps import camps_figure
from topictide.queries.camps import camp_rows
from topictide.studies.camps.describing import Camps, camps

TWEETS, WORDS = 4, 8
NONE = "No groups of authors keep apart here by more than shuffled authors would."


def camps_page(visit: Visit) -> Page:
    found = visit.remember(_camps, visit.run, visit.text("story"))
    listed = Panel(
        "Camps",
        "Separation is 1 if no tested author writes like both sides, and 0 if as many do as by chance.",
        rows=found.camps,
        columns=[
            Column("label", "Camp"),
            Column("separation", format=".2f"),
            Column("authors"),
            Column("tweets", bar=True),
        ],
        empty=NONE,
    )
    return Page(
        "Camps",
        [listed, *(_evidence(visit, found) if found.camps.height else [])],
        "Authors who keep apart from others who discuss the same subjects.",
        controls=[story_choice(visit)],
        links=[story_link(visit)],
    )


def _camps(workspace: Stores, run: str, story: str) -> Camps:
    return camps(workspace, story or None, run=run)


def _evidence(visit: Visit, found: Camps) -> list[Panel]:
    named = found.camps.select("camp", camp_label="label")

    def table(title: str, note: str, rows: pl.DataFrame, *columns: Column) -> Panel:
        rows = rows.join(named, on="camp", maintain_order="left")
        shown = [*columns[:1], Column("camp_label", "Camp"), *columns[1:]]
        return Panel(title, note, rows=rows, columns=shown, empty="There are none that stand out.")

    course = Panel(
        "Over time",
        chart=lambda width: camps_figure(found.scale, found.camps, found.course, width),
        rows=found.course,
    )
    return [
        course,
        *(_camp(visit, found, place, camp) for place, camp in enumerate(found.camps.to_dicts(), 1)),
        table(
            "Leading authors",
            "By how many of their own camp retweet or quote them.",
            found.authors.with_columns(name=pl.coalesce("name", "author")),
            author_column(visit),
            Column("relayed_by", minor=True),
            Column("tweets"),
        ),
        table(
            "Stories that divide them",
            "The share of a story's authors who are in the camp that it leans to.",
            found.stories,
            Column("label", "Story", href=lambda row: visit.link(row["story"])),
            Column("share", format=".0%"),
            Column("expected", format=".0%", minor=True),
        ),
        table(
            "Sources",
            "The accounts and sites that one camp refers to far more than the others.",
            found.sources,
            Column("name", "Source"),
            Column("kind", minor=True),
            Column("authors"),
        ),
    ]


def _camp(visit: Visit, found: Camps, place: int, camp: Row) -> Panel:
    words = found.words.filter(camp=camp["camp"])["word"].head(WORDS)
    return Panel(
        camp["label"],
        "Typical tweets, and below them its distinctive words.",
        rows=found.tweets.filter(camp=camp["camp"]).head(TWEETS),
        template="tweets.html",
        links=[Link(word, visit.url("/word", word=word)) for word in words],
        empty="No tweet stands for this camp.",
        half=True,
        name=f"camp-{place}",
    )


def story_panels(visit: Visit, story: Row) -> list[Panel]:
    address = visit.url("/camps", story=story["story"])
    panel = Panel(
        "Camps", source=address, links=[Link("Their words, authors and tweets", address)], half=True
    )
    return [panel] * has_authors(visit)


def _has_camps(visit: Visit) -> bool:
    return not visit.remember(camp_rows, visit.run).is_empty()


VIEWS = [View("/camps", camps_page, "Camps", 41, "Who disagreed", offered=_has_camps)]
