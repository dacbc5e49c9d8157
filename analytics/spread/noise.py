"""How counts scatter about their expected values.

`scatter` is the standard deviation of Gaussian errors. For negative binomial counts it is 1/√φ, so that
their variance is μ + (scatter·μ)².
"""

import math

import numpy as np

from analytics.arrays import Floats
from analytics.compiling import kernel

LEAST_SCATTER = 1e-4
LEAST_MEAN = 1e-9


def log_likelihoods(counts: Floats, means: Floats, scatter: Floats, gaussian: bool) -> Floats:
    """Return the log likelihood of each row of `means`, up to a term that depends on the counts alone."""
    if gaussian:
        seen = ~np.isnan(counts)
        squares = np.square(means[:, seen] - counts[seen]).sum(axis=1)
        totals = -squares / (2 * scatter**2) - seen.sum() * np.log(scatter)
    else:
        totals = _negative_binomial(counts, means, np.maximum(scatter, LEAST_SCATTER) ** -2)
    return np.where(np.isnan(totals), -np.inf, totals)


@kernel(error_model="numpy")
def _negative_binomial(counts: Floats, means: Floats, shapes: Floats) -> Floats:
    totals = np.empty(len(shapes))
    for row, shape in enumerate(shapes):
        total, constant = 0.0, shape * math.log(shape) - math.lgamma(shape)
        for step, count in enumerate(counts):
            if count >= 0:
                mean, both = abs(means[row, step]) + LEAST_MEAN, count + shape
                total += constant + count * math.log(mean) - both * math.log(mean + shape)
                if both < 8:
                    total += math.lgamma(both)
                else:
                    # Stirling's series is good to 1e-7 here, at a third of the cost.
                    tail = (1 - 1 / (30 * both * both)) / (12 * both)
                    total += (both - 0.5) * math.log(both) - both + 0.9189385332046727 + tail
        totals[row] = total
    return totals


def replicate(means: Floats, scatter: Floats, gaussian: bool, rng: np.random.Generator) -> Floats:
    """Draw a series of counts about each row of `means`."""
    if gaussian:
        return rng.normal(means, scatter[:, None])
    shape = np.maximum(scatter, LEAST_SCATTER)[:, None] ** -2
    rates = rng.gamma(shape, (np.abs(means) + LEAST_MEAN) / shape)
    return rng.poisson(np.minimum(rates, 1e18)).astype(float)
