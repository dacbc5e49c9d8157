"""The random-walk EM: soft communities of a bipartite graph of authors and words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from analytics.compiling import kernel

# Products of two such numbers stay clear of denormals, which are a hundred times slower.
FLOOR = np.float32(1e-15)
# Communities whose word distributions have this Bhattacharyya coefficient are one community.
SAME = 0.95
DEAD_SHARE = 1e-7


@dataclass(frozen=True)
class Communities:
    """The state of the EM. Each column of `authors` and of `words` is a distribution."""

    shares: NDArray[np.float32]
    """π: each community's share of the graph's weight."""
    authors: NDArray[np.float32]
    """u: authors × communities."""
    words: NDArray[np.float32]
    """v: words × communities."""

    @classmethod
    def from_weights(cls, authors: NDArray, words: NDArray) -> "Communities":
        """Start from the weight that each author and each word gives to each community."""
        totals = words.sum(axis=0)
        return cls(
            np.ascontiguousarray(totals / totals.sum(), np.float32),
            np.ascontiguousarray(authors / authors.sum(axis=0), np.float32),
            np.ascontiguousarray(words / totals, np.float32),
        )

    @classmethod
    def at_random(cls, graph: csr_array, count: int, rng: np.random.Generator) -> "Communities":
        return cls.from_weights(*(1 - rng.random((size, count), np.float32) for size in graph.shape))


def run_em(
    graph: csr_array, start: Communities, alpha: float, iterations: int, tolerance: float = 0.0
) -> Communities:
    """Carry the EM on from `start`, which is left as it is. With X the graph scaled to sum 1, a step is

        r(k|a,w) ∝ π_k u_k(a) v_k(w)
        π_k      = Σ_aw X_aw r(k|a,w)
        u_k(a)   = [α Σ_w X_aw / X_·w v_k(w) + Σ_w X_aw r(k|a,w)] / (α + π_k)
        v_k(w)   = [α Σ_a X_aw / X_a· u_k(a) + Σ_a X_aw r(k|a,w)] / (α + π_k)

    The likelihood need not rise, so it stops early when two steps running each move less
    than `tolerance` of π·v. One is not enough, because a change in u reaches v a step later.
    """
    edges = (graph.data / graph.data.sum()).astype(np.float32)
    starts, columns = graph.indptr.astype(np.int64), graph.indices.astype(np.int32)
    strengths = np.bincount(columns, edges, graph.shape[1]).astype(np.float32)
    shares, authors, words = start.shares, start.authors.copy(), start.words
    calm_steps = 0
    for _ in range(iterations):
        held, walked = np.zeros_like(words), np.zeros_like(words)
        _step(starts, columns, edges, strengths, np.float32(alpha), shares, authors, words, held, walked)
        held *= words
        before = words * shares
        shares = np.maximum(held.sum(axis=0, dtype=np.float64).astype(np.float32), FLOOR)
        authors /= alpha + shares
        words = np.maximum((held + walked) / (alpha + shares), FLOOR)
        calm_steps = (
            calm_steps + 1 if tolerance and np.abs(words * shares - before).sum() < 2 * tolerance else 0
        )
        if calm_steps == 2:
            break
    return Communities(shares, authors, words)


def merge_duplicates(communities: Communities) -> Communities:
    """Drop communities with no share left, and join those that a large α has made alike."""
    alive = np.flatnonzero(communities.shares > DEAD_SHARE)
    roots = np.sqrt(communities.words[:, alive])
    # einsum stays on one thread, whatever BLAS would do.
    count, labels = connected_components(csr_array(np.einsum("wk,wl->kl", roots, roots) > SAME))
    joining = csr_array((communities.shares[alive], (alive, labels)), (len(communities.shares), count))
    return Communities.from_weights(communities.authors @ joining, communities.words @ joining)


@kernel(fastmath=True, error_model="numpy")
def _step(
    starts: NDArray,
    columns: NDArray,
    edges: NDArray,
    strengths: NDArray,
    alpha: np.float32,
    shares: NDArray,
    authors: NDArray,
    words: NDArray,
    held: NDArray,
    walked: NDArray,
) -> None:
    """Replace each row of `authors` by the numerator of u, and sum the two terms of v, `held` without its v."""
    count = len(shares)
    joint, walker, fresh = np.empty((3, count), np.float32)
    for author in range(len(starts) - 1):
        strength = FLOOR
        for edge in range(starts[author], starts[author + 1]):
            strength += edges[edge]
        for k in range(count):
            joint[k] = max(shares[k] * authors[author, k], FLOOR)
            walker[k] = alpha * max(authors[author, k], FLOOR) / strength
            fresh[k] = 0
        for edge in range(starts[author], starts[author + 1]):
            word, weight = columns[edge], edges[edge]
            total = np.float32(0)
            for k in range(count):
                total += joint[k] * max(words[word, k], FLOOR)
            ratio, step = weight / total, alpha * weight / strengths[word]
            for k in range(count):
                fresh[k] += (ratio * joint[k] + step) * words[word, k]
            for k in range(count):
                held[word, k] += ratio * joint[k]
            for k in range(count):
                walked[word, k] += weight * walker[k]
        for k in range(count):
            authors[author, k] = fresh[k]
