"""Comparing the words that surround something at two times."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from analytics.arrays import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FEWEST_MENTIONS = 10


def shifts(before: Floats, after: Floats) -> Floats:
    """Score how much each word rose: the change in the square root of its share, which stabilises variance."""
    return np.sqrt(after / max(after.sum(), 1e-12)) - np.sqrt(before / max(before.sum(), 1e-12))


def drift(before: Floats, after: Floats, weights: Floats) -> Floats:
    """Return 1 − the cosine between counts of neighbours, along the last axis: 0 is the same, 1 nothing alike.

    A vector's squared length is taken as Σ c(c − 1), leaving out each mention's match with itself. Small
    samples of one context then score about 0, where the plain cosine would have them far apart.
    """
    lengths = [(counts * (counts - 1).clip(0)) @ weights for counts in (before, after)]
    with np.errstate(divide="ignore", invalid="ignore"):
        cosine = (before * after) @ weights / np.sqrt(lengths[0] * lengths[1])
    return np.where(np.isfinite(cosine), 1 - cosine.clip(0, 1), np.nan)


def chi_square_weights(counts: Floats) -> Floats:
    """Weigh a word of share p by 1/(p + 0.01), so that the few commonest do not decide a cosine."""
    return 1 / (counts / max(counts.sum(), 1e-12) + 0.01)


def strengths(counts: Floats, background: Floats) -> Floats:
    """Score periods × neighbours by p·ln(1 + p / p̄), for a share p here and p̄ in the `background`.

    One mention is taken off each count, so that a word seen once is no neighbour.
    """
    shares = (counts - 1).clip(0) / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return shares * np.log1p(shares / (background + 1e-4))


def greatest_drifts(together: Sequence["csr_array"]) -> list[tuple[int, int, float]]:
    """From each period's co-occurrences, whose diagonal is the word itself, find each word's greatest drift.

    Returns the word, the first period after the split and the drift. Words are ranked by drift − 2/√n, for n
    uses on the smaller side, and left out where that is not above 0.
    """
    whole = sum(together[1:], together[0]).toarray()
    before, uses, scores, drifts = np.zeros(whole.shape), whole.diagonal().copy(), [], []
    np.fill_diagonal(whole, 0)
    weights, used = chi_square_weights(whole.sum(axis=0)), np.zeros(len(whole))
    for period in together[:-1]:
        before += period.toarray()
        used += period.diagonal()
        np.fill_diagonal(before, 0)
        fewer = np.minimum(used, uses - used)
        drifts.append(np.nan_to_num(drift(before, whole - before, weights)))
        scores.append(np.where(fewer >= FEWEST_MENTIONS, drifts[-1] - 2 / np.sqrt(fewer.clip(1)), 0))
    best, score = np.argmax(scores, axis=0), np.max(scores, axis=0)
    order = np.argsort(-score, kind="stable")[: np.count_nonzero(score > 0)].tolist()
    return [(word, int(best[word]) + 1, float(drifts[best[word]][word])) for word in order]
