"""USED and COOCCURS, which follow from one slot's tweets and are most of the graph's edges."""

from collections.abc import Callable

import numpy as np
import polars as pl

from graphstore.frames import distinct_lists, flattened, numbered
from graphstore.schema.corpus import COOCCURS, LONG_TEXT, PASSAGE, USED
from graphstore.schema.tables import Table

ALL_PAIRS = 5_000
"""A slot with more pairs than this drops those seen once, which are most of them and say little."""


def used(tweets: pl.DataFrame) -> pl.DataFrame:
    """Count each author's uses of each word."""
    uses = tweets.select("author", word="words").explode("word").drop_nulls()
    return USED.conform(uses.group_by("author", "word").len("count"))


def cooccurs(tweets: pl.DataFrame) -> pl.DataFrame:
    """Count the tweets, and the distinct texts, that hold each pair of words."""
    from scipy.sparse import csr_array, diags_array, triu

    wording, wordings = distinct_lists(tweets["words"])
    text, tokens = flattened(wordings)
    columns, words = numbered(tokens)
    lengths = np.bincount(text)
    place = np.arange(len(text)) - (np.cumsum(lengths) - lengths)[text]
    opens = (place == 0) | ((lengths[text] > LONG_TEXT) & (place % PASSAGE == 0))
    entries = np.ones(len(text), np.int64), (np.cumsum(opens) - 1, columns)
    passages = csr_array(entries, (opens.sum(), len(words))).sign()
    # One product gives both counts: tweets in the high half of each integer, distinct texts in the low half.
    copies = np.bincount(wording)[text[opens]]
    pairs = passages.T @ (diags_array((copies << 32) + 1, dtype=np.int64) @ passages)
    pairs = triu(pairs, k=1, format="csr")
    if pairs.nnz > ALL_PAIRS:
        pairs.data[pairs.data >> 32 < 2] = 0
        pairs.eliminate_zeros()
    kept = pairs.sorted_indices().tocoo()
    rows = {
        "word": words.gather(kept.row),
        "other": words.gather(kept.col),
        "count": kept.data >> 32,
        "texts": kept.data & 0xFFFFFFFF,
    }
    return COOCCURS.conform(pl.DataFrame(rows), ordered=True)


WORD_GRAPH: dict[Table, Callable[[pl.DataFrame], pl.DataFrame]] = {USED: used, COOCCURS: cooccurs}
