"""`status`: what a workspace holds."""

from dataclasses import field
from typing import Any

import polars as pl

from graphstore.catalog.tables import RUN_SLOTS, RUNS, SOURCES
from graphstore.schema.tables import TIME
from topictide.core.results import Result
from topictide.core.runs import stale_slots
from topictide.core.slots import Timescale
from topictide.core.stores import Stores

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


class Status(Result):
    """What a workspace holds. The figure is its tweets over time."""

    workspace: pl.DataFrame
    runs: pl.DataFrame
    files: pl.DataFrame
    volume: pl.DataFrame | None = field(repr=False)
    scale: Timescale | None


def status(workspace: Stores) -> Status:
    """Describe the workspace, its runs and the files that it has read.

    >>> workspace.status().workspace["state"].item()
    'complete'
    """
    catalog, sizes = workspace.catalog, workspace.slot_sizes()
    calendar, usual = catalog.fact("calendar") or {}, workspace.usual_sizes()
    summary = {
        "store": workspace.config.graph or "embedded",
        "tweets": sum(sizes.values()),
        "slots": len(sizes),
        "width": calendar.get("width"),
        "tz": calendar.get("tz"),
        "first": min(usual, default=None),
        "last": max(usual, default=None),
        "state": "being written, or interrupted" if workspace.unfinished else "complete",
    }
    files = pl.DataFrame(catalog.rows(SOURCES), {"name": pl.String, "records": pl.Int64, "ingested": TIME})
    return Status(
        workspace=pl.DataFrame([summary]),
        runs=runs(workspace),
        files=files.group_by("name", maintain_order=True).agg(pl.sum("records"), pl.max("ingested")),
        volume=volume(workspace) if sizes else None,
        scale=workspace.timescale() if sizes else None,
    )


def runs(workspace: Stores) -> pl.DataFrame:
    """List the runs, the latest last. A run with `stale_slots` predates some of the tweets.

    >>> workspace.runs()["run"].to_list()
    ['main']
    """
    rows = []
    for run in workspace.catalog.rows(RUNS):
        slots = workspace.catalog.rows(RUN_SLOTS, run=run["run"])
        counts = {"slots": len(slots), "topics": sum(slot["topics"] for slot in slots)}
        rows.append(run["settings"] | run | counts | {"stale_slots": stale_slots(workspace, run)})
    return pl.DataFrame(
        [{name: row[name] for name in RUN_FIELDS} for row in rows], pl.Schema(RUN_FIELDS)
    ).sort("finished")


def volume(workspace: Stores) -> pl.DataFrame:
    """Return each `slot` with its `end` and its `tweets`, apart from those of a few far-off tweets.

    >>> busiest = workspace.volume().top_k(1, by="tweets")
    """
    rows = pl.DataFrame(
        list(workspace.usual_sizes().items()), {"slot": TIME, "tweets": pl.Int64}, orient="row"
    )
    return rows.select("slot", workspace.calendar.ends(rows["slot"]), "tweets")
