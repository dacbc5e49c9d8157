"""Pairs of accounts that post the same content at nearly the same time, again and again."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, triu

from analytics.compiling import kernel

Integers = NDArray[np.int64]

MOST_COPIES = 1_000
NEIGHBOURS = 10
"""Among more than MOST_COPIES copies in one window, an account is compared with this many on either side of it."""


class Shares(NamedTuple):
    """One entry for each content, such as a text or a link, of each post."""

    author: Integers
    """Numbered from 0."""
    post: Integers
    content: Integers
    second: Integers


def coposting_pairs(shares: Shares, authors: int, *, window: int, least: int) -> coo_array:
    """Return the upper triangle of min(W, Wᵀ), without the entries under `least`.

    W[u, v] counts the posts of u whose content v also posted within `window` seconds. It is exact unless a
    window holds more than MOST_COPIES copies. Such a dense window is sorted by account, and each is compared
    only with its neighbours. Accounts that always post together still form one component, and the work stays
    linear.
    """
    shares = _take(shares, np.bincount(shares.author, minlength=authors)[shares.author] >= least)
    shares = _take(shares, np.lexsort((shares.second, shares.content)))
    start, stop = _ranges(shares.content, shares.second, window)
    is_dense = stop - start > MOST_COPIES
    dense, dense_start, dense_stop = _neighbours(_take(shares, is_dense), window)
    # The dense windows' entries stand a second time, after all the others.
    author, post = np.append(shares.author, dense.author), np.append(shares.post, dense.post)
    start = np.append(start, dense_start + len(is_dense))
    stop = np.append(np.where(is_dense, 0, stop), dense_stop + len(is_dense))
    met = np.flatnonzero(stop - start > 1)
    order = met[np.lexsort((post[met], author[met]))]
    source, target, weight = _count(order, author, post, start, stop, authors, least)
    directed = csr_array((weight, (source, target)), (authors, authors))
    return triu(directed.minimum(directed.T), k=1, format="csr").tocoo()


def accompanied(shares: Shares, window: int) -> NDArray[np.bool_]:
    """Tell for each entry whether another account posted its content within `window` seconds."""
    order = np.lexsort((shares.second, shares.content))
    start, stop = _ranges(shares.content[order], shares.second[order], window)
    turn = np.cumsum(np.diff(shares.author[order], prepend=-1) != 0)
    found = np.empty(len(order), np.bool_)
    found[order] = turn[start] != turn[stop - 1]
    return found


def _take(shares: Shares, chosen: NDArray) -> Shares:
    return Shares(*(column[chosen] for column in shares))


def _ranges(content: Integers, second: Integers, window: int) -> tuple[Integers, Integers]:
    """Return where the window of each entry starts and stops. Entries are sorted by content and time."""
    steps = np.minimum(np.diff(second, prepend=second[:1]), window + 1)
    steps[1:][content[1:] != content[:-1]] = window + 1
    line = np.cumsum(steps)
    return np.searchsorted(line, line - window), np.searchsorted(line, line + window, side="right")


def _neighbours(dense: Shares, window: int) -> tuple[Shares, Integers, Integers]:
    """Keep one entry for each content, period and account, with the range of its neighbours among those."""
    keys = np.column_stack([dense.content, dense.second // max(window, 1), dense.author])
    keys, kept = np.unique(keys, axis=0, return_index=True)
    cell = np.cumsum((np.diff(keys[:, :2], axis=0, prepend=keys[:1, :2]) != 0).any(axis=1))
    return _take(dense, kept), *_ranges(cell, np.arange(len(kept)), NEIGHBOURS)


@kernel
def _count(
    order: Integers,
    author: Integers,
    post: Integers,
    start: Integers,
    stop: Integers,
    authors: int,
    least: int,
) -> tuple[Integers, Integers, Integers]:
    """Add up W a row at a time. `order` lists the entries by author and post."""
    weight, counted = np.zeros(authors, np.int64), np.full(authors, -1, np.int64)
    met, size = np.empty(authors, np.int64), 0
    found = [(0, 0, 0)][:0]
    for place, entry in enumerate(order):
        own = author[entry]
        for other in author[start[entry] : stop[entry]]:
            if other != own and counted[other] != post[entry]:
                counted[other] = post[entry]
                if weight[other] == 0:
                    met[size] = other
                    size += 1
                weight[other] += 1
        if place + 1 == len(order) or author[order[place + 1]] != own:
            for other in met[:size]:
                if weight[other] >= least:
                    found.append((own, other, weight[other]))
                weight[other] = 0
            size = 0
    columns = np.empty((3, len(found)), np.int64)
    for place, (source, target, count) in enumerate(found):
        columns[0, place], columns[1, place], columns[2, place] = source, target, count
    return columns[0], columns[1], columns[2]
