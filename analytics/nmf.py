"""Topics by non-negative matrix factorisation: texts × words ≈ (texts × topics)(topics × words)."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.decomposition import non_negative_factorization
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from analytics.topics import Topics, Tweets
from analytics.walk.grouping import group_texts, worth_keeping
from analytics.walk.texts import Texts

PAPER_FEWEST_TOPICS = 4
PAPER_TEXTS_PER_TOPIC = 100
_POOLS = ThreadpoolController()


@dataclass(frozen=True)
class NmfSettings:
    topics: int | None = None
    by_volume: bool = False
    """Factorise raw counts from an SVD, with a count of topics that follows the number of texts."""
    steps: int = 10


PAPER = NmfSettings(by_volume=True, steps=200)


def find_topics(tweets: Tweets, settings: NmfSettings, seed: int) -> Topics:
    """Factorise the distinct texts. A text that no topic accounts for, such as one of unique words, has none."""
    worded = np.diff(tweets.counts.indptr) > 0
    counts = tweets.counts[worded]
    # Sums come out the same only on a fixed number of threads.
    with _POOLS.limit(limits=1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixtures, words = (_from_svd if settings.by_volume else _from_groups)(counts, settings, seed)
    shares = np.zeros((len(worded), len(words)))
    shares[worded] = mixtures * np.linalg.norm(words, axis=1)
    totals = shares.sum(axis=1)
    known = (totals > 0)[tweets.text]
    best = np.full(len(known), -1, np.int32)
    used, best[known] = np.unique(shares.argmax(axis=1)[tweets.text[known]], return_inverse=True)
    weight = shares.max(axis=1) / np.where(totals > 0, totals, 1)
    return Topics(csr_array(words[used] / words[used].sum(axis=1, keepdims=True)), best, weight[tweets.text])


def _from_svd(counts: csr_array, settings: NmfSettings, seed: int) -> tuple[NDArray, NDArray]:
    count = settings.topics or max(PAPER_FEWEST_TOPICS, round(counts.shape[0] / PAPER_TEXTS_PER_TOPIC))
    return non_negative_factorization(
        counts.astype(np.float64),
        n_components=min(count, *counts.shape),
        init="nndsvd",
        max_iter=settings.steps,
        random_state=seed,
    )[:2]


def _from_groups(counts: csr_array, settings: NmfSettings, seed: int) -> tuple[NDArray, NDArray]:
    """Factorise tf-idf, from as many groups of texts as the data bear, each the start of one topic."""
    texts = Texts.from_counts(counts, np.ones(counts.shape[0]))
    nobody = Texts.from_counts(csr_array((len(texts), 1)), texts.weights)
    groups = group_texts(texts, nobody, settings.topics, np.random.default_rng(seed))
    members = (groups[:, None] == worth_keeping(texts, groups, settings.topics)).astype(np.float64)
    vectors = texts.to_matrix(texts.unit_vectors.astype(np.float64))
    vectors.indptr = vectors.indptr.astype(vectors.indices.dtype)
    centres = np.ascontiguousarray((vectors.T @ members / members.sum(axis=0)).T)
    return non_negative_factorization(
        vectors, members, centres, n_components=len(centres), init="custom", max_iter=settings.steps
    )[:2]
