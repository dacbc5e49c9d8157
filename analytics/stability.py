"""Whether a topic is found again by another fit of the same tweets."""

import numpy as np
from numpy.typing import NDArray

from analytics.topics import Topics, Tweets

SAME_TOPIC = 0.5
"""The Jaccard index above which two topics are the same. From a half up, a topic has at most one match."""


def best_overlaps(tweets: Tweets, topics: Topics, other: Topics) -> NDArray[np.float64]:
    """Return each topic's highest Jaccard index with any `other` topic.

    The copies of a text share one unit of weight, so that one viral tweet does not make a topic stable.
    """
    weights = 1 / np.bincount(tweets.text)[tweets.text]
    # Row and column 0 hold the tweets that have no topic.
    shared = np.zeros((topics.words.shape[0] + 1, other.words.shape[0] + 1))
    np.add.at(shared, (topics.best + 1, other.best + 1), weights)
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    overlaps = np.divide(shared, either, out=np.zeros_like(shared), where=shared > 0)
    return overlaps[1:, 1:].max(axis=1, initial=0)


def comes_back(tweets: Tweets, topics: Topics, other: Topics) -> NDArray[np.bool_]:
    return best_overlaps(tweets, topics, other).round(9) > SAME_TOPIC
