"""`analyze`: bring a run up to date with its settings and the stored tweets.

Slots are analysed into a draft, which survives a crash and is taken up again. The draft then replaces the
run's changed slots in one step, so readers see the old run or the new one.
"""

import platform
import time
from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, Unpack

import polars as pl

from graphstore.catalog.tables import RUN_SLOTS, RUNS, SLOTS, SOURCES
from graphstore.schema import TABLES
from graphstore.schema.tables import Table
from graphstore.schema.topics import LINEAGE
from graphstore.store import Part
from topictide.core.bundles import bundles
from topictide.core.digests import digest
from topictide.core.errors import TopictideError
from topictide.core.options import AnalyzeOptions
from topictide.core.progress import log, progress
from topictide.core.runs import DEFAULT_RUN, draft_of, run_name, slots_in_range
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.core.workers import Workers
from topictide.queries import ngrams
from topictide.queries.authors.profiles import marked_authors, store_profiles
from topictide.topics.choosing import keeping_default, report_kept, settings_for
from topictide.topics.draft import Draft
from topictide.topics.edits import report_unplaced
from topictide.topics.methods import METHODS
from topictide.topics.parents import is_outdated, parent_details
from topictide.words import Lexicon

RECORDED_VERSIONS = (
    "topictide",
    "numpy",
    "scipy",
    "numba",
    "igraph",
    "polars",
    "fugashi",
    "unidic-lite",
    "simplemma",
    "rjieba",
    "icu4py",
)

Rows = dict[datetime, dict[str, Any]]


@dataclass(frozen=True)
class Analysed:
    run: str
    method: str
    slots: int
    analysed: int
    """The slots that had changed, and so were analysed now."""
    topics: int
    lineages: int
    seconds: float


def analyze(
    workspace: Stores,
    run: str | None = None,
    *,
    reset: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Unpack[AnalyzeOptions],
) -> Analysed:
    """Find topics, transitions and lineages, as run `main` unless another is named.

    A run that exists keeps the settings that are not given. `reset` returns those to their defaults.

    >>> workspace.analyze("evening", since="2021-10-12T16:00").run
    'evening'
    """
    with workspace.writing():
        ngrams.refuse(workspace, "be analysed")
        chosen = settings_for(workspace, run, settings, reset=reset)
        report_kept(run or DEFAULT_RUN, chosen, settings)
        with keeping_default(workspace, run):
            done = update_run(workspace, run or DEFAULT_RUN, chosen, Workers(jobs, scheduler))
        if (default := run_name(workspace, None)) != done.run:
            log.warning(
                "Commands read run %s by default. Give them --run %s for this one.", default, done.run
            )
        for row in workspace.catalog.rows(RUNS):
            if RunSettings.restore(row["settings"]).parent == done.run and is_outdated(workspace, row):
                log.warning(
                    "Run %s refines this one. `topictide analyze --run %s` updates it.", *[row["run"]] * 2
                )
        return done


