"""From counts of suspicious posts to a score between 0 and 1."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def lower_share(hits: ArrayLike, trials: ArrayLike, z: float = 2) -> Floats:
    """Return the lower end of Wilson's interval for hits / trials, so that a few posts prove little."""
    hits, trials = np.asarray(hits, np.float64), np.asarray(trials, np.float64)
    spread = z * np.sqrt(hits * (trials - hits) / np.maximum(trials, 1) + z**2 / 4)
    return np.maximum(hits + z**2 / 2 - spread, 0) / (trials + z**2)


def strength(share: Floats, half: float) -> Floats:
    """Map a share to [0, 1) by s⁴ / (s⁴ + half⁴): small shares count for almost nothing, and `half` for 0.5."""
    power = np.maximum(share, 0) ** 4
    return power / (power + half**4)


def combined(strengths: list[Floats]) -> Floats:
    """Return the noisy-or 1 − ∏(1 − s): one strong sign suffices, and weak ones add up."""
    return 1 - np.prod([1 - one for one in strengths], axis=0)
