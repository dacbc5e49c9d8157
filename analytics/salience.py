"""Which words tell a lineage apart, how long it lasts, and how much it stands out from the background."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

OWNERSHIP_POWER = 0.4
BACKGROUND = 0.01
"""What a lineage on everyday words counts for, beside one on words of the moment."""
COHERENT = 0.1
"""The NPMI above which a topic gains nothing. Templates and spam are the most coherent of all."""
STABLE_SHARE = 1 / 3
"""The share of the run's slots over which a stable lineage spreads its tweets."""
STABLE_SLOTS = 2.5
"""The fewest slots that make a lineage stable, however short the run."""
SPARSEST = 4
"""A lineage that comes and goes lasts through its pauses: up to so many slots for each beyond its first two."""


def _sum_rows(group: NDArray[np.int64], weight: NDArray[np.float64], rows: csr_array) -> csr_array:
    return csr_array((weight, (group, np.arange(len(group))))) @ rows


def own_words(lineage: NDArray[np.int64], voices: NDArray[np.float64], top_words: csr_array) -> csr_array:
    """Score lineages × words. A word scores for being high in big topics, and in few other lineages."""
    words = _sum_rows(lineage, voices, top_words)
    words.data *= (words.data / words.sum(axis=0)[words.indices]) ** OWNERSHIP_POWER
    return words


def burstiness(slot: NDArray[np.int64], voices: NDArray[np.float64], top_words: csr_array) -> NDArray:
    """Return for each word 0 if it has the same share of every slot, and nearly 1 if it is in only a few."""
    shares = _sum_rows(slot, voices / np.bincount(slot, voices)[slot], top_words)
    return 1 - shares.sum(axis=0) ** 2 / shares.power(2).sum(axis=0) / shares.shape[0]


def duration(lineage: NDArray[np.int64], volume: NDArray) -> NDArray[np.float64]:
    """Return each lineage's effective number of slots, (Σn)² / Σn². A thin tail adds little to it."""
    return np.bincount(lineage, volume) ** 2 / np.bincount(lineage, volume**2.0)


def is_stable(lineage: NDArray[np.int64], slot: NDArray[np.int64], volume: NDArray) -> NDArray[np.bool_]:
    """Tell which lineages last, given the topics in order of slot.

    A lineage lasts for its duration, or for twice the time between the quartiles of its volume.
    """
    order, totals = np.argsort(lineage, kind="stable"), np.bincount(lineage, volume)
    first, third = (
        slot[order][np.searchsorted(volume[order].cumsum(), totals.cumsum() - totals * left)]
        for left in (0.75, 0.25)
    )
    filled = duration(lineage, volume)
    lasts = np.maximum(filled, np.minimum(2 * (third - first), SPARSEST * (filled - 2)))
    return (lasts >= STABLE_SHARE * (slot[-1] + 1)) & (filled >= STABLE_SLOTS)


def salience(
    lineage: NDArray[np.int64],
    voices: NDArray[np.float64],
    npmi: NDArray[np.float64],
    words: csr_array,
    bursty: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Score each lineage by its coherent voices, and by how far its `own_words` belong to their moment."""
    heard = np.bincount(lineage, voices * np.exp(3 * (np.minimum(npmi, COHERENT) - COHERENT)))
    leading = words.power(2)
    timely = leading @ bursty**3 / np.maximum(leading.sum(axis=1), np.finfo(float).tiny)
    return heard * (BACKGROUND + timely) / duration(lineage, voices) ** 0.25
