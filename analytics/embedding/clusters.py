"""The clusters of a corpus, and the topics that they make in a slot."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.embedding.kmeans import membership, nearest, settle, spread_seeds
from analytics.embedding.vectors import Vectors
from analytics.topics import Topics, Tweets

STARTS = 5
SAMPLE = 30_000
STEPS = 40
DOUBT = 0.7
"""Keeps a word of one or two texts from looking telling."""
LEAST_TELLING = 0.05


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


def lifts(words: csr_array, doubt: float = 0) -> NDArray[np.float64]:
    """For each entry of clusters × words, return ln(count / (`doubt` + the count that chance gives))."""
    shares = np.repeat(words.sum(axis=1) / words.sum(), np.diff(words.indptr))
    return np.log(words.data / (doubt + words.sum(axis=0)[words.indices] * shares))


def telling_words(counts: csr_array, clusters: Clusters) -> csr_array:
    """Return clusters × words: how far each word sets the cluster apart from the others."""
    placed = clusters.cluster >= 0
    words = membership(clusters.cluster[placed], len(clusters.centres)) @ counts[placed].sign()
    words.data = np.maximum(lifts(words, DOUBT), LEAST_TELLING) ** 2
    return words


def to_topics(corpus: Tweets, telling: csr_array, clusters: Clusters, tweets: slice) -> Topics:
    """Make a topic, over the corpus's words, of each cluster that holds any of these tweets.

    A word weighs by its texts here, and by how telling it is in the whole cluster. The few texts of one slot
    could not say which of their words the cluster is about.
    """
    text = corpus.text[tweets]
    placed = clusters.cluster[text] >= 0
    best = np.full(len(text), -1, np.int32)
    used, best[placed] = np.unique(clusters.cluster[text[placed]], return_inverse=True)
    texts, first = np.unique(text[placed], return_index=True)
    words = (membership(best[placed][first], len(used)) @ corpus.counts[texts].sign()) * telling[used]
    words.data = words.data / np.repeat(words.sum(axis=1), np.diff(words.indptr))
    return Topics(words, best, np.clip(clusters.cosine[text], 0, 1).astype(np.float64))
