"""Where a chain of topics turns to denial."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

# How many topics are pooled before a turn, and after it.
BEFORE = 6
AFTER = 3


@dataclass(frozen=True)
class Rise:
    """For each topic, the share of texts with some mark before it, and from it on."""

    before: NDArray[np.float64]
    after: NDArray[np.float64]
    texts: NDArray[np.float64]
    """On whichever side of the cut has fewer."""
    z: NDArray[np.float64]
    """The signed root of the likelihood ratio statistic for two shares against one."""


def find_rises(marked: NDArray, texts: NDArray, previous: NDArray, following: NDArray) -> Rise:
    """Cut before each topic. `previous` and `following` give each topic's neighbours, or −1."""
    counts = np.stack([marked, texts]).astype(np.float64)
    early, late = pool(counts, previous, BEFORE), counts + pool(counts, following, AFTER - 1)
    before, after = (side[0] / np.maximum(side[1], 1) for side in (early, late))
    gain = _likelihood(early) + _likelihood(late) - _likelihood(early + late)
    z = np.sign(after - before) * np.sqrt(2 * np.maximum(gain, 0))
    return Rise(before, after, np.minimum(early[1], late[1]), z)


def first_of_rise(marked: NDArray[np.bool_]) -> int:
    """Return the likeliest place in a sequence from which more of it is marked."""
    counts = np.stack([marked, np.ones(len(marked))])
    early = counts.cumsum(axis=1) - counts
    late = counts.sum(axis=1, keepdims=True) - early
    rises = marked & (late[0] * early[1] >= early[0] * late[1])
    return int(np.where(rises, _likelihood(early) + _likelihood(late), -np.inf).argmax())


def pool(counts: NDArray, neighbour: NDArray, steps: int) -> NDArray[np.float64]:
    """Sum the columns of `counts` over the topics that each reaches in up to `steps` steps."""
    total, place = np.zeros_like(counts), neighbour
    for _ in range(steps):
        total += counts[:, place] * (place >= 0)
        place = np.where(place >= 0, neighbour[place], -1)
    return total


def _likelihood(counts: NDArray) -> NDArray[np.float64]:
    marked, texts = counts
    return xlogy(marked, marked) + xlogy(texts - marked, texts - marked) - xlogy(texts, texts)
