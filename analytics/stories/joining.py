"""Joining groups of texts that are on one subject, by agglomerative clustering of their centroids."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.compiling import kernel
from analytics.stories.settings import StorySettings
from analytics.stories.texts import Texts, indicator, largest, renumbered, summed

START, STEP, LOWEST = 3.0, 0.8, 0.002
"""The threshold of similarity falls by STEP in each round, so that the closest groups are joined first."""
LAST_ROUNDS = 6
"""How often the last threshold is applied."""
LEADING, NEAREST, LARGEST = 8, 8, 4
"""A group is compared with those that share one of its LEADING words: the NEAREST in time and the LARGEST."""
LEAST_VARIANCE = 2.0
"""Added to the variance of each group's slots, so that neighbouring slots overlap."""
OPPOSED = 0.5
"""A claim and its denial share their words. Groups stay apart if their shares of denying texts differ by this."""
COVERED = 0.9
"""When a number of stories is asked for, joining stops once that many groups hold this share of the texts."""


class _Vectors(NamedTuple):
    """Each group's best words as a unit vector, the heaviest first. A row is filled up with weights of 0."""

    words: NDArray[np.uint32]
    weights: NDArray[np.float64]


def join(
    texts: Texts,
    group: NDArray[np.int64],
    topicality: NDArray[np.float64],
    lift: NDArray[np.float64],
    settings: StorySettings,
) -> NDArray[np.int64]:
    """Return each text's group once similar groups are one. Every group must have weight."""
    members, time = texts.members(group), texts.slot.astype(np.float64)
    counts = summed(members, texts.words)
    sums = members @ np.column_stack([np.ones(len(time)), time, time**2, np.log(lift), texts.denies])
    vectors = _vectors(counts, sums[:, 0], texts.share, topicality, settings.words)
    becomes = np.arange(members.shape[0])
    last = LOWEST if settings.count else settings.similarity
    falling = START * STEP ** np.arange(np.log(last / START) / np.log(STEP))
    partners = None
    for threshold in [*falling, *[last] * LAST_ROUNDS]:
        size, own = sums[:, 0], np.arange(len(sums))
        if len(size) < 2 or (
            settings.count and np.sort(size)[-settings.count :].sum() >= COVERED * size.sum()
        ):
            break
        partner, similarity = partners = partners or _partners(vectors, sums, len(topicality), settings)
        # A group joins a larger one that stays where it is, so that no chain forms within a round.
        willing = (similarity >= threshold) & (
            (size[partner] > size) | (size[partner] == size) & (partner < own)
        )
        moving = np.flatnonzero(willing & ~willing[partner])
        moving = moving[np.argsort(-similarity[moving], kind="stable")][: len(size) - (settings.count or 1)]
        if len(moving):
            own[moving] = partner[moving]
            vectors = _Vectors(np.delete(vectors.words, moving, 0), np.delete(vectors.weights, moving, 0))
            own = renumbered(own)
            sums, becomes, partners = indicator(own) @ sums, own[becomes], None
            grown = np.bincount(own) > 1
            added = summed(indicator(renumbered(np.where(grown[becomes], becomes, -1))), counts)
            vectors.words[grown], vectors.weights[grown] = _vectors(
                added, sums[grown, 0], texts.share, topicality, settings.words
            )
    return np.append(becomes, -1)[group]


def _vectors(
    counts: csr_array, size: NDArray, share: NDArray, topicality: NDArray[np.float64], most: int
) -> _Vectors:
    held = counts.data / size.repeat(np.diff(counts.indptr))
    weights = held * np.log(held / share[counts.indices]) * topicality[counts.indices]
    best = largest(weights, csr_array((weights, counts.indices, counts.indptr), counts.shape), most)
    filled = np.arange(most) < np.diff(best.indptr)[:, None]
    vectors = _Vectors(np.zeros(filled.shape, np.uint32), np.zeros(filled.shape))
    vectors.words[filled], vectors.weights[filled] = best.indices, best.data
    vectors.weights[:] /= np.linalg.norm(vectors.weights, axis=1, keepdims=True).clip(1e-300)
    return vectors


