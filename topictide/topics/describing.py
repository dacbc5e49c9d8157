"""One slot's topics as rows of the graph."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics import features
from analytics.coherence import coherence
from analytics.topics import Topics
from graphstore.frames import as_lists
from graphstore.schema.tables import Table
from graphstore.schema.topics import ABOUT, HAS_AUTHOR, HAS_WORD, TOPIC
from topictide.core.runs import topic_id
from topictide.topics.labels import label
from topictide.topics.rivals.cues import contradicts, denies
from topictide.topics.selection import SlotData

STORED_WORDS = 100
SHOWN_WORDS = 10
PLAIN_WORD = r"^[\p{L}\p{M} ]{1,15}$"
UNRELATED = "(unrelated texts)"


def cue_words(slots: Sequence[SlotData]) -> dict[str, set[str]]:
    """Return the slots' words that mark a text as `denying`, and as `negating`."""
    words = pl.concat(
        [pl.Series("word", [], pl.String), *(slot.matrices.vocabulary for slot in slots)]
    ).unique()
    kinds = words.to_frame().select(denying=denies(pl.col("word")), negating=contradicts(pl.col("word")))
    return {kind.name: set(words.filter(kind)) for kind in kinds}


def describe(
    run: str, slot: SlotData, topics: Topics, cues: Mapping[str, set[str]], stability: NDArray | None
) -> dict[Table, pl.DataFrame]:
    """Rank the topics by volume, and give their words, authors, tweets and measures."""
    tweets, vocabulary = slot.matrices.tweets, slot.matrices.vocabulary
    left = features.leftovers(tweets, topics)
    given, topics = topics.best, features.by_volume(topics, left)
    if not (count := topics.words.shape[0]):
        return {}
    ids = pl.Series([topic_id(run, slot.slot, rank) for rank in range(1, count + 1)])
    words = features.feature_words(topics, ~vocabulary.str.contains(PLAIN_WORD).to_numpy()).top(STORED_WORDS)
    top = words.top(SHOWN_WORDS)
    naming = features.distinctive_words(words, tweets.counts).top(2 * SHOWN_WORDS).by_topic(count)
    authors, loudest = features.feature_authors(tweets, topics)
    mimno, npmi = coherence(tweets.counts, top.by_topic(count))
    volume, texts = np.bincount(topics.best[topics.best >= 0]), features.distinct_texts(tweets, topics)
    spelled = vocabulary.to_list()
    former = np.empty(count, np.intp)
    former[topics.best[given >= 0]] = given[given >= 0]

    def texts_with(chosen: set[str]) -> NDArray:
        marked = np.zeros(len(spelled), bool)
        places = ((bisect_left(spelled, word), word) for word in chosen)
        marked[[place for place, word in places if spelled[place : place + 1] == [word]]] = True
        holds = (tweets.counts @ marked)[tweets.text] > 0
        return features.distinct_texts(tweets, replace(topics, best=np.where(holds, topics.best, -1)))

    # Edges are stored in the order of their topics' ids, in which 10 comes before 2.
    id_order = np.argsort(ids.arg_sort().to_numpy()).astype(np.min_scalar_type(count))

    def edges(members: features.Ranked, column: str, names: pl.Series) -> pl.DataFrame:
        order = np.argsort(id_order[members.topic], kind="stable")
        topic, member = ids[members.topic[order]], names[members.member[order]]
        return pl.DataFrame(
            {"topic": topic, column: member, "weight": members.weight[order], "rank": members.rank[order]}
        )

    rows: dict[Table, pl.DataFrame] = {
        TOPIC: pl.DataFrame(
            {
                "id": ids,
                "rank": np.arange(1, count + 1),
                "label": [
                    UNRELATED if left[was] else label(spelled[word] for word in own)
                    for was, own in zip(former, naming, strict=True)
                ],
                "tweets": volume,
                "texts": texts,
                "authors": np.bincount(authors.topic, minlength=count),
                "coherence": mimno,
                "npmi": npmi,
                "distinct_share": texts / volume,
                "top_author_share": [
                    most / total if most else None for most, total in zip(loudest, volume, strict=True)
                ],
                **{kind: texts_with(own) for kind, own in cues.items()},
                "stability": [None] * count if stability is None else stability[former],
                "words": as_lists(top.topic, vocabulary[top.member], count),
            }
        ),
        HAS_WORD: edges(words, "word", vocabulary),
        HAS_AUTHOR: edges(authors, "author", slot.matrices.authors),
        ABOUT: edges(features.typical_tweets(tweets, topics, words), "tweet", slot.tweets["id"]),
    }
    return {table: table.conform(frame, ordered=True) for table, frame in rows.items()}
