"""Replies, quotes and retweets follow the tweet that they answer."""

import numpy as np
from numpy.typing import NDArray

from analytics.stories.membership import Members

DEPTH = 20
"""Threads are followed to a depth of 2 ** DEPTH."""
LARGEST_SHARE, LARGEST_SIZE = 0.25, 500
"""A thread with more than this share and this number of the tweets is a forum, with subjects of its own."""
LEAVING = 0.7
"""The fit to another story at which a reply leaves its source's."""
INHERITED = 0.5
"""A reply's fit, as a share of the fit of the tweet that it follows."""


def sources(parent: NDArray[np.int64], stops: NDArray[np.bool_] | None = None) -> NDArray[np.int64]:
    """Return each tweet's first ancestor that has no parent (−1) or is among `stops`. That may be itself."""
    own = np.arange(len(parent))
    ends = parent < 0 if stops is None else (parent < 0) | stops
    source = np.where(ends, own, parent)
    for _ in range(DEPTH):
        if ends[source].all():
            break
        source = source[source]
    # Tweets that answer each other in a circle have no source.
    return np.where(ends[source], source, own)


def without_forums(parent: NDArray[np.int64], retweet: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Cut off the direct replies to a tweet that much of the corpus hangs from."""
    replies = np.bincount(sources(parent), ~retweet, len(parent))
    forum = replies > max(LARGEST_SHARE * len(parent), LARGEST_SIZE)
    return np.where(forum[parent] & ~retweet, -1, parent)


def follow(own: Members, parent: NDArray[np.int64], retweet: NDArray[np.bool_]) -> Members:
    """Return each tweet's story, given the one that its `own` words tell.

    A retweet always follows. A reply or quote keeps its own story if it fits well, or has none to follow.
    """
    keeps = ~retweet & (own.fit >= LEAVING)
    keeps |= ~retweet & (own.story >= 0) & (own.story[sources(parent, keeps)] < 0)
    source = sources(parent, keeps)
    story = own.story[source]
    return Members(story, np.where(story == own.story, own.fit, INHERITED * own.fit[source]))
