"""What repeats every day or every week, and so is not a change."""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Flags, Floats, Integers
from analytics.change.search import running

LEAST_T = 3.0
"""A rhythm needs this t statistic of the cosines between each point's deviation and that one cycle later."""


@dataclass(frozen=True)
class Clock:
    ticks: Integers
    """Each point's time, in steps of the local clock."""
    period: int
    """The steps in a cycle."""

    def __getitem__(self, chosen: Flags) -> "Clock":
        return Clock(self.ticks[chosen], self.period)

    @property
    def cycles(self) -> float:
        return len(self.ticks) / len(np.unique(self.ticks % self.period))


def rhythm(values: Floats, weights: Floats, clock: Clock | None) -> Floats | None:
    """Return the mean deviation of each row's phase from a one-cycle moving mean, or None with no rhythm."""
    if clock is None or len(values) < 2 or clock.cycles < 2:
        return None
    ticks, period = np.maximum.accumulate(clock.ticks), clock.period
    opens = np.clip(ticks - period // 2, ticks[0], max(ticks[0], ticks[-1] + 1 - period))
    first, last = np.searchsorted(ticks, opens), np.searchsorted(ticks, opens + period)
    sums, mass = running(values * weights[:, None]), running(weights)
    deviations = values - (sums[last] - sums[first]) / (mass[last] - mass[first])[:, None]
    sizes = (deviations**2).sum(axis=1)

    later = np.searchsorted(ticks, ticks + period).clip(max=len(ticks) - 1)
    paired = np.flatnonzero(ticks[later] == ticks + period)
    cosines = (deviations[paired] * deviations[later[paired]]).sum(axis=1)
    cosines /= np.sqrt(sizes[paired] * sizes[later[paired]]) + 1e-300
    if cosines.sum() <= LEAST_T * np.sqrt((cosines**2).sum()):
        return None

    phase = np.unique(ticks % period, return_inverse=True)[1]
    sums = np.zeros((phase.max() + 1, values.shape[1]))
    np.add.at(sums, phase, deviations * weights[:, None])
    return (sums / np.bincount(phase, weights)[:, None])[phase]
