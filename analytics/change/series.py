"""Breaks in any series of numbers: the best description of it as a few levels and straight lines.

Optimal partitioning gives one description for each of a range of penalties. The one chosen minimises

    log(unexplained share of variance + FLOOR) + (breaks + SLOPE × sloping segments) × price,

where the price is the penalty of BIC, 3·log(n)/n, raised for autocorrelated residuals, which hold less evidence.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analytics.arrays import Floats, Integers
from analytics.change.rhythm import Clock, rhythm
from analytics.change.search import Break, running
from analytics.spread.smoothing import bridged

SLOPE = 0.5
FLOOR = 0.02
"""Added to the unexplained share of variance, so that a change too small to show in a plot gains little."""
MOST_PRICE = 0.2
"""Autocorrelation raises the price to this at most, or by half. A smooth series could else have no breaks."""
SHORTEST = 3
SPIKE = 5.0
"""One or two points this many deviations from their neighbours are a spike, and no segment."""
PENALTIES = np.geomspace(0.002, 1, 28)
GRID = 1_000
"""A longer series is cut at this many places first, and each break is then moved to its best point."""


@dataclass(frozen=True)
class Segmented:
    breaks: list[Break]
    """A break's strength is what it explains over its price."""
    fitted: Floats


def series_breaks(values: Floats, clock: Clock | None = None) -> Segmented:
    """Segment points × columns, where NaN is a missing value."""
    known = np.isfinite(values).sum(axis=1) > 0
    places = np.flatnonzero(known)
    filled = np.column_stack([bridged(column) for column in values[known].T])
    if len(filled) < 2 * SHORTEST or not np.ptp(filled, axis=0).any():
        return Segmented([], np.broadcast_to(filled.mean(axis=0), values.shape))
    filled = _without_spikes(filled)
    if (daily := rhythm(filled, np.ones(len(filled)), clock and clock[known])) is not None:
        filled = filled - daily
    varies = filled.std(axis=0) > 1e-12 * np.nanmax(np.abs(values), axis=0)
    centre, scale = filled.mean(axis=0), np.where(varies, filled.std(axis=0), np.inf)
    scale = scale * np.sqrt(max(1, varies.sum()) * len(filled))
    lines = _Lines((filled - centre) / scale, places / len(values))
    _, price, edges, penalty = min(lines.score(*each) for each in lines.partitions())
    fitted = lines.fit(edges, penalty)[0]
    left = ((lines.values - fitted) ** 2).sum() + FLOOR
    breaks = []
    for start, split, stop in zip(edges, edges[1:], edges[2:], strict=False):
        joined, *apart = lines.cost(np.array([start, start, split]), np.array([stop, split, stop]), penalty)
        breaks.append(Break(int(places[split]), float(np.log1p((joined - sum(apart)) / left) / price)))
    whole = np.full(values.shape, np.nan)
    whole[known] = fitted * np.where(varies, scale, 0) + centre
    return Segmented(breaks, whole)


def _without_spikes(values: Floats) -> Floats:
    around = np.median(sliding_window_view(np.pad(values, ((2, 2), (0, 0)), "reflect"), 5, axis=0), axis=2)
    deviation = np.abs(np.diff(values, axis=0)).mean(axis=0) / 1.128
    return np.where(np.abs(values - around) > SPIKE * deviation, around, values)


class _Lines:
    """The squared errors of fitting any stretch of a series whose own squared error is 1."""

    def __init__(self, values: Floats, times: Floats) -> None:
        self.values, self.times, self.length = values, times, len(values)
        self._y, self._ty = running(values), running(values * times[:, None])
        self._yy, self._t, self._tt = running((values**2).sum(axis=1)), running(times), running(times**2)

    def errors(self, start: Integers, stop: Integers) -> tuple[Floats, Floats]:
        """Return the errors of a level and of a line."""
        size = np.maximum(stop - start, 1)
        y, t = self._y[stop] - self._y[start], self._t[stop] - self._t[start]
        level = self._yy[stop] - self._yy[start] - (y**2).sum(axis=1) / size
        level = np.where(size < SHORTEST, np.inf, level)
        covariance = ((self._ty[stop] - self._ty[start] - y * (t / size)[:, None]) ** 2).sum(axis=1)
        return level, level - covariance / np.maximum(self._tt[stop] - self._tt[start] - t**2 / size, 1e-12)

    def cost(self, start: Integers, stop: Integers, penalty: float | Floats) -> Floats:
        level, line = self.errors(start, stop)
        return np.minimum(level, line + SLOPE * penalty)

    def partitions(self) -> list[tuple[list[int], float]]:
        """Return the best edges for each penalty, found for all of them at once."""
        grid = np.linspace(0, self.length, min(self.length, GRID) + 1).round().astype(np.int64)
        best = np.zeros((len(PENALTIES), len(grid)))
        previous = np.zeros(best.shape, np.int64)
        for at in range(1, len(grid)):
            totals = best[:, :at] + self.cost(grid[:at], grid[at : at + 1], PENALTIES[:, None])
            previous[:, at], best[:, at] = totals.argmin(axis=1), totals.min(axis=1) + PENALTIES
        found = []
        for links, penalty in zip(previous, PENALTIES.tolist(), strict=True):
            path = [len(grid) - 1]
            while path[-1]:
                path.append(links[path[-1]])
            found.append((self._refined(grid[path[::-1]].tolist(), penalty), penalty))
        return found

    def _refined(self, edges: list[int], penalty: float) -> list[int]:
        for at in range(1, len(edges) - 1) if self.length > GRID else ():
            start, stop = np.array(edges[at - 1 : at]), np.array(edges[at + 1 : at + 2])
            splits = np.arange(start[0] + 1, stop[0])
            edges[at] = int(
                splits[(self.cost(start, splits, penalty) + self.cost(splits, stop, penalty)).argmin()]
            )
        return edges

    def fit(self, edges: list[int], penalty: float) -> tuple[Floats, int]:
        """Return the fitted values, and how many segments slope."""
        level, line = self.errors(np.array(edges[:-1]), np.array(edges[1:]))
        slopes = line + SLOPE * penalty < level
        pieces = []
        for (start, stop), sloping in zip(pairwise(edges), slopes, strict=True):
            values, times = self.values[start:stop], self.times[start:stop] - self.times[start:stop].mean()
            pieces.append(values.mean(axis=0) + sloping * np.outer(times, times @ values / (times @ times)))
        return np.vstack(pieces), int(slopes.sum())

    def score(self, edges: list[int], penalty: float) -> tuple[float, float, list[int], float]:
        """Return a description's score and the price of a break in it, followed by the description."""
        fitted, slopes = self.fit(edges, penalty)
        residuals = self.values - fitted
        left = (residuals**2).sum()
        rho = np.clip((residuals[1:] * residuals[:-1]).sum() / (left + 1e-12), 0, 0.999)
        terms = len(edges) - 2 + SLOPE * slopes
        # As in AICc, terms cost more once they use up most of a short series.
        price = 3 * np.log(self.length) / max(1, self.length - 2 * terms - 1)
        price = max(price, min(max(MOST_PRICE, 1.5 * price), price * (1 + rho) / (1 - rho)))
        return float(np.log(left + FLOOR) + terms * price), float(price), edges, penalty
