"""Bursts in many series at once, each measured as a share of all that is posted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Places = NDArray[np.int64]

LEAST_COUNT = 5
HOT = 3.0
"""A burst's peak is this many times what is expected of it."""
WARM = 1.5
UNUSUAL = 5.0
"""A peak also exceeds the usual share by this many of the series' own median deviations."""
FOOT = 0.1
"""A burst starts and ends at this share of its peak."""
SURPRISE = 4.0
"""A burst's score exceeds the log of the number of counts searched by this much."""
LULL = 2
"""A burst goes on through this many quiet slots."""


class Bursts(NamedTuple):
    """One burst at each index."""

    row: Places
    start: Places
    peak: Places
    end: Places
    """The last slot of the burst."""
    ratio: Floats
    """The peak as a multiple of what is expected there."""
    score: Floats
    """The Poisson log likelihood ratio of its counts against those expected."""


def scan(counts: Floats, totals: Floats, phases: Sequence[Places], searched: int) -> Bursts:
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
    row, slot = np.nonzero((shares > WARM * base) & (counts > 0))
    count, ratio = counts[row, slot], shares[row, slot] / base[row, slot]
    excess = count - count / ratio
    hot = (count >= LEAST_COUNT) & (ratio >= HOT) & (excess >= UNUSUAL * deviation[row, 0] * totals[slot])

    # A spell of raised counts has one peak, its highest hot count. The burst is the part of it near that height.
    spell = _spells(row, slot)
    by_height = np.flatnonzero(hot)[np.lexsort((-excess[hot], spell[hot]))]
    peaks = by_height[np.diff(spell[by_height], prepend=-1) > 0]
    heights = np.full(len(spell), np.inf)
    heights[spell[peaks]] = excess[peaks]
    high = np.flatnonzero(excess >= FOOT * heights[spell])
    part = _spells(row[high], slot[high])
    own = part[np.searchsorted(high, peaks)]
    first, last = high[np.searchsorted(part, own)], high[np.searchsorted(part, own, side="right") - 1]
    evidence = np.cumulative_sum(count * np.log(ratio) - excess, include_initial=True)
    found = Bursts(
        row[peaks], slot[first], slot[peaks], slot[last], ratio[peaks], evidence[last + 1] - evidence[first]
    )
    strong = found.score >= np.log(max(searched, 1) * len(totals)) + SURPRISE
    return Bursts._make(field[strong] for field in found)


def _spells(row: Places, slot: Places) -> Places:
    """Number the runs of nearby slots, given cells in order of row and slot."""
    return np.cumsum((np.diff(row, prepend=row[:1]) > 0) | (np.diff(slot, prepend=slot[:1]) > LULL + 1))
