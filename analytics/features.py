"""What describes a topic, whichever method found it: its words, its typical tweets and its authors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.arrays import Flags, Floats, Integers
from analytics.compiling import kernel
from analytics.topics import Topics, Tweets


@dataclass(frozen=True)
class Ranked:
    """Members of topics, sorted by topic and then by rank, which counts from 1."""

    topic: Integers
    member: Integers
    weight: Floats
    rank: Integers

    def top(self, count: int) -> "Ranked":
        kept = self.rank <= count
        return Ranked(self.topic[kept], self.member[kept], self.weight[kept], self.rank[kept])

    def by_topic(self, topics: int) -> list[Integers]:
        return np.split(self.member, np.searchsorted(self.topic, np.arange(1, topics)))


def ranked(topic: NDArray, member: NDArray, weight: Floats, score: Floats | None = None) -> Ranked:
    """Rank each topic's members by falling score, or else weight. Ties go to the earlier member."""
    order = np.lexsort((member, -(weight if score is None else score), topic))
    topic = topic[order].astype(np.intp)
    rank = np.arange(len(topic)) - np.searchsorted(topic, topic) + 1
    return Ranked(topic, member[order].astype(np.intp), weight[order], rank)


def leftovers(tweets: Tweets, topics: Topics) -> Flags:
    """Mark the topics of several texts that share no word with any other text. They have no subject."""
    holds = tweets.counts.sign()
    linked, texts = holds @ (holds.sum(axis=0) > 1) > 0, topic_texts(tweets, topics)
    return (texts @ linked == 0) & (np.diff(texts.indptr) > 1)


def by_volume(topics: Topics, last: Flags | bool = False, slot: Integers | int = 0) -> Topics:
    """Renumber the topics of each `slot` by falling volume, with some put `last`, and drop any with no tweets."""
    sizes = np.bincount(topics.best[topics.best >= 0], minlength=topics.words.shape[0])
    order = np.lexsort(np.broadcast_arrays(-sizes, last, slot, sizes == 0))[: np.count_nonzero(sizes)]
    place = np.full(len(sizes) + 1, -1, np.int32)
    place[order] = np.arange(len(order))
    return Topics(topics.words[order], place[topics.best], topics.weight)


def feature_words(topics: Topics, odd: Flags | None = None) -> Ranked:
    """Rank each topic's words by weight. An `odd` word, such as a serial number, loses every tie."""
    words = topics.words.tocoo()
    used = words.data > 0
    topic, word, weight = words.row[used], words.col[used], words.data[used].astype(np.float64)
    return ranked(topic, word, weight, None if odd is None else weight * (1 - 1e-12 * odd[word]))


def distinctive_words(words: Ranked, counts: csr_array, uses: NDArray | None = None) -> Ranked:
    """Rank words again by p·ln(1 + p / p̄), so that one which every topic holds does not name them all.

    p̄ is the word's share of all `counts`, or of the `uses` of all words in its slot.
    """
    overall = np.bincount(counts.indices, counts.data, counts.shape[1])
    lift = words.weight * (overall.sum() if uses is None else uses) / np.maximum(overall[words.member], 1)
    return ranked(words.topic, words.member, words.weight, words.weight * np.log1p(lift))


def typical_tweets(tweets: Tweets, topics: Topics, words: Ranked) -> Ranked:
    """Rank each topic's tweets by their weight × the cosine of their words with the topic's √p.

    Repeats of a text come after all the distinct texts, so that the first few tweets differ.
    """
    assigned = np.flatnonzero(topics.best >= 0)
    topic, text = topics.best[assigned], tweets.text[assigned]
    _, first, pair = np.unique(
        topic.astype(np.int64) * len(tweets.text) + text, return_index=True, return_inverse=True
    )
    counts, overlap = tweets.counts, np.zeros(len(first))
    profiles = (
        words.topic.searchsorted(np.arange(topics.words.shape[0] + 1)),
        words.member,
        np.sqrt(words.weight),
    )
    wording = np.zeros(counts.shape[1], np.float32)
    holders = counts.indptr.astype(np.int64), counts.indices.astype(np.int32)
    _overlaps(topic[first], text[first], *holders, *profiles, wording, overlap)
    cosine = overlap / np.sqrt(np.maximum(np.diff(counts.indptr)[text[first]], 1))
    weight = topics.weight[assigned].astype(np.float64)
    score = weight * cosine[pair]
    score[first] += 2
    return ranked(topic, assigned, weight, score)


@kernel
def _overlaps(
    topics: NDArray,
    texts: NDArray,
    text_starts: NDArray,
    text_words: NDArray,
    topic_starts: NDArray,
    topic_words: NDArray,
    weights: NDArray,
    wording: NDArray,
    overlaps: NDArray,
) -> None:
    """Sum a topic's weights over a text's words, for pairs that are sorted by topic."""
    for pair in range(len(topics)):
        topic = topics[pair]
        if pair == 0 or topics[pair - 1] != topic:
            for entry in range(topic_starts[topic], topic_starts[topic + 1]):
                wording[topic_words[entry]] = weights[entry]
        for entry in range(text_starts[texts[pair]], text_starts[texts[pair] + 1]):
            overlaps[pair] += wording[text_words[entry]]
        if pair + 1 == len(topics) or topics[pair + 1] != topic:
            for entry in range(topic_starts[topic], topic_starts[topic + 1]):
                wording[topic_words[entry]] = 0


def feature_authors(tweets: Tweets, topics: Topics) -> tuple[Ranked, Integers]:
    """Rank authors by their share of each topic's weight. Also give each topic's most tweets by one author."""
    known = (topics.best >= 0) & (tweets.author >= 0)
    count, authors = topics.words.shape[0], max(int(tweets.author.max()) + 1, 1)
    pairs, pair, posts = np.unique(
        topics.best[known].astype(np.int64) * authors + tweets.author[known],
        return_inverse=True,
        return_counts=True,
    )
    topic, author = np.divmod(pairs, authors)
    weight = np.bincount(pair, topics.weight[known], len(pairs)).astype(np.float64)
    most = np.zeros(count, np.intp)
    np.maximum.at(most, topic, posts)
    return ranked(topic, author, weight / np.maximum(np.bincount(topic, weight, count), 1e-12)[topic]), most


def topic_texts(tweets: Tweets, topics: Topics) -> csr_array:
    """Return topics × distinct texts, with a 1 where a tweet joins them."""
    assigned = topics.best >= 0
    cells = topics.best[assigned], tweets.text[assigned]
    return csr_array(
        (np.ones(len(cells[0]), np.int64), cells), (topics.words.shape[0], tweets.counts.shape[0])
    ).sign()
