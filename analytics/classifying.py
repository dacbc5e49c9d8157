"""Placing new texts among topics that are known by their words."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

HALF_WEIGHT = 0.002
"""h in a word's match with a topic, p / (p + h), where p is its weight there."""
RAREST = 1e-4
"""ε in a word's idf, −ln(p̄ + ε)."""
FEW_TEXTS = 3
"""f in the factor n / (n + f), which lowers the scores of a topic of few texts n."""
BLOCK = 2_000


def pool(words: csr_array, sizes: NDArray, group: NDArray) -> csr_array:
    """Return groups × words: the mean of each group's topics, by size."""
    shares = sizes / np.bincount(group, sizes)[group]
    return csr_array((shares, (group, np.arange(len(group))))) @ words


def text_shares(holds: csr_array, lengths: NDArray, words: csr_array, sizes: NDArray) -> csr_array:
    """Return each word's idf as a share of its text's total.

    `lengths` counts each text's distinct words, with those that no topic has. Those have the highest idf.
    """
    idf = -np.log(np.minimum(sizes @ words / sizes.sum(), 0.5) + RAREST)
    totals = holds @ idf - (lengths - holds.sum(axis=1)) * np.log(RAREST)
    # Half an unknown word's idf is added to each total, so that one shared word cannot give a short text a high score.
    return csr_array(diags_array(1 / (totals - np.log(RAREST) / 2)) @ holds @ diags_array(idf))


def best_topics(
    shares: csr_array, words: csr_array, sizes: NDArray, allowed: tuple[NDArray, NDArray] | None = None
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return each text's best topic and its score from 0 to 1, n/(n + f) · Σ_w share_w · p_w/(p_w + h).

    With `allowed`, the group of each text and of each topic, a text gets a topic of its own group.
    """
    saturated = words.copy()
    saturated.data = saturated.data / (saturated.data + HALF_WEIGHT)
    by_word = csr_array(diags_array(sizes / (sizes + FEW_TEXTS)) @ saturated).T.tocsr()
    best, most = np.zeros(shares.shape[0], np.intp), np.zeros(shares.shape[0])
    step = max(1, BLOCK**2 // len(sizes))
    for start in range(0, len(best), step):
        block = slice(start, start + step)
        scores = (shares[block] @ by_word).toarray()
        if allowed:
            scores[allowed[0][block, None] != allowed[1]] = -1
        best[block], most[block] = scores.argmax(axis=1), scores.max(axis=1)
    return best, most
