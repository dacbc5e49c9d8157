"""Breaks in what is said: changes in the shares of words, whatever the amount of text.

A split is measured by the chi-squared distance between the mean shares on its two sides, over what noise
alone would give. Noise is estimated from how much neighbouring slots differ, so it includes all that makes
texts depend on one another: shared topics, near copies, and the drift that every real stream has.
"""

import numpy as np

from analytics.arrays import Floats
from analytics.change.rhythm import Clock, rhythm
from analytics.change.search import Break, Strengths, confirmed, log_threshold, running, search

FEWEST_SLOTS = 4
FEWEST_TEXTS = 20
"""On each side of a break. Fewer may be one headline in several wordings."""
SMOOTHING = 0.01
"""A word of overall share p is scaled by 1/√(p + this), so that rare words do not give noise a heavy tail."""
NOISE_SAMPLE = 400


def content_breaks(
    counts: Floats, with_copies: Floats, texts: Floats, clock: Clock | None = None
) -> list[Break]:
    """Find breaks in slots × words counts of distinct texts. Empty slots are passed over.

    `texts` has each slot's amount of text in two columns, without copies and with them.
    """
    filled = counts.sum(axis=1) > 0
    if filled.sum() < FEWEST_SLOTS:
        return []
    clock, places = clock and clock[filled], np.flatnonzero(filled)
    views = [_strengths(view[filled][:, counts.any(axis=0)], clock) for view in (counts, with_copies)]
    both, seen = confirmed(views[0], views[1], texts[filled, 1] + 1), running(texts[filled, 0])

    def strengths(start: int, stop: int) -> Floats:
        before = seen[start + 1 : stop] - seen[start]
        return both(start, stop) * (np.minimum(before, seen[stop] - seen[start] - before) >= FEWEST_TEXTS)

    found = search(strengths, len(places))
    return [Break(int(places[one.place]), one.strength) for one in found]


def _strengths(counts: Floats, clock: Clock | None) -> Strengths:
    sizes = counts.sum(axis=1)
    usual = counts.sum(axis=0) / sizes.sum()
    points, inflation = (counts / sizes[:, None] - usual) / np.sqrt(usual + SMOOTHING), 1.0
    if clock and (daily := rhythm(points, sizes, clock)) is not None:
        # Fitting the rhythm absorbs 1/cycles of the noise.
        points, inflation = points - daily, clock.cycles / (clock.cycles - 1)
    steps = np.diff(points, axis=0)
    weights = 1 / _expected_noise((steps**2).sum(axis=1), sizes)
    sums, mass = running(points * weights[:, None]), running(weights)
    threshold = inflation * _threshold(steps)

    def ratios(start: int | np.ndarray, split: np.ndarray, stop: int | np.ndarray) -> Floats:
        before, after = mass[split] - mass[start], mass[stop] - mass[split]
        shift = (sums[stop] - sums[split]) / after[:, None] - (sums[split] - sums[start]) / before[:, None]
        return np.einsum("ij,ij->i", shift, shift) / (1 / before + 1 / after)

    # Longer stretches of a drifting stream differ more than neighbouring slots predict. So the threshold
    # is scaled by the lowest decile of the ratios of stretches of the same length.
    reaches = 2 ** np.arange(max(1, int(np.log2(len(points) / 6)) + 1))
    drift = [1.0]
    for reach in reaches[1:]:
        splits = np.arange(reach, len(points) - reach + 1, reach // 2)
        drift.append(max(drift[-1], np.quantile(ratios(splits - reach, splits, splits + reach), 0.1)))

    def strengths(start: int, stop: int) -> Floats:
        splits = np.arange(start + 1, stop)
        reach = 2 * (splits - start) * (stop - splits) / (stop - start)
        return ratios(start, splits, stop) / (threshold * np.interp(reach.max(), reaches, drift))

    return strengths


def _expected_noise(jumps: Floats, sizes: Floats) -> Floats:
    """Fit each slot's squared error as a/size + b, from the squared distances between neighbours."""
    jumps = jumps + 1e-3 * jumps.mean() + 1e-12
    shapes = 1 / sizes + np.array([0, *np.geomspace(0.03, 30, 7)])[:, None] / np.median(sizes)
    levels = np.log(jumps / (shapes[:, 1:] + shapes[:, :-1]))
    middles = np.median(levels, axis=1)
    best = np.abs(levels - middles[:, None]).mean(axis=1).argmin()
    return shapes[best] * np.exp(middles[best])


def _threshold(steps: Floats) -> float:
    """Return Laurent and Massart's bound on a χ² mean, (1 + 2√(x/d) + 2x/d)(1 + 1/steps), x = −ln p.

    1/d is the mean squared cosine between steps that share no slot. The last factor allows for noise that is
    estimated from few slots.
    """
    sample = steps[:: -(-len(steps) // NOISE_SAMPLE)]
    directions = sample / (np.linalg.norm(sample, axis=1, keepdims=True) + 1e-300)
    cosines = (directions @ directions.T)[np.triu_indices(len(sample), 2)]
    x_over_d = log_threshold(len(steps) + 1) * max((cosines**2).mean(), 1 / steps.shape[1])
    return float((1 + 2 * np.sqrt(x_over_d) + 2 * x_over_d) * (1 + 1 / len(steps)))
