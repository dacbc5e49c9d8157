"""Topics by non-negative matrix factorisation: texts × words ≈ (texts × topics)(topics × words)."""

import warnings
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.decomposition import non_negative_factorization
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from analytics.groups.find import group_texts, large_groups
from analytics.groups.settings import GroupSettings
from analytics.rows import SparseRows
from analytics.topics import Topics, Tweets

PAPER_FEWEST_TOPICS = 4
PAPER_TEXTS_PER_TOPIC = 100
# A word gets its own topic if its column's squared error reaches this, and this share of the matrix's squared norm.
LEAST_ERROR = 1.2
LEAST_ERROR_SHARE = 0.01
LEAST_UNEXPLAINED = 0.75
"""The error must also be this share of the column's own squared norm."""
LONGEST_TEXTS = 3
"""And the word's texts may have this many words on average, at most. Longer texts form groups of their own."""
LEAST_COSINE = 0.05
"""The cosine that a text must have to its best topic."""
_POOLS = ThreadpoolController()


@dataclass(frozen=True)
class NmfSettings:
    topics: int | None = None
    by_volume: bool = False
    """Factorise raw counts from an SVD, with a count of topics that follows the number of texts."""
    steps: int = 10
    groups: GroupSettings = field(default_factory=GroupSettings)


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
    fitted = shares.max(axis=1)
    known = ((fitted > 0) if settings.by_volume else (fitted >= LEAST_COSINE))[tweets.text]
    best = np.full(len(known), -1, np.int32)
    used, best[known] = np.unique(shares.argmax(axis=1)[tweets.text[known]], return_inverse=True)
    weight = fitted / np.where(totals > 0, totals, 1)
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
    """Factorise tf-idf, starting one topic from each large group of texts."""
    texts = SparseRows.from_counts(counts, np.ones(counts.shape[0]))
    groups = group_texts(texts, settings.topics, settings.groups, np.random.default_rng(seed))
    kept = large_groups(texts, groups, settings.topics, settings.groups)
    members = (groups[:, None] == kept).astype(np.float64)
    vectors = texts.to_matrix(texts.tfidf.astype(np.float64))
    vectors.indptr = vectors.indptr.astype(vectors.indices.dtype)
    centres = np.ascontiguousarray((vectors.T @ members / members.sum(axis=0)).T)
    mixtures, words = _factorise(vectors, members, centres, settings.steps)
    if settings.topics or not len(left := _left_over(vectors, mixtures, words)):
        return mixtures, words
    seeds = (np.arange(words.shape[1]) == left[:, None]).astype(np.float64)
    return _factorise(
        vectors, np.hstack([mixtures, vectors @ seeds.T]), np.vstack([words, seeds]), settings.steps
    )


def _factorise(vectors: csr_array, mixtures: NDArray, words: NDArray, steps: int) -> tuple[NDArray, NDArray]:
    return non_negative_factorization(
        vectors, mixtures, words, n_components=len(words), init="custom", max_iter=steps
    )[:2]


def _left_over(vectors: csr_array, mixtures: NDArray, words: NDArray) -> NDArray[np.intp]:
    """Return the columns of which so much is unexplained that each deserves a topic.

    Texts of one or two concepts share too little to form groups, so most of their topics start here.
    """
    weights = (vectors * vectors).sum(axis=0)
    errors = (
        weights
        - 2 * ((vectors.T @ mixtures).T * words).sum(axis=0)
        + (mixtures.T @ mixtures @ words * words).sum(axis=0)
    )
    short = (np.diff(vectors.indptr) - LONGEST_TEXTS) @ vectors.sign() <= 0
    least = max(LEAST_ERROR, LEAST_ERROR_SHARE * vectors.shape[0])
    return np.flatnonzero(short & (errors >= np.maximum(least, LEAST_UNEXPLAINED * weights)))
