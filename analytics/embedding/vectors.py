"""Vectors of texts, as sums of the vectors of their words."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Vectors = NDArray[np.float32]
BLOCK = 8_192


def unit(vectors: NDArray) -> Vectors:
    """Scale rows to length 1. Zero rows stay."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def text_vectors(counts: csr_array, words: Vectors) -> Vectors:
    """Raw sums would cluster by the length of the text, so each is scaled to length 1."""
    return unit(counts.astype(np.float32) @ words)


def nearest(vectors: Vectors, centres: Vectors) -> tuple[NDArray[np.intp], Vectors]:
    """Return each vector's nearest centre and its cosine with it."""
    best, cosines = np.empty(len(vectors), np.intp), np.empty(len(vectors), np.float32)
    for start in range(0, len(vectors), BLOCK):
        scores = vectors[start : start + BLOCK] @ centres.T
        best[start : start + BLOCK], cosines[start : start + BLOCK] = scores.argmax(1), scores.max(1)
    return best, cosines