def _partners(
    vectors: _Vectors, sums: NDArray[np.float64], words: int, settings: StorySettings
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return each group's most similar group, and that similarity.

    `sums` holds each group's sums of weight, time, time squared, log lift and denial.
    """
    size = sums[:, 0]
    time, squares, log_lift, denial = np.ascontiguousarray((sums[:, 1:] / size[:, None]).T)
    variance = np.maximum(squares - time**2, 0) + LEAST_VARIANCE
    starts, others = _candidates(vectors, time, size, words)
    return _most_similar(
        *vectors, words, starts, others, (time, variance, np.exp(log_lift), denial), settings.apart
    )


def _candidates(vectors: _Vectors, time: NDArray, size: NDArray, words: int) -> tuple[NDArray, NDArray]:
    """Return where each group's entries start, and for each entry the groups to compare it with, or −1.

    An entry is one of a group's LEADING words.
    """
    weights = vectors.weights[:, :LEADING]
    held = weights > 0
    group, word = held.nonzero()[0], vectors.words[:, :LEADING][held]
    order = np.argsort(time, kind="stable")
    by_time = (held.cumsum().reshape(held.shape) - 1)[order][held[order]]
    by_size = np.argsort(-size[group] * weights[held], kind="stable")
    return np.append(0, held.sum(axis=1).cumsum()), _neighbours(group, word, by_time, by_size, words)


@kernel
def _neighbours(group: NDArray, word: NDArray, by_time: NDArray, by_size: NDArray, words: int) -> NDArray:
    others = np.full((len(group), NEAREST + LARGEST), -1, np.int32)
    latest = np.full(words, -1)
    for entry in by_time:
        before = latest[word[entry]]
        if before >= 0:
            others[entry, 0] = group[before]
            for step in range(1, NEAREST):
                others[entry, step] = others[before, step - 1]
        latest[word[entry]] = entry
    latest[:] = -1
    for entry in by_size:
        before = latest[word[entry]]
        if before >= 0:
            for place in range(NEAREST, NEAREST + LARGEST):
                others[entry, place] = others[before, place]
                if others[before, place] < 0:
                    others[entry, place] = group[before]
                    break
        latest[word[entry]] = entry
    return others


@kernel
def _most_similar(
    words: NDArray,
    weights: NDArray,
    columns: int,
    starts: NDArray,
    others: NDArray,
    traits: tuple,
    apart: float,
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The similarity is the cosine of two groups' words, times the lift of their period as far as they overlap."""
    time, variance, lift, denial = traits
    partner, similarity = np.arange(len(time)), np.zeros(len(time))
    dense, compared = np.zeros(columns), np.full(len(time), -1)
    for one in range(len(time)):
        for place in range(words.shape[1]):
            dense[words[one, place]] += weights[one, place]
        for entry in range(starts[one], starts[one + 1]):
            for other in others[entry]:
                if other < 0 or compared[other] == one or abs(denial[one] - denial[other]) > OPPOSED:
                    continue
                compared[other], cosine = one, _product(dense, words[other], weights[other])
                least_lift = min(lift[one], lift[other])
                if cosine * max(least_lift, apart) <= min(similarity[one], similarity[other]):
                    continue
                # A burst within a steady theme overlaps it little.
                total = variance[one] + variance[other]
                alike = 2 * np.sqrt(variance[one] * variance[other]) / total
                overlap = np.sqrt(alike) * np.exp(-((time[one] - time[other]) ** 2) / (2 * total))
                similar = cosine * (overlap * least_lift + (1 - overlap) * apart)
                if similar > similarity[one]:
                    partner[one], similarity[one] = other, similar
                if similar > similarity[other]:
                    partner[other], similarity[other] = one, similar
        for place in range(words.shape[1]):
            dense[words[one, place]] = 0
    return partner, similarity


@kernel(fastmath={"reassoc"})
def _product(dense: NDArray, words: NDArray, weights: NDArray) -> float:
    total = 0.0
    for place in range(len(words)):
        total += dense[words[place]] * weights[place]
    return total
