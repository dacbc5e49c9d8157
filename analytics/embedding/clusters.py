"""The clusters of a corpus, and the topics that they make in a slot."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from analytics.embedding.vectors import Vectors, nearest, unit
from analytics.rows import membership
from analytics.topics import Topics, Tweets

STARTS = 3
SAMPLE = 30_000
SMOOTHING = 0.7
"""Added to a word's expected count, so that a word of one or two texts gets no high lift."""
LEAST_LIFT = 0.05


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


def kmeans(vectors: Vectors, count: int, seed: int, **options: object) -> Vectors:
    """Return scikit-learn's k-means centres at length 1. With too few distinct vectors, some are the same."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = KMeans(min(count, len(vectors)), tol=1e-2, random_state=seed, **options).fit(vectors)
    return unit(model.cluster_centers_)


def find_clusters(vectors: Vectors, count: int, seed: int) -> Clusters:
    """Run k-means on a sample, and give every text that has a vector to the centre of highest cosine."""
    rng, placed = np.random.default_rng(seed), vectors.any(axis=1)
    known = vectors[placed]
    sample = known[rng.permutation(len(known))[:SAMPLE]]
    centres = kmeans(sample, count, int(rng.integers(2**31)), n_init=STARTS)
    sizes = np.bincount(nearest(known, centres)[0])
    centres = centres[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
    cluster, cosine = np.full(len(vectors), -1), np.zeros(len(vectors), np.float32)
    cluster[placed], cosine[placed] = nearest(known, centres)
    own, sizes = cluster[placed], np.maximum(np.bincount(cluster[placed], minlength=len(centres)), 1)
    means = membership(own, len(centres)) @ known / sizes[:, None].astype(np.float32)
    distances = np.linalg.norm(known - means[own], axis=1)
    return Clusters(centres, cluster, cosine, np.bincount(own, distances, len(centres)) / sizes)


def lifts(words: csr_array, smoothing: float = 0) -> NDArray[np.float64]:
    """For each entry of clusters × words, return ln(count / (`smoothing` + the count that chance gives))."""
    shares = np.repeat(words.sum(axis=1) / words.sum(), np.diff(words.indptr))
    return np.log(words.data / (smoothing + words.sum(axis=0)[words.indices] * shares))


def distinctiveness(counts: csr_array, clusters: Clusters) -> csr_array:
    """Return clusters × words: the squared log lift of each word in the cluster's texts."""
    placed = clusters.cluster >= 0
    words = membership(clusters.cluster[placed], len(clusters.centres)) @ counts[placed].sign()
    words.data = np.maximum(lifts(words, SMOOTHING), LEAST_LIFT) ** 2
    return words


def to_topics(corpus: Tweets, distinctive: csr_array, clusters: Clusters, tweets: slice) -> Topics:
    """Make a topic, over the corpus's words, of each cluster that holds any of these tweets.

    A word's weight is its texts here × its `distinctiveness` in the whole cluster, which one slot's few texts
    could not show.
    """
    text = corpus.text[tweets]
    placed = clusters.cluster[text] >= 0
    best = np.full(len(text), -1, np.int32)
    used, best[placed] = np.unique(clusters.cluster[text[placed]], return_inverse=True)
    texts, first = np.unique(text[placed], return_index=True)
    words = (membership(best[placed][first], len(used)) @ corpus.counts[texts].sign()) * distinctive[used]
    words.data = words.data / np.repeat(words.sum(axis=1), np.diff(words.indptr))
    return Topics(words, best, np.clip(clusters.cosine[text], 0, 1).astype(np.float64))
