"""The main burst of one series: where it is, and whether there is a second peak."""

from dataclasses import dataclass, replace

import numpy as np

from analytics.arrays import Floats
from analytics.spread.smoothing import bridged, smooth

FINEST = 5_000
"""A burst lasts at least this fraction of its series, so that one batch of posts is not taken for it."""
TALL = 1 / 3
"""The exponent of width for a series. It is low, or a slow trend would outweigh the bursts on it."""
BROAD = 0.6
"""The exponent for tweets. It is higher, or a few minutes of retweets would outweigh the story of the day."""
SHORT = 150
"""A series of no more steps than this is fitted whole, unless it has another burst."""
FOOT = 0.05
"""A burst ends at this share of its height."""
VALLEY = 0.35
"""It also ends at a dip below this share, if a second peak follows."""
REBOUND = 0.25
"""A second peak rises from its valley by this share of the first one's height."""
LEAST_Z = 5.0
"""A rise of this many standard errors is not noise."""


@dataclass(frozen=True)
class Stretch:
    """The steps from `start` up to `stop`: a burst, with some background on both sides."""

    start: int
    stop: int
    peak: int
    width: int
    """About how many steps the burst stays above half of its height."""


def main_burst(counts: Floats, breadth: float = TALL) -> Stretch:
    """Find the burst with the greatest height × width^breadth."""
    counts = bridged(counts)
    first, width = _strongest(counts, breadth)
    level = smooth(smooth(counts, width // 6), width // 6)
    peak = first + int(level[first : first + width].argmax())
    floor = np.quantile(level[max(peak - 5 * width, 0) : peak + 5 * width + 1], 0.15)
    height = (level - floor) / max(level[peak] - floor, 1e-9)
    sides = height[peak::-1], height[peak:]
    feet = [int(np.append(side <= FOOT, True).argmax()) for side in sides]
    margin = len(counts) if len(counts) <= SHORT else max(sum(feet) // 3, width, 4)
    before, after = (_until_valley(side[: foot + margin]) for side, foot in zip(sides, feet, strict=True))
    start, stop = peak - before + 1, peak + after
    burst = Stretch(start, stop, peak, max(int((height[start:stop] >= 0.5).sum()), 1))
    if len(counts) <= SHORT and second_peak(counts, burst) is None:
        return replace(burst, start=0, stop=len(counts))
    return burst


def _strongest(counts: Floats, breadth: float) -> tuple[int, int]:
    """Return the start and width of the steps that stand highest above their flanks."""
    steps = len(counts)
    totals = np.cumulative_sum(counts, include_initial=True)
    best = (-np.inf, 0, 1)
    widths = np.geomspace(max(steps // FINEST, 1), max(steps // 2, 1), 25).astype(int)
    for width in np.unique(widths).tolist():
        first = np.arange(0, steps - width + 1, max(width // 8, 1))
        first = np.append(first, steps - width)
        left, right = np.maximum(first - 2 * width, 0), np.minimum(first + 3 * width, steps)
        inside = totals[first + width] - totals[first]
        flanks = (totals[right] - totals[left] - inside) / np.maximum(right - left - width, 1)
        strength = ((inside - 2 * np.sqrt(np.abs(inside) + 1)) / width - flanks) * width**breadth
        best = max(best, (strength.max(), int(first[strength.argmax()]), width))
    return best[1:]


def _until_valley(side: Floats) -> int:
    """Count the steps away from a peak up to the low point before another one, or all if there is none."""
    lowest = np.minimum.accumulate(side)
    rebounds = np.flatnonzero((lowest < VALLEY) & (side - np.maximum(lowest, 0) > REBOUND))
    return int(side[: rebounds[0]].argmin()) + 1 if len(rebounds) else len(side)


def second_peak(counts: Floats, burst: Stretch) -> int | None:
    """Return the step of another peak that is too high and too clear to ignore.

    Away from the burst it has to be about as broad, too, since a brief spike there does not touch the fit.
    """
    views = [(0, len(counts), burst.width // 3)]
    views += [(burst.start, burst.stop, burst.width // parts) for parts in (6, 10, 20)]
    for start, stop, reach in views:
        level, scores = _levels(counts[start:stop], reach)
        top = int(level.argmax())
        height = level[top] - np.quantile(level, 0.15)
        rise = np.where(_above_valley(scores, top) >= LEAST_Z, _above_valley(level, top), 0)
        if rise.max() > REBOUND * height:
            return start + max(int(rise.argmax()), top, key=lambda step: abs(start + step - burst.peak))
    return None


def _above_valley(level: Floats, top: int) -> Floats:
    """Return how far each step is above the lowest one between it and `top`, or above the usual level."""
    valleys = np.append(np.minimum.accumulate(level[top::-1])[:0:-1], np.minimum.accumulate(level[top:]))
    return level - np.maximum(valleys, np.quantile(level, 0.25))


def _levels(counts: Floats, reach: int) -> tuple[Floats, Floats]:
    """Return moving means μ, and (2/s)·asinh(s√μ)·√window, whose standard error is 1 for a `_scatter` s."""
    level = smooth(counts, reach)
    size = _scatter(counts)
    shifted = np.maximum(level - min(level.min(), 0), 0) + 0.375 / (2 * reach + 1)
    return level, 2 / size * np.arcsinh(size * np.sqrt(shifted)) * np.sqrt(2 * reach + 1)


def _scatter(counts: Floats) -> float:
    """Estimate s in a variance of μ + (s·μ)², as the least s that scales second differences to unit noise."""
    seen = counts[~np.isnan(counts)]
    seen = seen - min(seen.min(initial=0), 0)
    level = smooth(seen, 1)[1:-1]
    busy = level >= min(3, level.max(initial=0))
    if busy.sum() < 3:
        return 0.3
    sizes = np.geomspace(0.01, 3, 60)[:, None]
    stabilised = 2 / sizes * np.arcsinh(sizes * np.sqrt(seen + 0.375))
    # The sharpest bends are the burst's own. The smallest 85% of |x| average 0.6 for a standard normal x,
    # and a second difference has variance 6.
    bends = np.sort(np.abs(np.diff(stabilised, 2)[:, busy]), axis=1)
    noise = bends[:, : round(0.85 * busy.sum())].mean(axis=1) / (0.6 * np.sqrt(6))
    return float(sizes[np.append(noise[:-1] <= 1, True).argmax(), 0])
