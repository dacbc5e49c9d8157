"""Whether authors keep to one side, against what shuffling them would give."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logsumexp

SHUFFLES = 100
LOYALTIES = (0.25, 0.5, 0.75, 0.95)
"""How far a text's side tells its author's. The Bayes factor is the mean over these."""


@dataclass(frozen=True)
class Crossing:
    returning: int
    """Authors whose side was read twice."""
    crossed: int
    """Those of them who took both sides."""
    expected: float
    variance: float
    """The mean and variance of `crossed` with the authors shuffled."""

    @property
    def separation(self) -> float:
        """1 if nobody crossed, and 0 if as many did as by chance."""
        return 1 - self.crossed / self.expected if self.expected else 0.0

    @property
    def z(self) -> float:
        return (self.expected - self.crossed) / self.variance**0.5 if self.variance else 0.0


def count_crossing(
    author: NDArray[np.int64], odds: NDArray[np.float64], rng: np.random.Generator
) -> Crossing:
    """Deal each author's texts into two halves, and count the authors whose halves are on different sides.

    `odds` are the texts' log odds of the first side, with each author's together. The third of the authors with the
    least clear halves is left out, since an author who says nothing distinctive crosses by chance.
    """
    returning = np.bincount(author) > 1
    half = 2 * author + (np.arange(len(author)) - author.searchsorted(author)) % 2
    count = int(returning.sum()) - int(returning.sum()) // 3

    def crossed(dealt: NDArray[np.float64]) -> int:
        one, two = np.bincount(half, dealt, 2 * len(returning)).reshape(-1, 2)[returning].T
        clearest = np.argpartition(-np.minimum(abs(one), abs(two)), count - 1)[:count]
        return int(((one > 0) != (two > 0))[clearest].sum())

    by_chance = [crossed(rng.permutation(odds)) for _ in range(SHUFFLES)]
    return Crossing(count, crossed(odds), float(np.mean(by_chance)), float(np.var(by_chance)))


def loyalty(author: NDArray[np.int64], odds: NDArray[np.float64]) -> float:
    """Return the log Bayes factor for authors who each keep to a side, against texts dealt to them at random.

    With p a text's chance of the first side, π the mean of p, and q = π + λ(p − π), an author's factor is
    π Π q/π + (1 − π) Π (1 − q)/(1 − π). Its mean under random dealing is 1, so chance reaches x nats
    with a probability of at most e^−x, however badly p is calibrated.
    """
    first = expit(odds.clip(-20, 20))
    share, factors = first.mean(), []
    for strength in LOYALTIES:
        softened = share + strength * (first - share)
        one, two = (
            np.log(prior) + np.bincount(author, np.log(chance / prior))
            for prior, chance in ((share, softened), (1 - share, 1 - softened))
        )
        factors.append(np.logaddexp(one, two).sum())
    return float(logsumexp(factors) - np.log(len(factors)))
