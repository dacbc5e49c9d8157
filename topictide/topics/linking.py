"""The transitions of a run, found again only near the slots that changed."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import polars as pl

from analytics.topics import FEWEST_AUTHORS
from graphstore.schema.topics import BECOMES, HAS_AUTHOR, HAS_WORD, TOPIC
from graphstore.store import GraphStore
from topictide.core.bundles import by_slot
from topictide.core.config import Config
from topictide.core.progress import progress
from topictide.core.workers import Workers
from topictide.topics.draft import Draft
from topictide.topics.lineages import REACH, link, profile

BLOCK_TWEETS = 1_000_000
BLOCK_SLOTS = 500


@dataclass(frozen=True)
class LinkSlots:
    config: Config
    draft: Draft
    places: range
    """The places in `draft.slots` of the slots whose topics to trace back."""

    def __call__(self) -> pl.DataFrame:
        start = max(self.places.start - REACH, 0)
        slots = self.draft.slots[start : self.places.stop]
        with closing(self.config.open_graph()) as store:
            tables = [
                by_slot(self.draft.read(store, table, slots), slots).values()
                for table in (TOPIC, HAS_WORD, HAS_AUTHOR)
            ]
        profiles = [
            profile(
                topics, words, authors if authors["author"].n_unique() >= FEWEST_AUTHORS else authors.clear()
            )
            for topics, words, authors in zip(*tables, strict=True)
        ]
        links = (
            link(profiles[max(place - REACH, 0) : place], profiles[place])
            for place in range(self.places.start - start, len(profiles))
        )
        return pl.concat([BECOMES.conform(rows, ordered=True) for rows in links], rechunk=True)


def transitions(
    config: Config, store: GraphStore, draft: Draft, topics: pl.DataFrame, workers: Workers
) -> pl.DataFrame:
    """Return all the run's transitions, given all its topics."""
    near: set[int] = set()
    for slot in draft.changed:
        near.update(range(bisect_left(draft.slots, slot), bisect_right(draft.slots, slot) + REACH))
    places = sorted(place for place in near if place < len(draft.slots))
    settled = topics.filter(~pl.col("slot").is_in([draft.slots[place] for place in places]))
    found = [store.read(BECOMES, run=draft.run).filter(pl.col("target").is_in(settled["id"].implode()))]
    sizes = topics.group_by("slot", maintain_order=True).agg(pl.sum("tweets"))["tweets"].to_list()
    blocks = _blocks(places, sizes)
    with progress("Following topics", "slots", len(places)) as advance:
        tasks = (LinkSlots(config, draft, block) for block in blocks)
        for block, rows in zip(blocks, workers.map(tasks), strict=True):
            found.append(rows)
            advance(len(block))
    return BECOMES.conform(pl.concat(found))


def _blocks(places: Sequence[int], sizes: Sequence[int]) -> list[range]:
    """Cut the places into unbroken ranges that fit in memory."""
    blocks: list[range] = []
    for place in places:
        last = blocks[-1] if blocks else None
        if (
            last
            and last.stop == place
            and len(last) < BLOCK_SLOTS
            and sum(sizes[last.start : place]) < BLOCK_TWEETS
        ):
            blocks[-1] = range(last.start, place + 1)
        else:
            blocks.append(range(place, place + 1))
    return blocks
