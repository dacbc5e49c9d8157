"""The topics of each slot that share a subject."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from analytics.rivals.overlap import subject_overlap
from graphstore.schema.rivals import RESEMBLES
from graphstore.schema.topics import HAS_WORD
from graphstore.store import GraphStore
from topictide.core.bundles import bundles
from topictide.topics.draft import Draft

LEAST_OVERLAP = 0.1
MOST_PARTNERS = 3


def resemblances(store: GraphStore, draft: Draft, topics: pl.DataFrame) -> pl.DataFrame:
    """Return all the run's RESEMBLES rows, given all its topics. Only the changed slots are compared again."""
    changed = pl.col("slot").is_in(draft.changed)
    settled = topics.filter(~changed)["id"].implode()
    found = [store.read(RESEMBLES, run=draft.run).filter(pl.col("topic").is_in(settled))]
    sizes = topics.filter(changed, pl.len().over("slot") > 1).group_by("slot").agg(pl.sum("tweets"))
    for slots in bundles(dict(sizes.iter_rows())):
        words = draft.read(store, HAS_WORD, slots, ["topic", "word", "weight"])
        pairs = [pair for own in words.partition_by("slot") for pair in _alike(own)]
        found.append(pl.DataFrame(pairs, RESEMBLES.schema, orient="row"))
    return RESEMBLES.conform(pl.concat(found))


def _alike(words: pl.DataFrame) -> list[tuple[str, str, float]]:
    """Return the pairs of one slot's topics that share a subject, given its HAS_WORD rows."""
    ids = words["topic"].unique(maintain_order=True).to_list()
    cells = words["topic"].rle_id().to_numpy(), words["word"].rank("dense").to_numpy() - 1
    # Rounding hides the last digits, which depend on the order of summation.
    overlap = subject_overlap(csr_array((words["weight"].to_numpy(), cells))).round(6)
    near = overlap >= np.maximum(np.sort(overlap, axis=1)[:, -MOST_PARTNERS:][:, :1], LEAST_OVERLAP)
    return [(ids[one], ids[two], overlap[one, two]) for one, two in np.argwhere(np.triu(near | near.T))]
