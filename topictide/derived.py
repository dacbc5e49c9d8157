"""Making all that was derived from the tweets agree with them again."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphstore.catalog.tables import RUNS
from graphstore.schema import TABLES
from graphstore.store import Part
from topictide.analysis.analyze import update_run
from topictide.analysis.settings import RunSettings
from topictide.workers import Workers

if TYPE_CHECKING:
    from topictide.workspace import Workspace


def refresh_derived(workspace: Workspace, workers: Workers) -> None:
    """Bring every run up to date, and drop the stored results that belong to no run, such as breakpoints."""
    workspace.store.write(
        [Part({table: table.empty() for table in TABLES if not table.by_slot and not table.by_run})]
    )
    # Oldest first, so that the latest run stays the latest.
    for row in sorted(workspace.catalog.rows(RUNS), key=lambda row: row["finished"]):
        update_run(workspace, row["run"], RunSettings.restore(row["settings"]), workers, may_be_empty=True)
