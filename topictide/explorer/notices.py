"""The pages that stand in for a view: nothing to show yet, a link that has gone stale, or a fault."""

import re

import polars as pl

from topictide.core.runs import parse_id
from topictide.core.slots import slot_id
from topictide.explorer.page import Link, Page, Panel
from topictide.explorer.visit import Visit

FOR_A_TERMINAL = re.compile(r"(^|\s)--[a-z]|`topictide [^`]*`.* (lists?|shows) ")


def for_a_browser(message: str) -> str:
    """Leave out of an error's advice the sentences that name an option, or a command that only lists."""
    cause, _, advice = message.partition("\n")
    # Each sentence keeps the space after it, so that a quoted query stays above the caret that points into it.
    kept = (own for own in re.split(r"(?<=\.\s)", advice) if not FOR_A_TERMINAL.search(own))
    return f"{cause}\n{''.join(kept)}".strip()


def nothing_yet(visit: Visit) -> Page:
    if visit.workspace.catalog.fact("ngrams"):
        title = "N-grams"
        advice = "This workspace holds n-grams, which have no topics. Entities and Breaks show how its words change."
    elif tweets := sum(visit.workspace.slot_sizes().values()):
        title = "Nothing has been analysed yet"
        advice = f"{tweets:,} tweets are stored. Run `topictide analyze` to find their stories, then reload this page."
    else:
        title = "No tweets yet"
        advice = "This workspace holds no tweets. Run `topictide run FILE`, then reload this page."
    return Page(title, [Panel("Stories", rows=pl.DataFrame(), empty=advice)])


def changed(visit: Visit) -> Page:
    """Ids are given anew when their slot is analysed again, so an old link might lead to something unrelated."""
    slot = slot_id(parse_id(visit.ids[0])[1])
    return Page(
        "This has changed",
        lead="Its slot has been analysed again since the link was made, so its id may now name something else.",
        links=[Link("Topics of that time", visit.url("/topics", slot=slot)), Link("Stories", visit.url("/"))],
    )


def failure(message: str, home: str) -> Page:
    cause, _, fix = for_a_browser(message).partition("\n")
    return Page(cause, lead=fix, kind="Cannot show this", links=[Link("Go to the overview", home)])
