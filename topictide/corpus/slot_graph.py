"""What ingest stores of slots' words: their counts and, where the store cannot derive it, their graph."""

from collections.abc import Collection
from datetime import datetime

import numpy as np
import polars as pl

from graphstore.schema.corpus import OCCURS, SLOT, TWEET
from graphstore.schema.tables import Table
from graphstore.word_graph import WORD_GRAPH
from topictide.core.slots import slot_id
from topictide.topics.matrices import SlotMatrices, each_slot, to_matrices


def slot_graphs(
    tweets: pl.DataFrame, derived: Collection[Table] = ()
) -> dict[datetime, dict[Table, pl.DataFrame]]:
    """Build the tables of each `slot` from tokenised tweets in canonical order. The `derived` ones are left empty."""
    nothing = {table: table.empty() for table in derived}
    return {
        slot: {
            TWEET: TWEET.conform(own, ordered=True),
            **_counts(slot_id(slot), matrices),
            **{table: derive(own) for table, derive in WORD_GRAPH.items() if table not in derived},
            **nothing,
        }
        for slot, own, matrices in each_slot(tweets, to_matrices(tweets))
    }


def _counts(id: str, matrices: SlotMatrices) -> dict[Table, pl.DataFrame]:
    counts, words = matrices.tweets.counts, matrices.vocabulary
    copies = np.bincount(matrices.tweets.text).repeat(np.diff(counts.indptr))

    def summed(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(counts.indices, values).astype(np.int64)

    occurs = {
        "word": words,
        "slot_id": pl.Series([id]).new_from_index(0, len(words)),
        "count": summed(copies * counts.data),
        "tweets": summed(copies),
        "texts": summed(None),
    }
    totals = id, len(matrices.tweets.text), counts.shape[0], len(matrices.authors), int(copies @ counts.data)
    return {SLOT: pl.DataFrame([totals], pl.Schema(SLOT.columns), orient="row"), OCCURS: pl.DataFrame(occurs)}
