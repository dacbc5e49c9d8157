"""A slot's graph: who used which words, and which words occur together."""

from datetime import datetime

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, triu

from graphstore.schema.corpus import COOCCURS, LONG_TEXT, OCCURS, PASSAGE, SLOT, TWEET, USED
from graphstore.schema.tables import Table
from graphstore.store import Part
from topictide.core.slots import slot_id
from topictide.topics.matrices import SlotMatrices, to_matrices

ALL_PAIRS = 5_000
"""A slot with more pairs than this drops those seen once, which are most of them and say little."""


def slot_graph(slot: datetime, tweets: pl.DataFrame) -> Part:
    """Build all that ingest stores for a slot, from its tokenised tweets in canonical order."""
    matrices = to_matrices(tweets)
    counts, words = matrices.tweets.counts, matrices.vocabulary
    copies = np.bincount(matrices.tweets.text)
    holds = counts.sign()
    occurrences = copies @ counts
    totals = {
        "id": slot_id(slot),
        "tweets": tweets.height,
        "texts": counts.shape[0],
        "authors": len(matrices.authors),
        "tokens": int(occurrences.sum()),
    }
    rows: dict[Table, pl.DataFrame] = {
        TWEET: tweets,
        SLOT: pl.DataFrame([totals]),
        USED: _used(matrices),
        COOCCURS: _cooccurs(matrices),
        OCCURS: pl.DataFrame(
            {
                "word": words,
                "slot_id": pl.repeat(totals["id"], len(words), dtype=pl.String, eager=True),
                "count": occurrences,
                "tweets": copies @ holds,
                "texts": holds.sum(axis=0),
            }
        ),
    }
    return Part({table: table.conform(frame, ordered=True) for table, frame in rows.items()}, slot)


def _used(matrices: SlotMatrices) -> pl.DataFrame:
    tweets = matrices.tweets
    known = tweets.author >= 0
    posted = csr_array(
        (np.ones(known.sum(), np.int64), (tweets.author[known], tweets.text[known])),
        (len(matrices.authors), tweets.counts.shape[0]),
    )
    used = (posted @ tweets.counts).sorted_indices().tocoo()
    return pl.DataFrame(
        {
            "author": matrices.authors.gather(used.row),
            "word": matrices.vocabulary.gather(used.col),
            "count": used.data,
        }
    )


def _cooccurs(matrices: SlotMatrices) -> pl.DataFrame:
    lengths = matrices.tweets.counts.sum(axis=1)
    text = np.repeat(np.arange(len(lengths)), lengths)
    place = np.arange(len(text)) - (np.cumsum(lengths) - lengths)[text]
    opens = (place == 0) | ((lengths[text] > LONG_TEXT) & (place % PASSAGE == 0))
    shape = opens.sum(), len(matrices.vocabulary)
    passages = csr_array(
        (np.ones(len(text), np.int64), (np.cumsum(opens) - 1, matrices.tokens)), shape
    ).sign()
    # One product gives both counts: tweets in the high half of each integer, distinct texts in the low half.
    copies = np.bincount(matrices.tweets.text)[text[opens]]
    pairs = triu(passages.T @ (diags_array((copies << 32) + 1, dtype=np.int64) @ passages), k=1, format="csr")
    if pairs.nnz > ALL_PAIRS:
        pairs.data[pairs.data >> 32 < 2] = 0
        pairs.eliminate_zeros()
    kept = pairs.sorted_indices().tocoo()
    words = matrices.vocabulary
    return pl.DataFrame(
        {
            "word": words.gather(kept.row),
            "other": words.gather(kept.col),
            "count": kept.data >> 32,
            "texts": kept.data & 0xFFFFFFFF,
        }
    )
