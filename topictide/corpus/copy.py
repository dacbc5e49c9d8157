"""`copy`: make another workspace hold what this one holds, on either kind of store."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from graphstore.catalog.tables import ERASURES, FACTS, METADATA, RUN_SLOTS, RUNS, SLOTS, SOURCES
from graphstore.schema import TABLES
from graphstore.schema.stories import TELLS
from graphstore.schema.tables import Node, Table
from graphstore.store import GraphStore, Part
from topictide.core.bundles import BUNDLE_TWEETS, bundles, by_slot, read_parts
from topictide.core.cache import clear_cache
from topictide.core.digests import digest
from topictide.core.errors import TopictideError
from topictide.core.progress import progress
from topictide.core.runs import draft_of
from topictide.core.stores import Stores
from topictide.corpus.create import init
from topictide.corpus.erase import scrub
from topictide.corpus.word_lists import copy_word_lists, refuse_other_word_lists
from topictide.queries.authors.profiles import settle_profiles

OWN_FACTS = ("id", "claimed", "job", "erasing", "upgrade", "copied")
"""Facts about one workspace rather than its data. `copied` is a digest of what the last copy left in it."""
UNFINISHED = "unfinished"

Contents = dict[Any, list[dict[str, Any]]]


@dataclass(frozen=True)
class Copied:
    slots: int
    skipped: int
    """Slots that the target held already."""
    tweets: int
    runs: int


def copy(
    workspace: Stores,
    to: str | Path,
    *,
    graph: str | None = None,
    catalog: str | None = None,
    replace: bool = False,
) -> Copied:
    """Copy this workspace to the folder `to`, which is embedded unless it is on servers or their URLs are given.

    A target with work of its own is refused, unless `replace` allows that work to be lost.

    >>> copied = workspace.copy("backup")
    """
    if workspace.read_only and workspace.unfinished:
        raise TopictideError(
            f"{workspace.folder} is read-only, and a job in it is under way or was interrupted.\n"
            "Wait for it, or copy the whole folder to a place where you may write."
        )
    with (
        Stores(to, workspace.recover) as target,
        nullcontext() if workspace.read_only else workspace.writing(),
    ):
        if target.folder.resolve() == workspace.folder.resolve():
            raise TopictideError("A workspace cannot be copied onto itself.\nName another folder.")
        if not replace:
            refuse_other_word_lists(workspace, target)
        if graph or catalog or not target.exists:
            init(target, graph=graph, catalog=catalog)
        settle_profiles(workspace)
        with target.writing():
            wanted, held = _contents(workspace), _contents(target)
            if not replace and not _loses_nothing(workspace, target, wanted, held):
                raise TopictideError(
                    f"{target.folder} holds tweets, runs, labels or erasures that {workspace.folder} lacks.\n"
                    "Name a new folder, or give --replace to discard them."
                )
            return _copy(workspace, target, wanted, held)


def _contents(workspace: Stores) -> Contents:
    """Return the catalog's rows, without those of drafts."""
    rows = {table: workspace.catalog.rows(table) for table in METADATA.sorted_tables}
    runs = {row["run"] for row in rows[RUNS]}
    rows[RUN_SLOTS] = [row for row in rows[RUN_SLOTS] if row["run"] in runs]
    rows[FACTS] = [row for row in rows[FACTS] if row["name"] not in OWN_FACTS]
    return rows


def _loses_nothing(source: Stores, target: Stores, wanted: Contents, held: Contents) -> bool:
    """Tell whether the target is as a copy between the two left it, or holds only what the source does."""
    marks = target.catalog.fact("copied"), source.catalog.fact("copied")
    if marks[0] == UNFINISHED or digest(list(held.values())) in marks:
        return True
    return all(
        set(map(digest, rows)) <= set(map(digest, wanted[table]))
        for table, rows in held.items()
        if table not in (FACTS, SOURCES)
    )


