"""`check`: compare the catalog with the graph."""

from collections.abc import Iterator, Mapping
from contextlib import closing, nullcontext
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from graphstore.catalog.tables import RUN_SLOTS, RUNS, SLOTS
from graphstore.embedded import EmbeddedStore
from graphstore.schema import TABLES, corpus
from graphstore.schema.corpus import SLOT, TWEET
from graphstore.schema.topics import ABOUT, HAS_AUTHOR, HAS_WORD, LINEAGE, PART_OF, TOPIC
from topictide.core.bundles import bundles, read_parts
from topictide.core.config import Config
from topictide.core.progress import progress
from topictide.core.slots import slot_id
from topictide.core.stores import Stores
from topictide.core.workers import Workers
from topictide.corpus import ngrams
from topictide.corpus.merging import slot_rows
from topictide.words import Lexicon

REBUILD = "Run `topictide rebuild`."
Problem = tuple[str, str]


def check(workspace: Stores, *, jobs: int | None = None) -> pl.DataFrame:
    """Read everything, and return each `problem` with its `fix`. A sound workspace has none.

    >>> workspace.check().is_empty()
    True
    """
    # The lock keeps writers out, without completing their jobs as `writing` would.
    with nullcontext() if workspace.read_only else workspace.catalog.lock():
        problems = list(_problems(workspace, Workers(jobs)))
    return pl.DataFrame(problems, {"problem": pl.String, "fix": pl.String}, orient="row")


def _problems(workspace: Stores, workers: Workers) -> Iterator[Problem]:
    catalog, store = workspace.catalog, workspace.store
    if isinstance(store, EmbeddedStore):
        yield from (
            (f"The store's file is damaged: {fault}", "Restore it from a backup.") for fault in store.faults()
        )
    if workspace.unfinished:
        yield (
            "An ingest, rebuild or erase was interrupted.",
            "Run it again. Any command that writes completes it.",
        )
        return
    slots = {row["slot"]: row for row in catalog.rows(SLOTS)}
    in_graph = set(store.read(SLOT)["slot"])
    for slot in sorted(in_graph - slots.keys()):
        yield f"The graph holds slot {slot_id(slot)}, and the catalog does not.", REBUILD
    if ngrams.held(workspace):
        yield from (
            (f"The graph lacks the year {slot.year}.", REBUILD) for slot in sorted(slots.keys() - in_graph)
        )
        return
    groups, words = list(bundles(workspace.slot_sizes())), Lexicon.stored(workspace).digest
    tasks = (_CheckSlots(workspace.config, {slot: slots[slot] for slot in group}, words) for group in groups)
    with progress("Checking", "slots", len(slots)) as advance:
        for group, problems in zip(groups, workers.map(tasks), strict=True):
            yield from problems
            advance(len(group))
    for run in catalog.rows(RUNS):
        yield from _run_problems(workspace, run["run"], slots)


@dataclass(frozen=True)
class _CheckSlots:
    config: Config
    slots: Mapping[datetime, dict[str, Any]]
    lexicon_digest: str

    def __call__(self) -> list[Problem]:
        from topictide.corpus.slot_graph import slot_graphs

        with closing(self.config.open_graph()) as store:
            tweets = store.read(TWEET, slots=self.slots.keys())
            parts = list(read_parts(store, set(corpus.TABLES) - {TWEET, *store.derived}, self.slots))
        found, graphs = slot_rows(tweets, self.lexicon_digest), slot_graphs(tweets, store.derived)
        problems = []
        for (slot, row), stored in zip(self.slots.items(), parts, strict=True):
            own, name = found.get(slot, {"tweets": 0}), slot_id(slot)
            if own != row:
                problem = (
                    f"Slot {name} has {own['tweets']:,} tweets, not the {row['tweets']:,} that were stored."
                )
                problems.append((problem, "Ingest its files again, then run `topictide rebuild`."))
                continue
            problems += [
                (f"{table.name} of slot {name} does not follow from its tweets.", REBUILD)
                for table in corpus.TABLES
                if table in stored.rows and not stored.rows[table].equals(graphs[slot][table])
            ]
        return problems


def _run_problems(workspace: Stores, run: str, slots: Mapping[datetime, dict[str, Any]]) -> Iterator[Problem]:
    store, rows = workspace.store, workspace.catalog.rows(RUN_SLOTS, run=run)
    if any(not row["digest"] for row in rows):
        yield f"The analysis of run {run} was interrupted.", "Run that `topictide analyze` again."
        return
    whole = {table: store.read(table, run=run) for table in TABLES if table.by_run and not table.by_slot}
    topics = store.read(TOPIC, run=run)
    sound = dict(topics["slot"].value_counts().iter_rows()) == {
        row["slot"]: row["topics"] for row in rows if row["topics"]
    }
    sound &= set(whole[PART_OF]["topic"]) == set(topics["id"]) and set(whole[PART_OF]["lineage"]) == set(
        whole[LINEAGE]["id"]
    )
    # In a slot whose tweets have changed since, a run is out of date, which `status` reports.
    current = {
        row["slot"]: slots[row["slot"]]["tweets"]
        for row in rows
        if row["digest"] == slots.get(row["slot"], {}).get("digest")
    }
    for group in bundles(current):
        own = topics.filter(pl.col("slot").is_in(group))
        about, words, authors = (
            store.read(table, run=run, slots=group, columns=["topic"])
            for table in (ABOUT, HAS_WORD, HAS_AUTHOR)
        )
        sound &= (about.height, authors.height, words["topic"].n_unique()) == (
            own["tweets"].sum(),
            own["authors"].sum(),
            own.height,
        )
    if not sound:
        yield f"The graph does not hold the topics that the catalog records for run {run}.", REBUILD
