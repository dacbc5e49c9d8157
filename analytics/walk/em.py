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
TOLERANCE = 1e-4
# Rows are padded to whole vector registers, since the scalar remainder of a loop takes as long as the rest.
LANES = 8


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
    shares, count = start.shares.copy(), len(start.shares)
    authors, words = (np.pad(side, ((0, 0), (0, -count % LANES))) for side in (start.authors, start.words))
    held, walked = np.zeros((2, *words.shape), np.float32)
    state = np.float32(alpha), shares, authors, words, held, walked
    small_steps = 0
    for _ in range(iterations):
        _accumulate(starts, columns, edges, strengths, *state)
        small_steps = small_steps + 1 if _update(*state) < 2 * tolerance else 0
        if small_steps == 2:
            break
    return Communities(shares, authors[:, :count].copy(), words[:, :count].copy())


def converge(graph: csr_array, start: Communities, alpha: float, iterations: int) -> Communities:
    """Run the EM until it stops moving, and merge the communities that have become the same."""
    return merge_duplicates(run_em(graph, start, alpha, iterations, TOLERANCE))


def merge_duplicates(communities: Communities) -> Communities:
    """Drop communities with no share left, and join those that a large α has made alike."""
    alive = np.flatnonzero(communities.shares > DEAD_SHARE)
    roots = np.sqrt(communities.words[:, alive])
    # einsum stays on one thread, whatever BLAS would do.
    count, labels = connected_components(csr_array(np.einsum("wk,wl->kl", roots, roots) > SAME))
    joining = csr_array((communities.shares[alive], (alive, labels)), (len(communities.shares), count))
    return Communities.from_weights(communities.authors @ joining, communities.words @ joining)


@kernel(fastmath=True, error_model="numpy")
def _accumulate(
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
    """Set `authors` to the numerator of u. Sum v's α term in `walked`, and its EM term ÷ v in `held`."""
    count = words.shape[1]
    joint, walker, fresh = np.zeros((3, count), np.float32)
    for author in range(len(starts) - 1):
        strength = FLOOR
        for edge in range(starts[author], starts[author + 1]):
            strength += edges[edge]
        for k in range(len(shares)):
            joint[k] = max(shares[k] * authors[author, k], FLOOR)
            walker[k] = alpha * max(authors[author, k], FLOOR) / strength
        for k in range(count):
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


@kernel(fastmath=True, error_model="numpy")
def _update(
    alpha: np.float32, shares: NDArray, authors: NDArray, words: NDArray, held: NDArray, walked: NDArray
) -> float:
    """Finish a step from the sums of `_accumulate`, and clear those. Return how far π·v has moved."""
    count, moved = words.shape[1], 0.0
    totals = np.zeros(count)
    before, after, scale = np.zeros((3, count), np.float32)
    for word in range(len(words)):
        for k in range(count):
            totals[k] += held[word, k] * words[word, k]
    for k in range(len(shares)):
        before[k] = shares[k]
        after[k] = shares[k] = max(np.float32(totals[k]), FLOOR)
        scale[k] = 1 / (alpha + shares[k])
    for author in range(len(authors)):
        for k in range(count):
            authors[author, k] *= scale[k]
    for word in range(len(words)):
        change = np.float32(0)
        for k in range(count):
            old = words[word, k]
            new = max((held[word, k] * old + walked[word, k]) * scale[k], FLOOR)
            change += abs(new * after[k] - old * before[k])
            words[word, k] = new
        for k in range(count):
            held[word, k] = walked[word, k] = 0
        moved += float(change)
    return moved
