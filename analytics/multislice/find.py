"""The steps from all slots' tweets to their topics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Flags, Integers
from analytics.groups.assignment import place_outliers, to_topics
from analytics.groups.find import large_groups
from analytics.groups.mixture import refit_mixture
from analytics.groups.settings import GroupSettings
from analytics.groups.weights import weighted_texts
from analytics.multislice.network import Network, Slice
from analytics.multislice.search import find_communities
from analytics.rows import SparseRows, membership, renumber
from analytics.topics import FEWEST_AUTHORS, Topics, Tweets
from analytics.walk.graph import Graph, authors_of_texts

REFITS = 3


@dataclass(frozen=True)
class MultisliceSettings:
    resolution: float = 1.0
    """γ: the larger, the more topics."""
    coupling: float = 0.3
    """ω: what an author or word gains by keeping its community. By default, about one edge from one text."""
    topics: int | None = None
    """The most topics a slot may have. By default the data decide."""
    copies: bool = False
    """Whether retweets, near copies and prolific authors count in full."""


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
    fitted_texts: Flags
    fitted_words: Flags
    graph: Graph


def find_topics(slots: Sequence[Slot], settings: MultisliceSettings, seed: int) -> Multislice:
    """Find the topics of all slots at once. The result depends on nothing but the arguments."""
    rng = np.random.default_rng(seed)
    uses = np.bincount(np.concatenate([slot.words[slot.tweets.counts.indices] for slot in slots]))
    # A word that only one text of the whole run holds links nothing, and is left out.
    prepared = [_prepare(slot, uses[slot.words] > 1, settings, rng) for slot in slots]
    found, modularity = _word_communities(prepared, settings, rng)
    topics, communities = [], []
    for own, words in zip(prepared, found, strict=True):
        drawn, groups = np.full((2, len(own.texts)), -1)
        if len(words):
            drawn[own.fitted_texts] = _best_community(own.graph, words, settings.resolution)
            groups[own.fitted_texts] = _refine(own.graph.texts, drawn[own.fitted_texts], settings.topics, rng)
        groups = place_outliers(own.slot.tweets, own.texts, groups, settings.topics)
        topics.append(to_topics(own.slot.tweets, own.texts, groups))
        communities.append(_commonest(drawn[own.slot.tweets.text], topics[-1]))
    return Multislice(topics, communities, modularity)


def _prepare(slot: Slot, words: Flags, settings: MultisliceSettings, rng: np.random.Generator) -> _Prepared:
    tweets = slot.tweets
    everything = weighted_texts(tweets, settings.copies, rng)
    known = everything.keep_columns(words)
    texts = known.take(chosen := known.lengths > 0)
    graph = Graph(texts, authors_of_texts(tweets, chosen), texts.tfidf * texts.entry_weights)
    return _Prepared(slot, everything, chosen, words, graph)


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


def _best_community(graph: Graph, words: Integers, resolution: float) -> Integers:
    """Return each text's community by modularity gain, as if it were an author, given those of the words."""
    names, columns = np.unique(words, return_inverse=True)
    links = (graph.texts.to_matrix(graph.values) @ membership(columns).T).tocsr()
    text = np.arange(links.shape[0]).repeat(np.diff(links.indptr))
    chance = links.sum(axis=1)[text] * links.sum(axis=0)[links.indices] / links.data.sum()
    order = np.lexsort((links.indices, resolution * chance - links.data, text))
    return names[links.indices[order[links.indptr[:-1]]]]


def _refine(
    texts: SparseRows, communities: Integers, count: int | None, rng: np.random.Generator
) -> Integers:
    """Pool the smallest groups of texts, then move each text to the group that predicts it best.

    Modularity gives a word to one community alone, so a word that two stories share pulls texts of both.
    """
    groups = np.unique(communities, return_inverse=True)[1]
    settings = GroupSettings()
    kept = large_groups(texts, groups, count, settings)
    groups = renumber(np.where(np.isin(groups, kept), groups, kept[0] if count else groups.max() + 1))
    for _ in range(REFITS):
        groups = refit_mixture(texts, groups, settings, rng)
    return groups


def _commonest(values: Integers, topics: Topics) -> Integers:
    """Return the commonest value among each topic's tweets."""
    names, columns = np.unique(values, return_inverse=True)
    counts = np.zeros((topics.words.shape[0] + 1, len(names)), np.int64)
    np.add.at(counts, (topics.best + 1, columns), 1)
    return names[counts[1:].argmax(axis=1)]
