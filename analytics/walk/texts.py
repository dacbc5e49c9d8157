"""Weighted texts as bare arrays. A scipy matrix costs more to build than a small slot costs to group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.compiling import kernel


@dataclass(frozen=True)
class Texts:
    """Sets of words, one after another. An entry is one word of one text."""

    starts: NDArray[np.int64]
    """Where each text's entries start, and where the last one's end."""
    words: NDArray[np.int32]
    weights: NDArray[np.float32]
    """How much each text counts."""
    vocabulary: int

    @classmethod
    def from_counts(cls, counts: csr_array, weights: NDArray) -> "Texts":
        starts, words = counts.indptr.astype(np.int64), counts.indices.astype(np.int32)
        return cls(starts, words, weights.astype(np.float32), counts.shape[1])

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def owners(self) -> NDArray[np.int64]:
        """Each entry's text."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def entry_weights(self) -> NDArray[np.float32]:
        return self.weights[self.owners]

    @cached_property
    def frequencies(self) -> NDArray:
        """The weight of the texts that hold each word."""
        return np.bincount(self.words, self.entry_weights, self.vocabulary)

    @cached_property
    def unit_vectors(self) -> NDArray[np.float32]:
        """Each entry's value in its text's tf-idf vector of length 1."""
        rarity = np.log1p(self.weights.sum() / self.frequencies[self.words])
        return (rarity / np.sqrt(self.sum_by_text(rarity**2))[self.owners]).astype(np.float32)

    def sum_by_text(self, values: NDArray) -> NDArray:
        return np.bincount(self.owners, values, len(self))

    def sum_by_group(self, values: NDArray, groups: NDArray[np.int64]) -> NDArray[np.float32]:
        """Add up a value of each entry as words × groups, given each text's group."""
        table = np.zeros((self.vocabulary, groups.max() + 1), np.float32)
        _tally(self.words, groups[self.owners], values.astype(np.float32), table)
        return table

    def take(self, chosen: NDArray[np.bool_]) -> "Texts":
        starts = np.concatenate([[0], np.cumsum(self.lengths[chosen])])
        return Texts(starts, self.words[chosen[self.owners]], self.weights[chosen], self.vocabulary)

    def keep_words(self, kept: NDArray[np.bool_]) -> "Texts":
        """Drop the other words, and number these from 0. A text may be left empty."""
        entries = kept[self.words]
        starts = np.concatenate([[0], np.cumsum(entries)])[self.starts]
        numbers = np.cumsum(kept, dtype=np.int32) - 1
        return Texts(starts, numbers[self.words[entries]], self.weights, int(kept.sum()))

    def to_matrix(self, values: NDArray) -> csr_array:
        return csr_array((values, self.words, self.starts), (len(self), self.vocabulary))


def renumber(groups: NDArray[np.int64]) -> NDArray[np.int64]:
    """Number the groups that have members from 0, in the same order."""
    return (np.cumsum(np.bincount(groups) > 0) - 1)[groups]


@kernel
def _tally(words: NDArray, groups: NDArray, values: NDArray, table: NDArray) -> None:
    for entry in range(len(words)):
        table[words[entry], groups[entry]] += values[entry]
