"""How far two topics of a slot share a subject."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# A word is background as far as this many topics use it, or one topic in this many if that is more.
BACKGROUND_TOPICS = 4
WIDESPREAD = 8
CHATTER = 0.3
"""The overlap that is put down to background in a slot of two topics, where no third can show it."""


def subject_overlap(words: csr_array) -> NDArray[np.float64]:
    """Return topics × topics: Σ_w √(p_w q_w), from 0 to 1, with 0 on the diagonal.

    Each row of `words` first loses its background. Chatter, and the search terms that gathered the
    corpus, are then no subject.
    """
    count, weights = words.shape[0], words.data.astype(np.float64)
    topic = np.arange(count).repeat(np.diff(words.indptr))
    if count > 2:
        place = min(max(BACKGROUND_TOPICS - 1, count // WIDESPREAD), count - 1)
        common = np.bincount(words.indices) > place
        held = common[words.indices]
        column = (np.cumsum(common) - 1)[words.indices[held]]
        table = np.zeros((count, common.sum()))
        table[topic[held], column] = weights[held]
        weights[held] = np.maximum(weights[held] - np.sort(table, axis=0)[-1 - place][column], 0)
    totals = np.maximum(np.bincount(topic, weights, count), 1e-12)
    roots = csr_array((np.sqrt(weights / totals[topic]), words.indices, words.indptr), words.shape)
    overlap = (roots @ roots.T).toarray()
    np.fill_diagonal(overlap, 0)
    return overlap if count > 2 else np.maximum(overlap - CHATTER, 0) / (1 - CHATTER)
