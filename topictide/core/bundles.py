"""Grouping slots into pieces of work of a sensible size."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import pairwise

import polars as pl

from graphstore.schema.tables import Table
from graphstore.store import GraphStore, Part

BUNDLE_TWEETS = 40_000
SLOT_COST = 15
"""Any slot takes about as long as this many more tweets."""
WHOLE_TWEETS, BLOCK_TWEETS = 2_000_000, 300_000
"""Up to WHOLE_TWEETS are one block. More are cut into blocks of that size, and the rest into those of BLOCK_TWEETS."""


def bundles(sizes: Mapping[datetime, int]) -> Iterator[list[datetime]]:
    """Yield runs of slots, given their tweets. Small slots share a bundle, and a large one has its own."""
    bundle: list[datetime] = []
    total = 0
    for slot in sorted(sizes):
        if bundle and total + sizes[slot] > BUNDLE_TWEETS:
            yield bundle
            bundle, total = [], 0
        bundle.append(slot)
        total += sizes[slot] + SLOT_COST
    if bundle:
        yield bundle


def blocks(sizes: Mapping[datetime, int]) -> list[list[datetime]]:
    """Cut slots into the runs that are summarised together, given their tweets.

    Large blocks give better stories. Small ones at the end keep a new slot cheap, until they add up to a large one.
    """
    found = _cut(sorted(sizes), sizes, WHOLE_TWEETS)
    if len(found) > 1 and sum(sizes[slot] for slot in found[-1]) < WHOLE_TWEETS:
        found[-1:] = _cut(found[-1], sizes, BLOCK_TWEETS)
    return found


def _cut(slots: list[datetime], sizes: Mapping[datetime, int], least: int) -> list[list[datetime]]:
    found: list[list[datetime]] = []
    total = least
    for slot in slots:
        if total >= least:
            found.append([])
            total = 0
        found[-1].append(slot)
        total += sizes[slot]
    return found


def by_slot(rows: pl.DataFrame, slots: Iterable[datetime]) -> dict[datetime, pl.DataFrame]:
    """Part the rows that were read for a bundle. Every one of its slots gets a frame, if only an empty one."""
    if not rows["slot"].is_sorted():
        rows = rows.sort("slot", maintain_order=True)
    spans = slot_spans(rows)
    return {slot: rows.slice(*spans.get(slot, (0, 0))) for slot in slots}


def slot_spans(rows: pl.DataFrame) -> dict[datetime, tuple[int, int]]:
    """Return the first row and the number of rows of each `slot`, by which the rows are sorted."""
    slots = rows["slot"].unique().sort()
    edges = [*rows["slot"].search_sorted(slots, "left").to_list(), rows.height]
    return {slot: (start, end - start) for slot, (start, end) in zip(slots, pairwise(edges), strict=True)}


def read_parts(
    store: GraphStore, tables: Iterable[Table], slots: Collection[datetime], run: str | None = None
) -> Iterator[Part]:
    """Yield the part of each slot of a bundle as it was written, with one read of each table."""
    stored = {table: by_slot(store.read(table, run=run, slots=slots), slots) for table in tables}
    for slot in slots:
        yield Part({table: rows[slot].drop("slot") for table, rows in stored.items()}, slot, run)
