"""Smoothing over slots, and how much a period has a vocabulary of its own."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.stories.texts import Texts, indicator, summed

REACH = 6
"""The slots on either side that smoothing looks at."""
WINDOW = 3.0
"""The standard deviation, in slots, of the period around a slot."""
SHRINKAGE = 0.05
"""The share of a period that still counts as the rest of the corpus, which may have little else."""


def smoother(slots: NDArray[np.int64], weights: NDArray[np.float64] | None = None) -> csr_array:
    """Return slots × slots, given the distinct slots in order, with the weight of each distance from 0 to REACH.

    By default the weight is exp(−distance).
    """
    weights = np.exp(-np.arange(REACH + 1)) if weights is None else weights
    rows = np.arange(len(slots)).repeat(2 * REACH + 1)
    columns = rows + np.tile(np.arange(-REACH, REACH + 1), len(slots))
    distance = np.abs(slots[rows] - slots.take(columns, mode="clip"))
    near = (columns >= 0) & (columns < len(slots)) & (distance <= REACH)
    return csr_array((weights[distance[near]], (rows[near], columns[near])), (len(slots), len(slots)))


def lift(texts: Texts, topicality: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return for each text how many times more two texts of its slot share than it shares with other periods.

    Shared words count by their topicality and inverse document frequency. The lift is about 1 in a steady stream,
    and 10 or more where one crisis has the corpus to itself.
    """
    slots, place = texts.places
    value = -np.log(texts.share) * topicality
    once, twice = indicator(place, texts.weight), indicator(place, texts.weight**2)
    counts, size = summed(once, texts.words), once.sum(axis=1, dtype=np.float64)
    within = csr_array((counts.data**2, counts.indices, counts.indptr), counts.shape) @ value - twice @ (
        texts.words @ value
    )
    pairs = size**2 - twice.sum(axis=1)
    period = smoother(slots, (1 - SHRINKAGE) * np.exp(-((np.arange(REACH + 1) / WINDOW) ** 2) / 2))
    outside = counts @ (value * counts.sum(axis=0)) - counts.multiply(period @ counts) @ value
    scale, smooth = np.maximum(size, 1e-9), smoother(slots)
    expected = outside / (scale * np.maximum(size.sum() - period @ size, 1e-9)) * pairs
    return np.maximum(smooth @ (within / scale) / np.maximum(smooth @ (expected / scale), 1e-9), 1)[place]
