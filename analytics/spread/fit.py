"""Fitting an epidemic to one burst."""

from dataclasses import dataclass, replace

import numpy as np

from analytics.arrays import Floats
from analytics.spread.models import Assumptions, Epidemic, Model, PaperEpidemic
from analytics.spread.sampler import Chains, Effort, Particles, anneal, sample

LEAST_GAIN = 3.0
"""Counts are read as prevalence, unasked, if that gains this much log likelihood."""
RUNS = 2_000
PAPER_RUNS = 500
PAPER_EFFORT = Effort(chains=4, steps=10_000, doublings=0)


@dataclass(frozen=True)
class Posterior:
    model: Epidemic
    chains: Chains
    score: float
    """−AIC/2."""
    runs: Floats
    """The points from which curves are drawn."""


def fit_epidemic(counts: Floats, assumptions: Assumptions, rng: np.random.Generator) -> Posterior:
    """Fit SIR with priors scaled to the counts."""
    model = Epidemic(counts, replace(assumptions, prevalence=bool(assumptions.prevalence)))
    particles = annealed(model, rng)
    if assumptions.prevalence is None:
        other = Epidemic(counts, replace(assumptions, prevalence=True))
        if (other_particles := annealed(other, rng)).score > particles.score + LEAST_GAIN:
            model, particles = other, other_particles
    return posterior(model, particles, Effort(), RUNS, rng)


def fit_as_paper(
    counts: Floats, assumptions: Assumptions, step: float, rng: np.random.Generator
) -> Posterior:
    """Fit SIR with the paper's priors and effort. `step` is a step's length in the priors' unit of time."""
    model = PaperEpidemic(counts, assumptions, step)
    return posterior(model, annealed(model, rng), PAPER_EFFORT, PAPER_RUNS, rng)


def annealed(model: Model, rng: np.random.Generator) -> Particles:
    return anneal(model.log_likelihood, model.dimensions, rng)


def posterior(
    model: Epidemic, particles: Particles, effort: Effort, runs: int, rng: np.random.Generator
) -> Posterior:
    chains = sample(model.log_likelihood, particles, effort, rng)
    points = chains.thinned(runs, rng)
    return Posterior(model, chains, Particles(points, model.log_likelihood(points)).score, points)