def _copy(source: Stores, target: Stores, wanted: Contents, held: Contents) -> Copied:
    catalog, store = target.catalog, target.store
    with catalog.transaction():
        catalog.record(copied=UNFINISHED)
        catalog.remove(FACTS, [{"name": row["name"]} for row in held[FACTS]])
        catalog.put(FACTS, wanted[FACTS])
    copy_word_lists(source, target)

    everywhere = {table: source.store.read(table) for table in _tables(by_slot=False, by_run=False)}
    store.write([Part({table: rows for table, rows in everywhere.items() if isinstance(table, Node)})])
    copied = _copy_slots(source, target, wanted[SLOTS], held[SLOTS])
    store.write([Part(everywhere)])

    runs = [row["run"] for row in wanted[RUNS]]
    for run in {row["run"] for row in (*held[RUNS], *catalog.rows(RUN_SLOTS))}.difference(runs):
        store.drop_run(run)
    sizes = source.slot_sizes()
    for run in runs:
        slots = {row["slot"] for row in (*wanted[RUN_SLOTS], *held[RUN_SLOTS]) if row["run"] == run}
        _copy_run(source.store, store, run, {slot: sizes.get(slot, 0) for slot in slots})

    if held[SLOTS] and wanted[ERASURES] != held[ERASURES]:
        clear_cache(target)
        scrub(target)
    with catalog.transaction():
        for table, rows in wanted.items():
            if table is not FACTS:
                catalog.remove(table, [{}])
                catalog.put(table, rows)
        catalog.record(copied=digest(list(wanted.values())))
    return Copied(len(copied), len(sizes) - len(copied), sum(sizes[slot] for slot in copied), len(runs))


def _copy_slots(
    source: Stores, target: Stores, wanted: Sequence[dict[str, Any]], held: Sequence[dict[str, Any]]
) -> Collection[datetime]:
    """Copy the slots that differ, and return which they are."""
    there = {row["slot"]: row for row in held}
    rows = {row["slot"]: row for row in wanted if row != there.get(row["slot"])}
    surplus = there.keys() - {row["slot"] for row in wanted}
    # A slot with no digest matches no other, so the next copy rewrites or drops any that this one touches.
    target.catalog.put(SLOTS, [{"slot": slot, "tweets": 0, "digest": ""} for slot in (*rows, *surplus)])
    target.store.drop_slots(surplus)
    # A slot of n-grams has no tweets, and can be of any size.
    sizes = {slot: row["tweets"] or BUNDLE_TWEETS for slot, row in rows.items()}
    with progress("Copying", "slots", len(rows)) as advance:
        for slots in bundles(sizes):
            derived = target.store.derived if all(rows[slot]["tweets"] for slot in slots) else ()
            tables = [table for table in _tables(by_slot=True, by_run=False) if table not in derived]
            nothing = {table: table.empty() for table in derived}
            parts = read_parts(source.store, tables, slots)
            target.store.write([Part({**part.rows, **nothing}, part.slot) for part in parts])
            target.catalog.put(SLOTS, [rows[slot] for slot in slots])
            advance(len(slots))
    return rows.keys()


def _copy_run(source: GraphStore, target: GraphStore, run: str, sizes: Mapping[datetime, int]) -> None:
    """Write the slots that differ as a draft and publish it, so that readers see the old run or the new."""
    draft, changed = draft_of(run), []
    with progress(f"Copying run {run}", "slots", len(sizes)) as advance:
        for slots in bundles(sizes):
            differing = [
                Part(new.rows, new.slot, draft)
                for new, old in zip(_parts(source, slots, run), _parts(target, slots, run), strict=True)
                if not all(rows.equals(old.rows[table]) for table, rows in new.rows.items())
            ]
            target.write(differing)
            changed += [part.slot for part in differing if part.slot]
            advance(len(slots))
    whole = {table: source.read(table, run=run) for table in _tables(by_slot=False, by_run=True)}
    told = source.read(TELLS, run=run)
    starts = {*told["slot"].unique(), *target.read(TELLS, run=run, columns=["slot"])["slot"].unique()}
    parts = [
        Part({TELLS: rows.drop("slot")}, slot, run) for slot, rows in by_slot(told, sorted(starts)).items()
    ]
    target.publish(draft, run, changed, Part(whole, run=run), parts)
    target.drop_run(draft)


def _parts(store: GraphStore, slots: Sequence[datetime], run: str) -> Iterator[Part]:
    tables = (table for table in _tables(by_slot=True, by_run=True) if table is not TELLS)
    return read_parts(store, tables, slots, run)


def _tables(*, by_slot: bool, by_run: bool) -> list[Table]:
    return [table for table in TABLES if (table.by_slot, table.by_run) == (by_slot, by_run)]
