"""The clusters of a corpus, and the topics that they make in a slot."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from analytics.embedding.kmeans import membership, nearest, settle, spread_seeds
from analytics.embedding.vectors import Vectors
from analytics.topics import Topics, Tweets

STARTS = 5
SAMPLE = 30_000
STEPS = 40


@dataclass(frozen=True)
class Clusters:
    centres: Vectors
    """Of length 1, the largest cluster's first."""
    cluster: NDArray[np.intp]
    """Each text's cluster, or −1 if it has no vector."""
    cosine: Vectors
    """Each text's cosine with its centre."""
    dispersion: NDArray[np.float64]
    """Each cluster's mean distance from its texts to their mean."""


def find_clusters(vectors: Vectors, count: int, seed: int) -> Clusters:
    """Keep the tightest of several starts on a sample, and settle it on all texts that have a vector."""
    rng, placed = np.random.default_rng(seed), vectors.any(axis=1)
    known = vectors[placed]
    sample = known[rng.permutation(len(known))[:SAMPLE]]
    starts = (settle(sample, spread_seeds(sample, count, rng), STEPS) for _ in range(STARTS))
    centres = settle(known, max(starts, key=lambda start: nearest(sample, start)[1].sum()), STEPS)
    sizes = np.bincount(nearest(known, centres)[0])
    centres = centres[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
    cluster, cosine = np.full(len(vectors), -1), np.zeros(len(vectors), np.float32)
    cluster[placed], cosine[placed] = nearest(known, centres)
    own, sizes = cluster[placed], np.maximum(np.bincount(cluster[placed], minlength=len(centres)), 1)
    means = membership(own, len(centres)) @ known / sizes[:, None].astype(np.float32)
    distances = np.linalg.norm(known - means[own], axis=1)
    return Clusters(centres, cluster, cosine, np.bincount(own, distances, len(centres)) / sizes)


def to_topics(tweets: Tweets, cluster: NDArray, cosine: NDArray) -> Topics:
    """Make a topic of each cluster that holds any of these tweets, given each tweet's cluster and cosine."""
    placed = cluster >= 0
    best = np.full(len(cluster), -1, np.int32)
    used, best[placed] = np.unique(cluster[placed], return_inverse=True)
    weight = np.clip(cosine, 0, 1).astype(np.float64)
    texts, first = np.unique(tweets.text[placed], return_index=True)
    words = (membership(best[placed][first], len(used)) @ tweets.counts[texts].sign()).astype(np.float64)
    return Topics(csr_array(diags_array(1 / words.sum(axis=1)) @ words) if len(used) else words, best, weight)
