"""Reasons not to trust a fit."""

from enum import StrEnum

import numpy as np

from analytics.arrays import Floats
from analytics.spread.bursts import Stretch, second_peak
from analytics.spread.fit import Posterior, annealed
from analytics.spread.models import Model, Shock
from analytics.spread.noise import log_likelihoods
from analytics.spread.smoothing import smooth

LEAST_TOTAL = 50
LEAST_STEPS = 6
LEAST_GAIN = 6.0
"""The least gain in −AIC/2 of a burst over a constant."""
FALLEN = 0.85
"""The peak is past when nineteen in twenty posterior curves have fallen to this share of it."""
JUMP = 0.1
"""A curve that is still below this share of its peak just before it is a shock."""
MISS = 0.25
"""A curve fits poorly if it stays this share of its height away from the counts, beyond their noise."""


class Verdict(StrEnum):
    """In order of precedence."""

    TOO_FEW = "too few posts"
    NO_BURST = "no burst"
    SEVERAL_PEAKS = "several peaks"
    PEAK_NOT_SEEN = "peak not yet seen"
    SHOCK = "outside shock"
    NOT_CONVERGED = "not converged"
    POOR_FIT = "poor fit"
    OK = "ok"


def judge(
    posterior: Posterior, series: Floats, burst: Stretch, sudden: int, rng: np.random.Generator
) -> list[Verdict]:
    """Return all that is wrong with a fit, the most serious first, or just OK.

    `series` is the whole of which `burst` was fitted. A rise within `sudden` steps is a jump.
    """
    model, counts = posterior.model, posterior.model.counts
    if np.nansum(np.abs(counts)) < LEAST_TOTAL or np.isfinite(counts).sum() < LEAST_STEPS:
        return [Verdict.TOO_FEW]
    shock = annealed(Shock(counts, model.assumptions), rng).score
    explained = max(posterior.score, shock) - _flat_score(model)
    several = second_peak(series, burst) is not None
    if explained < LEAST_GAIN and not several:
        return [Verdict.NO_BURST]
    curves = model.curves(posterior.runs, len(counts))
    last = np.flatnonzero(np.isfinite(counts))[-1]
    rising = np.mean(curves[:, last] > FALLEN * curves.max(axis=1)) > 0.05
    typical = np.median(curves, axis=0)
    expected = np.median(curves + model.background(posterior.runs)[:, None], axis=0)
    # A jump counts as a shock even if a very fast epidemic fits it equally well.
    jumps = typical[max(int(typical.argmax()) - sudden, 0)] < JUMP * typical.max()
    faults = {
        Verdict.SEVERAL_PEAKS: several,
        Verdict.PEAK_NOT_SEEN: rising,
        Verdict.SHOCK: (shock > posterior.score or jumps) and not rising,
        Verdict.NOT_CONVERGED: not posterior.chains.converged,
        Verdict.POOR_FIT: _misses(counts, expected, burst.width),
    }
    return [fault for fault, found in faults.items() if found] or [Verdict.OK]


def _flat_score(model: Model) -> float:
    counts, gaussian = model.counts, model.assumptions.gaussian
    scatters = np.geomspace(0.005, 8, 80) * (np.nanstd(counts) + 1e-9 if gaussian else 1)
    means = np.full((len(scatters), len(counts)), np.nanmean(counts))
    return float(log_likelihoods(counts, means, scatters, gaussian).max()) - 2


def _misses(counts: Floats, curve: Floats, width: int) -> bool:
    """Whether smoothed residuals reach `MISS` of the height, and four standard errors of their noise."""
    seen = np.isfinite(counts)
    residuals, curve = (counts - curve)[seen], curve[seen]
    relative = residuals / (np.abs(curve) + 0.1 * np.abs(curve).max() + 1e-9)
    noise = np.sqrt(np.mean(np.diff(relative) ** 2) / 2)
    for reach in {max(width // 4, 1), max(width // 10, 1)}:
        large = np.abs(smooth(residuals, reach)) > MISS * np.ptp(smooth(counts, reach))
        clear = np.abs(smooth(relative, reach)) > 4 * noise / np.sqrt(2 * reach + 1)
        if (large & clear).any():
            return True
    return False
