"""Chain linked topics into lineages, and name what happens to them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.transitions import affinity

LEAST_CONTINUATION = 0.35
"""The affinity with which a topic can carry on a lineage."""
PAUSE_COST = 0.03
"""The share of a link's affinity lost for each slot that it skips."""


@dataclass(frozen=True)
class Transitions:
    """Links between topics, which are numbered in order of slot."""

    source: NDArray[np.int64]
    target: NDArray[np.int64]
    word_overlap: NDArray[np.float64]
    author_overlap: NDArray[np.float64]

    @property
    def affinity(self) -> NDArray[np.float64]:
        return affinity(self.word_overlap, self.author_overlap)


def chain(slot: NDArray[np.int64], links: Transitions) -> NDArray[np.int64]:
    """Return, for each topic, the first topic of its lineage.

    `slot` numbers each topic's slot among those that have topics. Slot by slot, the strongest links pair
    lineages with topics, so a lineage has at most one topic in a slot.
    """
    skipped = slot[links.target] - slot[links.source] - 1
    score = links.affinity * (1 - PAUSE_COST) ** skipped
    order = np.lexsort((links.source, links.target, -score, slot[links.target]))
    order = order[links.affinity[order] >= LEAST_CONTINUATION]
    first = list(range(len(slot)))
    reached = slot.tolist()
    for source, target in zip(links.source[order].tolist(), links.target[order].tolist(), strict=True):
        lineage = first[source]
        if first[target] == target and reached[lineage] < reached[target]:
            first[target] = lineage
            reached[lineage] = reached[target]
    return np.array(first, np.int64)


@dataclass(frozen=True)
class Events:
    """What happens at each topic."""

    starts: NDArray[np.bool_]
    stops: NDArray[np.bool_]
    returns: NDArray[np.bool_]
    """Its lineage was absent from the slot before."""
    parents: NDArray[np.int64]
    """For a lineage's first topic, how many lineages lead to it."""
    heirs: NDArray[np.int64]
    """For a lineage's last topic, how many other lineages it leads to."""
    absorbs: NDArray[np.bool_]
    """It is the only heir of a lineage."""


def find_events(slot: NDArray[np.int64], first: NDArray[np.int64], links: Transitions) -> Events:
    """Read births, splits, merges, returns and ends from the strong links between lineages."""
    topics = len(slot)
    order = np.argsort(first, kind="stable")
    same = np.diff(first[order]) == 0
    starts, stops, returns = first == np.arange(topics), np.ones(topics, bool), np.zeros(topics, bool)
    stops[order[:-1][same]] = False
    returns[order[1:][same]] = np.diff(slot[order])[same] > 1

    crossing = (first[links.source] != first[links.target]) & (links.affinity >= LEAST_CONTINUATION)
    crossing &= slot[links.target] == slot[links.source] + 1
    source, target = links.source[crossing], links.target[crossing]
    parents = np.bincount(target, minlength=topics) * starts
    heirs = np.bincount(source, minlength=topics) * stops
    absorbs = np.bincount(target[heirs[source] == 1], minlength=topics) > 0
    return Events(starts, stops, returns, parents, heirs, absorbs)
