"""k-means on vectors of length 1, with centres of length 1."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.embedding.vectors import Vectors, unit

BLOCK = 8_192
SEEDING_SAMPLE = 4_000
TRIALS = 4
SETTLED = 0.002
"""The share of vectors that may still move in the last step."""


def nearest(vectors: Vectors, centres: Vectors) -> tuple[NDArray[np.intp], Vectors]:
    """Return each vector's nearest centre and its cosine with it."""
    best, cosines = np.empty(len(vectors), np.intp), np.empty(len(vectors), np.float32)
    for start in range(0, len(vectors), BLOCK):
        scores = vectors[start : start + BLOCK] @ centres.T
        best[start : start + BLOCK] = chosen = scores.argmax(axis=1)
        cosines[start : start + BLOCK] = scores[np.arange(len(scores)), chosen]
    return best, cosines


def membership(groups: NDArray, count: int) -> csr_array:
    """Return groups × members, with a 1 for each member of a group."""
    return csr_array(
        (np.ones(len(groups), np.float32), groups, np.arange(len(groups) + 1)), (len(groups), count)
    ).T.tocsr()


def spread_seeds(vectors: Vectors, count: int, rng: np.random.Generator) -> Vectors:
    """Choose up to `count` centres by greedy k-means++. Any first few of them are such a choice too."""
    sample = vectors[rng.permutation(len(vectors))[: max(SEEDING_SAMPLE, count)]]
    chosen, gaps = [0], 1 - sample @ sample[0]
    while len(chosen) < count and gaps.max() > 1e-4:
        chances = np.maximum(gaps, 0).cumsum(dtype=np.float64)
        tried = chances.searchsorted(rng.random(TRIALS) * chances[-1])
        left = np.minimum(gaps, 1 - sample[tried] @ sample.T)
        best = left.sum(axis=1).argmin()
        chosen.append(tried[best])
        gaps = left[best]
    return sample[chosen]


def settle(vectors: Vectors, centres: Vectors, steps: int) -> Vectors:
    """Move the centres by Lloyd's steps. One that loses all its vectors is dropped."""
    groups = np.full(len(vectors), -1)
    for _ in range(steps):
        before, groups = groups, nearest(vectors, centres)[0]
        members = membership(groups, len(centres))
        centres = unit(members @ vectors)[np.diff(members.indptr) > 0]
        if np.mean(before != groups) <= SETTLED:
            break
    return centres
