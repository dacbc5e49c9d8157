"""Links from earlier topics to later ones, by the words and the authors that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analytics.compiling import kernel

LEAST_WEIGHT = 0.2
"""A topic is new when no earlier topic explains this much of it."""
LEAST_RETURN = 0.4
"""The word overlap that a link across a pause needs. More slots offer more chance likenesses."""
CLOSER = 0.1
"""How much better an older topic must fit than a newer one to be linked as well."""
_MOST_SWEEPS = 2000
_SETTLED = 1e-8


@dataclass(frozen=True)
class Entries:
    """A sparse topics × keys matrix, sorted by key. Any two are comparable without a shared vocabulary."""

    topics: int
    topic: NDArray[np.int64]
    key: NDArray[np.uint64]
    value: NDArray[np.float64]

    @classmethod
    def sort(
        cls, topics: int, topic: NDArray[np.int64], key: NDArray[np.uint64], value: NDArray[np.float64]
    ) -> "Entries":
        order = np.argsort(key, kind="stable")
        return cls(topics, topic[order], key[order], value[order])

    def pairs(self, other: "Entries") -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return the positions, here and in `other`, of every two entries with the same key."""
        first = other.key.searchsorted(self.key)
        matches = other.key.searchsorted(self.key, "right") - first
        here = np.arange(len(matches)).repeat(matches)
        return here, np.arange(len(here)) + (first - matches.cumsum() + matches).repeat(matches)

    @cached_property
    def keys(self) -> NDArray[np.uint64]:
        return np.unique(self.key)

    def columns(self, keys: NDArray[np.uint64]) -> NDArray[np.float64]:
        """Return the dense topics × keys matrix of some of its sorted keys."""
        column = keys.searchsorted(self.key)
        column[np.append(keys, self.key[:1])[column] != self.key] = len(keys)
        dense = np.zeros((self.topics, len(keys) + 1))
        dense[self.topic, column] = self.value
        return dense[:, :-1]


class Links(NamedTuple):
    """Links from the topics of one earlier slot."""

    slot: int
    source: NDArray[np.int64]
    target: NDArray[np.int64]
    weight: NDArray[np.float64]
    word_overlap: NDArray[np.float64]
    author_overlap: NDArray[np.float64]


def directions(words: Entries) -> Entries:
    """Turn word weights into the unit vectors that are compared: p_k(w)^1.25 / √Σ_j p_j(w), at length 1.

    As in the χ² metric, a word that n topics share counts 1/n as much as a topic's own word. The power above
    1 quietens the long tail of words seen once, which would hide the likeness of two small topics.
    """
    share = words.value / np.bincount(words.topic, words.value)[words.topic]
    word = np.unique(words.key, return_inverse=True)[1]
    value = share**1.25 / np.sqrt(np.bincount(word, share)[word])
    value /= np.sqrt(np.bincount(words.topic, value**2))[words.topic]
    return Entries(words.topics, words.topic, words.key, value)


def word_overlap(before: Entries, after: Entries) -> NDArray[np.float64]:
    """Return the cosines, earlier topics × later topics, of two slots' `directions`."""
    shared = np.intersect1d(before.keys, after.keys, assume_unique=True)
    # Rounding keeps ties exact, whatever the order of summation.
    return (before.columns(shared) @ after.columns(shared).T).round(10)


def author_overlap(before: Entries, after: Entries) -> NDArray[np.float64]:
    """Correlate being in an earlier topic with being in a later one, over the authors of both slots.

    This is the φ coefficient, so 0 is the overlap that chance gives. One is added to its denominator, so that
    two or three authors cannot make it large. It is NaN when either slot has no authors.
    """
    if not len(before.key) or not len(after.key):
        return np.full((before.topics, after.topics), np.nan)
    here, there = before.pairs(after)
    authors = 1 + np.count_nonzero(np.diff(before.key[here]))
    earlier, later = _members(before, here), _members(after, there)
    chance = np.outer(earlier, later) / authors
    spread = np.sqrt(np.outer(earlier * (1 - earlier / authors), later * (1 - later / authors)))
    shared = np.bincount(before.topic[here] * after.topics + after.topic[there], minlength=chance.size)
    return (shared.reshape(chance.shape) - chance) / (spread + 1)


def _members(authors: Entries, positions: NDArray[np.int64]) -> NDArray[np.int64]:
    chosen = np.zeros(len(authors.key), bool)
    chosen[positions] = True
    return np.bincount(authors.topic[chosen], minlength=authors.topics)


def fit_transitions(gram: NDArray[np.float64], overlap: NDArray[np.float64]) -> NDArray[np.float64]:
    """Explain each later topic as a mix of earlier ones.

    `gram` is before·beforeᵀ and `overlap` is before·afterᵀ, for rows of length 1. Returns T in [0, 1], shaped
    like `overlap`, that minimises ‖after − Tᵀ·before‖.
    """
    weights = np.zeros(overlap.T.shape)
    _descend(gram, overlap.T.copy(), weights)
    return weights.T


@kernel
def _descend(gram: NDArray, unexplained: NDArray, weights: NDArray) -> None:
    """Coordinate descent. Most weights stay at 0, and those cost one comparison in each sweep."""
    for later in range(len(weights)):
        for _ in range(_MOST_SWEEPS):
            moved = 0.0
            for earlier in range(len(gram)):
                old = weights[later, earlier]
                step = min(1.0, max(0.0, old + unexplained[later, earlier])) - old
                if step:
                    weights[later, earlier] += step
                    moved += abs(step)
                    for other in range(len(gram)):
                        unexplained[later, other] -= step * gram[earlier, other]
            if moved < _SETTLED:
                break


def affinity(words: NDArray[np.float64], authors: NDArray[np.float64]) -> NDArray[np.float64]:
    """Score how well a topic continues another. Authors decide between close matches of words."""
    return words * (1 + 0.5 * np.nan_to_num(authors))


@dataclass(frozen=True)
class Slot:
    """One slot's topics, ready to be compared with other slots."""

    words: Entries
    authors: Entries
    gram: NDArray[np.float64]

    @classmethod
    def prepare(cls, words: Entries, authors: Entries) -> "Slot":
        words = directions(words)
        return cls(words, authors, word_overlap(words, words))


def find_links(earlier: Sequence[Slot], current: Slot) -> list[Links]:
    """Link a slot's topics to those of the slots before it, which are given oldest first.

    Every sizeable weight from the latest slot is a link. An older topic is linked only when it and a current
    topic are each other's best match, and no newer topic has as good a claim.
    """
    found = []
    claim = np.zeros(current.words.topics)
    for index, before in reversed(list(enumerate(earlier))):
        latest = index == len(earlier) - 1
        words = word_overlap(before.words, current.words)
        wanted = words >= (LEAST_WEIGHT if latest else np.maximum(LEAST_RETURN, claim + CLOSER))
        if not wanted.any():
            continue
        authors = author_overlap(before.authors, current.authors)
        score = affinity(words, authors)
        mutual = wanted & (score == score.max(axis=0)) & (score == score.max(axis=1, keepdims=True))
        targets = (wanted if latest else mutual).any(axis=0)
        if not targets.any():
            continue
        weights = np.zeros_like(words)
        weights[:, targets] = fit_transitions(before.gram, words[:, targets])
        linked = mutual | (weights >= LEAST_WEIGHT) if latest else mutual
        claim = np.maximum(claim, (words * mutual).max(axis=0))
        source, target = linked.nonzero()
        found.append(Links(index, source, target, weights[linked], words[linked], authors[linked]))
    return found
