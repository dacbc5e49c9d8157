"""How far two topics of a slot share a subject."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# Among fewer topics, words that all of them use may well be the subject.
FEWEST_FOR_BACKGROUND = 4


def subject_overlap(words: csr_array) -> NDArray[np.float64]:
    """Return topics × topics: Σ_w √(p_w q_w), from 0 to 1, with 0 on the diagonal.

    Each row of `words` first loses the weight that the slot's median topic gives to each word, so that
    chatter which all topics hold is no subject.
    """
    count, weights = words.shape[0], words.data.astype(np.float64)
    topic = np.arange(count).repeat(np.diff(words.indptr))
    if count >= FEWEST_FOR_BACKGROUND:
        place = max(FEWEST_FOR_BACKGROUND - 1, count // 2)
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
    return overlap
