"""Word vectors from FastText, trained on the corpus itself."""

import numpy as np
from gensim.models import FastText
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.embedding.settings import EmbeddingSettings
from analytics.embedding.vectors import Vectors, unit

FEWEST_TEXTS = 2
TOKENS_SEEN = 1_500_000
"""A small corpus is read many times and a large one few, so that training sees about this many words."""
EPOCHS = (2, 30)
BUCKETS = 100_000
TUNED = {"sg": 1, "window": 8, "alpha": 0.08, "negative": 4, "min_n": 4, "max_n": 5}


def word_vectors(
    counts: csr_array, tokens: NDArray, spellings: list[str], settings: EmbeddingSettings, seed: int
) -> Vectors:
    """Return a vector for each column of `counts`, whose texts' words stand in order in `tokens`.

    A word that only one text holds gets zeros.
    """
    texts = np.bincount(counts.indices, minlength=len(spellings))
    known = texts >= FEWEST_TEXTS
    vectors = np.zeros((len(spellings), settings.dimensions), np.float32)
    if not known.any():
        return vectors
    words = np.array(spellings, object)
    sentences = [
        words[own[known[own]]].tolist() for own in np.split(tokens, counts.sum(axis=1).cumsum()[:-1])
    ]
    # Texts arrive sorted by their words, and stochastic training favours the last ones.
    shuffled = [sentences[place] for place in np.random.default_rng(seed).permutation(len(sentences))]
    tuned = TUNED | {"epochs": int(np.clip(round(TOKENS_SEEN / len(tokens)), *EPOCHS))}
    # Several threads would make the result differ from run to run.
    model = FastText(
        shuffled,
        vector_size=settings.dimensions,
        min_count=1,
        bucket=BUCKETS,
        workers=1,
        seed=seed,
        **({} if settings.plain else tuned),
    )
    vectors[known] = model.wv[words[known].tolist()]
    if not settings.plain:
        # Trained vectors share a large mean, which is removed. Each is then scaled to its word's idf.
        centred = vectors[known] - np.average(vectors[known], axis=0, weights=texts[known])
        vectors[known] = unit(centred) * np.log1p(counts.shape[0] / texts[known])[:, None]
    return vectors
