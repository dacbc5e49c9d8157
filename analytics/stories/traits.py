"""What kind of story each is, and how much it stands out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.stories.texts import Texts, indicator, largest, row_of

WORDS = 20
LOUDEST = 3
"""How many accounts are "a few"."""
COPIED = 0.2
"""A campaign has less than this share of the corpus's distinct texts for each tweet."""
COHERENT, TOPICAL = 1.0, 0.45
"""Chatter is below both, or below half the second."""
TIMELY = 0.4
BACKGROUND = 0.03
"""What a steady story's voices count for, beside those of one that fills a single slot."""


@dataclass(frozen=True)
class Traits:
    values: csr_array
    """Stories × words: how much each of its main words says about a story."""
    timeliness: NDArray[np.float64]
    """0 for a story with the same share of every slot, and nearly 1 for one that fills only a few."""
    coherence: NDArray[np.float64]
    """What two of its texts share, in nats: the sum of c² ln(c/q) over its main words."""
    topicality: NDArray[np.float64]
    """The mean topicality of its words, by what they add to `coherence`."""


def describe(texts: Texts, story: NDArray[np.int64], count: int, topicality: NDArray[np.float64]) -> Traits:
    """Measure each of `count` stories, given each text's story."""
    once, twice = texts.members(story), indicator(story, texts.weight**2)
    for members in (once, twice):
        members.resize(count, len(story))
    size = np.maximum(once.sum(axis=1, dtype=np.float64), 1e-9)
    pairs = np.maximum(size**2 - twice.sum(axis=1), 1e-9)
    counts = once @ texts.words
    held, words = counts.data / size[row_of(counts)], counts.indices
    worth = held * (1 + np.maximum(np.log(held / texts.share[words]), 0)) * np.sqrt(topicality[words])
    values = largest(worth, csr_array((worth, words, counts.indptr), counts.shape), WORDS)
    slots = indicator(np.unique(texts.slot, return_inverse=True)[1]).T
    rarity = texts.weight.sum() / np.maximum(texts.weight @ slots, 1e-9)
    lift = ((once @ slots).power(2) @ rarity - twice @ (slots @ rarity)) / pairs
    shared = held**2 * np.maximum(np.log(held / texts.share[words]), 0)
    coherence, topical = (
        np.bincount(row_of(counts), own, count) for own in (shared, shared * topicality[words])
    )
    return Traits(values, 1 - 1 / np.maximum(lift, 1), coherence, topical / np.maximum(coherence, 1e-9))


@dataclass(frozen=True)
class Authorship:
    """Who wrote each story, or the whole corpus."""

    texts: NDArray[np.float64]
    """The number of distinct texts."""
    loudest: NDArray[np.float64]
    """The share of them that the loudest few accounts wrote."""
    automated: NDArray[np.float64]
    """The share of the tweets that accounts marked as automated posted."""
    distinct: NDArray[np.float64]
    """Distinct texts for each tweet."""


def kinds(traits: Traits, own: Authorship, corpus: Authorship) -> NDArray[np.str_]:
    """Tell each story's kind. Signs of a campaign are measured against the corpus, which may be all news accounts."""
    few_accounts = own.loudest > (1 + corpus.loudest) / 2 + LOUDEST / own.texts
    feed = own.automated > (1 + corpus.automated) / 2
    template = own.distinct < COPIED * corpus.distinct
    diffuse = (traits.coherence < COHERENT) & (traits.topicality < TOPICAL)
    return np.select(
        [
            few_accounts | feed | template,
            diffuse | (traits.topicality < TOPICAL / 2),
            traits.timeliness >= TIMELY,
        ],
        ["campaign", "chatter", "event"],
        "theme",
    )


def salience(traits: Traits, voices: NDArray[np.float64]) -> NDArray[np.float64]:
    """Score each story by the people who put it in their own words, and by how far it belongs to its moment."""
    return voices * (BACKGROUND + traits.timeliness**2)
