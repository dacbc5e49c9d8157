"""What the story model reads, and sums of it by group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.compiling import kernel

OTHER_TEXTS = 300
"""The corpus is taken to hold this many more texts, on other things, so that a small one can be a single story."""


@dataclass(frozen=True)
class Texts:
    """The distinct texts of each slot, in order of slot."""

    words: csr_array
    """Texts × words: 1 where a text holds a word."""
    slot: NDArray[np.int64]
    """Slot widths since the first slot, so that empty slots count as time."""
    weight: NDArray[np.float64]
    """How much a text says about a story. The copies of one text in all slots add up to at most 1."""
    tweets: NDArray[np.float64]
    """The tweets that go where the text goes: its copies, and the replies to them."""
    denies: NDArray[np.bool_]
    """Whether a text calls something false."""

    @cached_property
    def share(self) -> NDArray[np.float64]:
        """The share of the corpus that holds each word."""
        return (self.weight @ self.words + 0.5) / self.total

    @cached_property
    def total(self) -> float:
        return float(self.weight.sum()) + OTHER_TEXTS

    @cached_property
    def places(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The distinct slots, and each text's place among them."""
        begins = np.diff(self.slot, prepend=-1) != 0
        return self.slot[begins], begins.cumsum() - 1

    @cached_property
    def holders(self) -> csr_array:
        """Words × texts, for a systematic sample of the texts by weight, in which copies count about once."""
        counted = np.flatnonzero(np.diff(np.floor(self.weight.cumsum() + 1e-6), prepend=0))
        holders = self.words[counted].T.tocsr()
        holders.indices = counted.astype(holders.indices.dtype)[holders.indices]
        return holders

    def members(self, group: NDArray[np.int64]) -> csr_array:
        """Return groups × texts, with the texts' weights."""
        return indicator(group, self.weight)


def indicator(group: NDArray[np.int64], weight: NDArray | None = None) -> csr_array:
    """Return the matrix that sums rows by group. A row of group −1 is left out."""
    rows = np.flatnonzero(group >= 0).astype(np.int32)
    values = np.ones(len(rows), np.float32) if weight is None else weight[rows].astype(np.float32)
    shape = (group.max(initial=-1) + 1, len(group))
    return csr_array((values, (group[rows].astype(np.int32), rows)), shape)


def summed(members: csr_array, rows: csr_array) -> csr_array:
    """Return `members @ rows`, where no row is in two groups. That bounds its size, so one pass is enough."""
    parts = [
        (
            own.indptr.astype(np.int64),
            own.indices.astype(np.int32, copy=False),
            own.data.astype(np.float32, copy=False),
        )
        for own in (members, rows)
    ]
    return csr_array(_summed(*parts, rows.shape[1]), (members.shape[0], rows.shape[1]))


@kernel
def _summed(members: tuple, rows: tuple, width: int) -> tuple[NDArray, NDArray, NDArray]:
    (starts, columns, values), count = rows, 0
    ends, sums = np.zeros(len(members[0]), np.int32), np.zeros(width, np.float32)
    found, totals = np.empty(len(values) + 1, np.int32), np.empty(len(values), np.float32)
    for group in range(len(ends) - 1):
        for member in range(members[0][group], members[0][group + 1]):
            row, weight = members[1][member], members[2][member]
            if weight > 0:
                for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    column = np.uint32(columns[entry])
                    found[count] = column
                    count += sums[column] == 0
                    sums[column] += weight * values[entry]
        for entry in range(ends[group], count):
            totals[entry], sums[found[entry]] = sums[found[entry]], 0
        ends[group + 1] = count
    return totals[:count], found[:count], ends


def renumbered(group: NDArray[np.int64]) -> NDArray[np.int64]:
    """Close the gaps in the numbers of groups. −1 stays."""
    used = np.bincount(group + 1, minlength=1)[1:] > 0
    return np.append(used.cumsum() - 1, -1)[group]


def row_of(matrix: csr_array) -> NDArray[np.int64]:
    """Return the row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def largest(scores: NDArray[np.float64], matrix: csr_array, count: int) -> csr_array:
    """Keep the values of a matrix that have the `count` highest positive scores of their row, the highest first."""
    starts, kept = _largest(matrix.indptr.astype(np.int64), scores.astype(np.float64, copy=False), count)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), matrix.shape)


@kernel
def _largest(starts: NDArray[np.int64], scores: NDArray[np.float64], count: int) -> tuple[NDArray, NDArray]:
    ends, kept = np.zeros(len(starts), np.int64), np.empty(len(scores), np.int64)
    best, values = np.empty(count + 1, np.int64), np.empty(count + 1)
    for row in range(len(starts) - 1):
        held, least = 0, 0.0
        for entry in range(starts[row], starts[row + 1]):
            score = scores[entry]
            if score > least:
                place = held
                while place and values[place - 1] < score:
                    best[place], values[place] = best[place - 1], values[place - 1]
                    place -= 1
                best[place], values[place] = entry, score
                held = min(held + 1, count)
                least = values[count - 1] if held == count else 0.0
        for place in range(held):
            kept[ends[row] + place] = best[place]
        ends[row + 1] = ends[row] + held
    return ends, kept[: ends[-1]]
