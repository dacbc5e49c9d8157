"""Akcora's breakpoints: where both the emotions and the set of words are least like those just before."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from scipy.sparse import csr_array, vstack

from analytics.arrays import Flags, Floats
from analytics.change.search import FALSE_ALARMS, Break

PERMUTATIONS = 200


def akcora_breaks(emotions: Floats, words: Sequence[csr_array], seed: int = 0) -> list[Break]:
    """Take each slot's mean emotions, and its texts × words from samples of one size.

    The rule alone fires on about one slot in nine of pure noise. So the Jaccard index must also be lower than
    permuting the texts between the two slots can explain.
    """
    if len(words) < 3:
        return []
    directions = emotions / (np.linalg.norm(emotions, axis=1, keepdims=True) + 1e-300)
    cosines = (directions[1:] * directions[:-1]).sum(axis=1)
    pairs = [vstack(words[at : at + 2], format="csr") for at in range(len(words) - 1)]
    first = np.arange(pairs[0].shape[0]) < words[0].shape[0]
    jaccards = np.array([_jaccard(pair, first[None])[0] for pair in pairs])
    threshold, rng = -NormalDist().inv_cdf(FALSE_ALARMS / len(pairs)), np.random.default_rng(seed)
    breaks = []
    for at in np.flatnonzero(_local_minima(cosines) & _local_minima(jaccards)).tolist():
        permuted = _jaccard(pairs[at], rng.permuted(np.tile(first, (PERMUTATIONS, 1)), axis=1))
        strength = (permuted.mean() - jaccards[at]) / max(permuted.std(), 1e-3) / threshold
        if strength >= 1:
            breaks.append(Break(at + 1, float(strength)))
    return breaks


def _jaccard(texts: csr_array, first: Flags) -> Floats:
    """Compare the words of the two groups of texts that each row of `first` makes."""
    texts = texts[:, np.unique(texts.indices)]
    shared = ((first * 1.0 @ texts > 0) & (~first * 1.0 @ texts > 0)).sum(axis=1)
    return shared / max(texts.shape[1], 1)


def _local_minima(values: Floats) -> Flags:
    padded = np.pad(values, 1, constant_values=np.inf)
    return (values < padded[:-2]) & (values < padded[2:])
