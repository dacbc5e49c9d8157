"""From tokenised tweets to the sparse matrices that the mathematics works on."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.topics import Tweets
from graphstore.frames import SEPARATOR, firsts, flattened, numbered
from topictide.core.bundles import slot_spans


@dataclass(frozen=True)
class SlotMatrices:
    tweets: Tweets
    vocabulary: pl.Series
    """The word of each column, sorted."""
    authors: pl.Series
    """The id of each author number, sorted."""

    def slice(self, start: int, length: int) -> "SlotMatrices":
        """Return what `to_matrices` would make of some of the tweets."""
        if length == len(self.tweets.text):
            return self
        text, texts = _renumbered(self.tweets.text[start : start + length])
        author, authors = _renumbered(self.tweets.author[start : start + length])
        rows = self.tweets.counts[texts]
        columns, words = _renumbered(rows.indices)
        counts = csr_array((rows.data, columns, rows.indptr), (len(texts), len(words)))
        return SlotMatrices(Tweets(counts, text, author), self.vocabulary[words], self.authors[authors])


def to_matrices(tweets: pl.DataFrame, counted: str = "words") -> SlotMatrices:
    """Count the `words` of tweets that are in canonical order, and number their `author`.

    Another column of lists may be `counted`, such as concepts. Only texts with the same words are then copies.
    """
    words, spelled = tweets[counted], tweets["words"].list.join(SEPARATOR)
    if counted != "words":
        spelled += "\x1e" + words.list.join(SEPARATOR)
    text, texts = numbered(spelled)
    rows, tokens = flattened(words.gather(firsts(text, len(texts))))
    columns, vocabulary = numbered(tokens)
    starts = rows.searchsorted(np.arange(len(texts) + 1)).astype(np.int32)
    counts = csr_array((np.ones(len(columns), np.int32), columns, starts), (len(texts), len(vocabulary)))
    counts.sum_duplicates()
    author, authors = numbered(tweets["author"])
    return SlotMatrices(Tweets(counts, text, author), vocabulary, authors)


def each_slot(
    tweets: pl.DataFrame, whole: SlotMatrices
) -> Iterator[tuple[datetime, pl.DataFrame, SlotMatrices]]:
    """Yield each `slot` with its tweets and matrices. Slots share texts and words, so those are numbered once."""
    for slot, span in slot_spans(tweets).items():
        yield slot, tweets.slice(*span), whole.slice(*span)


def _renumbered(numbers: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Close the gaps between numbers, leaving −1 as it is. Also return the numbers that occur."""
    places = np.full(numbers.max(initial=-1) + 2, -1, np.int32)
    places[numbers] = 0
    places[-1] = -1
    present = np.flatnonzero(places == 0)
    places[present] = np.arange(len(present))
    return places[numbers], present
