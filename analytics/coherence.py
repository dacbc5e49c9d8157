"""How well each topic's top words go together, measured on distinct texts.

`counts` is texts × words. `top_words` holds each topic's word columns, best first. D counts the texts
that hold all the words named. A topic of fewer than two words scores 0.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.compiling import kernel

# gensim's smoothing, so that figures can be compared with published ones.
EPSILON = 1e-12
# Tables are padded to this many words, so that a topic's sums round alike whichever topics are beside it.
LEAST_WIDTH = 10


def coherence(
    counts: csr_array, top_words: Sequence[NDArray], texts: NDArray | None = None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each topic's Mimno coherence and its mean NPMI over pairs of words.

    Mimno's is Σ_{m>l} ln[(D(v_m, v_l) + 1) / D(v_l)], where v_l is the higher-ranked word. Where
    `counts` stacks several slots, `texts` gives the size of each topic's own.
    """
    together, present = _count_pairs(counts, top_words)
    pairs = np.tril(present, -1)
    higher = np.maximum(np.einsum("kii->ki", together), 1)[:, None, :]
    mimno = (np.log((together + 1) / higher) * pairs).sum(axis=(1, 2))
    npmi = (_npmi(together, counts.shape[0] if texts is None else texts[:, None, None]) * pairs).sum(
        axis=(1, 2)
    )
    return mimno, npmi / np.maximum(pairs.sum(axis=(1, 2)), 1)


def c_v(counts: csr_array, top_words: Sequence[NDArray]) -> NDArray[np.float64]:
    """Return each topic's C_V: the mean cosine between a word's NPMI vector and the sum of all of them.

    Each text is one window, as in gensim for texts of up to 110 words.
    """
    together, present = _count_pairs(counts, top_words)
    vectors = _npmi(together, counts.shape[0]) * present
    whole = vectors.sum(axis=1, keepdims=True)
    lengths = np.linalg.norm(vectors, axis=2) * np.linalg.norm(whole, axis=2)
    cosines = (vectors * whole).sum(axis=2) / np.maximum(lengths, EPSILON)
    sizes = np.einsum("kii->ki", present).sum(axis=1)
    return np.where(sizes > 1, cosines.sum(axis=1) / np.maximum(sizes, 1), 0.0)


def paired_share(counts: csr_array, top_words: Sequence[NDArray]) -> float:
    """Return the share of all pairs of one topic's top words that some text holds."""
    together, present = _count_pairs(counts, top_words)
    return np.count_nonzero(np.tril(together, -1)) / max(np.tril(present, -1).sum(), 1)


def _npmi(together: NDArray, texts: int | NDArray) -> NDArray[np.float64]:
    texts = np.maximum(texts, 1)
    joint = together / texts + EPSILON
    alone = np.maximum(np.einsum("kii->ki", together), 1)[:, :, None] / texts
    npmi = np.log(joint / (alone * alone.mT)) / -np.log(joint)
    # The formula is 0/0 for two words that are in every text. They never occur apart, which is NPMI 1.
    return np.where(together == texts, 1.0, npmi)


def _count_pairs(counts: csr_array, top_words: Sequence[NDArray]) -> tuple[NDArray, NDArray[np.bool_]]:
    """Return D as topics × rank × rank, and which of its cells stand for words that the topic has."""
    sizes = np.array([len(words) for words in top_words], np.int64)
    filled = np.arange(sizes.max(initial=LEAST_WIDTH)) < sizes[:, None]
    ranked = np.full(filled.shape, -1, np.int64)
    ranked[filled] = np.concatenate([np.empty(0, np.int64), *top_words])
    by_word = counts.tocsc()
    by_word.eliminate_zeros()
    together = np.zeros((*filled.shape, filled.shape[1]), np.int64)
    marks = np.full(counts.shape[0], -1, np.int64)
    _intersect(by_word.indptr.astype(np.int64), by_word.indices.astype(np.int32), ranked, marks, together)
    return together, filled[:, :, None] & filled[:, None, :]


@kernel
def _intersect(starts: NDArray, texts: NDArray, ranked: NDArray, marks: NDArray, together: NDArray) -> None:
    for topic in range(ranked.shape[0]):
        for rank in range(ranked.shape[1]):
            word = ranked[topic, rank]
            if word < 0:
                break
            for entry in range(starts[word], starts[word + 1]):
                marks[texts[entry]] = word
            for higher in range(rank + 1):
                other, shared = ranked[topic, higher], 0
                for entry in range(starts[other], starts[other + 1]):
                    shared += marks[texts[entry]] == word
                together[topic, rank, higher] = together[topic, higher, rank] = shared
