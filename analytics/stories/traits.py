"""What kind of story each is, and how much it stands out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.stories.texts import Texts, indicator, largest, row_of

WORDS = 20
LOUDEST = 3
"""How many accounts are "a few"."""
AUTOMATED = 0.35
"""A feed's share of automated tweets is this much of the way from the corpus's share to 1."""
DISTINCT, COPIED = 0.1, 0.4
"""A template has fewer distinct texts for each tweet than DISTINCT, and than COPIED times the corpus."""
CHATTER, COHERENT = 0.4, 2.0
"""Below the first coherence a story is chatter. Above the second it gains no salience: templates are most coherent."""
TIMELY = 0.4


@dataclass(frozen=True)
class Traits:
    values: csr_array
    """Stories × words: how much each of its main words says about a story."""
    timeliness: NDArray[np.float64]
    """0 for a story with the same share of every slot, and nearly 1 for one that fills only a few."""
    coherence: NDArray[np.float64]
    """What two of its texts share, in nats: Σ c² ln(c/q) × topicality, where c of them and q of all hold a word."""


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
    coherence = np.bincount(row_of(counts), shared * topicality[words], count).astype(np.float64)
    return Traits(values, 1 - 1 / np.maximum(lift, 1), coherence)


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
    """Distinct texts for each tweet that names no original."""


def kinds(traits: Traits, own: Authorship, corpus: Authorship) -> NDArray[np.str_]:
    """Tell each story's kind. Signs of a campaign are measured against the corpus, which may be all news accounts."""
    few_accounts = own.loudest > (1 + corpus.loudest) / 2 + LOUDEST / own.texts
    feed = own.automated > AUTOMATED + (1 - AUTOMATED) * corpus.automated
    template = own.distinct < np.minimum(DISTINCT, COPIED * corpus.distinct)
    chatter = traits.coherence * (1 + traits.timeliness) < CHATTER
    tests = [few_accounts | feed | template, chatter, traits.timeliness >= TIMELY]
    return np.select(tests, ["campaign", "chatter", "event"], "theme")


def salience(traits: Traits, voices: NDArray[np.float64]) -> NDArray[np.float64]:
    """Score each story by the people who put it in their own words. In a steady story they count as their root."""
    heard = voices * traits.timeliness**2 + np.sqrt(voices)
    return heard * np.sqrt(np.minimum(traits.coherence / COHERENT, 1))
