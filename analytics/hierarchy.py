"""Coarser and finer readings of one slot's topics.

Coarser levels come from the random-walk EM. It starts from the topics and keeps its state while α rises,
so communities merge. A plateau, a range of α over which their number stays the same, is a level.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.features import Ranked, ranked
from analytics.groups.assignment import to_topics
from analytics.groups.mixture import information_weights
from analytics.rows import SparseRows
from analytics.topics import Topics, Tweets
from analytics.walk import find_topics
from analytics.walk.em import Communities, converge
from analytics.walk.graph import Graph, authors_of_texts
from analytics.walk.settings import WalkSettings

ALPHAS = 0.001 * 2 ** (np.arange(60) / 3)
STEPS = 60
PLATEAU = 3
"""For how many values of α the number of communities must hold: from α to 1.6 α."""
GAP = 2.3
"""A level off any plateau has at least this many times fewer subjects than the last, and more than the next."""
ALL = 0.95
"""A community with this share is the whole slot, but for a few stray texts."""
MOST_TEXTS = 5_000
LEAST_TEXTS_OF_TOPIC = 10
EDGES_AT_ONCE = 20_000
FEWEST_TO_DIVIDE = 20


@dataclass(frozen=True)
class Level:
    steps: range
    """Where its number of communities holds, as places in `ALPHAS`."""
    subject: NDArray[np.intp]
    """Each topic's subject. Topics that share one also share it at every coarser level."""
    weight: NDArray[np.float64]
    """How much of each topic goes to its subject."""


@dataclass(frozen=True)
class Sweep:
    counts: list[int]
    """The number of communities at each of `ALPHAS`, until one holds nearly everything."""
    levels: list[Level]
    """From fine to coarse, each with fewer subjects than the last, and at least two."""


def sweep(tweets: Tweets, best: NDArray[np.int32], seed: int) -> Sweep:
    """Raise α from the topics that `best` gives the tweets. Every topic from 0 up must have a tweet."""
    edges, start = _graph(tweets, best, np.random.default_rng(seed))
    state, counts, states = start, [], {}
    for alpha in ALPHAS:
        state = converge(edges, state, alpha, STEPS)
        counts.append(len(state.shares))
        if state.shares.max() > ALL:
            break
        # Keep the state from the start of a count's plateau, since a larger α blurs it.
        if counts.count(counts[-1]) <= PLATEAU:
            states[counts[-1]] = state
    levels: list[Level] = []
    subject = np.arange(len(start.shares))
    for count in _level_counts(counts[:-1], len(subject)):
        flows = transfer(edges, start, states[count])
        joint = np.zeros((subject.max() + 1, count))
        np.add.at(joint, subject, flows)
        community = joint.argmax(axis=1)[subject]
        joined = np.unique(community, return_inverse=True)[1]
        if 0 < joined.max() < subject.max():
            subject, weight = joined, flows[np.arange(len(flows)), community] / flows.sum(axis=1)
            steps = range(counts.index(count), counts.index(count) + counts.count(count))
            levels.append(Level(steps, subject, weight))
    return Sweep(counts, levels)


def _level_counts(counts: list[int], topics: int) -> Iterator[int]:
    """Yield the counts that hold over a plateau and, in a long fall without one, some on the way down."""
    held = Counter(counts)
    plateaus, last = [count for count in held if held[count] >= PLATEAU], topics
    for count in held:
        below = max((own for own in plateaus if own < count), default=1)
        if count < last and (count in plateaus or GAP * below <= count <= last / GAP):
            yield (last := count)


def transfer(edges: csr_array, before: Communities, after: Communities) -> NDArray[np.float64]:
    """Return Σ_aw X_aw r_before(k|a,w) r_after(k'|a,w), with X scaled to sum 1."""
    cells, flows = edges.tocoo(), np.zeros((len(before.shares), len(after.shares)))
    for first in range(0, cells.nnz, EDGES_AT_ONCE):
        author, word, weight = (
            own[first : first + EDGES_AT_ONCE] for own in (cells.row, cells.col, cells.data)
        )
        joint = [
            state.authors[author].astype(np.float64) * state.shares * state.words[word]
            for state in (before, after)
        ]
        early, late = (own / np.maximum(own.sum(axis=1, keepdims=True), 1e-300) for own in joint)
        flows += np.einsum("ek,el->kl", early * weight[:, None], late)
    return flows / cells.data.sum()


