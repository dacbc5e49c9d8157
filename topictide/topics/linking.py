"""The transitions of a run, found again only near the slots that changed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from analytics.topics import FEWEST_AUTHORS
from analytics.transitions import Entries, Slot, find_links, keyed
from graphstore.schema.topics import BECOMES, HAS_AUTHOR, HAS_WORD
from graphstore.store import GraphStore
from topictide.topics.draft import Draft

REACH = 8
"""How many earlier slots with topics a topic may link back to."""
STRETCH_TWEETS = 2_000_000
MEASURES = ("weight", "word_overlap", "author_overlap")


def transitions(store: GraphStore, draft: Draft, topics: pl.DataFrame) -> pl.DataFrame:
    """Return all the run's transitions, given all its topics."""
    near: set[int] = set()
    for slot in draft.changed:
        near.update(range(bisect_left(draft.slots, slot), bisect_right(draft.slots, slot) + REACH))
    places = sorted(place for place in near if place < len(draft.slots))
    settled = topics.filter(~pl.col("slot").is_in([draft.slots[place] for place in places]))
    found = [store.read(BECOMES, run=draft.run).filter(pl.col("target").is_in(settled["id"].implode()))]
    sizes = topics.group_by("slot", maintain_order=True).agg(pl.sum("tweets"))["tweets"].to_list()
    for stretch in _stretches(places, sizes):
        start = max(stretch.start - REACH, 0)
        slots = draft.slots[start : stretch.stop]
        words = draft.read(store, HAS_WORD, slots, ["topic", "word", "weight"])
        authors = draft.read(store, HAS_AUTHOR, slots, ["topic", "author"])
        own = topics.filter(pl.col("slot").is_between(slots[0], slots[-1]))
        found.append(link(own, words, authors, stretch.start - start))
    return BECOMES.conform(pl.concat(found))


def link(
    topics: pl.DataFrame,
    words: pl.DataFrame,
    authors: pl.DataFrame,
    skipped: int = 0,
    fewest: int = FEWEST_AUTHORS,
) -> pl.DataFrame:
    """Return the BECOMES rows that lead to some slots, but for the first `skipped`.

    Their TOPIC, HAS_WORD and HAS_AUTHOR rows are given in order of slot. A slot's authors count if it has the `fewest`.
    """
    topics = topics.sort("slot", "id")
    firsts = np.append(0, topics["slot"].rle().struct["len"].to_numpy().cumsum(dtype=np.int64))
    both = (
        _entries(topics, firsts, words.filter(pl.col("weight") > 0), "word"),
        _entries(topics, firsts, authors.with_columns(weight=1.0), "author"),
    )
    slots = [
        Slot.prepare(own, people if people.distinct >= fewest else people.emptied())
        for own, people in zip(*both, strict=True)
    ]
    found = [
        (firsts[start + links.slot] + links.source, firsts[place] + links.target, *links[3:])
        for place in range(skipped, len(slots))
        for start in [max(place - REACH, 0)]
        for links in find_links(slots[start:place], slots[place])
    ]
    if not found:
        return BECOMES.empty()
    source, target, *measures = map(np.concatenate, zip(*found, strict=True))
    ends = {"source": topics["id"].gather(source), "target": topics["id"].gather(target)}
    # Rounding hides the last digits, which depend on the order of summation.
    rounded = {name: values.round(6) for name, values in zip(MEASURES, measures, strict=True)}
    return BECOMES.conform(pl.DataFrame(ends | rounded, nan_to_null=True))


def _entries(topics: pl.DataFrame, firsts: np.ndarray, rows: pl.DataFrame, key: str) -> Iterator[Entries]:
    """Yield each slot's rows of `topic`, `weight` and a `key`, given where its topics begin among all."""
    topic = rows["topic"].cast(pl.Enum(topics["id"])).to_physical().to_numpy().astype(np.int64)
    hashes, weights = rows[key].hash().to_numpy(), rows["weight"].to_numpy()
    # The rows are in order of slot, which is all that this search needs.
    starts = np.maximum.accumulate(topic).searchsorted(firsts)
    for (first, last), (start, stop) in zip(
        pairwise(firsts.tolist()), pairwise(starts.tolist()), strict=True
    ):
        yield keyed(last - first, topic[start:stop] - first, hashes[start:stop], weights[start:stop])


def _stretches(places: Sequence[int], sizes: Sequence[int]) -> list[range]:
    """Cut the places into unbroken ranges that fit in memory."""
    found: list[range] = []
    total = 0
    for place in places:
        if found and found[-1].stop == place and total < STRETCH_TWEETS:
            found[-1] = range(found[-1].start, place + 1)
        else:
            found.append(range(place, place + 1))
            total = 0
        total += sizes[place]
    return found
