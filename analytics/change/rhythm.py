"""What repeats every day or every week, and so is not a change."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.change.search import Floats, running

EVIDENT = 3.0
"""How many standard errors of likeness between one cycle and the next show a rhythm."""


@dataclass(frozen=True)
class Clock:
    ticks: NDArray[np.int64]
    """Each point's time, in steps of the local clock."""
    period: int
    """The steps in a cycle."""

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Clock":
        return Clock(self.ticks[chosen], self.period)

    @property
    def cycles(self) -> float:
        return len(self.ticks) / len(np.unique(self.ticks % self.period))


def rhythm(values: Floats, weights: Floats, clock: Clock | None) -> Floats | None:
    """Return the part of each row that its phase explains, or None if no cycle resembles the next."""
    if clock is None or len(values) < 2 or clock.cycles < 2:
        return None
    ticks, period = np.maximum.accumulate(clock.ticks), clock.period
    opens = np.clip(ticks - period // 2, ticks[0], max(ticks[0], ticks[-1] + 1 - period))
    first, last = np.searchsorted(ticks, opens), np.searchsorted(ticks, opens + period)
    sums, mass = running(values * weights[:, None]), running(weights)
    swings = values - (sums[last] - sums[first]) / (mass[last] - mass[first])[:, None]
    sizes = (swings**2).sum(axis=1)

    later = np.searchsorted(ticks, ticks + period).clip(max=len(ticks) - 1)
    paired = np.flatnonzero(ticks[later] == ticks + period)
    likeness = (swings[paired] * swings[later[paired]]).sum(axis=1)
    likeness /= np.sqrt(sizes[paired] * sizes[later[paired]]) + 1e-300
    if likeness.sum() <= EVIDENT * np.sqrt((likeness**2).sum()):
        return None

    # A cycle that holds an event must not lend it to the others, so rows far from their phase count less.
    phase = np.unique(ticks % period, return_inverse=True)[1]
    trust = weights
    for _ in range(4):
        usual = np.zeros((phase.max() + 1, values.shape[1]))
        np.add.at(usual, phase, swings * trust[:, None])
        usual = (usual / np.bincount(phase, trust)[:, None])[phase]
        misfit = weights * ((swings - usual) ** 2).sum(axis=1) + 1e-300
        trust = weights * np.minimum(1, 2 * np.median(misfit) / misfit) ** 2 + 1e-300
    return usual
