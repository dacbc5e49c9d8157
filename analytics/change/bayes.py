"""Naive Bayes, for the next word and for the next state."""

import numpy as np

from analytics.arrays import Floats, Integers

SMOOTHING = 0.5


def word_probabilities(texts: Floats, together: Floats) -> Floats:
    """Return p(w | given words) ∝ p(w) Π p(given | w), from the texts with each word and with each pair.

    p(given | w) is smoothed towards the given word's overall rate, so that rare words are not favoured.
    """
    rates = (together.sum(axis=1, keepdims=True) + SMOOTHING) / (texts.sum() + 1)
    logs = np.log(texts + SMOOTHING) + np.log((together + rates) / (texts + 1)).sum(axis=0)
    odds = np.exp(logs - logs.max())
    return odds / odds.sum()


def likeliest_class(counts: Floats, classes: Integers, new: Floats) -> int:
    """Train on rows of word counts and their classes, and classify one more row."""
    seen, sizes = np.unique(classes, return_counts=True)
    words = (classes == seen[:, None]) @ counts + SMOOTHING
    return int(seen[(np.log(sizes) + np.log(words / words.sum(axis=1, keepdims=True)) @ new).argmax()])
