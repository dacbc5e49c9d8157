"""How regularly accounts post. Posts are sorted by account and time, and accounts are numbered from 0."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analytics.authors.coposting import Integers

MINUTE, HOUR, DAY = 60, 3_600, 86_400
PERIODS = (MINUTE, 5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR)
TOLERANCE = 1 / 30
"""Of a period, on either side."""
BURST = 30
"""Posts that follow one another within this many seconds are one act."""
NIGHT = 6
"""Hours."""
ROUNDED_ACCOUNTS = 0.1


class Clockwork(NamedTuple):
    gaps: Integers
    """The gaps between an account's bursts."""
    regular: Integers
    """Those that keep to its period."""
    chance: NDArray[np.float64]
    """The share that would keep to it by chance."""
    period: Integers
    """In seconds."""


def resolution(author: Integers, second: Integers, authors: int) -> Integers:
    """Return the unit, in seconds, to which each account's times seem to have been rounded.

    Times on the hour may follow a schedule or come from a rounded file. It is a file if a tenth of all
    accounts fall on the same mark of the clock at uneven gaps.
    """
    units, same = np.ones(authors, np.int64), author[1:] == author[:-1]
    owner, gap = author[1:][same], np.diff(second)[same]
    gaps = np.bincount(owner, minlength=authors)
    repeats = (owner[1:] == owner[:-1]) & (gap[1:] == gap[:-1]) & (gap[1:] > 0)
    uneven = 2 * np.bincount(owner[1:][repeats], minlength=authors) < gaps
    first = np.append(second, 0)[np.searchsorted(author, np.arange(authors))]
    for unit in (MINUTE, HOUR, DAY):
        # Daylight saving moves local midnight by an hour.
        astray = gap % unit != 0 if unit < DAY else ~np.isin(gap % DAY, (0, HOUR, DAY - HOUR))
        rounded = np.bincount(owner[astray], minlength=authors) == 0
        mark = first % min(unit, HOUR)
        accounts = np.bincount(mark[rounded & uneven], minlength=1)
        if accounts.max() >= ROUNDED_ACCOUNTS * authors:
            units[rounded & (mark == accounts.argmax())] = unit
    return units


def clockwork(author: Integers, second: Integers, units: Integers) -> Clockwork:
    """Find the period that each account keeps best: a round one, or its own median gap.

    A gap keeps to a period if it is within TOLERANCE of a multiple, since a sample misses some posts.
    """
    authors, gap = len(units), np.diff(second)
    apart = (author[1:] == author[:-1]) & (gap >= BURST)
    owner, gap = author[1:][apart], gap[apart]
    gaps = np.bincount(owner, minlength=authors)
    middle = np.cumsum(gaps) - gaps + gaps // 2
    median = np.append(gap[np.lexsort((gap, owner))], 0)[middle]
    # People too come back at the same time each day, but not to the minute.
    periods = np.array([*(np.full(authors, period) for period in PERIODS), np.maximum(median, MINUTE)])
    slack = np.minimum(periods, HOUR) * TOLERANCE
    chance = np.minimum(np.maximum(2 * slack + 1, units) / periods, 1)
    regular = np.zeros_like(periods)
    for row, (period, allowed) in enumerate(zip(periods[:, owner], slack[:, owner], strict=True)):
        multiple = np.maximum(np.rint(gap / period), 1)
        regular[row] = np.bincount(owner[np.abs(gap - multiple * period) <= allowed], minlength=authors)
    # The median gap keeps to itself, and in rounded times it is also the likeliest gap.
    regular[-1] = np.where(units > slack[-1], 0, np.maximum(regular[-1] - 1, 0))
    best = (regular - chance * gaps).argmax(axis=0), np.arange(authors)
    return Clockwork(gaps, regular[best], chance[best], periods[best])


class Nights(NamedTuple):
    """Counts of clock hours. An account's night is the NIGHT hours of the day in which it posts least."""

    hours: Integers
    """Those with a post."""
    awake: Integers
    """Those of its nights with a post."""
    nightly: Integers
    """All those of its nights, from its first post to its last."""


def nights(author: Integers, second: Integers, authors: int) -> Nights:
    hour = second // HOUR
    new = (np.diff(author, prepend=-1) != 0) | (np.diff(hour, prepend=0) != 0)
    author, hour = author[new], hour[new]
    by_hour = np.bincount(author * 24 + hour % 24, minlength=authors * 24).reshape(authors, 24)
    by_night = sum((np.roll(by_hour, shift, axis=1) for shift in range(1, NIGHT)), by_hour)
    span = np.bincount(author[1:], np.diff(hour) * (np.diff(author) == 0), minlength=authors).astype(np.int64)
    return Nights(by_hour.sum(axis=1), by_night.min(axis=1), (span // 24 + 1) * NIGHT)
