"""`run --follow`: keeping up with files that are still being written."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphstore.errors import BusyError
from topictide.analysis.analyze import settings_for, update_run
from topictide.errors import TopictideError
from topictide.ingestion.ingest import read_options, store_files
from topictide.main_job import present, split_options
from topictide.progress import log
from topictide.runs import DEFAULT_RUN
from topictide.workers import Workers

if TYPE_CHECKING:
    from topictide.readers import Source
    from topictide.workspace import Workspace


@dataclass(frozen=True)
class Step:
    stored: int
    """New tweets."""
    analysed: int
    """Slots that closed, or that late tweets changed."""


def follow(
    workspace: Workspace,
    *paths: str | Path,
    slot: str | None = None,
    run: str | None = None,
    every: float = 5.0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Iterator[Step]:
    """Look at growing files or folders `every` so many seconds, for ever, and yield what each look did.

    The latest slot is analysed once a later one has tweets, or once its time is up and the files are quiet.
    """
    from topictide.ingestion.accounting import Account
    from topictide.ingestion.tailing import Tail

    if not slot and not (workspace.exists and workspace.catalog.fact("calendar")):
        raise TopictideError(
            "A width cannot be chosen from tweets that are still to come.\nGive one, such as --slot 30m."
        )
    tail, workers = Tail([Path(path).expanduser() for path in paths]), Workers(jobs, scheduler)
    options, settings = split_options(options)
    reading = read_options(workspace, options)
    waiting: list[Source] = []
    analysed: dict[datetime, int] = {}
    while True:
        waiting = waiting or list(tail.news())
        stored = redone = 0
        try:
            with workspace.writing(create=True):
                if waiting:
                    files = [(Account(source.name, None), source) for source in waiting]
                    stored = store_files(workspace, files, reading, slot, workers).stored
                closed = _closed_slots(workspace, quiet=not waiting)
                waiting = []
                if closed != analysed:
                    chosen = settings_for(workspace, run, settings)
                    done = update_run(
                        workspace, run or DEFAULT_RUN, chosen, workers, may_be_empty=True, only=closed
                    )
                    analysed, redone = closed, done.analysed
                    present(workspace, done)
        except BusyError:
            log.info("Another command is writing. Waiting for it.")
        yield Step(stored, redone)
        if not stored:
            time.sleep(every)


def _closed_slots(workspace: Workspace, *, quiet: bool) -> dict[datetime, int]:
    sizes = workspace.slot_sizes()
    if sizes and not (quiet and max(sizes) < workspace.calendar.slot(datetime.now(UTC))):
        del sizes[max(sizes)]
    return sizes