def finer(tweets: Tweets, topics: NDArray[np.int32], seed: int) -> Topics:
    """Find topics again within each topic, where the words that all its tweets share carry no information."""
    of_text, count = _by_text(tweets, topics), 0
    parts = np.zeros(len(of_text), np.int64)
    for topic in range(topics.max() + 1):
        texts, own = np.flatnonzero(of_text == topic), of_text[tweets.text] == topic
        parts[texts] = count
        if len(texts) >= FEWEST_TO_DIVIDE:
            author = np.unique(np.append(tweets.author[own], -1), return_inverse=True)[1][:-1] - 1
            text = texts.searchsorted(tweets.text[own])
            alone = Tweets(tweets.counts[texts], text.astype(np.int32), author.astype(np.int32))
            parts[tweets.text[own]] += find_topics(alone, WalkSettings(), seed).best.clip(0)
        count = parts.max() + 1
    return _described(tweets, parts)


def at_level(tweets: Tweets, topics: Topics, level: int, seed: int) -> Topics:
    """Return the topics of a level: below 0 finer ones, and above 0 coarser ones, up to the coarsest."""
    if not level or not topics.words.shape[0]:
        return topics
    if level < 0:
        return at_level(tweets, finer(tweets, topics.best, seed), level + 1, seed)
    levels = sweep(tweets, topics.best, seed).levels[:level]
    return _described(tweets, levels[-1].subject[_by_text(tweets, topics.best)]) if levels else topics


def word_shares(tweets: Tweets, group: NDArray) -> Ranked:
    """Rank the words of each group of tweets by their share of its distinct texts' words."""
    uses = csr_array((np.ones(len(group)), (group, tweets.text))).sign() @ tweets.counts.sign()
    cells = uses.tocoo()
    return ranked(cells.row, cells.col, cells.data / uses.sum(axis=1)[cells.row])


def _described(tweets: Tweets, of_text: NDArray) -> Topics:
    return to_topics(
        tweets, SparseRows.from_counts(tweets.counts, np.ones(len(of_text))), of_text.astype(np.int64)
    )


def _by_text(tweets: Tweets, best: NDArray[np.int32]) -> NDArray[np.int64]:
    of_text = np.full(tweets.counts.shape[0], -1)
    np.maximum.at(of_text, tweets.text, best)
    return of_text


def _graph(
    tweets: Tweets, best: NDArray[np.int32], rng: np.random.Generator
) -> tuple[csr_array, Communities]:
    """Return the graph of a sample of the texts, and one community for each topic."""
    # A method may give copies of one text to different topics, and each of them needs the text.
    placed = best >= 0
    pairs, text = np.unique(tweets.text[placed] * np.int64(len(best)) + best[placed], return_inverse=True)
    source, topic = np.divmod(pairs, len(best))
    tweets = replace(
        tweets, counts=tweets.counts[source], text=text.astype(np.int32), author=tweets.author[placed]
    )
    sizes = np.bincount(topic)
    chance = np.minimum(np.maximum(MOST_TEXTS / len(topic), LEAST_TEXTS_OF_TOPIC / sizes), 1)[topic]
    chosen = rng.random(len(topic)) < chance
    chosen[np.unique(topic, return_index=True)[1]] = True
    texts = SparseRows.from_counts(tweets.counts, 1 / chance).take(chosen)
    texts = texts.keep_columns(texts.frequencies > 0)
    weights = information_weights(texts, topic[chosen], WalkSettings().groups)
    graph = Graph(texts, authors_of_texts(tweets, chosen), texts.entry_weights * weights[texts.columns])
    return graph.edges(), graph.communities_of(topic[chosen], np.arange(len(sizes)))
