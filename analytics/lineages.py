"""Chain linked topics into lineages, and name what happens to them."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.transitions import affinity

Signature = list[tuple[int, float]]
"""A topic's top words, each with its weight."""

LEAST_CONTINUATION = 0.3
"""The affinity with which a topic can carry on a lineage."""
LEAST_LIKENESS = 0.45
"""The cosine that a topic needs with the whole of a lineage, which stops a drift by many small steps."""
CLEAR_OVERLAP = 0.7
"""The word overlap at which half that cosine is enough, so that a lineage can follow a merged story."""
LIKENESS_WORTH = 0.5
"""What that cosine adds to the affinity when lineages compete for a topic."""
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


class _Past:
    """The sum of the signatures of a lineage's topics so far, each weighted by its size."""

    def __init__(self) -> None:
        self.words: dict[int, float] = {}
        self.length = 0.0

    def likeness(self, signature: Signature) -> float:
        known = self.words.get
        return sum([known(word, 0.0) * weight for word, weight in signature]) / self.length

    def add(self, signature: Signature, size: float, likeness: float) -> "_Past":
        for word, weight in signature:
            self.words[word] = self.words.get(word, 0.0) + size * weight
        self.length = (self.length**2 + 2 * self.length * size * likeness + size**2) ** 0.5
        return self


def _signatures(slot: NDArray[np.int64], top_words: csr_array) -> list[Signature]:
    """Weight each topic's words by how few topics of its slot have them, and scale them to length 1."""
    topics, words = top_words.shape[0], top_words.indices
    topic = np.arange(topics).repeat(np.diff(top_words.indptr))
    use = np.unique(slot[topic] * top_words.shape[1] + words, return_inverse=True)[1]
    weights = top_words.data * np.log((np.bincount(slot)[slot[topic]] + 1) / np.bincount(use)[use])
    weights /= np.sqrt(np.bincount(topic, weights**2))[topic]
    entries = list(zip(words.tolist(), weights.tolist(), strict=True))
    return [entries[start:stop] for start, stop in pairwise(top_words.indptr.tolist())]


def chain(
    slot: NDArray[np.int64], size: NDArray[np.int64], top_words: csr_array, links: Transitions
) -> NDArray[np.int64]:
    """Return, for each topic, the first topic of its lineage.

    `slot` numbers each topic's slot among those that have topics, `size` is positive, and `top_words` is
    topics × words. Slot by slot, lineages bid for the topics that they link to, and the highest bids pair
    them off. A lineage therefore has at most one topic in a slot, and later slots cannot change it.
    """
    signatures, sizes, first = _signatures(slot, top_words), size.tolist(), list(range(len(slot)))
    pasts: dict[int, _Past] = {}
    strength = links.affinity * (1 - PAUSE_COST) ** (slot[links.target] - slot[links.source] - 1)
    order = np.argsort(links.target, kind="stable")
    order = order[links.affinity[order] >= LEAST_CONTINUATION]
    needed = np.where(links.word_overlap >= CLEAR_OVERLAP, LEAST_LIKENESS / 2, LEAST_LIKENESS)
    fields = (slot[links.target], links.source, links.target, strength, needed)
    for _, arriving in groupby(zip(*(field[order].tolist() for field in fields), strict=True), itemgetter(0)):
        bids = []
        for _, source, target, offer, least in arriving:
            if (lineage := first[source]) not in pasts:
                pasts[lineage] = _Past().add(signatures[lineage], sizes[lineage], 0)
            if (likeness := pasts[lineage].likeness(signatures[target])) >= least:
                bids.append((-offer - LIKENESS_WORTH * likeness, lineage, target, likeness))
        continued = set()
        for _, lineage, target, likeness in sorted(bids):
            if first[target] == target and lineage not in continued:
                first[target] = lineage
                continued.add(lineage)
                pasts[lineage].add(signatures[target], sizes[target], likeness)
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
