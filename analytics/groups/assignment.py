"""From each text's topic to the slot's result."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from analytics.rows import SparseRows
from analytics.topics import Topics, Tweets

# A text is viral when it has this many copies, and this share of the slot's tweets.
VIRAL_COPIES = 5
VIRAL_SHARE = 0.005
# It belongs to a topic, or with another viral text, from this cosine up.
LEAST_COSINE = 0.15
SAME_STORY_COSINE = 0.4


def place_outliers(
    tweets: Tweets, texts: SparseRows, topics: NDArray[np.int64], count: int | None
) -> NDArray[np.int64]:
    """Give the texts of topic −1, which share no word with any other, a topic of their own. So too viral ones.

    With a `count` of topics none may be added, so the first join the largest topic.
    """
    if count:
        return np.where(topics < 0, np.bincount(topics[topics >= 0], minlength=1).argmax(), topics)
    return _set_viral_apart(texts, np.bincount(tweets.text), np.where(topics < 0, topics.max() + 1, topics))


def _set_viral_apart(texts: SparseRows, copies: NDArray, topics: NDArray[np.int64]) -> NDArray[np.int64]:
    """Give a topic of its own to a much-copied text that has a low cosine with the rest of its topic.

    Such a text counts once in the fit, so it lands in whichever topic is nearest. Left there, its copies
    would inflate the volume of an unrelated story.
    """
    viral = (copies >= max(VIRAL_COPIES, VIRAL_SHARE * copies.sum())) & (texts.lengths > 0)
    if not viral.any():
        return topics
    values = texts.tfidf * texts.entry_weights
    values[viral[texts.rows]] = 0
    rows, _, cell = _cells(texts, topics)
    centres = np.bincount(cell, values)
    lengths = np.sqrt(np.bincount(rows, centres**2, topics.max() + 1))
    cosines = texts.sum_by_row(texts.tfidf * centres[cell]) / np.maximum(lengths, 1e-9)[topics]
    apart = viral & (cosines < LEAST_COSINE)
    if not apart.any():
        return topics
    vectors = texts.take(apart).to_matrix(texts.tfidf[apart[texts.rows]])
    topics[apart] = topics.max() + 1 + connected_components(vectors @ vectors.T > SAME_STORY_COSINE)[1]
    return topics


def to_topics(tweets: Tweets, texts: SparseRows, topics: NDArray[np.int64]) -> Topics:
    """Number the topics from the largest, and describe each by the words of its texts.

    A tweet's weight is the mean over its words of (n_kw − 1 + π_k) / n_w, where n counts tweets.
    """
    known = (texts.lengths > 0)[tweets.text]
    sizes = np.bincount(topics[tweets.text[known]], minlength=topics.max() + 1)
    count = np.count_nonzero(sizes)
    topics = np.argsort(np.argsort(-sizes, kind="stable"))[topics]
    rows, words, cell = _cells(texts, topics)
    counts = np.bincount(cell, texts.entry_weights)
    starts = rows.searchsorted(np.arange(count + 1))
    distributions = csr_array((counts / np.bincount(rows, counts)[rows], words, starts), (count, texts.width))

    copies = np.bincount(tweets.text, minlength=len(texts))[texts.rows]
    inside, everywhere = np.bincount(cell, copies)[cell], np.bincount(texts.columns, copies)[texts.columns]
    belonging = (inside - 1 + np.sort(sizes)[::-1][topics[texts.rows]] / known.sum()) / everywhere
    weights = texts.sum_by_row(belonging) / np.maximum(texts.lengths, 1)
    return Topics(
        distributions, np.where(known, topics[tweets.text], -1).astype(np.int32), weights[tweets.text]
    )


def _cells(texts: SparseRows, topics: NDArray[np.int64]) -> tuple[NDArray, NDArray, NDArray]:
    """Return the row and column of each filled cell of topics × words, in order, and each entry's cell."""
    keys, cell = np.unique(topics[texts.rows] * texts.width + texts.columns, return_inverse=True)
    return keys // texts.width, keys % texts.width, cell
