"""The steps from a slot's tweets to its topics."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.groups.assignment import place_outliers, to_topics
from analytics.groups.find import group_texts, large_groups
from analytics.groups.mixture import information_weights, word_priors
from analytics.groups.weights import weighted_texts
from analytics.rows import SparseRows
from analytics.topics import Topics, Tweets
from analytics.walk.em import Communities, converge, run_em
from analytics.walk.graph import Graph, authors_of_texts
from analytics.walk.settings import WalkSettings

MOST_ALPHA = 0.1
# A word expected less often than this in a community is left out of its topic.
LEAST_COUNT = 0.01
TEXTS_AT_ONCE = 10_000


def find_topics(tweets: Tweets, settings: WalkSettings, seed: int) -> Topics:
    """Find one slot's topics, largest first. The result depends on nothing but the arguments."""
    if not tweets.counts.nnz:
        return Topics.none(tweets)
    if tweets.counts.shape[0] == 1:
        return Topics.one(tweets)
    rng = np.random.default_rng(seed)
    texts = weighted_texts(tweets, settings.copies, rng)
    return (_from_random if settings.start == "random" else _from_groups)(tweets, texts, settings, rng)


def _from_groups(
    tweets: Tweets, everything: SparseRows, settings: WalkSettings, rng: np.random.Generator
) -> Topics:
    """Start one community from each large group of texts, and let the EM bring in what authors show."""
    chosen, words = _sample(everything, settings.most_texts, rng)
    known = everything.keep_columns(words)
    texts = known.take(chosen)
    groups = group_texts(texts, settings.topics, settings.groups, rng)
    weights = information_weights(texts, groups, settings.groups)
    graph = Graph(texts, authors_of_texts(tweets, chosen), texts.entry_weights * weights[texts.columns])
    found = graph.communities_of(groups, large_groups(texts, groups, settings.topics, settings.groups))
    if settings.alpha is not None:
        found = converge(graph.edges(), found, settings.alpha, settings.iterations)
    elif steps := round(settings.steps * graph.returning_share):
        found = run_em(graph.edges(), found, _alpha(settings, len(texts)), steps)
    best = _likeliest(known, chosen, graph, found, weights, word_priors(texts, settings.groups))
    return to_topics(tweets, everything, place_outliers(tweets, everything, best, settings.topics))


def _from_random(
    tweets: Tweets, everything: SparseRows, settings: WalkSettings, rng: np.random.Generator
) -> Topics:
    """Run the EM on raw counts from a random start, and describe each topic by its v, as the paper does."""
    chosen, words = everything.lengths > 0, everything.frequencies > 0
    known = everything.keep_columns(words)
    texts = known.take(chosen)
    graph = Graph(texts, authors_of_texts(tweets, chosen), texts.entry_weights * tweets.counts.data)
    edges = graph.edges()
    start = Communities.at_random(edges, settings.topics or settings.groups.seeds(len(texts)), rng)
    found = converge(edges, start, _alpha(settings, len(texts)), settings.iterations)
    equal = np.ones(texts.width, np.float32)
    best = _likeliest(known, chosen, graph, found, equal, word_priors(texts, settings.groups))
    topics = to_topics(tweets, everything, best.clip(0))

    community = np.empty(topics.words.shape[0], np.int64)
    community[topics.best[topics.best >= 0]] = best[tweets.text[topics.best >= 0]]
    fitted = found.words[:, community].T.astype(np.float64)
    expected = fitted * found.shares[community, None] * graph.values.sum()
    fitted[(expected < LEAST_COUNT) & (fitted < fitted.max(axis=1, keepdims=True))] = 0
    kept = csr_array(fitted / fitted.sum(axis=1, keepdims=True))
    columns = np.flatnonzero(words)[kept.indices]
    return replace(topics, words=csr_array((kept.data, columns, kept.indptr), topics.words.shape))


def _sample(texts: SparseRows, most: int, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Mark the texts and words to fit. A word of one text joins nothing, so it is kept only if all are such."""
    chosen = texts.lengths > 0
    if chosen.sum() > most:
        chosen[rng.permutation(np.flatnonzero(chosen))[most:]] = False
    uses = np.bincount(texts.columns[chosen[texts.rows]], minlength=texts.width)
    words = uses >= min(2, uses.max())
    return chosen & (texts.sum_by_row(words[texts.columns]) > 0), words


def _alpha(settings: WalkSettings, texts: int) -> float:
    return min(settings.alpha_texts / texts, MOST_ALPHA) if settings.alpha is None else settings.alpha


def _likeliest(
    texts: SparseRows, fitted: NDArray, graph: Graph, found: Communities, weights: NDArray, priors: NDArray
) -> NDArray[np.int64]:
    """Return each text's argmax_k ln p(k | its authors) + Σ_w g_w ln v_k(w), or −1 if it has no word.

    g is `weights`, and v is smoothed by `priors`. A text that was not `fitted` has π_k for the first term.
    """
    smoothed = found.words * (found.shares * np.float32(graph.values.sum())) + (priors * weights)[:, None]
    words = np.log(smoothed / smoothed.sum(axis=0)) * weights[:, None]
    holds, best = texts.to_matrix(np.ones(len(texts.columns), np.float32)), np.full(len(texts), -1)
    best[fitted] = (holds[fitted] @ words + graph.author_scores(found)).argmax(axis=1)
    others = np.flatnonzero(~fitted & (texts.lengths > 0))
    for start in range(0, len(others), TEXTS_AT_ONCE):
        rows = others[start : start + TEXTS_AT_ONCE]
        best[rows] = (holds[rows] @ words + np.log(found.shares)).argmax(axis=1)
    return best
