"""`status`: what a workspace holds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import polars as pl

from graphstore.catalog.tables import RUN_SLOTS, RUNS, SLOTS, SOURCES
from graphstore.schema.tables import TIME
from topictide.ingestion import journal
from topictide.runs import stale_slots

if TYPE_CHECKING:
    from topictide.workspace import Workspace

RUN_FIELDS: dict[str, Any] = {
    "run": pl.String,
    "method": pl.String,
    "seed": pl.Int64,
    "slots": pl.Int64,
    "topics": pl.Int64,
    "stale_slots": pl.Int64,
    "seconds": pl.Float64,
    "finished": TIME,
}


def status(workspace: Workspace) -> dict[str, pl.DataFrame]:
    """Describe the workspace, its runs and the files that it has read."""
    catalog, sizes = workspace.catalog, workspace.slot_sizes()
    calendar = catalog.fact("calendar") or {}
    summary = {
        "store": workspace.config.graph or "embedded",
        "tweets": sum(sizes.values()),
        "slots": len(sizes),
        "width": calendar.get("width"),
        "tz": calendar.get("tz"),
        "first": min(sizes, default=None),
        "last": max(sizes, default=None),
        "state": "being written, or interrupted" if journal.unfinished(workspace) else "complete",
    }
    files = pl.DataFrame(catalog.rows(SOURCES), {"name": pl.String, "records": pl.Int64, "ingested": TIME})
    return {
        "workspace": pl.DataFrame([summary]),
        "runs": workspace.runs(),
        "files": files.group_by("name", maintain_order=True).agg(pl.sum("records"), pl.max("ingested")),
    }


def runs(workspace: Workspace) -> pl.DataFrame:
    """List the runs, the latest last. A run with `stale_slots` predates some of the tweets."""
    rows = []
    for run in workspace.catalog.rows(RUNS):
        slots = workspace.catalog.rows(RUN_SLOTS, run=run["run"])
        counts = {"slots": len(slots), "topics": sum(slot["topics"] for slot in slots)}
        rows.append(run["settings"] | run | counts | {"stale_slots": stale_slots(workspace, run)})
    return pl.DataFrame(
        [{name: row[name] for name in RUN_FIELDS} for row in rows], pl.Schema(RUN_FIELDS)
    ).sort("finished")


def volume(workspace: Workspace) -> pl.DataFrame:
    """Return each stored `slot` with its `end` and its `tweets`."""
    rows = pl.DataFrame(workspace.catalog.rows(SLOTS), {"slot": TIME, "tweets": pl.Int64})
    return rows.select("slot", workspace.calendar.ends(rows["slot"]), "tweets")
