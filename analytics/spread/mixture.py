"""A mixture of Student distributions, fitted to points, from which the sampler proposes new ones."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats

DEGREES_OF_FREEDOM = 6
ITERATIONS = 12


@dataclass(frozen=True)
class Mixture:
    weights: Floats
    centres: Floats
    roots: Floats
    """The Cholesky factor of each component's covariance."""

    @classmethod
    def fit(cls, points: Floats, components: int) -> Mixture:
        """Fit by EM, from slices along the longest axis, which is where a posterior bends."""
        count, dimensions = points.shape
        overall = np.cov(points.T) + 1e-14 * np.eye(dimensions)
        along = points @ np.linalg.eigh(overall)[1][:, -1]
        shares = np.eye(components)[:, along.argsort().argsort() * components // count]
        for _ in range(ITERATIONS if components > 1 else 1):
            sizes = shares.sum(axis=1) + 1e-9
            centres = shares @ points / sizes[:, None]
            offsets = points - centres[:, None]
            # A little of the overall covariance keeps a component with few points from collapsing.
            scatters = (offsets * shares[..., None]).mT @ offsets + overall
            mixture = cls(
                sizes / sizes.sum(), centres, np.linalg.cholesky(scatters / (sizes + 1)[:, None, None])
            )
            densities = mixture._log_densities(points)
            shares = np.exp(densities - densities.max(axis=0))
            shares /= shares.sum(axis=0)
        return mixture

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        component = rng.choice(len(self.weights), count, p=self.weights)
        normal = rng.standard_normal((count, self.centres.shape[1]))
        stretch = np.sqrt(DEGREES_OF_FREEDOM / rng.chisquare(DEGREES_OF_FREEDOM, (count, 1)))
        return self.centres[component] + stretch * np.einsum("nij,nj->ni", self.roots[component], normal)

    def log_density(self, points: Floats) -> Floats:
        """Up to a constant."""
        densities = self._log_densities(points)
        top = densities.max(axis=0)
        return top + np.log(np.exp(densities - top).sum(axis=0))

    def _log_densities(self, points: Floats) -> Floats:
        whitened = (points - self.centres[:, None]) @ np.linalg.inv(self.roots).mT
        distances = np.einsum("kni,kni->kn", whitened, whitened)
        heights = np.log(self.weights) - np.log(self.roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return heights[:, None] - (DEGREES_OF_FREEDOM + points.shape[1]) / 2 * np.log1p(
            distances / DEGREES_OF_FREEDOM
        )
