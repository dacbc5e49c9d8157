"""Numbering the distinct values of a large array of hashes, without sorting it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analytics.compiling import kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Numbered(NamedTuple):
    number: NDArray[np.int32]
    """For each entry, counted from 0 in order of first appearance."""
    first: NDArray[np.int32]
    """The first entry of each number."""


def factorize(*columns: NDArray[np.integer]) -> Numbered:
    """Number the distinct rows of some columns, by a 64-bit hash if there are several."""
    keys = columns[0].astype(np.uint64)
    for column in columns[1:]:
        keys ^= keys >> np.uint64(32)
        keys *= _GOLDEN
        keys += column.astype(np.uint64)
    return Numbered(*_number(keys, (2 * len(keys) + 1).bit_length()))


@kernel
def _number(keys: NDArray[np.uint64], bits: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A hash table with linear probing. A cell holds its key's number plus 1."""
    table, distinct = np.zeros(1 << bits, np.int32), np.empty(len(keys), np.uint64)
    number, first, count = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32), 0
    for entry in range(len(keys)):
        key = keys[entry]
        cell = np.int64(key * _GOLDEN >> np.uint64(64 - bits))
        while table[cell] and distinct[table[cell] - 1] != key:
            cell = (cell + 1) & (len(table) - 1)
        if not table[cell]:
            distinct[count], first[count] = key, entry
            count += 1
            table[cell] = count
        number[entry] = table[cell] - 1
    return number, first[:count]
