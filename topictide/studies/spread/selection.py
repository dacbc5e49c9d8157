"""Choosing what to fit: the burst, and the window in which it is counted."""

import math
from dataclasses import dataclass, replace

import numpy as np

from analytics.spread.bursts import BROAD, TALL, Stretch, main_burst
from analytics.spread.smoothing import bridged
from topictide.core.errors import TopictideError
from topictide.studies.spread.counts import WINDOWS, Counts
from topictide.studies.spread.settings import SpreadSettings

ACROSS = 14
"""A window is short enough for this many to cross the top half of a burst, if its tweets allow."""
LEAST_ACROSS = 2
FULL = 15
"""A window near the peak should hold this many tweets."""
MOST_WINDOWS = 300
MOST_FITTED = 5_000
PAPER_SUM = 200
"""Seconds."""
PAPER_POINTS = 200


@dataclass(frozen=True, kw_only=True)
class Selection:
    counts: Counts
    """In windows, from `since` to `until`."""
    burst: Stretch
    """The windows that are fitted."""
    trained: int
    """The fit knows of no window from this one on."""
    window: float
    """The time that each count covers. Only a moving sum's is longer than the step."""


def select_burst(counts: Counts, settings: SpreadSettings) -> Selection:
    """Choose the burst and the window. A forecast's are chosen from what comes before `train_until` alone."""
    start = 0 if settings.since is None else counts.steps_before(settings.since)
    stop = len(counts.values) if settings.until is None else counts.steps_before(settings.until)
    whole, counts = counts, counts.between(start, stop)
    trained = len(counts.values)
    if settings.train_until is not None:
        trained = min(counts.steps_before(settings.train_until), trained)
    if np.isfinite(counts.values[:trained]).sum() < 2:
        raise TopictideError(
            f"The chosen times leave nothing of {counts.label} to fit.\nIts counts run from {whole.text(0)} to "
            f"{whole.text(len(whole.values) - 1)}. Check --since, --until and --train-until."
        )
    burst = main_burst(counts.values[:trained], TALL if counts.kind == "series" else BROAD)
    if settings.since is not None or settings.initial is not None:
        burst = replace(burst, start=0)
    if settings.until is not None or settings.train_until is not None:
        burst = replace(burst, stop=trained)
    length = burst.stop - burst.start
    asked = settings.window is not None and counts.steps_in(settings.window)
    if settings.preset == "paper" and counts.kind != "series":
        size = asked or max(round(PAPER_SUM / counts.step), 1)
        stride = max(length // PAPER_POINTS, 1)
        windows, early, lag = _moving_sum(counts, size, stride), 0, 0
    else:
        size = stride = asked or _window(counts, burst)
        (windows, early), lag = counts.pooled(size), size - 1
        if settings.prevalence and counts.kind == "series":
            windows = replace(windows, values=windows.values / size)
    if length > MOST_FITTED * stride:
        raise TopictideError(
            f"A window of {counts.duration(size)} cuts {counts.label} into more than {MOST_FITTED:,} counts.\n"
            "Choose a longer --window, or less time with --since and --until."
        )
    trained = (
        len(windows.values) if trained == len(counts.values) else (trained + early - lag - 1) // stride + 1
    )
    start, stop = (burst.start + early) // stride, min(math.ceil((burst.stop + early) / stride), trained)
    if not np.isfinite(windows.values[start:stop]).any():
        raise TopictideError(f"No whole window of {counts.label} is left to fit.\nChoose a shorter --window.")
    burst = Stretch(start, stop, (burst.peak + early) // stride, max(burst.width // stride, 1))
    return Selection(counts=windows, burst=burst, trained=trained, window=size * counts.step)


def _window(counts: Counts, burst: Stretch) -> int:
    """Return the steps in a window. A series keeps its own, unless they are very many."""
    least = math.ceil((burst.stop - burst.start) / MOST_WINDOWS)
    if counts.kind == "series":
        return least
    top = bridged(counts.values)[max(burst.peak - burst.width // 2, 0) : burst.peak + burst.width // 2 + 1]
    wanted = min(max(burst.width / ACROSS, FULL / max(top.mean(), 1e-9)), burst.width / LEAST_ACROSS)
    # Documents that come once a month or a year cannot be counted by the day.
    busy = np.flatnonzero(counts.values[burst.start : burst.stop] > 0)
    least = max(least, int(np.median(np.diff(busy))) if len(busy) > FULL else 1)
    sizes = [int(window // counts.step) for window in WINDOWS if window % counts.step == 0]
    allowed = [size for size in sizes if size >= least] or [least]
    return min(allowed, key=lambda size: abs(math.log(size / wanted)))


def _moving_sum(counts: Counts, size: int, stride: int) -> Counts:
    """Return the sum of the last `size` steps, at every `stride`."""
    totals = np.cumulative_sum(np.nan_to_num(counts.values), include_initial=True)
    sums = np.full(len(counts.values), np.nan)
    sums[size - 1 :] = totals[size:] - totals[:-size]
    return replace(
        counts, values=np.where(np.isnan(counts.values), np.nan, sums)[::stride], step=counts.step * stride
    )
