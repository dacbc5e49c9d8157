"""Moving means and coarser steps of a series that may have gaps."""

import numpy as np

from analytics.arrays import Floats


def bridged(counts: Floats) -> Floats:
    """Fill each gap with a straight line."""
    seen = np.flatnonzero(~np.isnan(counts))
    return np.interp(np.arange(len(counts)), seen, counts[seen]) if len(seen) else np.zeros(len(counts))


def smooth(counts: Floats, reach: int) -> Floats:
    """Return the mean of the counts within `reach` steps of each."""
    totals, steps = np.cumulative_sum(bridged(counts), include_initial=True), np.arange(len(counts))
    first, last = np.maximum(steps - reach, 0), np.minimum(steps + reach + 1, len(counts))
    return (totals[last] - totals[first]) / (last - first)


def pooled(counts: Floats, size: int) -> Floats:
    """Add up each `size` counts. A sum that lacks a few is scaled up, and one that lacks more is missing."""
    blocks = np.pad(counts, (0, -len(counts) % size), constant_values=np.nan).reshape(-1, size)
    seen = (~np.isnan(blocks)).sum(axis=1)
    return np.where(seen >= 0.75 * size, np.nansum(blocks, axis=1) * size / np.maximum(seen, 1), np.nan)
