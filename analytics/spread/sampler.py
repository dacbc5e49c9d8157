"""Markov chain Monte Carlo for a likelihood under a standard normal prior.

Particles are first annealed from the prior to the posterior, so no starting guess is needed and
separate modes keep their weights. Chains then start from the particles. They alternate two Metropolis–Hastings
moves: an independent draw from a mixture fitted to earlier points, and a differential-evolution jump by the
difference of two earlier points, which reaches places that the mixture misses.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats
from analytics.spread.convergence import diagnose
from analytics.spread.mixture import Mixture

LogLikelihood = Callable[[Floats], Floats]

PARTICLES = 300
EFFECTIVE_SHARE = 0.5
"""Each stage raises the likelihood's power until the effective sample size falls to this share."""
STAGE_STEPS = 6
MOST_STAGES = 150
COMPONENTS = 6
KNOWN_POINTS = 2_000
CUTOFF = 12.0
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
class Particles:
    points: Floats
    log_likelihoods: Floats

    def __getitem__(self, chosen: NDArray[np.intp]) -> Particles:
        return Particles(self.points[chosen], self.log_likelihoods[chosen])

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


def anneal(log_likelihood: LogLikelihood, dimensions: int, rng: np.random.Generator) -> Particles:
    """Carry particles from the prior to the posterior, by sequential Monte Carlo."""
    points = rng.standard_normal((4 * PARTICLES, dimensions))
    particles, power = Particles(points, log_likelihood(points)), 0.0
    if not np.isfinite(particles.log_likelihoods).any():
        raise FloatingPointError("The likelihood is zero wherever the prior was tried.")
    for _ in range(MOST_STAGES):
        particles = particles[np.flatnonzero(np.isfinite(particles.log_likelihoods))]
        rise, weights = _next_stage(particles.log_likelihoods, 1 - power)
        power += rise
        # Systematic resampling.
        draws = (np.arange(PARTICLES) + rng.random()) / PARTICLES * weights.sum()
        particles = particles[np.searchsorted(weights.cumsum(), draws)]
        _, particles = _metropolis(log_likelihood, power, particles, particles.points, 2, STAGE_STEPS, rng)
        if power >= 1 - 1e-12:
            break
    return particles


def sample(
    log_likelihood: LogLikelihood, particles: Particles, effort: Effort, rng: np.random.Generator
) -> Chains:
    """Run chains from annealed particles. Their moves are fixed while the steps that are kept are made."""
    warm_up, particles = _metropolis(
        log_likelihood, 1.0, particles, particles.points, COMPONENTS // 2, 3 * STAGE_STEPS, rng
    )
    known = warm_up.reshape(-1, warm_up.shape[2])
    walkers = particles[rng.choice(PARTICLES, effort.chains, replace=False)]
    for doubling in range(effort.doublings + 1):
        known = known[rng.choice(len(known), KNOWN_POINTS)]
        points, walkers = _metropolis(
            log_likelihood, 1.0, walkers, known, COMPONENTS, effort.steps << doubling, rng
        )
        chains = Chains(points, *diagnose(points))
        if chains.converged:
            break
        known = points.reshape(-1, points.shape[2])
    return chains


def _next_stage(log_likelihoods: Floats, most: float) -> tuple[float, Floats]:
    rises = most * 0.8 ** np.arange(150)
    weights = np.exp(rises[:, None] * (log_likelihoods - log_likelihoods.max()))
    sizes = weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1)
    enough = sizes >= EFFECTIVE_SHARE * min(len(log_likelihoods), PARTICLES)
    enough[-1] = True
    return rises[enough.argmax()], weights[enough.argmax()]


def _metropolis(
    log_likelihood: LogLikelihood,
    power: float,
    start: Particles,
    known: Floats,
    components: int,
    steps: int,
    rng: np.random.Generator,
) -> tuple[Floats, Particles]:
    """Move each point `steps` times under prior × likelihood^power. Return the paths and their ends."""
    count, dimensions = start.points.shape
    mixture = Mixture.fit(known, components)

    def evaluate(points: Floats) -> tuple[Floats, Floats]:
        inside = np.abs(points).max(axis=1) < CUTOFF
        fits = np.where(inside, log_likelihood(points.clip(-CUTOFF, CUTOFF)), -np.inf)
        return fits, power * fits - np.square(points).sum(axis=1) / 2

    points, fits = start.points.copy(), start.log_likelihoods.copy()
    targets = power * fits - np.square(points).sum(axis=1) / 2
    paths = np.empty((steps, count, dimensions))
    thresholds = -rng.standard_exponential((steps, count))

    def accept(step: int, gain: Floats, proposal: Floats, new_fits: Floats, new_targets: Floats) -> NDArray:
        moved = gain > thresholds[step]
        points[moved], fits[moved], targets[moved] = proposal[moved], new_fits[moved], new_targets[moved]
        paths[step] = points
        return moved

    # Draws from the mixture do not depend on where a chain is, so a round's are all evaluated in one call.
    for first in range(0, steps, STAGE_STEPS):
        draws = min(STAGE_STEPS, steps - first) - 1 - (steps - first >= STAGE_STEPS)
        proposals = mixture.draw(draws * count, rng)
        new_fits, new_targets = evaluate(proposals)
        densities = mixture.log_density(np.concatenate([proposals, points]))
        log_ratio, new_log_ratio = targets - densities[-count:], new_targets - densities[:-count]
        for draw in range(draws):
            rows = slice(draw * count, (draw + 1) * count)
            gain = new_log_ratio[rows] - log_ratio
            moved = accept(first + draw, gain, proposals[rows], new_fits[rows], new_targets[rows])
            log_ratio[moved] = new_log_ratio[rows][moved]
        for step in range(first + draws, min(first + STAGE_STEPS, steps)):
            one, other = known[rng.integers(len(known), size=(2, count))]
            proposal = points + 10 ** rng.uniform(-1.3, 0, (count, 1)) * (one - other)
            jump_fits, jump_targets = evaluate(proposal)
            accept(step, jump_targets - targets, proposal, jump_fits, jump_targets)
    return paths, Particles(points, fits)
