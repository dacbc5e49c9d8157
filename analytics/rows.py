"""Sparse rows as bare arrays. A scipy matrix costs more to build than a small slot costs to group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.compiling import kernel


@dataclass(frozen=True)
class SparseRows:
    """A 0/1 matrix in CSR layout with a weight for each row, such as texts × words or texts × authors."""

    starts: NDArray[np.int64]
    """Where each row's entries start, and where the last one's end."""
    columns: NDArray[np.int32]
    weights: NDArray[np.float32]
    width: int

    @classmethod
    def from_counts(cls, counts: csr_array, weights: NDArray) -> "SparseRows":
        starts, columns = counts.indptr.astype(np.int64), counts.indices.astype(np.int32)
        return cls(starts, columns, weights.astype(np.float32), counts.shape[1])

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        """Each entry's row."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def entry_weights(self) -> NDArray[np.float32]:
        return self.weights[self.rows]

    @cached_property
    def frequencies(self) -> NDArray:
        """The total weight of the rows that hold each column."""
        return np.bincount(self.columns, self.entry_weights, self.width)

    @cached_property
    def tfidf(self) -> NDArray[np.float32]:
        """Each entry's ln(1 + total weight / frequency), with each row scaled to length 1."""
        idf = np.log1p(self.weights.sum() / self.frequencies[self.columns])
        return (idf / np.sqrt(self.sum_by_row(idf**2))[self.rows]).astype(np.float32)

    def sum_by_row(self, values: NDArray) -> NDArray:
        return np.bincount(self.rows, values, len(self))

    def sum_by_group(self, values: NDArray, groups: NDArray[np.int64]) -> NDArray[np.float32]:
        """Add up a value of each entry as columns × groups, given each row's group."""
        table = np.zeros((self.width, groups.max() + 1), np.float32)
        _tally(self.columns, groups[self.rows], values.astype(np.float32), table)
        return table

    def take(self, chosen: NDArray[np.bool_]) -> "SparseRows":
        starts = np.concatenate([[0], np.cumsum(self.lengths[chosen])])
        return SparseRows(starts, self.columns[chosen[self.rows]], self.weights[chosen], self.width)

    def keep_columns(self, kept: NDArray[np.bool_]) -> "SparseRows":
        """Drop the other columns, and number these from 0. A row may be left empty."""
        entries = kept[self.columns]
        starts = np.concatenate([[0], np.cumsum(entries)])[self.starts]
        numbers = np.cumsum(kept, dtype=np.int32) - 1
        return SparseRows(starts, numbers[self.columns[entries]], self.weights, int(kept.sum()))

    def to_matrix(self, values: NDArray) -> csr_array:
        return csr_array((values, self.columns, self.starts), (len(self), self.width))


def renumber(groups: NDArray[np.int64]) -> NDArray[np.int64]:
    """Number the groups that have members from 0, in the same order."""
    return (np.cumsum(np.bincount(groups) > 0) - 1)[groups]


def membership(groups: NDArray, count: int | None = None) -> csr_array:
    """Return groups × members, with a 1 for each member of a group."""
    shape = len(groups), groups.max() + 1 if count is None else count
    return csr_array((np.ones(len(groups), np.float32), groups, np.arange(len(groups) + 1)), shape).T.tocsr()


@kernel(fastmath=True)
def best_of(scores: NDArray, holder: int) -> int:
    """Return the first place of the highest float32 score, or `holder` if no score is above its own.

    Few texts move, and counting the higher scores runs on vector registers, which a search does not.
    """
    own, higher = scores[holder], np.int32(0)
    for k in range(len(scores)):
        higher += np.int32(scores[k] > own)
    if higher:
        for k in range(len(scores)):
            if scores[k] > own:
                holder, own = k, scores[k]
    return holder


@kernel
def _tally(columns: NDArray, groups: NDArray, values: NDArray, table: NDArray) -> None:
    for entry in range(len(columns)):
        table[columns[entry], groups[entry]] += values[entry]
