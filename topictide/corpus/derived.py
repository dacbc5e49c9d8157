"""Making all that was derived from the tweets agree with them again."""

from datetime import UTC, datetime, timedelta

from graphstore.catalog.tables import RUN_SLOTS, RUNS
from graphstore.schema import TABLES
from graphstore.schema.concepts import THESAURUS_TABLES
from graphstore.store import Part
from topictide.core.cache import clear_cache
from topictide.core.progress import log
from topictide.core.runs import draft_of
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.core.workers import Workers
from topictide.queries.authors.profiles import forget_profiles
from topictide.topics.analyze import update_run
from topictide.topics.edits import forget_erased
from topictide.topics.parents import LostRunError, ancestors, current_settings


def refresh_derived(workspace: Stores, workers: Workers) -> None:
    """Bring every run up to date, and drop the stored results that belong to no run, such as breakpoints."""
    clear_cache(workspace)
    forget_profiles(workspace)
    loose = (table for table in TABLES if not (table.by_slot or table.by_run or table in THESAURUS_TABLES))
    workspace.store.write([Part({table: table.empty() for table in loose})])
    if workspace.catalog.fact("erasing"):
        forget_erased(workspace)
    _redo_runs(workspace, workers)


def _redo_runs(workspace: Stores, workers: Workers) -> None:
    """Redo each run after its parent. One that cannot be made again is dropped, with a warning."""
    catalog = workspace.catalog
    runs = sorted(catalog.rows(RUNS), key=lambda row: row["finished"])
    for row in sorted(
        runs, key=lambda row: len([*ancestors(workspace, RunSettings.restore(row["settings"]))])
    ):
        try:
            update_run(workspace, row["run"], current_settings(workspace, row), workers, may_be_empty=True)
        except LostRunError as error:
            log.warning("Dropped run %s. %s", row["run"], error)
            _drop(workspace, row["run"])
    # The runs keep their order.
    now, kept = datetime.now(UTC), [own for row in runs for own in catalog.rows(RUNS, run=row["run"])]
    catalog.put(
        RUNS, [row | {"finished": now - timedelta(microseconds=age)} for age, row in enumerate(kept[::-1])]
    )


def _drop(workspace: Stores, run: str) -> None:
    """The graph goes first, so that a crash leaves nothing there that the catalog has forgotten."""
    names = run, draft_of(run)
    for name in names:
        workspace.store.drop_run(name)
    with workspace.catalog.transaction():
        workspace.catalog.remove(RUN_SLOTS, [{"run": name} for name in names])
        workspace.catalog.remove(RUNS, [{"run": run}])
