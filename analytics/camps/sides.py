"""Dividing authors in two by a naive Bayes mixture."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit, logit

PRIOR_AUTHORS = 2.0
"""Each feature's counts start from this many authors, divided as all features are."""
TEMPERING = 0.6
"""The words of a text are not independent, so their log odds are scaled by this."""
SHARPNESS = 8.0
"""The mean size to which the authors' log odds are scaled while fitting. A weak division then cannot fade."""
DAMPING = 0.6
ANNEALING = 20
"""Over this many steps the sharpness rises from nothing. The first are a power iteration, which forgets the start."""
MOST_STEPS = 40
TOLERANCE = 2e-3
FOLDS = 3


@dataclass(frozen=True)
class AuthoredTexts:
    """Texts as sets of features, with each author's texts together."""

    holds: csr_array
    """Texts × features, 1 where a text has the feature."""
    author: NDArray[np.int64]
    """Each text's author. Authors are numbered from 0, in order."""
    weights: NDArray[np.float64]
    """How many words each feature counts for."""

    def take(self, rows: NDArray[np.intp]) -> "AuthoredTexts":
        """Return some of the texts, with their authors numbered anew."""
        return AuthoredTexts(
            self.holds[rows], np.unique(self.author[rows], return_inverse=True)[1], self.weights
        )

    @cached_property
    def uses(self) -> tuple[csr_array, NDArray[np.int64]]:
        """Texts × uses, and each use's feature.

        A use is one author's use of one feature. It counts once, in equal parts for the texts that hold it.
        """
        width = self.holds.shape[1]
        keys = self.author.repeat(np.diff(self.holds.indptr)) * width + self.holds.indices
        distinct, use, repeats = np.unique(keys, return_inverse=True, return_counts=True)
        return csr_array((1 / repeats[use], use, self.holds.indptr)), distinct % width

    def odds(self, leanings: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return each author's log odds of the first side, given each feature's."""
        uses, feature = self.uses
        return np.bincount(self.author, uses @ leanings[feature]).astype(np.float64)


@dataclass(frozen=True)
class Sides:
    first: NDArray[np.float64]
    """The state of the EM: the part of each text that counts for the first side."""
    odds: NDArray[np.float64]
    """Each author's log odds of the first side, judged by the other authors' texts."""
    leanings: NDArray[np.float64]
    """What each feature adds to the log odds of an author who was not fitted."""


def fit_sides(texts: AuthoredTexts, first: NDArray[np.float64], *, warm: bool = False) -> Sides:
    """Fit the mixture by EM, from the part of each text that counts for the `first` side.

    Two things are left out, as in belief propagation. An author is judged by the counts of the other authors,
    so private habits count for nothing. A text counts for the side that its author's other texts show, so
    words that merely go together in a text make no side. An author's only text has to stand for itself.
    """
    uses, feature = texts.uses
    present, column, users = np.unique(feature, return_inverse=True, return_counts=True)
    weights = TEMPERING * texts.weights[present] * (users > 1)
    use_weights, other_users = weights[column], users[column] - 1 + PRIOR_AUTHORS
    has_others = np.bincount(texts.author)[texts.author] > 1
    for step in range(ANNEALING * warm, MOST_STEPS):
        own = first @ uses
        held = np.bincount(column, own) + PRIOR_AUTHORS * (own.sum() + 1) / (len(own) + 2)
        by_others = (held[column] - own) / other_users
        usual = logit(by_others.mean())
        text_odds = uses @ ((np.log(by_others / (1 - by_others)) - usual) * use_weights)
        odds = np.bincount(texts.author, text_odds)
        other_texts = odds[texts.author] - text_odds * has_others
        sharpness = SHARPNESS * min((step + 1) / ANNEALING, 1)
        move = expit(other_texts * sharpness / (abs(other_texts).mean() + 1e-12)) - first
        first = first + DAMPING * move
        if step >= ANNEALING and abs(move).mean() < TOLERANCE:
            break
    leanings = np.zeros(len(texts.weights))
    share, mean = held / (users + PRIOR_AUTHORS), expit(usual)
    # Shrinking each leaning by its χ² keeps the many words that both sides use from drowning a few markers.
    chi2 = (share - mean) ** 2 * (users + PRIOR_AUTHORS) / (mean * (1 - mean))
    leanings[present] = (logit(share) - usual) * weights * chi2 / (chi2 + 1)
    return Sides(first, odds.astype(np.float64), leanings)


def held_out_odds(texts: AuthoredTexts, sides: Sides) -> NDArray[np.float64]:
    """Return each text's log odds of the first side, by a model that is fitted again without its fold of authors."""
    odds = np.empty(len(texts.author))
    for fold in range(FOLDS):
        held = texts.author % FOLDS == fold
        refitted = fit_sides(texts.take(np.flatnonzero(~held)), sides.first[~held], warm=True)
        odds[held] = texts.holds[held] @ refitted.leanings
    return odds