def update_run(
    workspace: Stores,
    run: str,
    settings: RunSettings,
    workers: Workers,
    *,
    may_be_empty: bool = False,
    only: Container[datetime] | None = None,
) -> Analysed:
    """Analyse the slots that have changed, of all slots or `only` these, and publish the run."""
    from topictide.topics.finishing import finish

    started, catalog, store = time.perf_counter(), workspace.catalog, workspace.store
    method = METHODS[settings.method]
    method.load()
    workers.check(workspace.config)
    slots = [row for row in catalog.rows(SLOTS) if only is None or row["slot"] in only]
    digests = slots_in_range(slots, workspace.calendar, settings.since, settings.until)
    rests_on = parent_details(workspace, run, settings)
    recipe = digest([settings.recipe, rests_on]) if rests_on else settings.recipe
    if settings.exclude_automated:
        store_profiles(workspace)
        recipe = digest([recipe, marked_authors(workspace).to_list()])
    recipe = recipe if method.scope == "slot" else digest([recipe, list(digests.values())])

    def current(rows: Rows) -> Rows:
        return {
            slot: row
            for slot, row in rows.items()
            if (row["digest"], row["recipe"]) == (digests.get(slot), recipe)
        }

    published = _slots_of(workspace, run)
    kept = current(published)
    if method.scope == "corpus" and len(kept) < len(digests):
        kept = {}
    resumed = current(_slots_of(workspace, draft_of(run))) if method.scope == "slot" else {}
    wanted = {
        slot: {"slot": slot, "digest": mark, "recipe": recipe}
        for slot, mark in digests.items()
        if slot not in kept and slot not in resumed
    }
    fitted, tables, details = _fit(workspace, run, settings, wanted, workers)
    rows = resumed | fitted | kept
    changed = frozenset((rows.keys() | published.keys()) - kept.keys())
    draft = Draft(run, sorted(slot for slot, row in rows.items() if row["topics"]), changed)
    if not draft.slots and not may_be_empty:
        raise _nothing_found(settings)
    # What a method stored for the run as a whole holds only while none of its slots changes.
    outdated = (
        {table: table.empty() for table in TABLES if table.by_run and not table.by_slot} if changed else {}
    )
    finished = finish(workspace, draft, settings, workers)
    whole = outdated | tables | finished.rows
    with catalog.transaction():
        # Until the catalog is switched, nothing says what these slots hold, so a crash makes them be redone.
        catalog.remove(RUN_SLOTS, [{"run": draft_of(run)}])
        catalog.put(
            RUN_SLOTS,
            [{"run": run, "slot": slot, "digest": "", "recipe": "", "topics": 0} for slot in changed],
        )
    store.publish(
        draft_of(run),
        run,
        changed,
        Part({table: table.conform(own) for table, own in whole.items()}, run=run),
        finished.parts,
    )
    store.drop_run(draft_of(run))
    seconds = time.perf_counter() - started
    earlier = next(iter(catalog.rows(RUNS, run=run)), None) if kept else None
    record = {
        "run": run,
        "settings": settings.record(),
        "details": (earlier["details"] if earlier else {}) | details | rests_on | _provenance(workspace),
        "seconds": seconds + (earlier["seconds"] if earlier else 0),
        "finished": datetime.now(UTC),
    }
    with catalog.transaction():
        catalog.remove(RUN_SLOTS, [{"run": run, "slot": slot} for slot in changed])
        catalog.put(RUN_SLOTS, [rows[slot] | {"run": run} for slot in changed if slot in rows])
        catalog.put(RUNS, [record])
    if not settings.within:
        report_unplaced(workspace, run)
    topics = sum(row["topics"] for row in rows.values())
    return Analysed(
        run, settings.method, len(rows), len(fitted), topics, whole[LINEAGE].height, round(seconds, 2)
    )


def _nothing_found(settings: RunSettings) -> TopictideError:
    if settings.made_of not in ("words", "mixed"):
        return TopictideError(
            f"No tweet that passes the filters holds any of the thesaurus's {settings.made_of}.\n"
            "Try --units mixed. `topictide coverage --thesaurus FILE` shows what it matches."
        )
    wanted = "a word that another text has too" if settings.method == "embedding" else "any word"
    return TopictideError(
        f"No tweet with {wanted} passes the filters, so there is nothing to analyse.\n"
        "Loosen them. `topictide status` shows the span of the stored tweets."
    )


def _slots_of(workspace: Stores, run: str) -> Rows:
    return {row["slot"]: row for row in workspace.catalog.rows(RUN_SLOTS, run=run)}


def _fit(
    workspace: Stores, run: str, settings: RunSettings, wanted: Rows, workers: Workers
) -> tuple[Rows, dict[Table, pl.DataFrame], dict[str, Any]]:
    from topictide.topics.fitting import FitSlots
    from topictide.topics.selection import run_query

    catalog, lexicon = workspace.catalog, Lexicon.stored(workspace)
    if matching := run_query(workspace, run, settings):
        log.info("Read --matching as %s.", matching)
    catalog.remove(RUN_SLOTS, [{"run": draft_of(run), "slot": slot} for slot in wanted])
    sizes = {slot: size for slot, size in workspace.slot_sizes().items() if slot in wanted}
    groups = (
        list(bundles(sizes)) if METHODS[settings.method].scope == "slot" else [sorted(sizes)] * bool(sizes)
    )
    rows: Rows = {}
    tables: dict[Table, pl.DataFrame] = {}
    details: dict[str, Any] = {}
    tweets = matched = 0
    with progress("Finding topics", "slots", len(sizes)) as advance:
        for fitted in workers.map(
            FitSlots(workspace.config, run, settings, lexicon, slots, matching) for slots in groups
        ):
            done = {
                slot: wanted[slot] | {"run": draft_of(run), "topics": count}
                for slot, count in fitted.topics.items()
            }
            catalog.put(RUN_SLOTS, list(done.values()))
            rows |= done
            tables |= fitted.tables
            details |= fitted.details
            tweets, matched = tweets + fitted.tweets, matched + fitted.matched
            advance(len(done))
    if settings.thesaurus and tweets:
        share = f"{matched / tweets:.0%}"
        log.info(
            "%s of the tweets hold a concept. `topictide coverage` lists what the thesaurus lacks.", share
        )
    return rows, tables, details


def _provenance(workspace: Stores) -> dict[str, Mapping[str, Any] | list[Any]]:
    sources = [
        {name: row[name] for name in ("name", "digest", "records")} for row in workspace.catalog.rows(SOURCES)
    ]
    versions = {"python": platform.python_version()} | {name: version(name) for name in RECORDED_VERSIONS}
    return {"inputs": sources, "versions": versions}
