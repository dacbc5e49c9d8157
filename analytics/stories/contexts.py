"""What the other words of its texts say about a word.

No table of all pairs of words is made. Each word's context is counted when needed, from a bounded sample of its texts.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.compiling import kernel
from analytics.stories.texts import Texts

SAMPLE = 20_000
"""About how many occurrences of other words are read for one word."""


def divergence(texts: Texts) -> NDArray[np.float64]:
    """Return how far each word's context is from the corpus, in nats.

    It is Σ_v c ln(c/q) − c + q over the words v with c > q, where q is the share of all texts that hold v, and c
    that of the word's texts, less one. It is near 0 for "not" and for a word that every text holds.
    """
    return _divergence(_lists(texts.holders), _lists(texts.words), texts.share, _sample(texts))


def agreement(texts: Texts, keys: csr_array, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Estimate for each key word the share of its texts, in the whole corpus, that are about its story.

    It is how much of the story's *other* key words those texts hold, from 0 for the corpus's average to 1 for the
    story's. A word cannot vouch for itself. `keys` is stories × words, and `shares` says for each of its values
    what share of the story's texts hold the word.
    """
    entries = csr_array((np.arange(keys.nnz), keys.indices, keys.indptr), keys.shape).T.tocsr()
    return _agreement(
        _lists(texts.holders),
        _lists(texts.words),
        texts.share,
        _sample(texts),
        _lists(keys),
        keys.data.astype(np.float64),
        shares.astype(np.float64),
        _lists(entries),
        entries.data,
    )


Lists = tuple[NDArray[np.int64], NDArray[np.int32]]


def _lists(matrix: csr_array) -> Lists:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)


def _sample(texts: Texts) -> int:
    return max(SAMPLE * texts.words.shape[0] // max(texts.words.nnz, 1), 2)


@kernel
def _context(word: int, holders: Lists, words: Lists, sample: int, spans: NDArray) -> int:
    """Put in `spans` where the words of an even sample of a word's texts begin and end. Return how many texts.

    A loop of its own lets the processor fetch many scattered texts at once.
    """
    first, total = holders[0][word], holders[0][word + 1] - holders[0][word]
    read, columns = min(total, sample), words[1]
    for step in range(read):
        text = holders[1][first + (step if read == total else step * total // read)]
        spans[step, 0], spans[step, 1] = words[0][text], words[0][text + 1]
        spans[step, 2] = columns[words[0][text]]
    return read


@kernel
def _divergence(holders: Lists, words: Lists, share: NDArray, sample: int) -> NDArray[np.float64]:
    total, counts = np.zeros(len(share)), np.zeros(len(share), np.int32)
    seen, spans, columns = np.empty(len(share) + 1, np.uint32), np.empty((sample, 3), np.uint32), words[1]
    for word in range(len(share)):
        read, found = _context(word, holders, words, sample, spans), 0
        for step in range(read):
            for entry in range(spans[step, 0], spans[step, 1]):
                other = np.uint32(columns[entry])
                seen[found] = other
                found += counts[other] == 0
                counts[other] += 1
        for place in range(found):
            other = seen[place]
            if counts[other] > 1 and other != word:
                held = (counts[other] - 1) / read
                if held > share[other]:
                    total[word] += held * np.log(held / share[other]) - held + share[other]
            counts[other] = 0
    return total


@kernel
def _agreement(
    holders: Lists,
    words: Lists,
    share: NDArray,
    sample: int,
    keys: Lists,
    weights: NDArray,
    shares: NDArray,
    stories: Lists,
    entries: NDArray,
) -> NDArray[np.float64]:
    agreed, counts = np.ones(len(weights)), np.zeros(len(share), np.int32)
    spans, columns = np.empty((sample, 3), np.uint32), words[1]
    for word in range(len(share)):
        if stories[0][word] == stories[0][word + 1]:
            continue
        # Only the counts of these stories' key words are read, so only they are cleared.
        for place in range(stories[0][word], stories[0][word + 1]):
            for entry in range(keys[0][stories[1][place]], keys[0][stories[1][place] + 1]):
                counts[keys[1][entry]] = 0
        read = _context(word, holders, words, sample, spans)
        for step in range(read):
            for entry in range(spans[step, 0], spans[step, 1]):
                counts[np.uint32(columns[entry])] += 1
        for place in range(stories[0][word], stories[0][word + 1]):
            story, held, usual = stories[1][place], 0.0, 0.0
            for entry in range(keys[0][story], keys[0][story + 1]):
                other = keys[1][entry]
                if other != word:
                    held += weights[entry] * (counts[other] / max(read, 1) - share[other])
                    usual += weights[entry] * (shares[entry] - share[other])
            if usual > 0:
                agreed[entries[place]] = min(max(held / usual, 0.0), 1.0)
    return agreed
