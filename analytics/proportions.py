"""Comparing groups by their counts: residuals, the words that set them apart, and intervals for shares."""

import numpy as np
from scipy import special
from scipy.sparse import csr_array

from analytics.arrays import Floats, Integers


def adjusted_residuals(cells: Floats, rows: Floats, columns: Floats, total: float) -> Floats:
    """Return Haberman's (O − E) / √(E (1 − r/N) (1 − c/N)), with E = r c / N, for cells and their margins.

    Under independence each is about standard normal. It is NaN where a margin is none or all of the total.
    """
    expected = rows * columns / total
    variance = expected * (1 - rows / total) * (1 - columns / total)
    return (cells - expected) / np.sqrt(np.where(variance > 0, variance, np.nan))


def design_effects(cluster: Integers, row: Integers, column: Integers) -> Floats:
    """Return rows × columns: how many times the variance of O − E grows because observations come in clusters.

    It is Moulton's factor 1 + ρ (Σ_c (m_c − p n_c)² / (N p (1 − p)) − 1), and at least 1. Cluster c has m_c of
    its n_c observations in the row, p is the row's share, and ρ the intra-cluster correlation of the column.
    """
    in_row, in_column = (csr_array((np.ones(len(own)), (cluster, own))) for own in (row, column))
    total, size = len(cluster), np.bincount(cluster).astype(np.float64)
    p, q = (np.bincount(own) / total for own in (row, column))
    squares = in_row.power(2).sum(axis=0) - 2 * p * (size @ in_row) + p**2 * (size @ size)
    within = (total * q - (1 / size) @ in_column.power(2)) / max(total - len(size), 1)
    correlation = (1 - within / np.maximum(q * (1 - q), 1e-12)).clip(0)
    return 1 + np.outer((squares / np.maximum(total * p * (1 - p), 1e-12) - 1).clip(0), correlation)


def log_odds(
    uses: Floats, group: Floats, everywhere: Floats, total: float, prior: float
) -> tuple[Floats, Floats]:
    """Return the log-odds ratio of words in a group against the other groups, and its z-score.

    A word has `uses` of its group's `group` uses of words, and `everywhere` of the `total` in all groups.
    Each side gets `prior` more uses, spread as in the total: the informative Dirichlet prior of Monroe,
    Colaresi and Quinn (2008).
    """
    alpha = prior * everywhere / total
    own, others = uses + alpha, everywhere - uses + alpha
    ratio = special.logit(own / (group + prior)) - special.logit(others / (total - group + prior))
    return ratio, ratio / np.sqrt(1 / own + 1 / others)


def clustered_shares(cell: Integers, hits: Floats, trials: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each cell's share of hits with its 95% interval, given one row for each cluster in a cell.

    This is Wilson's interval on the trials divided by a design effect, with Student's t on the clusters less
    one. The design effect is the larger of Kish's 1 + (Σn²/Σn − 1) ρ, for the intra-cluster correlation ρ, and
    the jackknife's over clusters. Either alone is too small when a few clusters are large.
    """
    clusters, size = np.bincount(cell), np.bincount(cell, trials)
    share = np.bincount(cell, hits) / size
    binomial, freedom = np.maximum(share * (1 - share), 1e-12), np.maximum(clusters - 1, 1)
    within = np.bincount(cell, hits * (1 - hits / trials)) / np.maximum(size - clusters, 1)
    kish = 1 + (np.bincount(cell, trials**2) / size - 1) * (1 - within / binomial).clip(0)
    left_out = (hits - share[cell] * trials) / np.maximum(size[cell] - trials, 1)
    jackknife = np.bincount(cell, left_out**2) * freedom / clusters * size / binomial
    effective = (size / np.maximum(kish, jackknife)).clip(1)
    widening = special.stdtrit(freedom, 0.975) ** 2 / effective
    centre = share + widening / 2
    reach = np.sqrt(widening * share * (1 - share) + widening**2 / 4)
    return share, ((centre - reach) / (1 + widening)).clip(0), ((centre + reach) / (1 + widening)).clip(0, 1)
