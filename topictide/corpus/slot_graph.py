"""What ingest stores of slots' words: their counts and, where the store cannot derive it, their graph."""

from collections.abc import Collection
from datetime import datetime

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from graphstore.frames import distinct_lists, flattened, numbered
from graphstore.schema.corpus import OCCURS, SLOT, TWEET
from graphstore.schema.tables import Table
from graphstore.word_graph import WORD_GRAPH
from topictide.core.bundles import slot_spans
from topictide.core.slots import slot_id


def slot_graphs(
    tweets: pl.DataFrame, derived: Collection[Table] = ()
) -> dict[datetime, dict[Table, pl.DataFrame]]:
    """Build the tables of each `slot` from tokenised tweets in canonical order. The `derived` ones are left empty."""
    spans, nothing = slot_spans(tweets), {table: table.empty() for table in derived}
    ids, sizes = pl.Series(map(slot_id, spans), dtype=pl.String), [size for _, size in spans.values()]
    totals, occurs, edges = _counts(tweets, ids, sizes)
    tweets, graphs = TWEET.conform(tweets, ordered=True), {}
    for at, (slot, span) in enumerate(spans.items()):
        own = tweets.slice(*span)
        graphs[slot] = {
            TWEET: own,
            SLOT: totals.slice(at, 1),
            OCCURS: occurs.slice(edges[at], edges[at + 1] - edges[at]),
            **{table: derive(own) for table, derive in WORD_GRAPH.items() if table not in derived},
            **nothing,
        }
    return graphs


def _counts(
    tweets: pl.DataFrame, ids: pl.Series, sizes: list[int]
) -> tuple[pl.DataFrame, pl.DataFrame, list[int]]:
    """Return the rows of SLOT and OCCURS for some slots, and where each slot's words start."""
    wording, wordings = distinct_lists(tweets["words"])
    text, tokens = flattened(wordings)
    word, words = numbered(tokens)
    counts = csr_array((np.ones(len(word), np.int64), (text, word)), (len(wordings), len(words)))
    slot = np.arange(len(ids)).repeat(sizes)
    copies = csr_array((np.ones(len(slot), np.int64), (slot, wording)), (len(ids), len(wordings)))
    holds = counts.sign()
    uses, holders, texts = (
        (a @ b).sorted_indices() for a, b in ((copies, counts), (copies, holds), (copies.sign(), holds))
    )
    authors = tweets.group_by("slot", maintain_order=True).agg(pl.col("author").drop_nulls().n_unique())[
        "author"
    ]
    totals = {
        "id": ids,
        "tweets": sizes,
        "texts": np.diff(copies.indptr),
        "authors": authors,
        "tokens": uses.sum(axis=1),
    }
    occurs = {
        "word": words[uses.indices],
        "slot_id": ids[uses.tocoo().row],
        "count": uses.data,
        "tweets": holders.data,
        "texts": texts.data,
    }
    return (
        SLOT.conform(pl.DataFrame(totals), ordered=True),
        OCCURS.conform(pl.DataFrame(occurs), ordered=True),
        uses.indptr.tolist(),
    )
