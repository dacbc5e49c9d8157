"""A map of text vectors by UMAP (McInnes, Healy and Melville, 2018).

Only a sample of landmarks is laid out. Every other text goes among its nearest landmarks, so the cost grows
in step with the corpus.
"""

import warnings

import numpy as np
from numpy.typing import NDArray
from umap import UMAP

from analytics.compiling import kernel
from analytics.embedding.vectors import Vectors

LANDMARKS = 6_000
NEIGHBOURS = 15
ANCHORS = 4
EPOCHS = 100
BLOCK = 1_000
NEARBY = 1.0
"""How far on the map a landmark may be from a text's nearest one, and still pull the text towards it."""
JITTER = 0.04


def lay_out(vectors: Vectors, seed: int) -> Vectors:
    """Return x and y for each of some vectors of length 1."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(vectors))
    landmarks, rest = vectors[order[:LANDMARKS]], order[LANDMARKS:]
    places = _principal_plane(landmarks) + rng.normal(0, JITTER, (len(landmarks), 2))
    if len(landmarks) > NEIGHBOURS:
        places = _umap(landmarks, places, int(rng.integers(2**31)))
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


def _umap(vectors: Vectors, start: NDArray, seed: int) -> NDArray:
    """Run umap-learn on exact neighbours, which take less time here than its approximate ones."""
    neighbours = _neighbours(vectors, vectors, NEIGHBOURS)
    options = {"n_epochs": EPOCHS, "init": start, "random_state": seed, "compatibility_layout": True}
    # It warns that such a model cannot place new points, and that a seed keeps it to one thread.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return UMAP(NEIGHBOURS, metric="cosine", precomputed_knn=neighbours, **options).fit_transform(vectors)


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
