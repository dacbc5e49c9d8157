"""The steps from a slot's tweets to its topics."""

import numpy as np
from scipy.sparse import csr_array

from analytics.topics import Topics, Tweets
from analytics.walk.em import Communities, run_em
from analytics.walk.settings import WalkSettings


def find_topics(tweets: Tweets, settings: WalkSettings, seed: int) -> Topics:
    """Find one slot's topics."""
    graph = tweets.counts
    if not graph.nnz:
        size = len(tweets.text)
        return Topics(csr_array((0, graph.shape[1])), np.full(size, -1, np.int32), np.zeros(size))
    count = settings.topics or min(40, int(graph.shape[0] ** 0.5 / 2) + 1)
    state = Communities.at_random(graph, count, np.random.default_rng(seed))
    state = run_em(graph, state, settings.alpha or 0.01, settings.iterations or 60)
    held = graph @ (state.words * state.shares / (state.words @ state.shares)[:, None])
    known = (np.diff(graph.indptr) > 0)[tweets.text]
    used, ranks = np.unique(held.argmax(axis=1)[tweets.text][known], return_inverse=True)
    best = np.full(len(known), -1, np.int32)
    best[known] = ranks
    words = np.where(state.words > 1e-6, state.words, 0).T[used].astype(np.float64)
    weight = held.max(axis=1) / np.maximum(held.sum(axis=1), 1e-12)
    return Topics(csr_array(words / words.sum(axis=1, keepdims=True)), best, weight[tweets.text])
