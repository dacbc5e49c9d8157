"""Runs, and the ids of what they make."""

import functools
import re
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, Concatenate, ParamSpec, TypeVar

from graphstore.catalog.tables import RUN_SLOTS, RUNS, SLOTS
from topictide.core.errors import TopictideError
from topictide.core.slots import Calendar, slot_id, slot_of_id, without_outliers
from topictide.core.stores import Stores

P = ParamSpec("P")
T = TypeVar("T")

DEFAULT_RUN = "main"
ID = re.compile(r"(?P<run>[\w.-]+)/(?P<slot>\d{8}T\d{4})/(?:(?P<story>S)|(?P<lineage>L?))\d+")


def check_run_name(run: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,59}", run):
        raise TopictideError(f"{run!r} cannot name a run.\nUse up to 60 letters, digits, dots and hyphens.")
    return run


def draft_of(run: str) -> str:
    """Name the place where a run's new slots wait. No run can have this name."""
    return f"~{run}"


def drop_drafts(workspace: Stores) -> None:
    """Discard the slots that any interrupted analysis has left."""
    for draft in {draft_of(row["run"].lstrip(draft_of(""))) for row in workspace.catalog.rows(RUN_SLOTS)}:
        workspace.catalog.remove(RUN_SLOTS, [{"run": draft}])
        workspace.store.drop_run(draft)


def topic_id(run: str, slot: datetime, rank: int) -> str:
    return f"{run}/{slot_id(slot)}/{rank}"


def story_id(run: str, slot: datetime, number: int) -> str:
    return f"{run}/{slot_id(slot)}/S{number}"


def is_story(id: str) -> bool:
    return bool((match := ID.fullmatch(id)) and match["story"])


def no_story(id: str) -> TopictideError:
    return TopictideError(f"There is no story {id}.\n`topictide stories` lists them.")


def parse_id(id: str) -> tuple[str, datetime, bool]:
    """Return the run and slot of a story's, lineage's or topic's id, and whether it names a lineage."""
    if not (match := ID.fullmatch(id)):
        raise TopictideError(
            f"{id!r} is not the id of a topic, a lineage or a story.\n"
            "Ids look like main/20110311T0530/S2. `topictide stories`, `lineages` and `topics` list them."
        )
    return match["run"], slot_of_id(match["slot"]), bool(match["lineage"])


def find_run(workspace: Stores, run: str | None) -> dict[str, Any]:
    """Return the catalog's row for a run, or for the default one."""
    rows = {row["run"]: row for row in workspace.catalog.rows(RUNS)}
    if not rows:
        raise TopictideError("Nothing has been analysed yet.\nRun `topictide analyze`.")
    if run is None:
        # A workspace of format 1 has recorded no default.
        whole = (row for row in rows.values() if not row["settings"]["within"])
        return rows.get(workspace.catalog.fact("default_run")) or max(whole, key=lambda row: row["finished"])
    if run not in rows:
        raise TopictideError(f"There is no run {run!r}.\nThe runs are: {', '.join(rows)}.")
    return rows[run]


def run_name(workspace: Stores, run: str | None) -> str:
    return find_run(workspace, run)["run"]


def optional_run(workspace: Stores, run: str | None) -> str | None:
    """Like `run_name`, but None if no run is named and the workspace has none."""
    return run_name(workspace, run) if run or workspace.catalog.rows(RUNS) else None


def slots_in_range(
    slots: Iterable[dict[str, Any]], calendar: Calendar, since: datetime | None, until: datetime | None
) -> dict[datetime, str]:
    """Return the digest of each of the catalog's slots in a range of time. An open end leaves out outliers."""
    rows = list(slots)
    usual = without_outliers({row["slot"]: row["tweets"] for row in rows})
    first = calendar.slot(since) if since else min(usual, default=None)
    last = max(usual, default=None)
    return {
        row["slot"]: row["digest"]
        for row in rows
        if row["slot"] >= first and (row["slot"] < until if until else row["slot"] <= last)
    }


def stale_slots(workspace: Stores, run: dict[str, Any]) -> int:
    """Count the slots whose tweets have changed since a run analysed them."""
    since, until = (
        run["settings"][name] and datetime.fromisoformat(run["settings"][name]) for name in ("since", "until")
    )
    now = slots_in_range(workspace.catalog.rows(SLOTS), workspace.calendar, since, until)
    then = {row["slot"]: row["digest"] for row in workspace.catalog.rows(RUN_SLOTS, run=run["run"])}
    return len({slot for slot, _ in now.items() ^ then.items()})


def consistent(query: Callable[Concatenate[Stores, P], T]) -> Callable[Concatenate[Stores, P], T]:
    """Make a query that reads several tables of a run start again if the run is replaced meanwhile."""

    @functools.wraps(query)
    def repeated(workspace: Stores, /, *args: P.args, **kwargs: P.kwargs) -> T:
        workspace.require_readable()
        while True:
            stamp = workspace.store.stamp()
            try:
                result = query(workspace, *args, **kwargs)
            except Exception:
                if workspace.store.stamp() == stamp:
                    raise
            else:
                if workspace.store.stamp() == stamp:
                    return result

    return repeated
