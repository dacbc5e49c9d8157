"""Breaks in how often something is mentioned, as a share of all that is said."""

import numpy as np

from analytics.arrays import Floats
from analytics.change.rhythm import Clock, rhythm
from analytics.change.search import Break, Strengths, confirmed, log_threshold, running, search

SMALLEST_RATIO = 1.5
"""A rate that changes by less than this is no break, however certain the change."""
LEAST_OVERDISPERSION = 0.01
"""The least κ in a count's variance, μ + κμ²."""


def frequency_breaks(counts: Floats, totals: Floats, clock: Clock | None = None) -> list[Break]:
    """Find breaks in counts / totals, by a Poisson likelihood ratio that allows for overdispersion.

    Both have a row for each slot, and two columns: without copies, and with them.
    """
    if len(counts) < 2 or not counts.any():
        return []
    views = [_strengths(own, total, clock) for own, total in zip(counts.T, totals.T, strict=True)]
    return search(confirmed(views[0], views[1], totals[:, 1] + 1), len(counts))


def _strengths(counts: Floats, totals: Floats, clock: Clock | None) -> Strengths:
    expected = totals * counts.sum() / totals.sum() + 1e-12
    levels = np.log((counts + 1) / (expected + 1))
    if (daily := rhythm(levels[:, None], expected / (expected + 1), clock)) is not None:
        expected = expected * np.exp(daily[:, 0])
    kappa = max(LEAST_OVERDISPERSION, _overdispersion(counts, expected))
    seen, due, due_squared = running(counts), running(expected), running(expected**2)
    threshold = 2 * log_threshold(len(counts))

    def strengths(start: int, stop: int) -> Floats:
        splits = np.arange(start + 1, stop)
        sides = np.stack([seen[splits] - seen[start], seen[stop] - seen[splits]])
        exposure = np.stack([due[splits] - due[start], due[stop] - due[splits]]) + 1e-12
        rates, pooled = sides / exposure, max(seen[stop] - seen[start], 1e-12) / exposure.sum(axis=0)
        deviance = 2 * (sides * np.log(np.maximum(rates / pooled, 1e-300))).sum(axis=0)
        dispersion = 1 + kappa * pooled * (due_squared[stop] - due_squared[start]) / exposure.sum(axis=0)
        return deviance / (dispersion * threshold) * (rates.max(axis=0) >= SMALLEST_RATIO * rates.min(axis=0))

    return strengths


def _overdispersion(counts: Floats, expected: Floats) -> float:
    """Return the κ for which a variance of μ + κμ² fits how much neighbouring slots differ."""
    pairs = counts[1:] + counts[:-1]
    share = expected[1:] / (expected[1:] + expected[:-1])
    nonzero = pairs > 0
    variance = (pairs * share * (1 - share))[nonzero]
    squares = (counts[1:] - pairs * share)[nonzero] ** 2 / variance
    # Capping the squares keeps the breaks themselves from passing for noise.
    candidates = np.array([0, *np.geomspace(0.01, 10, 30)])
    fits = np.minimum(squares / (1 + 2 * candidates[:, None] * variance), 5).mean(axis=1)
    return float(candidates[np.argmax(fits <= max(0.9, fits[-1]))])
