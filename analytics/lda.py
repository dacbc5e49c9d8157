"""The paper's baseline: LDA by collapsed Gibbs sampling, from tomotopy."""

from dataclasses import dataclass

import numpy as np
import tomotopy
from scipy.sparse import csr_array

from analytics.topics import Topics, Tweets


@dataclass(frozen=True)
class LdaSettings:
    topics: int = 80
    sweeps: int = 1000
    copies: bool = False
    """Whether every tweet is a document, or only every distinct text."""


def find_topics(tweets: Tweets, settings: LdaSettings, seed: int) -> Topics:
    """Fit LDA with tomotopy's default priors on one thread. Topics that are no tweet's best are dropped."""
    counts = tweets.counts
    known = np.flatnonzero(np.diff(counts.indptr)[tweets.text])
    if not len(known):
        return Topics.none(tweets)
    best, weight = np.full(len(tweets.text), -1, np.int32), np.zeros(len(tweets.text))
    texts, document = tweets.text[known], np.arange(len(known))
    if not settings.copies:
        texts, document = np.unique(texts, return_inverse=True)

    model = tomotopy.LDAModel(k=settings.topics, seed=seed)
    for text in texts:
        row = slice(counts.indptr[text], counts.indptr[text + 1])
        model.add_doc([str(word) for word in np.repeat(counts.indices[row], counts.data[row])])
    model.train(settings.sweeps, workers=1)

    mixtures = np.array([text.get_topic_dist() for text in model.docs])
    used, best[known] = np.unique(mixtures.argmax(axis=1)[document], return_inverse=True)
    weight[known] = np.minimum(mixtures.max(axis=1)[document], 1)
    return Topics(_sampled_words(model, counts.shape[1])[used], best, weight)


def _sampled_words(model: tomotopy.LDAModel, vocabulary: int) -> csr_array:
    """Return each topic's words in the last sweep. Leaving out the prior keeps the rows sparse."""
    columns = np.array([int(word) for word in model.used_vocabs])
    topics = np.concatenate([text.topics for text in model.docs])
    words = columns[np.concatenate([text.words for text in model.docs])]
    shares = 1 / np.bincount(topics)[topics]
    return csr_array((shares, (topics, words)), shape=(model.k, vocabulary))
