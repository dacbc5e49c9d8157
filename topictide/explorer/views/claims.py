"""Widely relayed tweets, and how each was challenged. No page says that a claim is false."""

from typing import Any

import polars as pl

from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, Select, View, Visit
from topictide.explorer.page import Row
from topictide.explorer.panels import PAGE, author_column, paging, story_choice, story_link
from topictide.figures.camps import claim_figure
from topictide.studies.claims.listing import claim, claims

ORDERS = {"challenged": "Most challenged", "relays": "Most relayed", "time": "Earliest"}
CHARACTERS, ON_A_STORY = 140, 5
CAUTION = "A challenge is evidence of dispute. Whether the claim is true is for you to judge."


def claims_page(visit: Visit) -> Page:
    sort = visit.text("sort") if visit.text("sort") in ORDERS else "challenged"
    rows = visit.remember(_claims, visit.text("story"), sort)
    offset, place, links = paging(visit, rows.height, "claims")
    panels = [_listed(visit, "Claims", f"{place}.", rows, rows.slice(offset, PAGE), links)]
    if visit.text("story"):
        challenged = rows.filter(pl.col("challenges") > 0)
        note = f"The first {min(challenged.height, ON_A_STORY)} of {challenged.height:,}. {CAUTION}"
        panels.insert(
            0, _listed(visit, "Challenged claims", note, challenged, challenged.head(ON_A_STORY), [])
        )
    return Page(
        "Claims",
        panels,
        f"Tweets that were widely copied, retweeted, quoted or answered. {CAUTION}",
        facts={"Claims": rows.height, "Challenged": (rows["challenges"] > 0).sum()},
        controls=[story_choice(visit), Select("sort", "First", ORDERS, sort)],
        links=[story_link(visit)],
    )


def _claims(workspace: Stores, story: str, sort: Any) -> pl.DataFrame:
    return claims(workspace, story or None, sort=sort)


def _listed(
    visit: Visit, title: str, note: str, rows: pl.DataFrame, shown: pl.DataFrame, links: list[Link]
) -> Panel:
    return Panel(
        title,
        note if rows.height else "",
        rows=shown.with_columns(_shortened()),
        all_rows=lambda: rows,
        columns=[
            Column("text", "Claim", href=lambda row: visit.url("/claim", tweet=row["tweet"])),
            Column("time", "Posted", format="exact", minor=True),
            Column("challenges"),
            Column("relays"),
        ],
        links=links,
        empty=f"There are no {title.lower()} here.",
    )


def _shortened() -> pl.Expr:
    text = pl.col("text")
    return pl.when(text.str.len_chars() > CHARACTERS).then(text.str.head(CHARACTERS) + "…").otherwise(text)


def claim_page(visit: Visit) -> Page:
    found = visit.remember(claim, visit.text("tweet"))
    own = found.claim.row(0, named=True)

    def tweets(title: str, note: str, rows: pl.DataFrame) -> Panel:
        return Panel(
            title, note, rows=rows, template="tweets.html", empty="No challenge was found.", half=True
        )

    course = Panel(
        "Relays and challenges",
        chart=lambda width: claim_figure(found.scale, found.first_challenge, found.course, width),
        rows=found.course,
    )
    switched = Panel(
        "Spread it, and then a challenge",
        f"{own['switched']:,} of the {own['spreaders']:,} who spread it.",
        rows=found.switched.with_columns(name=pl.coalesce("author_name", "author")),
        columns=[author_column(visit), Column("time", format="exact")],
        empty="Nobody.",
        half=True,
    )
    facts = {
        "Relays": "relays",
        "Challenges": "challenges",
        "Relays before the first": "relays_before",
        "After it": "relays_after",
    }
    return Page(
        found.claim.select(_shortened()).item(),
        [
            tweets(
                "The claim",
                "" if own["stored"] else "Its source is not stored. This is the first retweet of it.",
                found.claim,
            ),
            tweets("First challenge", "", found.first_challenge),
            course,
            tweets("Most relayed challenges", "", found.challenges),
            switched,
        ],
        CAUTION,
        f"Claim · {visit.when(own['time'], exact=True)}",
        {name: own[field] for name, field in facts.items() if own[field] is not None},
        links=[Link("All claims", visit.url("/claims"))],
    )


def story_panels(visit: Visit, story: Row) -> list[Panel]:
    address = visit.url("/claims", story=story["story"])
    return [Panel("Challenged claims", source=address, links=[Link("All its claims", address)], half=True)]


VIEWS = [
    View("/claims", claims_page, "Claims", 43, "Who disagreed"),
    View("/claim", claim_page, question="Who disagreed"),
]
