"""Slots' topics as rows of the graph."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics import features
from analytics.coherence import coherence
from analytics.stacking import stack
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


def describe(
    run: str, slots: Sequence[SlotData], found: Sequence[Topics], stability: NDArray | None
) -> dict[datetime, dict[Table, pl.DataFrame]]:
    """Rank each slot's topics by volume, and give their words, authors, tweets and measures.

    `stability` has a value for each topic of one slot after another.
    """
    matrices = [slot.matrices for slot in slots]
    tweets, given = stack([own.tweets for own in matrices], found)
    left = features.leftovers(tweets, given)
    home = np.arange(len(slots)).repeat([topics.words.shape[0] for topics in found])
    topics = features.by_volume(given, left, home)
    if not (count := topics.words.shape[0]):
        return {}
    former = np.empty(count, np.intp)
    former[topics.best[given.best >= 0]] = given.best[given.best >= 0]
    home = home[former]
    rank = np.arange(count) - home.searchsorted(home) + 1
    ids = pl.Series(
        [topic_id(run, slots[at].slot, own) for at, own in zip(home.tolist(), rank.tolist(), strict=True)]
    )
    slot_texts, slot_uses = np.array(
        [(own.tweets.counts.shape[0], own.tweets.counts.data.sum()) for own in matrices]
    )[home].T

    vocabulary = pl.concat((own.vocabulary for own in matrices), rechunk=True)
    kinds = pl.select(denying=denies(pl.lit(vocabulary)), negating=contradicts(pl.lit(vocabulary)))
    words = features.feature_words(topics, ~vocabulary.str.contains(PLAIN_WORD).to_numpy()).top(STORED_WORDS)
    shown = words.top(SHOWN_WORDS)
    naming = features.distinctive_words(words, tweets.counts, slot_uses[words.topic]).top(2 * SHOWN_WORDS)
    names = as_lists(naming.topic, vocabulary[naming.member], count).to_list()
    authors, loudest = features.feature_authors(tweets, topics)
    mimno, npmi = coherence(tweets.counts, shown.by_topic(count), slot_texts)
    volume, holds = np.bincount(topics.best[topics.best >= 0]), features.topic_texts(tweets, topics)
    texts = np.diff(holds.indptr)
    nodes = {
        "id": ids,
        "rank": rank,
        "label": [UNRELATED if left[was] else label(own) for was, own in zip(former, names, strict=True)],
        "tweets": volume,
        "texts": texts,
        "authors": np.bincount(authors.topic, minlength=count),
        "coherence": mimno,
        "npmi": npmi,
        "distinct_share": texts / volume,
        "top_author_share": pl.Series(loudest / volume).replace(0, None),
        **{kind.name: holds @ (tweets.counts @ kind.to_numpy() > 0) for kind in kinds},
        "stability": [None] * count if stability is None else stability[former],
        "words": as_lists(shown.topic, vocabulary[shown.member], count),
    }
    rows: dict[datetime, dict[Table, pl.DataFrame]] = {slot.slot: {} for slot in slots}

    def share_out(table: Table, columns: dict, homes: NDArray) -> None:
        frame = table.conform(pl.DataFrame(columns), ordered=True)
        edges = homes.searchsorted(np.arange(len(slots) + 1)).tolist()
        for at, slot in enumerate(slots):
            rows[slot.slot][table] = frame.slice(edges[at], edges[at + 1] - edges[at])

    share_out(TOPIC, nodes, home)
    # Edges are stored in the order of their topics' ids, in which 10 comes before 2.
    id_order = np.argsort(ids.arg_sort().to_numpy())
    for table, column, members, keys in (
        (HAS_WORD, "word", words, [vocabulary]),
        (HAS_AUTHOR, "author", authors, [own.authors for own in matrices]),
        (
            ABOUT,
            "tweet",
            features.typical_tweets(tweets, topics, words),
            [slot.tweets["id"] for slot in slots],
        ),
    ):
        order = np.argsort(id_order[members.topic], kind="stable")
        topic, member = members.topic[order], pl.concat(keys, rechunk=True)[members.member[order]]
        columns = {
            "topic": ids[topic],
            column: member,
            "weight": members.weight[order],
            "rank": members.rank[order],
        }
        share_out(table, columns, home[topic])
    return rows
