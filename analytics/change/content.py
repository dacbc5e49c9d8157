"""Breaks in what is said: changes in the shares of words, whatever the amount of text.

A split is measured by the chi-squared distance between the mean shares on its two sides, over what noise
alone would give. Noise is read from how much neighbouring slots differ, so it takes in all that makes texts
depend on one another: shared topics, near copies, and the drift that every real stream has.
"""

import numpy as np

from analytics.change.rhythm import Clock, rhythm
from analytics.change.search import Break, Floats, Strengths, confirmed, running, search, surprise

FEWEST_SLOTS = 4
FEWEST_TEXTS = 20
"""On each side of a break. Fewer may be one headline in several wordings."""
RARE = 0.01
"""Words with a smaller share than this weigh no more than those with it, which keeps chance tails short."""
LONE_SLOT = 1.25
"""A slot unlike both its neighbours is noise up to this many times the usual, and beyond that an event."""
FULL_SLOT = 300
"""A slot of fewer words is noise however odd it is."""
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
    points, spent = (counts / sizes[:, None] - usual) / np.sqrt(usual + RARE), 1.0
    if clock and (daily := rhythm(points, sizes, clock)) is not None:
        # The rhythm has taken in some of the noise, which therefore looks smaller than it is.
        points, spent = points - daily, clock.cycles / (clock.cycles - 1)
    steps = np.diff(points, axis=0)
    expected = _expected_noise((steps**2).sum(axis=1), sizes)
    # ⟨xₜ − xₜ₋₁, xₜ − xₜ₊₁⟩ estimates a slot's own noise, and a lasting change beside it does not bias that.
    own = np.concatenate(
        [
            [steps[0] @ (steps[0] + steps[1])],
            -(steps[:-1] * steps[1:]).sum(axis=1),
            [steps[-1] @ (steps[-1] + steps[-2])],
        ]
    )
    noise = own.clip(expected, np.where(sizes < FULL_SLOT, np.inf, LONE_SLOT * expected))
    weights = 1 / expected
    sums, mass, spread = running(points * weights[:, None]), running(weights), running(noise * weights**2)
    threshold = spent * _threshold(steps)

    def ratios(start: int | np.ndarray, split: np.ndarray, stop: int | np.ndarray) -> Floats:
        before, after = mass[split] - mass[start], mass[stop] - mass[split]
        shift = (sums[stop] - sums[split]) / after[:, None] - (sums[split] - sums[start]) / before[:, None]
        chance = (spread[split] - spread[start]) / before**2 + (spread[stop] - spread[split]) / after**2
        return np.einsum("ij,ij->i", shift, shift) / chance

    # Longer stretches of a drifting stream differ more than neighbouring slots predict. A break must stand
    # out among the quieter stretches of its own length.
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
    """Bound the ratio of distance to noise by Laurent and Massart's tail of a chi-squared mean.

    Its degrees of freedom show in the angles between steps that share no slot. The last factor allows for
    noise that is read from few slots.
    """
    sample = steps[:: -(-len(steps) // NOISE_SAMPLE)]
    directions = sample / (np.linalg.norm(sample, axis=1, keepdims=True) + 1e-300)
    angles = (directions @ directions.T)[np.triu_indices(len(sample), 2)]
    rarity = surprise(len(steps) + 1) * max((angles**2).mean(), 1 / steps.shape[1])
    return float((1 + 2 * np.sqrt(rarity) + 2 * rarity) * (1 + 1 / len(steps)))
