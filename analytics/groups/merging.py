"""Join groups that are about the same thing, unless different people write them."""

import numpy as np
from numpy.typing import NDArray

from analytics.compiling import kernel
from analytics.rows import SparseRows, renumber

# A group with no cohesion of its own, such as a single text, is taken to have this much.
LEAST_COHESION = 0.1
# Two groups stay apart if each keeps about this many returning authors to itself…
LOYAL_AUTHORS = 8.0
# …and they share less than this fraction of the authors that two halves of one audience would.
SHARED_AUDIENCE = 0.1


def merge_groups(
    texts: SparseRows, audiences: SparseRows, groups: NDArray[np.int64], threshold: float, fewest: int
) -> NDArray[np.int64]:
    """Join the most alike pair of groups until none is alike by `threshold`, or `fewest` are left.

    `audiences` holds the same texts, with their returning authors for words.
    """
    labels = np.arange(groups.max() + 1)
    _agglomerate(_likeness(texts, groups), shared_authors(audiences, groups), threshold, fewest, labels)
    return renumber(labels[groups])


def _likeness(texts: SparseRows, groups: NDArray[np.int64]) -> NDArray[np.float64]:
    """Sum the dot products of the texts of each two groups, less what chance gives, as in modularity.

    Words that the whole slot shares then join nothing. No text is paired with itself, so a small
    group's noise does not pass for a subject, and one threshold suits every size of group.
    """
    products = pair_sums(texts, texts.tfidf * texts.entry_weights, groups)
    totals = products.sum(axis=1)
    return products - totals[:, None] * totals / max(totals.sum(), LEAST_COHESION)


def shared_authors(audiences: SparseRows, groups: NDArray[np.int64]) -> NDArray[np.float64]:
    """Spread one unit for each author over the pairs of groups in which that author's pairs of texts lie."""
    posted = np.bincount(audiences.columns)[audiences.columns]
    return pair_sums(audiences, 1 / np.sqrt(posted * (posted - 1.0)), groups)


@kernel
def audiences_differ(authors: NDArray, first: int, second: int) -> bool:
    """Say whether two groups are clearly written by different people, given `shared_authors`."""
    one, other = authors[first, first], authors[second, second]
    return min(one, other) >= LOYAL_AUTHORS and authors[first, second] < SHARED_AUDIENCE * np.sqrt(
        one * other
    )


def pair_sums(texts: SparseRows, values: NDArray, groups: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return groups × groups: the sum of dot products over all pairs of different texts."""
    sums = np.diag(-np.bincount(groups, texts.sum_by_row(values**2)).astype(np.float64))
    _add_gram(texts.sum_by_group(values, groups), sums)
    return sums


@kernel
def _add_gram(table: NDArray, gram: NDArray) -> None:
    """Add tableᵀ·table, skipping the zeros that make up most of it."""
    filled = np.empty(len(gram), np.int64)
    for row in range(len(table)):
        count = 0
        for k in range(len(gram)):
            filled[count] = k
            count += table[row, k] != 0
        for first in range(count):
            for second in range(count):
                gram[filled[first], filled[second]] += table[row, filled[first]] * table[row, filled[second]]


@kernel(error_model="numpy")
def _agglomerate(likeness: NDArray, authors: NDArray, threshold: float, fewest: int, labels: NDArray) -> None:
    count = len(labels)
    norms = np.empty(count)
    for _ in range(count - fewest):
        for k in range(count):
            norms[k] = np.sqrt(max(likeness[k, k], LEAST_COHESION))
        highest, kept, joined = threshold, -1, -1
        for first in range(count):
            if labels[first] != first:
                continue
            for second in range(first):
                scale = norms[first] * norms[second]
                alike = likeness[first, second] > highest * scale and labels[second] == second
                if alike and not audiences_differ(authors, first, second):
                    highest, kept, joined = likeness[first, second] / scale, second, first
        if kept < 0:
            break
        for sums in (likeness, authors):
            for k in range(count):
                sums[kept, k] += sums[joined, k]
            for k in range(count):
                sums[k, kept] += sums[k, joined]
        for k in range(count):
            if labels[k] == joined:
                labels[k] = kept
