"""The models that a burst is fitted with.

Each maps points with independent standard normal coordinates to parameters, so the map is the prior, and
the sampler needs to know nothing else.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analytics.arrays import Floats
from analytics.spread.noise import log_likelihoods
from analytics.spread.sir import Epidemics
from analytics.spread.smoothing import smooth


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """What is taken as known."""

    prevalence: bool | None = None
    """Whether a count is of those now infected, rather than newly infected. None lets the fit decide."""
    gaussian: bool = False
    background: bool = True
    population: float | None = None
    initial: float | None = None


@dataclass(frozen=True)
class Model(ABC):
    """A curve over a background, with noise. The last coordinates are the background and the scatter."""

    counts: Floats
    assumptions: Assumptions

    @property
    @abstractmethod
    def curve_dimensions(self) -> int: ...

    @abstractmethod
    def curves(self, points: Floats, steps: int) -> Floats: ...

    @property
    def dimensions(self) -> int:
        return self.curve_dimensions + self.assumptions.background + 1

    def background(self, points: Floats) -> Floats:
        if not self.assumptions.background:
            return np.zeros(len(points))
        return self._floor * np.exp(2 * points[:, -2])

    def scatter(self, points: Floats) -> Floats:
        if self.assumptions.gaussian:
            return 0.05 * self._height * np.exp(1.5 * points[:, -1])
        return 0.2 * np.exp(points[:, -1])

    def means(self, points: Floats, steps: int) -> Floats:
        return self.curves(points, steps) + self.background(points)[:, None]

    def log_likelihood(self, points: Floats) -> Floats:
        means = self.means(points, len(self.counts))
        return log_likelihoods(self.counts, means, self.scatter(points), self.assumptions.gaussian)

    @cached_property
    def _smoothed(self) -> Floats:
        return smooth(self.counts, len(self.counts) // 20)

    @cached_property
    def _height(self) -> float:
        return max(float(self._smoothed.max()), 1.0)

    @cached_property
    def _floor(self) -> float:
        return max(float(np.quantile(self._smoothed, 0.1)), 0.2) / 2

    @cached_property
    def _upper_half(self) -> tuple[int, int]:
        """The first step at which the counts are half way up, and how many steps they spend there."""
        high = self._smoothed >= (self._smoothed.min() + self._smoothed.max()) / 2
        return int(high.argmax()), int(high.sum())


@dataclass(frozen=True)
class Epidemic(Model):
    """SIR with priors scaled to the counts.

    The coordinates are what a curve shows: its rate of growth β − γ, its skew R₀, when it takes off and
    how high it gets. Their posterior is far rounder than that of β, γ, S₀ and I₀.
    """

    @property
    def curve_dimensions(self) -> int:
        return 2 + (self.assumptions.population is None) + (self.assumptions.initial is None)

    def epidemics(self, points: Floats) -> Epidemics:
        known, coordinates = self.assumptions, iter(points.T)
        rise, width = self._upper_half
        growth = min(3 / width, 1.0) * np.exp(1.2 * next(coordinates))
        r0 = 1 + 1.5 * np.exp(1.3 * next(coordinates))
        most_infected = 1 - (1 + np.log(r0)) / r0
        if known.population is None:
            # The peak of incidence is approximated to within a tenth, which is enough for a prior.
            peak_share = most_infected if known.prevalence else growth / 4 * (1 - r0**-2)
            population = self._height * np.exp(1.5 * next(coordinates)) / peak_share
        else:
            population = np.full(len(points), known.population)
        if known.initial is None:
            take_off = rise + 1 + max(width, len(self.counts) / 4) * next(coordinates)
            infected = population * most_infected / (1 + np.exp(np.minimum(growth * take_off, 500)))
        else:
            infected = np.full(len(points), known.initial)
        gamma = growth / (r0 - 1)
        return Epidemics(gamma + growth, gamma, population - infected, infected)

    def curves(self, points: Floats, steps: int) -> Floats:
        return self.epidemics(points).curves(steps, bool(self.assumptions.prevalence))


@dataclass(frozen=True)
class PaperEpidemic(Epidemic):
    """SIR with the paper's priors: β, γ ~ U(0, 2) in each unit of time, S₀ ~ U(30, 5000), I₀ ~ U(0, 10)."""

    step: float
    """The length of a step, in units of time."""

    def epidemics(self, points: Floats) -> Epidemics:
        from scipy.special import ndtr

        known, uniform = self.assumptions, iter(ndtr(points.T))
        beta, gamma = 2 * self.step * next(uniform), 2 * self.step * next(uniform)
        infected = 10 * next(uniform) if known.initial is None else np.full(len(points), known.initial)
        susceptible = 30 + 4970 * next(uniform) if known.population is None else known.population - infected
        return Epidemics(beta, gamma, susceptible, infected)


@dataclass(frozen=True)
class Shock(Model):
    """An exogenous shock: a jump at a free time, and an exponential decay."""

    @property
    def curve_dimensions(self) -> int:
        return 3

    def curves(self, points: Floats, steps: int) -> Floats:
        rise, width = self._upper_half
        onset = rise + max(width / 3, 1.5) * points[:, :1]
        decay = 0.7 / width * np.exp(1.2 * points[:, 1:2])
        height = self._height * np.exp(points[:, 2:3])
        left = np.exp(-decay * np.maximum(np.arange(steps + 1) - onset, 0))
        return height / decay * (left[:, :-1] - left[:, 1:])
