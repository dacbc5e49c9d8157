"""One slot's topics as rows of the graph."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics import features
from analytics.coherence import coherence
from analytics.topics import Topics
from graphstore.schema.tables import WORDS, Table
from graphstore.schema.topics import ABOUT, HAS_AUTHOR, HAS_WORD, TOPIC
from topictide.core.runs import topic_id
from topictide.topics.labels import label
from topictide.topics.rivals.cues import contradicts, denies
from topictide.topics.selection import SlotData

STORED_WORDS = 100
SHOWN_WORDS = 10
PLAIN_WORD = r"^[\p{L}\p{M} ]{1,15}$"
UNRELATED = "(unrelated texts)"


def describe(
    run: str, slot: SlotData, topics: Topics, stability: NDArray | None = None
) -> dict[Table, pl.DataFrame]:
    """Rank the topics by volume, and give their words, authors, tweets and measures."""
    tweets, vocabulary = slot.matrices.tweets, slot.matrices.vocabulary
    left = features.leftovers(tweets, topics)
    given, topics = topics.best, features.by_volume(topics, left)
    if not (count := topics.words.shape[0]):
        return {}
    ids = pl.Series([topic_id(run, slot.slot, rank) for rank in range(1, count + 1)])
    words = features.feature_words(topics, ~vocabulary.str.contains(PLAIN_WORD).to_numpy()).top(STORED_WORDS)
    shown = words.top(SHOWN_WORDS).by_topic(count)
    naming = features.distinctive_words(words, tweets.counts).top(2 * SHOWN_WORDS).by_topic(count)
    authors, loudest = features.feature_authors(tweets, topics)
    mimno, npmi = coherence(tweets.counts, shown)
    volume, texts = np.bincount(topics.best[topics.best >= 0]), features.distinct_texts(tweets, topics)
    spelled = vocabulary.to_list()
    former = np.empty(count, np.intp)
    former[topics.best[given >= 0]] = given[given >= 0]
    kinds = vocabulary.to_frame("word").select(
        denying=denies(pl.col("word")), negating=contradicts(pl.col("word"))
    )

    def texts_with(chosen: pl.Series) -> NDArray:
        holds = (tweets.counts @ chosen.to_numpy())[tweets.text] > 0
        return features.distinct_texts(tweets, replace(topics, best=np.where(holds, topics.best, -1)))

    def edges(members: features.Ranked, column: str, names: pl.Series) -> pl.DataFrame:
        topic, member = ids.gather(members.topic), names.gather(members.member)
        return pl.DataFrame({"topic": topic, column: member, "weight": members.weight, "rank": members.rank})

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
                **{kind.name: texts_with(kind) for kind in kinds},
                "stability": [None] * count if stability is None else stability[former],
                "words": pl.Series([[spelled[word] for word in own] for own in shown], dtype=WORDS),
            }
        ),
        HAS_WORD: edges(words, "word", vocabulary),
        HAS_AUTHOR: edges(authors, "author", slot.matrices.authors),
        ABOUT: edges(features.typical_tweets(tweets, topics, words), "tweet", slot.tweets["id"]),
    }
    return {table: table.conform(frame) for table, frame in rows.items()}
