"""Agglomerative merging of groups that are about the same thing."""

import numpy as np
from numpy.typing import NDArray

from analytics.compiling import kernel
from analytics.rows import SparseRows, renumber

# The least squared norm of a group. A single text has no pairs, and would otherwise have a norm of 0.
LEAST_SQUARE = 0.1
# Groups with a lower cosine skip the likelihood test, which has no power for a few texts on two subjects.
LEAST_COSINE = 0.3
# λ in `split_gain`: the weight of the pool against a group's own counts.
SHRINKAGE = 0.5


def merge_similar(
    texts: SparseRows, groups: NDArray[np.int64], threshold: float, fewest: int
) -> NDArray[np.int64]:
    """Join the most similar pair of groups until none reaches `threshold`, or `fewest` are left.

    Similarity is S_kl / √(S_kk S_ll), where S_kl = P_kl − P_k· P_·l / P_·· and P is `pair_sums`. As in
    modularity, the second term is what chance gives, so words that the whole slot shares join nothing.
    """
    products, labels = pair_sums(texts, groups), np.arange(groups.max() + 1)
    totals = products.sum(axis=1)
    excess = products - totals[:, None] * totals / max(totals.sum(), LEAST_SQUARE)
    _agglomerate(excess, threshold, fewest, labels)
    return renumber(labels[groups])


def merge_by_likelihood(texts: SparseRows, groups: NDArray[np.int64]) -> NDArray[np.int64]:
    """Join groups, the highest cosine first, wherever keeping them apart gains no held-out likelihood.

    `merge_similar` measures against the rest of the slot, so it leaves a slot of one story in pieces.
    """
    products, counts = pair_sums(texts, groups), texts.sum_by_group(texts.entry_weights, groups).T.copy()
    sizes, labels = np.bincount(groups, texts.weights), np.arange(len(counts))
    tested = np.eye(len(labels), dtype=bool)
    while True:
        norms = np.sqrt(np.maximum(products.diagonal(), LEAST_SQUARE))
        cosines = np.where(tested, 0, products / norms / norms[:, None])
        kept, joined = divmod(int(cosines.argmax()), len(labels))
        if cosines[kept, joined] < LEAST_COSINE:
            return renumber(labels[groups])
        if split_gain(counts[[kept, joined]], sizes[[kept, joined]]) > 0:
            tested[kept, joined] = tested[joined, kept] = True
            continue
        for sums in (counts, sizes, products, products.T):
            sums[kept] += sums[joined]
            sums[joined] = 0
        labels[labels == joined] = kept
        tested[kept] = tested[:, kept] = labels == kept


def split_gain(counts: NDArray, sizes: NDArray) -> float:
    """Return the leave-one-out log likelihood ratio of separate groups against one, from groups × words.

    That is Σ_kw n_kw ln[(p_kw / p_w + λ) / (1 + λ)] + Σ_k m_k ln(m_k / m). p_kw and p_w are the word's
    frequencies in the group and in the pool, each less one use, and m counts texts.
    """
    totals, uses = counts.sum(axis=1, keepdims=True, dtype=np.float64), counts.sum(axis=0)
    counts, pooled = counts[:, uses > 1], np.maximum(uses[uses > 1] - 1, 0.5) / totals.sum()
    lifts = (np.maximum(counts - 1, 0) / (totals * pooled) + SHRINKAGE) / (1 + SHRINKAGE)
    return float((counts * np.log(lifts)).sum() + (sizes * np.log(sizes / sizes.sum())).sum())


def pair_sums(texts: SparseRows, groups: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return groups × groups: the sum of weighted tf-idf dot products over all pairs of different texts.

    No text is paired with itself, so one threshold suits every size of group.
    """
    values = texts.tfidf * texts.entry_weights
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
def _agglomerate(sums: NDArray, threshold: float, fewest: int, labels: NDArray) -> None:
    count = len(labels)
    norms = np.empty(count)
    for _ in range(count - fewest):
        for k in range(count):
            norms[k] = np.sqrt(max(sums[k, k], LEAST_SQUARE))
        highest, kept, joined = threshold, -1, -1
        for first in range(count):
            if labels[first] != first:
                continue
            for second in range(first):
                scale = norms[first] * norms[second]
                if sums[first, second] > highest * scale and labels[second] == second:
                    highest, kept, joined = sums[first, second] / scale, second, first
        if kept < 0:
            break
        for k in range(count):
            sums[kept, k] += sums[joined, k]
        for k in range(count):
            sums[k, kept] += sums[k, joined]
            if labels[k] == joined:
                labels[k] = kept
