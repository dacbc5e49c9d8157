"""`rebuild`: the graph again, from the stored tweets."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import msgspec

from graphstore.catalog.tables import SLOTS
from graphstore.schema.corpus import TWEET
from topictide.analysis.analyze import refresh_runs
from topictide.bundles import bundles
from topictide.ingestion import journal
from topictide.ingestion.merging import RECORD
from topictide.ingestion.staging import Staging
from topictide.slots import Calendar, ladder_width, zone
from topictide.workers import Workers

if TYPE_CHECKING:
    from topictide.workspace import Workspace


def rebuild(
    workspace: Workspace, *, slot: str | None = None, tz: str | None = None, jobs: int | None = None
) -> None:
    """Apply the word lists, a new slot width or a new zone to the stored tweets, and redo every run."""
    from topictide.words import Lexicon

    workers = Workers(jobs)
    with workspace.writing():
        old, lexicon = workspace.calendar, Lexicon.load(workspace.folder)
        calendar = Calendar(ladder_width(slot) if slot else old.width, zone(tz).key if tz else old.tz)
        staging, sizes = Staging(workspace.folder), workspace.slot_sizes()
        if calendar == old:
            journal.plan(workspace, staging, calendar, also=sizes)
        else:
            for slots in bundles(sizes):
                staging.add(workspace.store.read(TWEET, slots=slots, columns=RECORD.names()))
            journal.plan(workspace, staging, calendar, fresh=True)
        with workspace.catalog.transaction():
            # No slot is taken on trust, so that a rebuild also mends what `check` finds.
            workspace.catalog.put(SLOTS, [row | {"digest": ""} for row in workspace.catalog.rows(SLOTS)])
            workspace.catalog.record(
                job=journal.WRITING if calendar == old else journal.CLEARING,
                calendar=asdict(calendar),
                lexicon=msgspec.to_builtins(lexicon, order="deterministic"),
            )
        journal.complete(workspace, staging, workers)
        refresh_runs(workspace, workers)
