"""Many small groups of similar texts, by spherical k-means that moves one text at a time."""

import numpy as np
from numpy.typing import NDArray

from analytics.compiling import kernel
from analytics.rows import SparseRows, best_of, renumber

SWEEPS = 5


def spherical_kmeans(texts: SparseRows, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Return each text's group, of at most `count`, raising Σ_groups ‖sum of the group's tf-idf vectors‖.

    That objective gains more from a small tight group than from one more text in a large one, so a
    small story gets a group of its own, which a mixture model started at random seldom gives it.
    """
    groups = rng.permutation(len(texts)) % count
    values = texts.tfidf * texts.entry_weights
    sums = texts.sum_by_group(values, groups)
    squares = np.einsum("wk,wk->k", sums, sums)
    for _ in range(SWEEPS):
        _sweep(texts.starts, texts.columns, values, rng.permutation(len(texts)), groups, sums, squares)
    return renumber(groups)


@kernel(fastmath=True, error_model="numpy")
def _sweep(
    starts: NDArray,
    words: NDArray,
    values: NDArray,
    order: NDArray,
    groups: NDArray,
    sums: NDArray,
    squares: NDArray,
) -> None:
    count = len(squares)
    growth, gains = np.empty(count, np.float32), np.empty(count, np.float32)
    for text in order:
        group, own = groups[text], np.float32(0)
        for entry in range(starts[text], starts[text + 1]):
            sums[words[entry], group] -= values[entry]
            own += values[entry] * values[entry]
        for k in range(count):
            growth[k] = own
        for entry in range(starts[text], starts[text + 1]):
            word, twice = words[entry], values[entry] + values[entry]
            for k in range(count):
                growth[k] += twice * sums[word, k]
        squares[group] = max(squares[group] - growth[group], np.float32(0))
        for k in range(count):
            gains[k] = growth[k] / (np.sqrt(squares[k] + growth[k]) + np.sqrt(squares[k]))
        groups[text] = group = best_of(gains, group)
        squares[group] += growth[group]
        for entry in range(starts[text], starts[text + 1]):
            sums[words[entry], group] += values[entry]
