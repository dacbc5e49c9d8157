"""Does a word's polarity move with that of its neighbours?

    y[i, t+1] = a[t] + c[i] + b₁·y[i, t] + b₂·x[i, t+1] + b₃·x[i, t]

y is the mean sentiment of texts that hold the word, and x the mean y of its neighbours. The word effects c keep
a constant similarity between neighbours from being read as influence.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import stdtr, stdtrit

from analytics.arrays import Floats

FEWEST_TEXTS = 5
FEWEST_WORDS = 20
"""Clustered errors need about this many clusters."""


@dataclass(frozen=True)
class Regression:
    """Each array holds b₁, b₂ and b₃."""

    estimate: Floats
    error: Floats
    low: Floats
    high: Floats
    p: Floats
    words: int
    observations: int


def polarities(holds: csr_array, scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return y and x for one period's texts × words, in random order. They share no text.

    Even rows give y. Odd rows give x, in which a neighbour is judged only by its texts without the word.
    """
    own, texts = holds[::2], holds[1::2]
    with np.errstate(invalid="ignore", divide="ignore"):
        y = np.where(
            own.sum(axis=0) >= FEWEST_TEXTS, (weights * scores)[::2] @ own / (weights[::2] @ own), np.nan
        )
        together, summed = (
            (texts.T @ diags_array(each[1::2]) @ texts).toarray() for each in (weights, weights * scores)
        )
        apart = together.diagonal() - together
        links = np.where(apart > 1e-9, together, 0)
        x = (links * (summed.diagonal() - summed) / np.maximum(apart, 1e-9)).sum(axis=1) / links.sum(axis=1)
    return y, x


def regress(y: Floats, x: Floats) -> Regression | None:
    """Fit periods × words, where NaN is missing, with errors clustered by word. None if there is too little."""
    terms = np.stack([y[1:], y[:-1], x[1:], x[:-1]], axis=2)
    known = ~np.isnan(terms).any(axis=2)
    known &= known.sum(axis=0) > 1
    period, word = (np.unique(each, return_inverse=True)[1] for each in np.nonzero(known))
    if (words := len(np.unique(word))) < FEWEST_WORDS:
        return None
    members = csr_array((np.ones(len(word)), (word, np.arange(len(word)))))
    columns = np.column_stack([terms[known], np.eye(period.max() + 1)[period, 1:]])
    columns -= (members @ columns / np.bincount(word)[:, None])[word]
    outcome, design = columns[:, 0], columns[:, 1:]
    if len(word) <= words + design.shape[1] or not design[:, :3].any(axis=0).all():
        return None
    bread = np.linalg.pinv(design.T @ design)
    estimate = bread @ design.T @ outcome
    influence = members @ (design * (outcome - design @ estimate)[:, None]) @ bread
    correction = words / (words - 1) * (len(word) - 1) / (len(word) - design.shape[1])
    estimate, error = estimate[:3], np.sqrt(correction * (influence**2).sum(axis=0))[:3]
    margin = stdtrit(words - 1, 0.975) * error
    p = 2 * stdtr(words - 1, -np.abs(estimate) / np.maximum(error, 1e-300))
    return Regression(estimate, error, estimate - margin, estimate + margin, p, words, len(word))
