"""Bringing a workspace of format 1 to format 2.

Every slot is built again from its stored tweets, and every run gets the tables that it lacks. Its topics,
transitions and lineages stay as they are. The catalog's fact `upgrade` names the next stage, and each stage
can be repeated, so whichever command comes after a kill goes on from there.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import polars as pl

from graphstore.catalog.tables import ERASURES, LABELS, RUN_SLOTS, RUNS, SLOTS
from graphstore.schema.change import BREAKPOINT
from graphstore.schema.rivals import RESEMBLES, RIVALS, TURNS
from graphstore.schema.topics import BECOMES, LINEAGE, PART_OF, TOPIC
from graphstore.store import Part
from topictide.core.config import FORMAT
from topictide.core.progress import log
from topictide.core.runs import draft_of, drop_drafts
from topictide.core.settings import RunSettings
from topictide.core.stores import WRITING, Stores
from topictide.core.workers import Workers
from topictide.corpus import journal, ngrams
from topictide.corpus.derived import refresh_derived
from topictide.corpus.staging import Staging, adopt_format_1
from topictide.queries.authors.profiles import store_profiles
from topictide.topics.analyze import update_run
from topictide.topics.draft import Draft
from topictide.topics.old_anchors import upgrade_anchors
from topictide.topics.parents import is_outdated, parent_state

CURRENT, STALE = "current in format 1", "stale in format 1"
"""Recipes that no analysis has, so that the next one finds its topics in the new words."""
KEPT = (BECOMES, LINEAGE, PART_OF)


def upgrade(workspace: Stores) -> None:
    """Go through the stages that are left. The caller holds the writer's lock."""
    catalog = workspace.catalog
    if not catalog.fact("upgrade"):
        return
    log.info(
        "Upgrading %s to format %d. This happens once, and may be interrupted.", workspace.folder, FORMAT
    )
    workspace.config.save()
    adopt_format_1(workspace.folder)
    while state := catalog.fact("upgrade"):
        journal.resume(workspace, announce=False)
        STAGES[state["next"]](workspace, state)


def _plan_slots(workspace: Stores, state: Mapping[str, Any]) -> None:
    """Note what is up to date by the old digests, and leave the rewriting of all slots as a job."""
    catalog = workspace.catalog
    drop_drafts(workspace)
    digests = {row["slot"]: row["digest"] for row in catalog.rows(SLOTS)}
    marked = [
        row | {"recipe": CURRENT if row["digest"] and row["digest"] == digests.get(row["slot"]) else STALE}
        for row in catalog.rows(RUN_SLOTS)
    ]
    refinements = [
        row["run"]
        for row in catalog.rows(RUNS)
        if row["settings"]["within"] and not is_outdated(workspace, row)
    ]
    has_tweets = bool(digests) and not ngrams.held(workspace)
    if has_tweets:
        journal.plan(workspace, Staging(workspace.folder), workspace.calendar, also=digests)
    later = {"next": "digests", "refinements": refinements, "tweets": workspace.tweets_digest()}
    with catalog.transaction():
        catalog.put(RUN_SLOTS, marked)
        catalog.record(upgrade=later, from_format_1=True)
        if has_tweets:
            catalog.put(SLOTS, [row | {"digest": ""} for row in catalog.rows(SLOTS)])
            catalog.record(job=WRITING)


def _carry_digests(workspace: Stores, state: Mapping[str, Any]) -> None:
    """Let all that was up to date before the slots were rewritten be so again."""
    catalog, store = workspace.catalog, workspace.store
    if ngrams.held(workspace):
        ngrams.retokenise(workspace)
    breaks = store.read(BREAKPOINT)
    carried = pl.col("digest").replace(state["tweets"], workspace.tweets_digest())
    store.write([Part({BREAKPOINT: breaks.with_columns(carried)})])
    digests = {row["slot"]: row["digest"] for row in catalog.rows(SLOTS)}
    current = [row for row in catalog.rows(RUN_SLOTS, recipe=CURRENT) if row["slot"] in digests]
    with catalog.transaction():
        catalog.put(RUN_SLOTS, [row | {"digest": digests[row["slot"]]} for row in current])
        for run in state["refinements"]:
            (row,) = catalog.rows(RUNS, run=run)
            parent = parent_state(workspace, RunSettings.restore(row["settings"]))
            catalog.put(RUNS, [row | {"details": row["details"] | {"parent": parent}}])
        catalog.record(upgrade={"next": "runs"})
        if catalog.rows(RUNS) and not catalog.rows(RUN_SLOTS):
            edits = [row | {"made": row["made"].isoformat()} for row in catalog.rows(LABELS)]
            catalog.remove(LABELS, [{}])
            catalog.record(upgrade={"next": "emptied runs", "edits": edits})


def _refill_runs(workspace: Stores, state: Mapping[str, Any]) -> None:
    """Redo the runs that an interrupted change of the slot width has emptied. The edits wait for their lineages."""
    catalog = workspace.catalog
    for row in catalog.rows(RUNS):
        if not (settings := RunSettings.restore(row["settings"])).within:
            update_run(workspace, row["run"], settings, Workers(), may_be_empty=True)
    with catalog.transaction():
        catalog.put(LABELS, [row | {"made": datetime.fromisoformat(row["made"])} for row in state["edits"]])
        catalog.record(upgrade={"next": "runs", "redo": True})


def _complete_runs(workspace: Stores, state: Mapping[str, Any]) -> None:
    from graphstore.neo4j import Neo4jStore

    catalog, store = workspace.catalog, workspace.store
    if isinstance(store, Neo4jStore):
        store.link_references()
    upgrade_anchors(workspace)
    if state.get("redo"):
        refresh_derived(workspace, Workers())
    elif not catalog.fact("erasing"):  # An interrupted erase goes on to redo every run.
        if catalog.rows(RUNS):
            store_profiles(workspace)
        for row in catalog.rows(RUNS):
            _add_tables(workspace, row["run"], RunSettings.restore(row["settings"]))
    if catalog.rows(ERASURES):
        catalog.scrub()  # of the mentions of erased authors, which format 1 kept
    catalog.record(upgrade=None)


class _Published(Draft):
    """A run whose slots count as changed, though they are read from the run itself."""

    def read(self, *request: Any, **options: Any) -> pl.DataFrame:
        return Draft(self.run, self.slots, frozenset()).read(*request, **options)


def _add_tables(workspace: Stores, run: str, settings: RunSettings) -> None:
    from topictide.topics.finishing import finish
    from topictide.topics.rivals.resembling import resemblances

    store = workspace.store
    topics = store.read(TOPIC, run=run)
    if slots := topics["slot"].unique().sort().to_list():
        # Format 1 compared fewer topics, and `finish` does not compare those of unchanged slots again.
        alike = resemblances(store, _Published(run, slots, frozenset(slots)), topics)
        store.write([Part({table: table.empty() for table in (RESEMBLES, RIVALS, TURNS)}, run=run)])
        store.write([Part({RESEMBLES: alike}, run=run)])
        whole, parts = finish(workspace, Draft(run, slots, frozenset()), settings, Workers(), stored=True)
        added = {table: table.conform(rows) for table, rows in whole.items() if table not in KEPT}
        store.publish(draft_of(run), run, [], Part(added, run=run), parts)


STAGES = {
    "slots": _plan_slots,
    "digests": _carry_digests,
    "emptied runs": _refill_runs,
    "runs": _complete_runs,
}
