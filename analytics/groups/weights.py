"""Weights of texts, so that copies, spam and one prolific account cannot dominate a slot."""

import numpy as np
from numpy.typing import NDArray

from analytics.compiling import kernel
from analytics.rows import SparseRows
from analytics.topics import Tweets

# A bottom-k MinHash sketch is a text's first k words in a random order of the vocabulary. Two texts with
# a Jaccard index J have the same sketch with a chance of about J ** k.
SKETCH_WORDS = 5
SKETCHES = 4
# This many near copies of a text, or this many times the median author's tweets, still count in full.
FREE_COPIES = 3
FREE_ACTIVITY = 5


def weighted_texts(tweets: Tweets, copies: bool, rng: np.random.Generator) -> SparseRows:
    """Weigh each distinct text by 1/√max(1, near copies / 3, its author's activity / 5), or by its `copies`."""
    if copies:
        return SparseRows.from_counts(tweets.counts, np.bincount(tweets.text))
    excess = np.maximum(_near_copies(tweets, rng) / FREE_COPIES, _activity(tweets) / FREE_ACTIVITY)
    return SparseRows.from_counts(tweets.counts, 1 / np.sqrt(np.maximum(excess, 1)))


def _activity(tweets: Tweets) -> NDArray[np.float64]:
    """Return the tweets of each text's least active author, as a multiple of the median author's."""
    activity = np.ones(len(tweets.text))
    if len(authors := tweets.author[signed := tweets.author >= 0]):
        posted = np.bincount(authors)
        activity[signed] = posted[authors] / np.median(posted[posted > 0])
    least = np.full(tweets.counts.shape[0], activity.max())
    np.minimum.at(least, tweets.text, activity)
    return least


def _near_copies(tweets: Tweets, rng: np.random.Generator) -> NDArray[np.float64]:
    """Estimate how many texts are nearly the same as each, itself included."""
    starts, words = tweets.counts.indptr.astype(np.int64), tweets.counts.indices
    # Spam varies by codes and names that occur once, so those are no part of a sketch.
    shared = np.bincount(words, minlength=tweets.counts.shape[1]) > 1
    alike = np.zeros(len(starts) - 1)
    for _ in range(SKETCHES):
        sketches = rng.random(len(alike))
        _sketch(starts, np.where(shared, rng.random(len(shared)), 1.0)[words], sketches)
        _, sketch, sharers = np.unique(sketches, return_inverse=True, return_counts=True)
        alike += sharers[sketch]
    return alike / SKETCHES


@kernel
def _sketch(starts: NDArray, ranks: NDArray, sketches: NDArray) -> None:
    """Write the sum of each text's lowest ranks below 1. A text with too few keeps the value it has."""
    for text in range(len(sketches)):
        total, last = 0.0, -1.0
        for _ in range(SKETCH_WORDS):
            lowest = 1.0
            for entry in range(starts[text], starts[text + 1]):
                if last < ranks[entry] < lowest:
                    lowest = ranks[entry]
            total, last = total + lowest, lowest
        if last < 1:
            sketches[text] = total
