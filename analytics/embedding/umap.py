"""A map of text vectors by UMAP (McInnes, Healy and Melville, 2018).

Only a sample of landmarks is laid out. Every other text goes among its nearest landmarks, so the cost grows
in step with the corpus.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.compiling import kernel
from analytics.embedding.vectors import Vectors

LANDMARKS = 6_000
NEIGHBOURS = 15
ANCHORS = 4
EPOCHS = 200
REPULSIONS = 5
BLOCK = 1_000
# Two points at distance d on the map are linked with strength 1 / (1 + A·d^2B). These are for min_dist 0.1.
A, B = 1.577, 0.895
NEARBY = 1.0
"""How far on the map a landmark may be from a text's nearest one, and still pull the text towards it."""
JITTER = 0.04


def lay_out(vectors: Vectors, seed: int) -> Vectors:
    """Return x and y for each of some vectors of length 1."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(vectors))
    landmarks, rest = vectors[order[:LANDMARKS]], order[LANDMARKS:]
    places = _principal_plane(landmarks) + rng.normal(0, JITTER, (len(landmarks), 2))
    if len(landmarks) > 2:
        links = _fuzzy_graph(landmarks).tocoo()
        _descend(places, links.row.astype(np.int64), links.col.astype(np.int64), links.data, seed)
    points = np.empty((len(vectors), 2), np.float32)
    points[order[:LANDMARKS]] = places
    if len(rest):
        anchors, distances = _neighbours(vectors[rest], landmarks, ANCHORS)
        around = places[anchors]
        # A mean over two separate clusters would put the text in the empty space between them.
        weights = (np.linalg.norm(around - around[:, :1], axis=2) < NEARBY) / (distances + 1e-3)
        means = (around * weights[:, :, None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
        points[rest] = means + rng.normal(0, JITTER, means.shape)
    return points


def _principal_plane(vectors: Vectors) -> NDArray[np.float64]:
    centred = (vectors - vectors.mean(axis=0)).astype(np.float64)
    plane = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    return np.ascontiguousarray(10 * plane / max(np.abs(plane).max(), 1e-9))


def _neighbours(vectors: Vectors, among: Vectors, count: int) -> tuple[NDArray[np.int64], Vectors]:
    """Return each vector's nearest others and its cosine distances to them, the nearest first."""
    found, cosines = np.zeros((len(vectors), count), np.int64), np.full((len(vectors), count), -2, np.float32)
    for start in range(0, len(vectors), BLOCK):
        block = slice(start, start + BLOCK)
        _keep_highest(vectors[block] @ among.T, found[block], cosines[block])
    return found, np.maximum(1 - cosines, 0)


def _fuzzy_graph(vectors: Vectors) -> csr_array:
    """Link each vector to its k neighbours with strengths that add up to log₂ k, and join both directions."""
    count = min(NEIGHBOURS, len(vectors))
    found, distances = (part[:, 1:] for part in _neighbours(vectors, vectors, count))
    beyond = (distances - distances[:, :1]).astype(np.float64)
    scale = np.full((len(vectors), 1), 0.05)
    for step in 4 * 0.5 ** np.arange(16):
        scale *= np.exp(step * np.sign(np.log2(count) - np.exp(-beyond / scale).sum(axis=1, keepdims=True)))
    starts = np.arange(len(vectors) + 1) * (count - 1)
    one_way = csr_array((np.exp(-beyond / scale).ravel(), found.ravel(), starts), (len(vectors),) * 2)
    return one_way + one_way.T - one_way * one_way.T


@kernel
def _keep_highest(scores: NDArray, found: NDArray, highest: NDArray) -> None:
    last = found.shape[1] - 1
    for row in range(scores.shape[0]):
        for column in range(scores.shape[1]):
            score, place = scores[row, column], last
            if score > highest[row, last]:
                while place and score > highest[row, place - 1]:
                    highest[row, place], found[row, place] = highest[row, place - 1], found[row, place - 1]
                    place -= 1
                highest[row, place], found[row, place] = score, column


@kernel(fastmath=True, error_model="numpy")
def _descend(places: NDArray, heads: NDArray, tails: NDArray, strengths: NDArray, seed: int) -> None:
    """Pull linked points together as often as their link is strong, and push each from a few random ones."""
    state = seed
    for epoch in range(EPOCHS):
        rate = 1 - epoch / EPOCHS
        for link in range(len(heads)):
            if int((epoch + 1) * strengths[link]) == int(epoch * strengths[link]):
                continue
            head, other = heads[link], tails[link]
            for turn in range(REPULSIONS + 1):
                dx, dy = places[head, 0] - places[other, 0], places[head, 1] - places[other, 1]
                square = dx * dx + dy * dy + 1e-9
                power = A * np.float32(square) ** np.float32(B)
                force = 2 * B / (1 + power) * (1 / (square + 1e-3) if turn else -power / square)
                dx, dy = rate * min(max(force * dx, -4.0), 4.0), rate * min(max(force * dy, -4.0), 4.0)
                places[head, 0] += dx
                places[head, 1] += dy
                if not turn:
                    places[other, 0] -= dx
                    places[other, 1] -= dy
                state = (state * 1103515245 + 12345) & 0x7FFFFFFF
                other = (state * len(places)) >> 31
