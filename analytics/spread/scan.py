"""Bursts in many series at once, each measured as a share of all that is posted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Integers

LEAST_COUNT = 5


@dataclass(frozen=True)
class ScanSettings:
    peak_ratio: float = 3.0
    """A burst's peak is this many times its expected count."""
    raised_ratio: float = 1.5
    """Each of its slots is this many times its expected count."""
    deviations: float = 5.0
    """The peak also exceeds the usual share by this many median absolute deviations."""
    foot: float = 0.1
    """A burst starts and ends at this share of its peak."""
    gap: int = 2
    """It goes on through this many quiet slots."""
    margin: float = 4.0
    """Its score exceeds ln(the number of counts searched) by this much."""


DEFAULT = ScanSettings()


class Bursts(NamedTuple):
    """One burst at each index."""

    row: Integers
    start: Integers
    peak: Integers
    end: Integers
    """The last slot of the burst."""
    ratio: Floats
    """The peak as a multiple of what is expected there."""
    score: Floats
    """The Poisson log likelihood ratio of its counts against those expected."""


def scan(
    counts: Floats,
    totals: Floats,
    phases: Sequence[Integers],
    searched: int,
    settings: ScanSettings = DEFAULT,
) -> Bursts:
    """Find the bursts in series × slots, given each slot's total.

    Each of `phases` gives every slot its place in a rhythm, such as its hour of the day. What a series
    usually reaches at that place is expected of it. `searched` is the number of series in all.
    """
    shares = counts / totals
    usual = np.median(shares, axis=1, keepdims=True)
    deviation = np.median(np.abs(shares - usual), axis=1, keepdims=True)
    # Most words are absent from most slots, and their median says nothing.
    rare = np.maximum(counts.sum(axis=1, keepdims=True) / 10, 1) / totals.sum()
    # A steady count is no burst in the quiet hours, when it is a larger share.
    base = np.maximum(np.maximum(usual, rare), np.median(counts, axis=1, keepdims=True) / totals)
    for phase in phases:
        for place in np.unique(phase):
            if len(alike := np.flatnonzero(phase == place)) > 1:
                typical = np.sort(shares[:, alike], axis=1)[:, (len(alike) - 1) // 2, None]
                base[:, alike] = np.maximum(base[:, alike], typical)
    row, slot = np.nonzero((shares > settings.raised_ratio * base) & (counts > 0))
    count, ratio = counts[row, slot], shares[row, slot] / base[row, slot]
    excess = count - count / ratio
    candidate = (count >= LEAST_COUNT) & (ratio >= settings.peak_ratio)
    candidate &= excess >= settings.deviations * deviation[row, 0] * totals[slot]

    # A run of raised counts has one peak, its highest candidate. The burst is the part of the run around it.
    run = _runs(row, slot, settings.gap)
    by_height = np.flatnonzero(candidate)[np.lexsort((-excess[candidate], run[candidate]))]
    peaks = by_height[np.diff(run[by_height], prepend=-1) > 0]
    heights = np.full(len(run), np.inf)
    heights[run[peaks]] = excess[peaks]
    high = np.flatnonzero(excess >= settings.foot * heights[run])
    part = _runs(row[high], slot[high], settings.gap)
    own = part[np.searchsorted(high, peaks)]
    first, last = high[np.searchsorted(part, own)], high[np.searchsorted(part, own, side="right") - 1]
    evidence = np.cumulative_sum(count * np.log(ratio) - excess, include_initial=True)
    found = Bursts(
        row[peaks], slot[first], slot[peaks], slot[last], ratio[peaks], evidence[last + 1] - evidence[first]
    )
    strong = found.score >= np.log(max(searched, 1) * len(totals)) + settings.margin
    return Bursts._make(field[strong] for field in found)


def _runs(row: Integers, slot: Integers, gap: int) -> Integers:
    """Number the runs of nearby slots, given cells in order of row and slot."""
    return np.cumsum((np.diff(row, prepend=row[:1]) > 0) | (np.diff(slot, prepend=slot[:1]) > gap + 1))
