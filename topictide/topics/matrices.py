"""From a slot's tokenised tweets to the sparse matrices that the mathematics works on."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.topics import Tweets


@dataclass(frozen=True)
class SlotMatrices:
    tweets: Tweets
    vocabulary: pl.Series
    """The word of each column, sorted."""
    authors: pl.Series
    """The id of each author number, sorted."""
    tokens: NDArray[np.int32]
    """The columns of the distinct texts' words in text order, one text after another."""


def to_matrices(tweets: pl.DataFrame, counted: str = "words") -> SlotMatrices:
    """Count the `words` of tweets that are in canonical order, and number their `author`.

    Another column of lists may be `counted`, such as concepts. Only texts with the same words are then copies.
    """
    words, spelled = tweets[counted], tweets["words"].list.join("\x1f")
    if counted != "words":
        spelled += "\x1e" + words.list.join("\x1f")
    _, first, text = np.unique(_numbered(spelled)[0], return_index=True, return_inverse=True)
    distinct = words.gather(first)
    lengths = distinct.list.len().to_numpy().astype(np.int64)
    tokens, vocabulary = _numbered(distinct.filter(lengths > 0).explode())
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    counts = csr_array((np.ones(len(tokens), np.int32), tokens.copy(), starts), (len(first), len(vocabulary)))
    counts.sum_duplicates()
    author, authors = _numbered(tweets["author"])
    return SlotMatrices(Tweets(counts, text.astype(np.int32), author), vocabulary, authors, tokens)


def _numbered(values: pl.Series) -> tuple[NDArray[np.int32], pl.Series]:
    """Return each value's place among the sorted distinct values, or −1 for a null, and those values."""
    distinct = values.drop_nulls().unique().sort()
    places = values.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(-1)
    return places.to_numpy(writable=True), distinct
