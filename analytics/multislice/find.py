"""The steps from all slots' tweets to their topics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.groups.assignment import set_viral_apart, to_topics
from analytics.groups.find import large_groups
from analytics.groups.mixture import fit_mixture, information_weights
from analytics.groups.weights import text_weights
from analytics.multislice.network import Integers, Network, Slice, membership
from analytics.multislice.search import find_communities
from analytics.rows import SparseRows, renumber
from analytics.topics import FEWEST_AUTHORS, Topics, Tweets
from analytics.walk.graph import Graph, authors_of_texts

ROUNDS, SWEEPS = 3, 2


@dataclass(frozen=True)
class MultisliceSettings:
    resolution: float = 1.0
    """γ: the larger, the more topics."""
    coupling: float = 0.3
    """ω: what an author or word gains by keeping its community. By default, about one edge from one text."""
    topics: int | None = None
    """The most topics a slot may have. By default the data decide."""
    copies: bool = False
    """Whether retweets, near copies and loud authors count in full."""


@dataclass(frozen=True)
class Slot:
    """Tweets, of which at least one has a word, and the numbers that their authors and words have in all slots."""

    tweets: Tweets
    authors: Integers
    words: Integers


@dataclass(frozen=True)
class Multislice:
    topics: list[Topics]
    """One for each slot."""
    communities: list[Integers]
    """For each slot, the community that most of each topic's tweets are drawn to, or −1."""
    modularity: float
    """As a share of the weight of all edges and couplings."""


@dataclass(frozen=True)
class _Prepared:
    slot: Slot
    texts: SparseRows
    fitted_texts: NDArray[np.bool_]
    fitted_words: NDArray[np.bool_]
    graph: Graph


def find_topics(slots: Sequence[Slot], settings: MultisliceSettings, seed: int) -> Multislice:
    """Find the topics of all slots at once. The result depends on nothing but the arguments."""
    rng = np.random.default_rng(seed)
    uses = np.bincount(np.concatenate([slot.words[slot.tweets.counts.indices] for slot in slots]))
    # A word of one text joins nothing. One that is rare here and known elsewhere does.
    prepared = [_prepare(slot, uses[slot.words] > 1, settings, rng) for slot in slots]
    found, modularity = _word_communities(prepared, settings, rng)
    topics, communities = [], []
    for own, words in zip(prepared, found, strict=True):
        drawn, groups = np.full((2, len(own.texts)), -1)
        if len(words):
            drawn[own.fitted_texts] = _strongest_pull(own.graph, words, settings.resolution)
            groups[own.fitted_texts] = _settle(own.graph.texts, drawn[own.fitted_texts], settings.topics, rng)
        topics.append(_to_topics(own, groups, settings))
        communities.append(_commonest(drawn[own.slot.tweets.text], topics[-1]))
    return Multislice(topics, communities, modularity)


def _prepare(
    slot: Slot, words: NDArray[np.bool_], settings: MultisliceSettings, rng: np.random.Generator
) -> _Prepared:
    tweets = slot.tweets
    weights = np.bincount(tweets.text) if settings.copies else text_weights(tweets, rng)
    everything = SparseRows.from_counts(tweets.counts, weights)
    known = everything.keep_columns(words)
    texts = known.take(chosen := known.lengths > 0)
    word_weights, values = np.ones(texts.width, np.float32), texts.tfidf * texts.entry_weights
    return _Prepared(
        slot, everything, chosen, words, Graph(texts, authors_of_texts(tweets, chosen), word_weights, values)
    )


def _word_communities(
    prepared: Sequence[_Prepared], settings: MultisliceSettings, rng: np.random.Generator
) -> tuple[list[Integers], float]:
    """Return the community of each slot's fitted words, and the modularity."""
    sizes = [(own.graph.authorship.width, own.graph.texts.width) for own in prepared]
    ends = np.cumsum(sizes)
    if not ends[-1]:
        return [np.empty(0, np.int64)] * len(prepared), 0.0
    slices = [
        Slice(own.graph.edges(), _names(own, end), settings.resolution)
        for own, end in zip(prepared, ends[::2], strict=True)
        if own.fitted_texts.any()
    ]
    network = Network.of(slices, settings.coupling)
    del slices
    communities = find_communities(network, rng)
    return np.split(communities, ends)[1::2], network.modularity(communities) / (network.links.sum() / 2)


def _names(own: _Prepared, end: int) -> Integers:
    """Give authors odd names and words even ones.

    A text that stands in for an author gets a negative name that no other node has, made from the `end` of
    its slot's authors among all nodes.
    """
    tweets, names = own.slot.tweets, np.arange(own.graph.authorship.width) - end
    if len(own.slot.authors) >= FEWEST_AUTHORS:
        signed = np.unique(tweets.author[own.fitted_texts[tweets.text] & (tweets.author >= 0)])
        names[: len(signed)] = 2 * own.slot.authors[signed] + 1
    return np.concatenate([names, 2 * own.slot.words[own.fitted_words]])


def _strongest_pull(graph: Graph, words: Integers, resolution: float) -> Integers:
    """Return the community that each text would join if it were an author, given the community of each word."""
    names, columns = np.unique(words, return_inverse=True)
    pulls = (graph.texts.to_matrix(graph.values) @ membership(columns).T).tocsr()
    text = np.arange(pulls.shape[0]).repeat(np.diff(pulls.indptr))
    chance = pulls.sum(axis=1)[text] * pulls.sum(axis=0)[pulls.indices] / pulls.data.sum()
    order = np.lexsort((pulls.indices, resolution * chance - pulls.data, text))
    return names[pulls.indices[order[pulls.indptr[:-1]]]]


def _settle(
    texts: SparseRows, communities: Integers, count: int | None, rng: np.random.Generator
) -> Integers:
    """Pool the smallest groups of texts, then move each text to the group that predicts it best.

    Modularity gives a word to one community alone, so a word that two stories share pulls texts of both.
    """
    groups = np.unique(communities, return_inverse=True)[1]
    kept = large_groups(texts, groups, count)
    groups = renumber(np.where(np.isin(groups, kept), groups, kept[0] if count else groups.max() + 1))
    for _ in range(ROUNDS):
        groups = fit_mixture(texts, groups, information_weights(texts, groups), SWEEPS, rng)
    return groups


def _to_topics(own: _Prepared, groups: Integers, settings: MultisliceSettings) -> Topics:
    """Find a place for the texts that share no word with any other, and for viral ones, as the walk does."""
    tweets = own.slot.tweets
    if settings.topics:
        groups[groups < 0] = np.bincount(groups[groups >= 0], minlength=1).argmax()
    else:
        groups[groups < 0] = groups.max() + 1
        groups = set_viral_apart(own.texts, np.bincount(tweets.text), groups)
    return to_topics(tweets, own.texts, groups)


def _commonest(values: Integers, topics: Topics) -> Integers:
    """Return the commonest value among each topic's tweets."""
    names, columns = np.unique(values, return_inverse=True)
    counts = np.zeros((topics.words.shape[0] + 1, len(names)), np.int64)
    np.add.at(counts, (topics.best + 1, columns), 1)
    return names[counts[1:].argmax(axis=1)]
