"""Changing the stored tweets so that a crash at any moment loses nothing.

Ingest, rebuild and erase each stage their tweets and list the slots to touch, and then record the job in
the catalog. From then on the job needs nothing else, and whichever command next writes will complete it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import TYPE_CHECKING

import polars as pl

from graphstore.catalog.tables import RUN_SLOTS, SLOTS
from graphstore.errors import RefusedError
from graphstore.schema.corpus import SLOT, TWEET
from graphstore.schema.tables import TIME
from topictide.core.bundles import bundles
from topictide.core.errors import TopictideError
from topictide.core.progress import log, progress
from topictide.core.slots import Calendar
from topictide.core.stores import CLEARING, REPLACING, WRITING, Stores
from topictide.core.workers import Workers
from topictide.corpus.linking.linking import handles_in, link_slots
from topictide.corpus.merging import merge
from topictide.corpus.staging import Staging
from topictide.corpus.suppression import Suppression
from topictide.readers.raw import RECORD
from topictide.words import Lexicon

if TYPE_CHECKING:
    from topictide.corpus.slot_writing import WriteSlots

GIVING_UP = "giving up"
"""The state of an ingest that the server refuses. Its slots are only made to agree with the catalog."""


def plan(
    workspace: Stores,
    staging: Staging,
    calendar: Calendar,
    *,
    also: Collection[datetime] = (),
    fresh: bool = False,
) -> None:
    """List the slots that the staged tweets touch, and `also` these. `fresh` tweets replace all stored ones."""
    staging.flush()
    stored = {} if fresh else workspace.slot_sizes()
    versions = _disputed(workspace, staging, calendar, with_stored=bool(stored))
    settled = pl.DataFrame(schema=RECORD) if versions is None else merge(versions)
    staging.add(settled)
    staging.flush()
    staging.save("homes", settled.select("id", home=calendar.slots(settled["time"])))
    minutes = staging.minutes
    sizes = dict(minutes.group_by(calendar.slots(minutes["time"])).agg(pl.sum("tweets")).iter_rows())
    touched = {*sizes, *also, *(() if versions is None else calendar.slots(versions["time"]).unique())}
    rows = [(slot, sizes.get(slot, 0) + stored.get(slot, 0)) for slot in touched]
    staging.save("plan", pl.DataFrame(rows, {"slot": TIME, "tweets": pl.Int64}, orient="row"))


def plan_afresh(workspace: Stores, staging: Staging, calendar: Calendar, sizes: dict[datetime, int]) -> None:
    """Stage the tweets of these stored slots too, and plan all the slots of a new calendar."""
    for slots in bundles(sizes):
        staging.add(workspace.store.read(TWEET, slots=slots, columns=RECORD.names()))
    plan(workspace, staging, calendar, fresh=True)


def _disputed(
    workspace: Stores, staging: Staging, calendar: Calendar, *, with_stored: bool
) -> pl.DataFrame | None:
    """Return every record of the tweets whose records may lie in more than one slot."""
    ids = [staging.ids_at_several_times()]
    for chunk in staging.chunks("id", "time") if with_stored else ():
        stored = workspace.store.locate(chunk["id"].unique())
        both = chunk.with_columns(staged=calendar.slots(chunk["time"])).join(stored, on="id")
        ids.append(both.filter(pl.col("staged") != pl.col("slot"))["id"])
    disputed = pl.concat(ids).unique()
    if disputed.is_empty():
        return None
    versions = [chunk.filter(pl.col("id").is_in(disputed.implode())) for chunk in staging.chunks(*RECORD)]
    return pl.concat(
        [*versions, workspace.store.read(TWEET, columns=RECORD.names(), where={"id": disputed.to_list()})]
    )


def resume(workspace: Stores, *, announce: bool = True) -> None:
    """Complete the job that an earlier command left, or clear away one that it never recorded."""
    staging = Staging(workspace.folder)
    if workspace.catalog.fact("job"):
        if not (staging.folder / "plan.parquet").exists():
            raise TopictideError(
                f"An interrupted job needs its staged tweets, and {staging.folder} does not hold them.\n"
                "Run this command in the workspace folder in which that job was started."
            )
        if announce:
            log.info("Completing the job that was interrupted.")
        try:
            complete(workspace, staging, Workers())
        except RefusedError as error:
            if workspace.catalog.fact("job"):
                raise
            log.warning("%s", error)
    staging.clear()


def complete(workspace: Stores, staging: Staging, workers: Workers) -> None:
    """Write the planned slots of the job that the catalog records."""
    try:
        _write(workspace, staging, workers)
    except RefusedError as error:
        # Only an ingest can be given up, since its tweets are still in the user's files.
        if workspace.catalog.fact("job") != WRITING or next(staging.chunks("id"), None) is None:
            raise
        workspace.catalog.record(job=GIVING_UP)
        _write(workspace, staging, workers)
        raise RefusedError(
            f"{error}\nThe ingest is given up, with only some of its slots stored. The workspace can be used."
        ) from None


def _write(workspace: Stores, staging: Staging, workers: Workers) -> None:
    catalog = workspace.catalog
    if catalog.fact("job") == CLEARING:
        _clear(workspace)
    sizes = dict(staging.load("plan").iter_rows())
    held = handles_in(workspace.store, sizes)
    with progress("Storing", "slots", len(sizes)) as advance:
        for rows in workers.map(_tasks(workspace, staging, sizes)):
            with catalog.transaction():
                catalog.put(SLOTS, [row for row in rows if row["tweets"]])
                catalog.remove(SLOTS, [{"slot": row["slot"]} for row in rows if not row["tweets"]])
            advance(len(rows))
    # An erased tweet no longer says who referred to it, or whose id it gave.
    link_slots(workspace, workspace.slot_sizes() if catalog.fact("erasing") else sizes, held)
    catalog.record(job=None)
    staging.clear()


def _clear(workspace: Stores) -> None:
    catalog = workspace.catalog
    for run in {row["run"] for row in catalog.rows(RUN_SLOTS)}:
        workspace.store.drop_run(run)
    workspace.store.drop_slots({*workspace.slot_sizes(), *workspace.store.read(SLOT)["slot"]})
    with catalog.transaction():
        catalog.remove(RUN_SLOTS, [{}])
        catalog.remove(SLOTS, [{}])
        catalog.record(job=REPLACING)


def _tasks(workspace: Stores, staging: Staging, sizes: dict[datetime, int]) -> Iterator[WriteSlots]:
    from topictide.corpus.slot_writing import WriteSlots

    calendar, lexicon, homes = workspace.calendar, Lexicon.stored(workspace), staging.load("homes")
    suppression = Suppression.load(workspace.catalog)
    giving_up = workspace.catalog.fact("job") == GIVING_UP
    known = {row["slot"]: row["digest"] for row in workspace.catalog.rows(SLOTS)}
    for slots in bundles(sizes):
        staged = staging.between(slots[0], calendar.ends(pl.Series(slots[-1:], dtype=TIME)).item())
        if giving_up:  # A tweet that changes slots may have left its old one already.
            staged = staged.join(homes, on="id", how="semi")
        digests = {slot: known.get(slot) for slot in slots}
        yield WriteSlots(workspace.config, calendar, lexicon, suppression, digests, staged, homes)
