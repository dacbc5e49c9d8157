"""Undo splits that chance explains, by a held-out score.

Merging measures likeness against the rest of the slot. In a slot of one story there is no rest, so the
story stays cut along whichever words happened to fall together.
"""

import numpy as np
from numpy.typing import NDArray

from analytics.groups.merging import LEAST_COHESION, audiences_differ, pair_sums, shared_authors
from analytics.rows import SparseRows, renumber

# Groups with a lower cosine are not tested: a few texts on two subjects could not prove themselves apart.
LEAST_COSINE = 0.3
# The weights of the pool against a group's own counts. The best is taken.
SHRINKAGES = np.array([0.1, 0.5, 2.0])[:, None, None]


def undo_chance_splits(
    texts: SparseRows, audiences: SparseRows, groups: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Join similar groups, the most similar first, wherever one group predicts their words as well."""
    products = pair_sums(texts, texts.tfidf * texts.entry_weights, groups)
    authors = shared_authors(audiences, groups)
    counts = texts.sum_by_group(texts.entry_weights, groups).T.copy()
    sizes, labels = np.bincount(groups, texts.weights), np.arange(len(counts))
    settled = np.eye(len(labels), dtype=bool)
    while True:
        norms = np.sqrt(np.maximum(products.diagonal(), LEAST_COHESION))
        cosines = np.where(settled, 0, products / norms / norms[:, None])
        kept, joined = divmod(int(cosines.argmax()), len(labels))
        if cosines[kept, joined] < LEAST_COSINE:
            return renumber(labels[groups])
        pair = [kept, joined]
        if audiences_differ(authors, kept, joined) or split_gain(counts[pair], sizes[pair]) > 0:
            settled[kept, joined] = settled[joined, kept] = True
            continue
        for sums in (counts, sizes, products, products.T, authors, authors.T):
            sums[kept] += sums[joined]
            sums[joined] = 0
        labels[labels == joined] = kept
        settled[kept] = settled[:, kept] = labels == kept


def split_gain(counts: NDArray, sizes: NDArray) -> float:
    """Return the held-out log-likelihood gained by keeping groups apart, given their words and sizes.

    Each use of a word is predicted from the other uses: in its own group, shrunk towards the pooled
    frequencies, or in the pool alone. Apart, each text also pays for naming its group.
    """
    totals, uses = counts.sum(axis=1, keepdims=True, dtype=np.float64), counts.sum(axis=0)
    counts, pooled = counts[:, uses > 1], np.maximum(uses[uses > 1] - 1, 0.5) / totals.sum()
    lifts = (np.maximum(counts - 1, 0) / (totals * pooled) + SHRINKAGES) / (1 + SHRINKAGES)
    return float(
        (counts * np.log(lifts)).sum(axis=(1, 2)).max() + (sizes * np.log(sizes / sizes.sum())).sum()
    )
