"""The start of the walk: groups of texts, as many as the data bear."""

import numpy as np
from numpy.typing import NDArray

from analytics.groups.held_out import undo_chance_splits
from analytics.groups.kmeans import spherical_kmeans
from analytics.groups.merging import merge_groups
from analytics.groups.mixture import fit_mixture, information_weights
from analytics.rows import SparseRows

SEEDS_PER_ROOT = 3
MOST_SEEDS = 400
FIRST_SWEEPS = 4
# Merging in stages lets texts move between them, before an early mistake draws more groups in.
THRESHOLDS = (0.3, 0.2, 0.15, 0.12, 0.12)
SWEEPS = 2
# A group must weigh this many times the root of the slot's weight: 1 text of 100, or 10 of 10,000.
LEAST_PER_ROOT = 0.1


def count_seeds(texts: int) -> int:
    """Return more groups than a slot of so many texts is likely to need."""
    return min(int(SEEDS_PER_ROOT * texts**0.5), MOST_SEEDS)


def group_texts(
    texts: SparseRows, audiences: SparseRows, count: int | None, rng: np.random.Generator
) -> NDArray[np.int64]:
    """Return each text's group: cut the slot too finely, then merge and sharpen in turn.

    With a `count`, merging stops at that many groups.
    """
    if len(texts.columns) == texts.width:
        # No word is in two texts, so any grouping would be arbitrary.
        return np.zeros(len(texts), np.int64)
    seeds = max(count_seeds(len(texts)), 2 * (count or 0))
    groups = spherical_kmeans(texts, min(seeds, len(texts)), rng)
    # Weights learned from the seeds would only confirm the seeds, so all words start equal.
    groups = fit_mixture(texts, groups, np.ones(texts.width, np.float32), FIRST_SWEEPS, rng)
    for threshold in THRESHOLDS:
        groups = merge_groups(texts, audiences, groups, threshold, count or 1)
        groups = fit_mixture(texts, groups, information_weights(texts, groups), SWEEPS, rng)
    return groups if count else undo_chance_splits(texts, audiences, groups)


def large_groups(texts: SparseRows, groups: NDArray[np.int64], count: int | None) -> NDArray[np.int64]:
    """Return the `count` largest groups, or by default those too large to be a few texts that happen to agree."""
    sizes = np.bincount(groups, texts.weights)
    largest = np.argsort(-sizes, kind="stable")
    return largest[: count or max(1, np.count_nonzero(sizes >= LEAST_PER_ROOT * sizes.sum() ** 0.5))]
