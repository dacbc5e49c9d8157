"""Links from earlier topics to later ones, by the words and the authors that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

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


def keyed(topics: int, topic: NDArray[np.int64], key: NDArray[np.uint64], value: NDArray) -> coo_array:
    """Return topics × hashed words or authors, sorted by column. Slots then need no shared vocabulary."""
    column = (key % 2**62).astype(np.int64)
    order = np.argsort(column, kind="stable")
    return coo_array((value[order], (topic[order], column[order])), (topics, 2**62))


def directions(words: coo_array) -> coo_array:
    """Turn word weights into the unit vectors that are compared: p_k(w)^1.25 / √Σ_j p_j(w), at length 1.

    As in the χ² metric, a word that n topics share counts 1/n as much as a topic's own word. The power above
    1 lowers the weight of words seen once, which would hide the similarity of two small topics.
    """
    share = words.data / np.bincount(words.row, words.data)[words.row]
    word = np.unique(words.col, return_inverse=True)[1]
    value = share**1.25 / np.sqrt(np.bincount(word, share)[word])
    value /= np.sqrt(np.bincount(words.row, value**2))[words.row]
    return coo_array((value, words.coords), words.shape)


def word_overlap(before: coo_array, after: coo_array) -> NDArray[np.float64]:
    """Return the cosines, earlier topics × later topics, of two slots' `directions`."""
    # Rounding keeps ties exact, whatever the order of summation.
    return _product(before, after)[0].round(10)


def author_overlap(before: coo_array, after: coo_array) -> NDArray[np.float64]:
    """Correlate being in an earlier topic with being in a later one, over the authors of both slots.

    This is the φ coefficient, so 0 is the overlap that chance gives. One is added to its denominator, so that
    two or three authors cannot make it large. It is NaN when either slot has no authors.
    """
    if not before.nnz or not after.nnz:
        return np.full((before.shape[0], after.shape[0]), np.nan)
    shared, here, there = _product(before, after)
    authors = 1 + np.count_nonzero(np.diff(before.col[here]))
    earlier, later = (
        np.bincount(side.row[met], minlength=side.shape[0]) for side, met in ((before, here), (after, there))
    )
    spread = np.sqrt(np.outer(earlier * (1 - earlier / authors), later * (1 - later / authors)))
    return (shared - np.outer(earlier, later) / authors) / (spread + 1)


def _product(before: coo_array, after: coo_array) -> tuple[NDArray, NDArray[np.bool_], NDArray[np.bool_]]:
    """Return before·afterᵀ, and which entries of each lie in a column that the other has too."""
    first = after.col.searchsorted(before.col)
    matches = after.col.searchsorted(before.col, "right") - first
    here = np.arange(len(matches)).repeat(matches)
    there = np.arange(len(here)) + (first - matches.cumsum() + matches).repeat(matches)
    rows, columns = before.shape[0], after.shape[0]
    cells, products = before.row[here] * columns + after.row[there], before.data[here] * after.data[there]
    product = np.bincount(cells, products, rows * columns).reshape(rows, columns).astype(np.float64)
    return product, matches > 0, np.bincount(there, minlength=after.nnz) > 0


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

    words: coo_array
    authors: coo_array
    gram: NDArray[np.float64]

    @classmethod
    def prepare(cls, words: coo_array, authors: coo_array) -> "Slot":
        words = directions(words)
        return cls(words, authors, word_overlap(words, words))


def find_links(earlier: Sequence[Slot], current: Slot, settings: LinkSettings = DEFAULT) -> list[Links]:
    """Link a slot's topics to those of the slots before it, which are given oldest first.

    Every sizeable weight from the latest slot is a link. An older topic is linked only when it and a current
    topic are each other's best match, and no newer topic matches nearly as well.
    """
    found = []
    taken = np.zeros(current.words.shape[0])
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
