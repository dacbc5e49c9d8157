"""What a fitted epidemic says of the steps to come, and the plain forecasts that it has to beat."""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats
from analytics.spread.fit import Posterior
from analytics.spread.noise import replicate
from analytics.spread.smoothing import bridged, smooth

LEVELS = (0.5, 0.025, 0.975)
"""A band is three rows: the median, and the ends of the central 95%."""
FURTHEST = 6
"""A forecast reaches at most this many times as far as the counts that it was fitted to."""
OVER = 0.03
"""An epidemic is over when it has fallen to this share of its peak."""
LEAST_Z = 1.5
"""Residuals count as autocorrelated from this many standard errors."""


@dataclass(frozen=True)
class Score:
    error: float
    """The absolute errors of the median, as a share of the counts."""
    coverage: float
    """The share of counts inside the 95% band."""


def band(runs: Floats) -> Floats:
    return np.quantile(runs, LEVELS, axis=0)


def horizon(posterior: Posterior) -> int:
    """Count the steps from the start until nine in ten epidemics are over."""
    fitted = len(posterior.model.counts)
    curves = posterior.model.curves(posterior.runs[:200], (1 + FURTHEST) * fitted)
    alive = (curves > OVER * curves.max(axis=1, keepdims=True)).mean(axis=0) > 0.1
    return max(int(np.flatnonzero(alive).max(initial=0)) + 1, fitted)


def predict(posterior: Posterior, steps: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return runs × steps of expected counts, and of counts with their noise."""
    model, runs = posterior.model, posterior.runs
    means = model.means(runs, steps)
    drifting = means * _drift(model.counts, means, rng)
    return means, replicate(drifting, model.scatter(runs), model.assumptions.gaussian, rng)


def _drift(counts: Floats, means: Floats, rng: np.random.Generator) -> Floats:
    """Return the factors by which later counts may leave the curves.

    If the log residuals r have a lag-1 autocorrelation ρ, their logs are a random walk from ρ·r_last, with a
    step variance of ρ × that of the smoothed r. Otherwise all the factors are 1.
    """
    fitted, factors = len(counts), np.ones_like(means)
    residuals = _logs(counts) - _logs(np.median(means[:, :fitted], axis=0))
    correlation = residuals[1:] @ residuals[:-1] / (residuals @ residuals + 1e-12)
    if correlation > LEAST_Z / np.sqrt(fitted):
        sigma = np.sqrt(correlation * np.mean(np.diff(smooth(residuals, 1)) ** 2))
        walks = rng.normal(0, sigma, factors[:, fitted:].shape).cumsum(axis=1)
        factors[:, fitted:] = np.exp(np.clip(correlation * residuals[-1] + walks, -3, 3))
    return factors


def peaks(curves: Floats) -> Floats:
    """Return the step of each row's top. A parabola places it between steps."""
    rows, top = np.arange(len(curves)), curves.argmax(axis=1)
    last = curves.shape[1] - 1
    before, at, after = (curves[rows, np.clip(top + shift, 0, last)] for shift in (-1, 0, 1))
    shift = (after - before) / (2 * np.maximum(2 * at - before - after, 1e-300))
    return np.clip(top + shift, 0, last)


def last_value(counts: Floats, ahead: int) -> Floats:
    """Forecast no change, with the band of a random walk in log(1 + count)."""
    logs = _logs(counts)
    sigma = np.sqrt(np.mean(np.diff(logs) ** 2)) if len(logs) > 1 else 1.0
    return _log_band(np.full(ahead, logs[-1]), sigma * np.sqrt(np.arange(1, ahead + 1)))


def exponential_decay(counts: Floats, ahead: int) -> Floats:
    """Forecast a line through log(1 + count) since the highest count, with its prediction band.

    The line levels off at the background. Until there are three counts to draw it through, it falls from
    the last count as quickly as the counts rose.
    """
    logs = _logs(counts)
    level = smooth(logs, 1)
    top, floor = int(level.argmax()), np.quantile(level, 0.1)
    tail, future = logs[top:], np.arange(1, ahead + 1)
    if len(tail) < 3:
        rise = top - np.flatnonzero(level[: top + 1] <= floor + 0.1 * (level[top] - floor)).max(initial=0)
        line = logs[-1] - (level[top] - floor) / max(rise, 1) * future
        errors = (np.diff(logs).std() if len(logs) > 1 else 1.0) * np.sqrt(future)
    else:
        times = np.arange(len(tail)) - (len(tail) - 1) / 2
        slope, future = min(float(times @ tail / (times @ times)), 0.0), future + times[-1]
        variance = np.square(tail - tail.mean() - slope * times).sum() / (len(tail) - 2)
        line = tail.mean() + slope * future
        errors = np.sqrt(variance * (1 + 1 / len(tail) + future**2 / (times @ times)))
    return _log_band(np.maximum(line, floor), errors)


def score(forecast: Floats, counts: Floats) -> Score:
    seen = np.isfinite(counts)
    (median, low, high), counts = forecast[:, seen], counts[seen]
    inside = (low - 1e-9 <= counts) & (counts <= high + 1e-9)
    return Score(float(np.abs(median - counts).sum() / max(np.abs(counts).sum(), 1)), float(inside.mean()))


def _logs(counts: Floats) -> Floats:
    return np.log1p(bridged(counts).clip(0))


def _log_band(line: Floats, errors: Floats) -> Floats:
    return np.expm1(np.clip(line + np.array([[0], [-1.96], [1.96]]) * errors, 0, 50))
