"""What kind of story each is, and how much it stands out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.stories.texts import Texts, indicator, largest, row_of

WORDS = 20
TIMELY, COHERENT, LOUD, BACKGROUND = 0.5, 1.2, 0.5, 0.01


@dataclass(frozen=True)
class Traits:
    values: csr_array
    """Stories × words: how much each of its main words says about a story."""
    timeliness: NDArray[np.float64]
    """0 for a story with the same share of every slot, and nearly 1 for one that fills only a few."""
    coherence: NDArray[np.float64]
    """What two of its texts share, in nats: the sum of c² ln(c/q) over its main words."""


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
    return Traits(values, 1 - 1 / np.maximum(lift, 1), np.bincount(row_of(counts), shared, count))


def kinds(traits: Traits, texts: NDArray[np.float64], loudest: NDArray[np.float64]) -> NDArray[np.str_]:
    """Tell each story's kind, given its distinct texts, and how many of them its loudest few accounts wrote."""
    return np.select(
        [loudest > LOUD * texts + 3, traits.timeliness >= TIMELY, traits.coherence >= COHERENT],
        ["campaign", "event", "theme"],
        "chatter",
    )


def salience(traits: Traits, voices: NDArray[np.float64]) -> NDArray[np.float64]:
    """Score each story by the people who put it in their own words, and by how far it belongs to its moment."""
    return voices * (BACKGROUND + traits.timeliness**2)
