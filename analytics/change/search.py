"""Seeded binary segmentation: where a sequence breaks, given a measure of each split."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats

Strengths = Callable[[int, int], Floats]
"""The strength of each split of start:stop, from start + 1 to stop − 1. From 1 up, a split is a break."""

FALSE_ALARMS = 0.01
"""The chance of any break in a sequence that has none, at which thresholds aim."""
STEADY = 1.25
"""Volume that changes by a smaller factor than this is taken to be steady."""
COPIES_ALLOWANCE = 1.2
"""Counts with copies are noisier, so they need come only this near the threshold to confirm a break."""


class Break(NamedTuple):
    place: int
    """The first point of the new segment."""
    strength: float


def log_threshold(length: int) -> float:
    """Return the −ln p that one split needs: Bonferroni's bound for 2 × `length` nearly independent splits."""
    return log(2 * length / FALSE_ALARMS)


def running(values: Floats) -> Floats:
    """Sum along the first axis, so that the sum of start:stop is result[stop] − result[start]."""
    return np.cumulative_sum(values, axis=0, include_initial=True)


def search(strengths: Strengths, length: int) -> list[Break]:
    """Take the strongest splits of intervals of every scale, then test each again between its neighbours."""
    found = [
        (best, start, stop) for start, stop in _intervals(length) if (best := _best(strengths, start, stop))
    ]
    taken = np.zeros(length, bool)
    for best, start, stop in sorted(found, key=lambda one: -one[0].strength):
        taken[best.place] |= not taken[start + 1 : stop].any()
    places = np.flatnonzero(taken).tolist()
    while True:
        breaks: list[Break] = []
        for place, stop in zip(places, [*places[1:], length], strict=False):
            start = breaks[-1].place if breaks else 0
            # A break may move, but not so far that it takes the place of one which was missed.
            near = (place - start) // 4, (stop - place) // 4
            if best := _best(strengths, start, stop, range(place - near[0], place + near[1] + 1)):
                breaks.append(best)
        if len(breaks) == len(places):
            return _completed(strengths, breaks, length)
        places = [one.place for one in breaks]


def _completed(strengths: Strengths, breaks: list[Break], length: int) -> list[Break]:
    """Split each segment once more, since a break that was dropped may have hidden a true one beside it."""
    edges = [0, *(one.place for one in breaks), length]
    more = [_best(strengths, start, stop) for start, stop in pairwise(edges) if breaks and stop - start > 1]
    return sorted([*breaks, *filter(None, more)])


def confirmed(distinct: Strengths, with_copies: Strengths, volumes: Floats) -> Strengths:
    """Where volume changes, require a split to show with copies counted too.

    A larger sample holds more copies of its popular texts. So volume alone changes the make-up of the distinct
    texts, though not that of all the tweets.
    """
    total = running(volumes)

    def strengths(start: int, stop: int) -> Floats:
        each, splits = distinct(start, stop), np.arange(start + 1, stop)
        if each.max() < 1:
            return each
        before, after = total[splits] - total[start], total[stop] - total[splits]
        changed = np.abs(np.log(after / (stop - splits) / (before / (splits - start)))) > log(STEADY)
        return np.where(changed, np.minimum(each, COPIES_ALLOWANCE * with_copies(start, stop)), each)

    return strengths


def _best(strengths: Strengths, start: int, stop: int, among: range | None = None) -> Break | None:
    among = among or range(start + 1, stop)
    each = strengths(start, stop)[among.start - start - 1 : among.stop - start - 1]
    at = int(each.argmax())
    return Break(among[at], float(each[at])) if each[at] >= 1 else None


def _intervals(length: int) -> Iterator[tuple[int, int]]:
    """Yield intervals that halve in size, each overlapping the next by half."""
    size = length
    while size >= 2:
        starts = np.linspace(0, length - size, -(-2 * length // size) - 1).round().astype(int)
        yield from ((start, start + size) for start in np.unique(starts).tolist())
        size = (size + 1) // 2 if size > 2 else 0
