"""What kind of story each is, and how much it stands out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.stories.texts import Texts, largest, row_of, summed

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


def describe(
    texts: Texts, story: NDArray[np.int64], count: int, topicality: NDArray[np.float64]
) -> tuple[csr_array, NDArray[np.float64]]:
    """Return how much its main words say about each of `count` stories, the best first, and its coherence.

    Coherence is what two of its texts share, in nats: Σ c² ln(c/q) × topicality, where c of them and q of all
    hold a word.
    """
    members = texts.members(story)
    members.resize(count, len(story))
    counts, size = summed(members, texts.words), np.maximum(members.sum(axis=1, dtype=np.float64), 1e-9)
    held, words = counts.data / size[row_of(counts)], counts.indices
    surprise = np.maximum(np.log(held / texts.share[words]), 0)
    worth = held * (1 + surprise) * np.sqrt(topicality[words])
    coherence = np.bincount(row_of(counts), held**2 * surprise * topicality[words], count).astype(np.float64)
    return largest(worth, csr_array((worth, words, counts.indptr), counts.shape), WORDS), coherence


def timeliness(
    story: NDArray[np.int64], slot: NDArray, weight: NDArray, squares: NDArray
) -> NDArray[np.float64]:
    """Return 0 for a story with the same share of every slot, and nearly 1 for one that fills only a few.

    The arrays hold, for each story or −1 in each slot, the sums of its texts' weights and of their squares.
    """
    rarity = weight.sum() / np.maximum(np.bincount(slot, weight), 1e-9)[slot]
    together, size, own = (
        np.bincount(story + 1, sums)[1:] for sums in ((weight**2 - squares) * rarity, weight, squares)
    )
    pairs = size**2 - own
    return 1 - 1 / np.maximum(together / np.where(pairs > 1e-6, pairs, np.inf), 1)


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


def kinds(timely: NDArray, coherence: NDArray, own: Authorship, corpus: Authorship) -> NDArray[np.str_]:
    """Tell each story's kind. Signs of a campaign are measured against the corpus, which may be all news accounts."""
    few_accounts = own.loudest > (1 + corpus.loudest) / 2 + LOUDEST / own.texts
    feed = own.automated > AUTOMATED + (1 - AUTOMATED) * corpus.automated
    template = own.distinct < np.minimum(DISTINCT, COPIED * corpus.distinct)
    chatter = coherence * (1 + timely) < CHATTER
    tests = [few_accounts | feed | template, chatter, timely >= TIMELY]
    return np.select(tests, ["campaign", "chatter", "event"], "theme")


def salience(timely: NDArray, coherence: NDArray, voices: NDArray[np.float64]) -> NDArray[np.float64]:
    """Score each story by the people who put it in their own words. In a steady story they count as their root."""
    heard = voices * timely**2 + np.sqrt(voices)
    return heard * np.sqrt(np.minimum(coherence / COHERENT, 1))
