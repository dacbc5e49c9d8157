"""Group texts: cut them too finely by k-means, then merge groups and refit the mixture in turn."""

import numpy as np
from numpy.typing import NDArray

from analytics.groups.kmeans import spherical_kmeans
from analytics.groups.merging import merge_by_likelihood, merge_similar
from analytics.groups.mixture import fit_mixture, refit_mixture
from analytics.groups.settings import GroupSettings
from analytics.rows import SparseRows

FIRST_SWEEPS = 4


def group_texts(
    texts: SparseRows, count: int | None, settings: GroupSettings, rng: np.random.Generator
) -> NDArray[np.int64]:
    """Return each text's group. With a `count`, merging stops at that many groups."""
    if len(texts.columns) == texts.width:
        # No word is in two texts, so any grouping would be arbitrary.
        return np.zeros(len(texts), np.int64)
    seeds = max(settings.seeds(len(texts)), 2 * (count or 0))
    groups = spherical_kmeans(texts, min(seeds, len(texts)), rng)
    # Word weights learned from the seeds would only confirm the seeds, so all words start equal.
    groups = fit_mixture(texts, groups, np.ones(texts.width, np.float32), FIRST_SWEEPS, settings, rng)
    for threshold in settings.thresholds:
        groups = refit_mixture(texts, merge_similar(texts, groups, threshold, count or 1), settings, rng)
    return groups if count else merge_by_likelihood(texts, groups)


def large_groups(
    texts: SparseRows, groups: NDArray[np.int64], count: int | None, settings: GroupSettings
) -> NDArray[np.int64]:
    """Return the `count` largest groups, or by default those too large to have formed by chance."""
    sizes = np.bincount(groups, texts.weights)
    large = np.count_nonzero(sizes >= settings.least_per_root * sizes.sum() ** 0.5)
    return np.argsort(-sizes, kind="stable")[: count or max(1, large)]
