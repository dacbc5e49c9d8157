"""What new tweets put out of date, apart from runs: the slot width, breakpoints and the fits of words."""

from collections.abc import Collection
from datetime import datetime

import polars as pl

from graphstore.catalog.tables import LABELS
from graphstore.schema.change import BREAKPOINT
from graphstore.schema.corpus import TWEET
from graphstore.schema.spread import FITS_WORD, WORD_FIT
from graphstore.schema.tables import TIME, Table
from graphstore.store import Part
from topictide.core.slots import Calendar, choose_width, count_minutes
from topictide.core.stores import Stores
from topictide.corpus.staging import Staging

OUTGROWN = 10
"""One ingest that brings over this many times the stored tweets shows that those were only a sample."""


def fitting_calendar(workspace: Stores, staging: Staging) -> Calendar:
    """Return the calendar for the stored and the staged tweets together.

    It is the recorded one, unless that was chosen for a sample. A width that the user gave stays, and so does
    one on which they have made edits.
    """
    catalog, calendar = workspace.catalog, workspace.calendar
    outgrown = staging.minutes["tweets"].sum() > OUTGROWN * sum(workspace.slot_sizes().values())
    if not (outgrown and catalog.fact("width_chosen")) or catalog.rows(LABELS):
        return calendar
    minutes = count_minutes(workspace.store.read(TWEET, columns=["time"])["time"], staging.minutes)
    return Calendar(choose_width(minutes, calendar.tz), calendar.tz)


def drop_outdated(workspace: Stores, slots: Collection[datetime]) -> None:
    """Drop the breakpoints, and each word's fit whose span meets one of these slots."""
    store, starts = workspace.store, pl.Series(sorted(slots), dtype=TIME)
    rows: dict[Table, pl.DataFrame] = {BREAKPOINT: BREAKPOINT.empty()}
    if (fits := store.read(WORD_FIT)).height:
        changed = pl.DataFrame({"opens": starts, "closes": workspace.calendar.ends(starts)})
        stale = fits.join(changed, how="cross").filter(
            pl.col("opens") <= pl.col("end"), pl.col("closes") > pl.col("start")
        )
        rows[WORD_FIT] = fits.filter(~pl.col("id").is_in(stale["id"].implode()))
        rows[FITS_WORD] = store.read(FITS_WORD).filter(~pl.col("fit").is_in(stale["id"].implode()))
    store.write([Part(rows)])
