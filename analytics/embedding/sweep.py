"""Choosing the number of topics from their coherence at many counts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.cluster import kmeans_plusplus

from analytics.coherence import c_v, paired_share
from analytics.embedding.clusters import kmeans, lifts
from analytics.embedding.settings import EmbeddingSettings
from analytics.embedding.vectors import Vectors, nearest
from analytics.rows import membership
from analytics.topics import Tweets

TOP_WORDS = 10
SAMPLE = 8_000
HELD_OUT = 24_000
STEPS = 6
GROWTH = 1.3
"""The ratio of each count that is tried to the one before."""
LDA_SWEEPS = 200
LEAST_PAIRED = 0.5
"""The share of pairs of top words that must meet in some text. C_V also rises as words cease to meet at all."""
LEVELLED = 0.9
"""The share of its whole rise at which the curve counts as having levelled off."""


@dataclass(frozen=True)
class Sweep:
    topics: NDArray[np.int64]
    scores: NDArray[np.float64]
    """Repeats × counts: the mean C_V of the topics."""
    paired: NDArray[np.float64]
    """For each count, the share of pairs of top words that some text holds."""

    @property
    def trusted(self) -> NDArray[np.bool_]:
        """The counts up to the last whose top words still meet."""
        last = np.flatnonzero(self.paired >= min(LEAST_PAIRED, self.paired.max()))[-1]
        return self.topics <= self.topics[last]

    @property
    def plateau(self) -> NDArray[np.int64]:
        """The counts whose coherence is as good as the best, as far as the repeats can tell."""
        scores = self.scores[:, self.trusted]
        mean, error = scores.mean(axis=0), (scores.var(axis=0).mean() / len(scores)) ** 0.5
        padded = np.pad(mean, 1, mode="edge")
        smooth = (padded[:-2] + 2 * mean + padded[2:]) / 4
        rise = smooth.max() - smooth[: smooth.argmax() + 1].min()
        return self.topics[self.trusted][mean >= smooth.max() - max((1 - LEVELLED) * rise, 2 * error, 1e-9)]

    def choose(self, settings: EmbeddingSettings) -> int:
        """Take the elbow of LDA's curve, which keeps on rising, and the middle of the plateau of k-means.

        The maximum would be decided by noise. A plateau with no end has no middle, so one step into it is taken.
        """
        plateau = self.plateau
        if settings.lda:
            return int(plateau[0])
        if plateau[-1] == self.topics[-1]:
            return int(plateau[:2][-1])
        return round((plateau[0] * plateau[-1]) ** 0.5)


def counts_to_try(texts: int, settings: EmbeddingSettings) -> NDArray[np.int64]:
    most = max(2, min(settings.most_topics, int(2 * texts**0.5), texts // 10))
    if settings.lda:
        return np.arange(2, most + 1)
    steps = int(np.ceil(np.log(most / 2) / np.log(GROWTH))) + 1
    return np.unique(np.geomspace(2, most, steps).round().astype(np.int64))


def top_words(weights: csr_array) -> list[NDArray]:
    """Return the heaviest columns of each row that has any."""
    rows = (slice(*weights.indptr[row : row + 2]) for row in range(weights.shape[0]))
    ranked = (weights.indices[row][np.argsort(-weights.data[row], kind="stable")[:TOP_WORDS]] for row in rows)
    return [words for words in ranked if len(words)]


def sweep(
    counts: csr_array,
    vectors: Vectors,
    topics: NDArray[np.int64],
    settings: EmbeddingSettings,
    seed: int,
    advance: Callable[[int], None] = lambda _: None,
) -> Sweep:
    """Score each count of `topics` several times, on texts that all have words and a vector."""
    rng, scores = np.random.default_rng(seed), []
    for _ in range(settings.repeats):
        for score in (
            _by_lda(counts, topics, rng) if settings.lda else _by_kmeans(counts, vectors, topics, rng)
        ):
            scores.append(score)
            advance(1)
    coherence, paired = np.reshape(np.transpose(scores), (2, settings.repeats, len(topics)))
    return Sweep(topics, coherence, paired.mean(axis=0))


def _score(counts: csr_array, weights: csr_array) -> tuple[float, float]:
    """Return the topics' mean C_V, and the share of the pairs of their top words that meet."""
    top = top_words(weights)
    return c_v(counts, top).mean(), paired_share(counts, top)


def _by_kmeans(
    counts: csr_array, vectors: Vectors, topics: NDArray, rng: np.random.Generator
) -> Iterator[tuple[float, float]]:
    """Cluster some of the texts, and score each cluster's most distinctive words on others.

    On its own texts, a cluster of a few near-copies would look perfectly coherent.
    """
    order = rng.permutation(len(vectors))[: SAMPLE + HELD_OUT]
    own, others = np.split(order, [min(SAMPLE, len(order) // 2)])
    holds, sample, held_out = counts[own].sign().astype(np.float32), vectors[own], counts[others]
    # The first k seeds of k-means++ are valid seeds for k clusters, so one seeding serves every count.
    most, state = min(topics.max(), len(sample)), rng.integers(2**31)
    seeds = kmeans_plusplus(sample, most, random_state=state, n_local_trials=3)[0]
    for count in topics:
        centres = kmeans(sample, count, 0, init=seeds[:count], max_iter=STEPS)
        words = membership(nearest(sample, centres)[0], len(centres)) @ holds
        # Words that every cluster holds would make a few vague clusters look coherent.
        words.data *= lifts(words)
        yield _score(held_out, words)


def _by_lda(counts: csr_array, topics: NDArray, rng: np.random.Generator) -> Iterator[tuple[float, float]]:
    from analytics import lda

    texts = np.arange(counts.shape[0], dtype=np.int32)
    tweets = Tweets(counts, texts, np.full_like(texts, -1))
    for count in topics:
        found = lda.find_topics(tweets, lda.LdaSettings(int(count), LDA_SWEEPS), int(rng.integers(2**31)))
        yield _score(counts, found.words)
