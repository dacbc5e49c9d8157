"""The steps from a slot's tweets to its topics."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.groups.assignment import set_viral_apart, to_topics
from analytics.groups.find import count_seeds, group_texts, large_groups
from analytics.groups.mixture import information_weights
from analytics.groups.weights import text_weights
from analytics.rows import SparseRows
from analytics.topics import Topics, Tweets
from analytics.walk.em import Communities, merge_duplicates, run_em
from analytics.walk.graph import Graph, authors_of_texts
from analytics.walk.settings import WalkSettings

# A larger slot is fitted on a sample of its texts. A story of one text in 2,000 still has 15 in it.
MOST_TEXTS = 30_000
# By default α is this many texts' share of the slot, so that the walk outweighs only smaller communities.
WALK_TEXTS = 10
MOST_ALPHA = 0.1
# From groups, more steps than these blur the topics. With a given α or a random start, the EM runs on.
FEW_STEPS = 5
MANY_STEPS = 200
TOLERANCE = 1e-4
# A word expected less often than this in a community is left out of its topic.
LEAST_COUNT = 0.01
TEXTS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Walk:
    """A fitted slot. Carry the EM on with `run_em(walk.graph.edges(), walk.communities, ...)`."""

    texts: SparseRows
    """All of the slot's texts."""
    fitted_texts: NDArray[np.bool_]
    fitted_words: NDArray[np.bool_]
    """Which texts and which words the graph holds."""
    graph: Graph
    communities: Communities

    def best_communities(self) -> NDArray[np.int64]:
        """Return each text's likeliest community, by π_k u_k(a) Π_w v_k(w), or −1 if no word of it was fitted."""
        texts = self.texts.keep_columns(self.fitted_words)
        holds = texts.to_matrix(np.ones(len(texts.columns), np.float32))
        words, authors = self.graph.word_scores(self.communities), self.graph.author_scores(self.communities)
        best = np.empty(len(texts), np.int64)
        fitted = holds if self.fitted_texts.all() else holds[self.fitted_texts]
        best[self.fitted_texts] = (fitted @ words + authors).argmax(axis=1)
        others = np.flatnonzero(~self.fitted_texts & (texts.lengths > 0))
        for start in range(0, len(others), TEXTS_AT_ONCE):
            rows = others[start : start + TEXTS_AT_ONCE]
            best[rows] = (holds[rows] @ words + np.log(self.communities.shares)).argmax(axis=1)
        return np.where(texts.lengths > 0, best, -1)


def find_topics(tweets: Tweets, settings: WalkSettings, seed: int) -> Topics:
    """Find one slot's topics, largest first. The result depends on nothing but the arguments."""
    if not tweets.counts.nnz:
        size = len(tweets.text)
        return Topics(csr_array((0, tweets.counts.shape[1])), np.full(size, -1, np.int32), np.zeros(size))
    walk = fit_walk(tweets, settings, seed)
    best = walk.best_communities()
    if settings.start == "random":
        return _with_community_words(to_topics(tweets, walk.texts, best.clip(0)), tweets, walk, best)
    if settings.topics:
        best[best < 0] = walk.communities.shares.argmax()
    else:
        # Texts that share no word with any other make one topic, rather than dilute a real one.
        best[best < 0] = best.max() + 1
        best = set_viral_apart(walk.texts, np.bincount(tweets.text, minlength=len(best)), best)
    return to_topics(tweets, walk.texts, best)


def fit_walk(tweets: Tweets, settings: WalkSettings, seed: int) -> Walk:
    """Build the graph of a slot that has at least one word, and find its communities."""
    rng = np.random.default_rng(seed)
    copies = np.bincount(tweets.text, minlength=tweets.counts.shape[0])
    everything = SparseRows.from_counts(
        tweets.counts, copies if settings.copies else text_weights(tweets, rng)
    )
    if settings.start == "random":
        chosen, words = everything.lengths > 0, everything.frequencies > 0
    else:
        chosen, words = _worth_fitting(everything, rng)
    texts, authorship = everything.keep_columns(words).take(chosen), authors_of_texts(tweets, chosen)

    if settings.start == "random":
        word_weights = np.ones(texts.width, np.float32)
        graph = Graph(texts, authorship, word_weights, texts.entry_weights * tweets.counts.data)
        edges = graph.edges()
        start = Communities.at_random(edges, settings.topics or count_seeds(len(texts)), rng)
    else:
        groups = group_texts(texts, authorship.keep_columns(authorship.frequencies > 1), settings.topics, rng)
        word_weights = information_weights(texts, groups)
        graph = Graph(texts, authorship, word_weights, texts.entry_weights * word_weights[texts.columns])
        edges, start = (
            graph.edges(),
            graph.communities_of(groups, large_groups(texts, groups, settings.topics)),
        )
    return Walk(everything, chosen, words, graph, _settle(edges, start, len(texts), settings))


def _worth_fitting(
    texts: SparseRows, rng: np.random.Generator
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Choose the texts and words to fit. A word of one text joins nothing, so it is kept only if all are such."""
    chosen = texts.lengths > 0
    if chosen.sum() > MOST_TEXTS:
        chosen[rng.permutation(np.flatnonzero(chosen))[MOST_TEXTS:]] = False
    uses = np.bincount(texts.columns[chosen[texts.rows]], minlength=texts.width)
    words = uses >= min(2, uses.max())
    return chosen & (texts.sum_by_row(words[texts.columns]) > 0), words


def _settle(edges: csr_array, start: Communities, texts: int, settings: WalkSettings) -> Communities:
    alpha = min(WALK_TEXTS / texts, MOST_ALPHA) if settings.alpha is None else settings.alpha
    if settings.alpha is None and settings.start == "texts":
        return run_em(edges, start, alpha, settings.iterations or FEW_STEPS)
    return merge_duplicates(run_em(edges, start, alpha, settings.iterations or MANY_STEPS, TOLERANCE))


def _with_community_words(topics: Topics, tweets: Tweets, walk: Walk, best: NDArray[np.int64]) -> Topics:
    """Describe each topic by its community's v, as the paper does."""
    known = topics.best >= 0
    community = np.empty(topics.words.shape[0], np.int64)
    community[topics.best[known]] = best[tweets.text[known]]
    fitted = walk.communities.words[:, community].T.astype(np.float64)
    expected = fitted * walk.communities.shares[community, None] * walk.graph.values.sum()
    fitted[(expected < LEAST_COUNT) & (fitted < fitted.max(axis=1, keepdims=True))] = 0
    kept = csr_array(fitted / fitted.sum(axis=1, keepdims=True))
    columns = np.flatnonzero(walk.fitted_words)[kept.indices]
    return replace(topics, words=csr_array((kept.data, columns, kept.indptr), topics.words.shape))
