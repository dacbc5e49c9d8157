"""Markov chain Monte Carlo for a likelihood under a standard normal prior.

A crowd of points is first annealed from the prior to the posterior, so no starting guess is needed and
separate modes keep their weights. Chains then start from the crowd. They alternate two Metropolis–Hastings
moves: a draw from a mixture fitted to earlier points, which forgets the past when it is accepted, and a
jump by the difference of two earlier points, which gets out of places that the mixture misses.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.spread.convergence import diagnose
from analytics.spread.mixture import Mixture

Floats = NDArray[np.float64]
LogLikelihood = Callable[[Floats], Floats]

CROWD = 300
SURVIVING = 0.5
"""Each stage of annealing goes as far as leaves this share of the crowd effective."""
STAGE_STEPS = 6
MOST_STAGES = 150
PARTS = 6
KNOWN_POINTS = 2_000
REACH = 12.0
"""The prior is cut off this many standard deviations out, before any parameter overflows."""
GOOD_R_HAT = 1.05
GOOD_SIZE = 400


@dataclass(frozen=True, kw_only=True)
class Effort:
    chains: int = 32
    steps: int = 400
    """The steps of each chain that are kept."""
    doublings: int = 3
    """How often chains that have not converged are run again, twice as long."""


@dataclass(frozen=True)
class Crowd:
    points: Floats
    log_likelihoods: Floats

    def __getitem__(self, chosen: NDArray[np.intp]) -> Crowd:
        return Crowd(self.points[chosen], self.log_likelihoods[chosen])

    @property
    def score(self) -> float:
        """−AIC/2, from draws of a posterior: their mean log likelihood lies ½ a dimension below the best."""
        return float(self.log_likelihoods.mean()) - self.points.shape[1] / 2


@dataclass(frozen=True)
class Chains:
    points: Floats
    """Steps × chains × dimensions."""
    r_hat: float
    effective_size: float

    @property
    def converged(self) -> bool:
        return self.r_hat <= GOOD_R_HAT and self.effective_size >= GOOD_SIZE

    def thinned(self, count: int, rng: np.random.Generator) -> Floats:
        flat = self.points.reshape(-1, self.points.shape[2])
        return flat[rng.choice(len(flat), min(count, len(flat)), replace=False)]


def anneal(log_likelihood: LogLikelihood, dimensions: int, rng: np.random.Generator) -> Crowd:
    """Carry a crowd from the prior to the posterior, by sequential Monte Carlo."""
    points = rng.standard_normal((4 * CROWD, dimensions))
    crowd, power = Crowd(points, log_likelihood(points)), 0.0
    if not np.isfinite(crowd.log_likelihoods).any():
        raise FloatingPointError("The likelihood is zero wherever the prior was tried.")
    for _ in range(MOST_STAGES):
        crowd = crowd[np.flatnonzero(np.isfinite(crowd.log_likelihoods))]
        rise, weights = _next_stage(crowd.log_likelihoods, 1 - power)
        power += rise
        crowd = crowd[
            np.searchsorted(weights.cumsum(), (np.arange(CROWD) + rng.random()) / CROWD * weights.sum())
        ]
        _, crowd = _walk(log_likelihood, power, crowd, crowd.points, 2, STAGE_STEPS, rng)
        if power >= 1 - 1e-12:
            break
    return crowd


def sample(log_likelihood: LogLikelihood, crowd: Crowd, effort: Effort, rng: np.random.Generator) -> Chains:
    """Run chains from an annealed crowd. Their moves are fixed while the steps that are kept are made."""
    warm_up, crowd = _walk(log_likelihood, 1.0, crowd, crowd.points, PARTS // 2, 3 * STAGE_STEPS, rng)
    known = warm_up.reshape(-1, warm_up.shape[2])
    walkers = crowd[rng.choice(CROWD, effort.chains, replace=False)]
    for doubling in range(effort.doublings + 1):
        known = known[rng.choice(len(known), KNOWN_POINTS)]
        points, walkers = _walk(log_likelihood, 1.0, walkers, known, PARTS, effort.steps << doubling, rng)
        chains = Chains(points, *diagnose(points))
        if chains.converged:
            break
        known = points.reshape(-1, points.shape[2])
    return chains


def _next_stage(log_likelihoods: Floats, most: float) -> tuple[float, Floats]:
    rises = most * 0.8 ** np.arange(150)
    weights = np.exp(rises[:, None] * (log_likelihoods - log_likelihoods.max()))
    enough = weights.sum(axis=1) ** 2 >= SURVIVING * min(len(log_likelihoods), CROWD) * (weights**2).sum(
        axis=1
    )
    enough[-1] = True
    return rises[enough.argmax()], weights[enough.argmax()]


def _walk(
    log_likelihood: LogLikelihood,
    power: float,
    start: Crowd,
    known: Floats,
    parts: int,
    steps: int,
    rng: np.random.Generator,
) -> tuple[Floats, Crowd]:
    """Move each point `steps` times under prior × likelihood^power. Return the paths and their ends."""
    count, dimensions = start.points.shape
    mixture = Mixture.fit(known, parts)

    def evaluate(points: Floats) -> tuple[Floats, Floats]:
        inside = np.abs(points).max(axis=1) < REACH
        fits = np.where(inside, log_likelihood(points.clip(-REACH, REACH)), -np.inf)
        return fits, power * fits - np.square(points).sum(axis=1) / 2

    points, fits = start.points.copy(), start.log_likelihoods.copy()
    targets = power * fits - np.square(points).sum(axis=1) / 2
    paths = np.empty((steps, count, dimensions))
    thresholds = -rng.standard_exponential((steps, count))

    def accept(step: int, gain: Floats, offer: Floats, offer_fits: Floats, offer_targets: Floats) -> NDArray:
        moved = gain > thresholds[step]
        points[moved], fits[moved], targets[moved] = offer[moved], offer_fits[moved], offer_targets[moved]
        paths[step] = points
        return moved

    # Draws from the mixture do not depend on where a chain is, so a round's are all evaluated in one call.
    for first in range(0, steps, STAGE_STEPS):
        draws = min(STAGE_STEPS, steps - first) - 1 - (steps - first >= STAGE_STEPS)
        offers = mixture.draw(draws * count, rng)
        offer_fits, offer_targets = evaluate(offers)
        densities = mixture.log_density(np.concatenate([offers, points]))
        surplus, offer_surplus = targets - densities[-count:], offer_targets - densities[:-count]
        for draw in range(draws):
            rows = slice(draw * count, (draw + 1) * count)
            gain = offer_surplus[rows] - surplus
            moved = accept(first + draw, gain, offers[rows], offer_fits[rows], offer_targets[rows])
            surplus[moved] = offer_surplus[rows][moved]
        for step in range(first + draws, min(first + STAGE_STEPS, steps)):
            one, other = known[rng.integers(len(known), size=(2, count))]
            offer = points + 10 ** rng.uniform(-1.3, 0, (count, 1)) * (one - other)
            jump_fits, jump_targets = evaluate(offer)
            accept(step, jump_targets - targets, offer, jump_fits, jump_targets)
    return paths, Crowd(points, fits)
