"""Joining groups of texts that are on one subject, by agglomerative clustering of their centroids."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.compiling import kernel
from analytics.stories.settings import StorySettings
from analytics.stories.texts import Texts, indicator, largest, renumbered, row_of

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


@dataclass(frozen=True)
class _Groups:
    counts: csr_array
    """Groups × words."""
    sums: NDArray[np.float64]
    """For each group, the sums of weight, time, time squared, log lift and denial."""

    @property
    def size(self) -> NDArray[np.float64]:
        return self.sums[:, 0]

    def joined(self, group: NDArray[np.int64]) -> Self:
        adding = indicator(group)
        return type(self)(adding @ self.counts, adding @ self.sums)


def join(
    texts: Texts,
    group: NDArray[np.int64],
    topicality: NDArray[np.float64],
    lift: NDArray[np.float64],
    settings: StorySettings,
) -> NDArray[np.int64]:
    """Return each text's group once similar groups are one. Every group must have weight."""
    members, time = texts.members(group), texts.slot.astype(np.float64)
    groups = _Groups(
        members @ texts.words,
        members @ np.column_stack([np.ones(len(time)), time, time**2, np.log(lift), texts.denies]),
    )
    becomes = np.arange(members.shape[0])
    last = LOWEST if settings.count else settings.similarity
    falling = START * STEP ** np.arange(np.log(last / START) / np.log(STEP))
    partners = None
    for threshold in [*falling, *[last] * LAST_ROUNDS]:
        size, own = groups.size, np.arange(len(groups.size))
        if len(size) < 2 or (
            settings.count and np.sort(size)[-settings.count :].sum() >= COVERED * size.sum()
        ):
            break
        partner, similarity = partners = partners or _partners(groups, texts.share, topicality, settings)
        # A group joins a larger one that stays where it is, so that no chain forms within a round.
        willing = (similarity >= threshold) & (
            (size[partner] > size) | (size[partner] == size) & (partner < own)
        )
        moving = np.flatnonzero(willing & ~willing[partner])
        moving = moving[np.argsort(-similarity[moving], kind="stable")][: len(size) - (settings.count or 1)]
        if len(moving):
            own[moving] = partner[moving]
            own = renumbered(own)
            groups, becomes, partners = groups.joined(own), own[becomes], None
    return np.append(becomes, -1)[group]


def _partners(
    groups: _Groups, share: NDArray[np.float64], topicality: NDArray[np.float64], settings: StorySettings
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return each group's most similar group, and that similarity.

    It is the cosine of their words, times the lift of their period as far as they overlap in time.
    """
    counts, size = groups.counts, groups.size
    held = counts.data / size[row_of(counts)]
    weights = held * np.log(held / share[counts.indices]) * topicality[counts.indices]
    vectors = largest(
        weights, csr_array((weights, counts.indices, counts.indptr), counts.shape), settings.words
    )
    vectors.data /= np.sqrt(vectors.power(2).sum(axis=1))[row_of(vectors)]
    time, squares, log_lift, denial = (groups.sums[:, 1:] / size[:, None]).T
    one, other = _candidates(largest(vectors.data, vectors, LEADING), time, size)
    cosine = _products(
        vectors.indptr.astype(np.int64),
        vectors.indices.astype(np.int64),
        vectors.data,
        len(share),
        one,
        other,
    )
    overlap = _overlap(time, np.maximum(squares - time**2, 0) + LEAST_VARIANCE, one, other)
    lift = np.exp(np.minimum(log_lift[one], log_lift[other]))
    similar = cosine * (overlap * lift + (1 - overlap) * settings.apart)
    similar[np.abs(denial[one] - denial[other]) > OPPOSED] = 0
    one, other, similar = np.append(one, other), np.append(other, one), np.tile(similar, 2)
    partner, similarity = np.arange(len(size)), np.zeros(len(size))
    np.maximum.at(similarity, one, similar)
    best = similar == similarity[one]
    partner[one[best]] = other[best]
    return partner, similarity


def _overlap(mean: NDArray, variance: NDArray, one: NDArray, other: NDArray) -> NDArray[np.float64]:
    """Return from 0 to 1 how alike pairs of groups are in time. A burst within a steady theme overlaps it little."""
    total = variance[one] + variance[other]
    alike = 2 * np.sqrt(variance[one] * variance[other]) / total
    return np.sqrt(alike) * np.exp(-((mean[one] - mean[other]) ** 2) / (2 * total))


def _candidates(
    leading: csr_array, time: NDArray[np.float64], size: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the pairs of groups to compare, in order. They are at most a fixed number for each group."""
    group, word = row_of(leading), leading.indices
    orders = (np.argsort(key, kind="stable") for key in (time[group], -size[group] * leading.data))
    by_time, by_size = (group[order[np.argsort(word[order], kind="stable")]] for order in orders)
    word = np.sort(word)
    place, first = np.arange(len(word)), np.searchsorted(word, word)
    pairs = []
    for step in range(1, NEAREST + 1):
        later = place[place - step >= first]
        pairs.append((by_time[later], by_time[later - step]))
    for rank in range(LARGEST):
        smaller = place[place > first + rank]
        pairs.append((by_size[smaller], by_size[first[smaller] + rank]))
    one, other = np.concatenate(pairs, axis=1)
    codes = np.sort(np.minimum(one, other) * len(size) + np.maximum(one, other))
    return np.divmod(codes[np.diff(codes, prepend=-1) > 0], len(size))


@kernel
def _products(
    starts: NDArray, words: NDArray, weights: NDArray, columns: int, one: NDArray, other: NDArray
) -> NDArray[np.float64]:
    """Return the inner products of pairs of sparse rows, which are sorted by `one`."""
    products, dense = np.zeros(len(one)), np.zeros(columns)
    for pair in range(len(one)):
        if pair == 0 or one[pair] != one[pair - 1]:
            if pair:
                for entry in range(starts[one[pair - 1]], starts[one[pair - 1] + 1]):
                    dense[words[entry]] = 0
            for entry in range(starts[one[pair]], starts[one[pair] + 1]):
                dense[words[entry]] = weights[entry]
        for entry in range(starts[other[pair]], starts[other[pair] + 1]):
            products[pair] += dense[words[entry]] * weights[entry]
    return products
