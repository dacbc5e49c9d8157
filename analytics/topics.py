"""What every topic method takes and returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

FEWEST_AUTHORS = 30
"""Fewer accounts than this in a slot are news outlets or the like, and are treated as unknown authors."""


@dataclass(frozen=True)
class Tweets:
    """One slot's tweets in canonical order. Copies share a row of `counts`."""

    counts: csr_array
    """Distinct texts × words, int32, with sorted indices. Texts are the same if their words are."""
    text: NDArray[np.int32]
    """Each tweet's row of `counts`."""
    author: NDArray[np.int32]
    """Each tweet's author, numbered from 0, or −1 if it has none."""


@dataclass(frozen=True)
class Topics:
    """One slot's topics. Each is the best topic of at least one tweet."""

    words: csr_array
    """Topics × words. Each row is a distribution."""
    best: NDArray[np.int32]
    """Each tweet's best topic, or −1 if it has no words."""
    weight: NDArray[np.float64]
    """How much of each tweet belongs to its best topic, from 0 to 1."""

    @classmethod
    def none(cls, tweets: Tweets) -> "Topics":
        size = len(tweets.text)
        return cls(csr_array((0, tweets.counts.shape[1])), np.full(size, -1, np.int32), np.zeros(size))

    @classmethod
    def one(cls, tweets: Tweets) -> "Topics":
        """The topic of a slot that has a single text."""
        size, counts = len(tweets.text), tweets.counts
        words = csr_array((np.full(counts.nnz, 1 / counts.nnz), counts.indices, counts.indptr), counts.shape)
        return cls(words, np.zeros(size, np.int32), np.ones(size))
