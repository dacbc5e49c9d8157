"""Links from earlier topics to later ones, by the words and the authors that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analytics.compiling import kernel

_MOST_SWEEPS = 2000
_TOLERANCE = 1e-8


@dataclass(frozen=True)
class LinkSettings:
    least_weight: float = 0.2
    """A topic is new when no earlier topic explains this much of it."""
    least_return: float = 0.4
    """The word overlap that a link across a pause needs. More slots offer more chance matches."""
    margin: float = 0.1
    """How much higher an older topic's overlap must be than a newer one's, to be linked as well."""


DEFAULT = LinkSettings()


class Links(NamedTuple):
    """Links from the topics of one earlier slot."""

    slot: int
    source: NDArray[np.int64]
    target: NDArray[np.int64]
    weight: NDArray[np.float64]
    word_overlap: NDArray[np.float64]
    author_overlap: NDArray[np.float64]


class Entries(NamedTuple):
    """Topics × hashed words or authors, sorted by hash. Slots then need no shared vocabulary."""

    topics: int
    topic: NDArray[np.int64]
    key: NDArray[np.uint64]
    value: NDArray[np.float64]

    @property
    def distinct(self) -> int:
        return int(np.count_nonzero(self.key[1:] != self.key[:-1])) + bool(len(self.key))

    def emptied(self) -> "Entries":
        return Entries(self.topics, self.topic[:0], self.key[:0], self.value[:0])


def keyed(topics: int, topic: NDArray[np.int64], key: NDArray[np.uint64], value: NDArray) -> Entries:
    order = key.argsort()
    return Entries(topics, topic[order], key[order], value[order])


def directions(words: Entries) -> Entries:
    """Turn word weights into the unit vectors that are compared: p_k(w)^1.25 / √Σ_j p_j(w), at length 1.

    As in the χ² metric, a word that n topics share counts 1/n as much as a topic's own word. The power above
    1 lowers the weight of words seen once, which would hide the similarity of two small topics.
    """
    share = words.value / np.bincount(words.topic, words.value)[words.topic]
    word = np.append(0, (words.key[1:] != words.key[:-1]).cumsum())[: len(share)]
    value = share**1.25 / np.sqrt(np.bincount(word, share)[word])
    return words._replace(value=value / np.sqrt(np.bincount(words.topic, value**2))[words.topic])


def word_overlap(before: Entries, after: Entries) -> NDArray[np.float64]:
    """Return the cosines, earlier topics × later topics, of two slots' `directions`."""
    # Rounding keeps ties exact, whatever the order of summation.
    return _product(*before, *after)[0].round(10)


def author_overlap(before: Entries, after: Entries) -> NDArray[np.float64]:
    """Correlate being in an earlier topic with being in a later one, over the authors of both slots.

    This is the φ coefficient, so 0 is the overlap that chance gives. One is added to its denominator, so that
    two or three authors cannot make it large. It is NaN when either slot has no authors.
    """
    if not len(before.key) or not len(after.key):
        return np.full((before.topics, after.topics), np.nan)
    shared, earlier, later, authors = _product(*before, *after)
    authors = max(authors, 1)
    spread = np.sqrt(np.outer(earlier * (1 - earlier / authors), later * (1 - later / authors)))
    return (shared - np.outer(earlier, later) / authors) / (spread + 1)


@kernel
def _product(
    rows: int,
    row: NDArray,
    keys: NDArray,
    values: NDArray,
    columns: int,
    column: NDArray,
    other_keys: NDArray,
    other_values: NDArray,
) -> tuple[NDArray, NDArray, NDArray, int]:
    """Return before·afterᵀ, how many of each one's topics' keys the other has too, and how many keys both have."""
    product, earlier, later = np.zeros((rows, columns)), np.zeros(rows), np.zeros(columns)
    here = there = shared = 0
    while here < len(keys) and there < len(other_keys):
        key, other = keys[here], other_keys[there]
        if key != other:
            here, there = here + (key < other), there + (key > other)
            continue
        first, shared = there, shared + 1
        while there < len(other_keys) and other_keys[there] == key:
            later[column[there]] += 1
            there += 1
        while here < len(keys) and keys[here] == key:
            earlier[row[here]] += 1
            for entry in range(first, there):
                product[row[here], column[entry]] += values[here] * other_values[entry]
            here += 1
    return product, earlier, later, shared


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
            if moved < _TOLERANCE:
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


def find_links(earlier: Sequence[Slot], current: Slot, settings: LinkSettings = DEFAULT) -> list[Links]:
    """Link a slot's topics to those of the slots before it, which are given oldest first.

    Every sizeable weight from the latest slot is a link. An older topic is linked only when it and a current
    topic are each other's best match, and no newer topic matches nearly as well.
    """
    found = []
    taken = np.zeros(current.words.topics)
    for index, before in reversed(list(enumerate(earlier))):
        latest = index == len(earlier) - 1
        words = word_overlap(before.words, current.words)
        least = (
            settings.least_weight if latest else np.maximum(settings.least_return, taken + settings.margin)
        )
        wanted = words >= least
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
        linked = mutual | (weights >= settings.least_weight) if latest else mutual
        taken = np.maximum(taken, (words * mutual).max(axis=0))
        source, target = linked.nonzero()
        found.append(Links(index, source, target, weights[linked], words[linked], authors[linked]))
    return found
