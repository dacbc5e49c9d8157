"""Each story's key words, and the test of whether a text is about it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.compiling import kernel
from analytics.stories.contexts import agreement
from analytics.stories.periods import smoother
from analytics.stories.settings import StorySettings
from analytics.stories.texts import Texts, indicator, largest, row_of, summed

LEAST_PRECISION = 0.002
"""A story must hold this share of a key word's texts, which bounds the stories that one word can point to."""
OUT_OF_TIME = 0.005
"""A story's prior outside its time, as a share of its prior over the whole corpus."""
VAGUE = 0.03
"""Added to the weight that a story's average text holds, so that a story of everyday words takes few texts."""
TIMELY, LARGE = 0.4, 0.2
"""Between stories, the weight of key words is multiplied by (prior / overall share)^TIMELY × size^LARGE."""


@dataclass(frozen=True)
class Members:
    story: NDArray[np.int64]
    """Each text's story, or −1."""
    fit: NDArray[np.float64]
    """How much of that story's key words the text holds. The story's average text holds about 1."""


def assign(
    texts: Texts, group: NDArray[np.int64], topicality: NDArray[np.float64], settings: StorySettings
) -> Members:
    """Learn key words and a prior from the groups, and then give every text the group that it is about, if any.

    A text is about a story if evidence × fit + ln prior > 0, where the prior is the story's share of the slots
    around the text. Of several stories it takes the one for which its key words weigh most, given the time.
    """
    members = texts.members(group)
    size = members.sum(axis=1, dtype=np.float64)
    keys, usual = key_words(texts, members, topicality, settings)
    slots, place = texts.places
    nearby = smoother(slots)
    volume = nearby @ np.bincount(place, texts.weight)
    priors = nearby @ (indicator(place) @ members.T)
    stories = keys.T.tocsr()
    story, held = _choose(
        (texts.words.indptr.astype(np.int64), texts.words.indices.astype(np.int32, copy=False)),
        np.searchsorted(place, np.arange(len(slots) + 1)),
        _parts(stories, stories.data),
        _parts(priors, priors.data / np.maximum(volume, 1e-9)[row_of(priors)]),
        OUT_OF_TIME * size / texts.weight.sum(),
        settings.evidence / (usual + VAGUE),
        TIMELY,
        size ** (LARGE - TIMELY),
    )
    return Members(story, held / np.append(usual + VAGUE, 1)[story])


def key_words(
    texts: Texts, members: csr_array, topicality: NDArray[np.float64], settings: StorySettings
) -> tuple[csr_array, NDArray[np.float64]]:
    """Return stories × words, and the weight that each story's average text holds.

    A word weighs √(recall × precision) × ln(recall / corpus share) × topicality × agreement.
    """
    counts, size = summed(members, texts.words), members.sum(axis=1, dtype=np.float64)

    def weighed(counts: csr_array) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        recall, share = counts.data / size[row_of(counts)], texts.share[counts.indices]
        precision = counts.data / (share * texts.total)
        weights = np.sqrt(recall * precision) * np.log(recall / share) * topicality[counts.indices]
        return np.where(precision >= LEAST_PRECISION, weights, 0), recall

    weights, recall = weighed(counts)
    keys = largest(weights * np.sqrt(recall), counts, settings.words)
    keys.data, recall = weighed(keys)
    keys.data *= agreement(texts, keys, recall)
    usual = np.bincount(row_of(keys), keys.data * recall, len(size)).astype(np.float64)
    keys.eliminate_zeros()
    return keys, usual


Parts = tuple[NDArray[np.int64], NDArray[np.uint32], NDArray[np.float64]]


def _parts(matrix: csr_array, values: NDArray) -> Parts:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), values.astype(np.float64)


@kernel
def _choose(
    words: tuple[NDArray, NDArray],
    slots: NDArray,
    keys: Parts,
    priors: Parts,
    floor: NDArray,
    evidence: NDArray,
    timely: float,
    preference: NDArray,
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    chosen, weight = np.full(slots[-1], -1), np.zeros(slots[-1])
    held, seen = np.zeros(len(floor)), np.empty(len(floor) + 1, np.uint32)
    key_starts, key_stories, key_weights = keys
    # The weight that a text must exceed, and what each unit of weight scores, away from the story's time.
    far_bar, far_worth = -np.log(floor) / evidence, floor**timely * preference
    bar, worth = far_bar.copy(), far_worth.copy()
    for slot in range(len(slots) - 1):
        for entry in range(priors[0][slot], priors[0][slot + 1]):
            story = priors[1][entry]
            prior = floor[story] + priors[2][entry]
            bar[story], worth[story] = -np.log(prior) / evidence[story], prior**timely * preference[story]
        for text in range(slots[slot], slots[slot + 1]):
            found, best = np.uint64(0), 0.0
            for place in range(words[0][text], words[0][text + 1]):
                word = words[1][place]
                for entry in range(np.uint64(key_starts[word]), np.uint64(key_starts[word + 1])):
                    story = key_stories[entry]
                    seen[found] = story
                    found += np.uint64(held[story] == 0)
                    held[story] += key_weights[entry]
            for place in range(found):
                story = seen[place]
                if held[story] > bar[story] and held[story] * worth[story] > best:
                    best, chosen[text], weight[text] = held[story] * worth[story], story, held[story]
                held[story] = 0
        for entry in range(priors[0][slot], priors[0][slot + 1]):
            story = priors[1][entry]
            bar[story], worth[story] = far_bar[story], far_worth[story]
    return chosen, weight
