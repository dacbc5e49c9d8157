"""The topics of each slot that share a subject."""

from itertools import pairwise

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from analytics.numbering import factorize
from analytics.rivals.overlap import subject_overlap
from graphstore.schema.rivals import RESEMBLES
from graphstore.schema.topics import HAS_WORD
from graphstore.store import GraphStore
from topictide.core.bundles import blocks
from topictide.topics.draft import Draft

LEAST_OVERLAP = 0.1
MOST_PARTNERS = 3


def resemblances(store: GraphStore, draft: Draft, topics: pl.DataFrame) -> pl.DataFrame:
    """Return all the run's RESEMBLES rows, given all its topics. Only the changed slots are compared again."""
    changed = pl.col("slot").is_in(draft.changed)
    settled = topics.filter(~changed)["id"].implode()
    found = [store.read(RESEMBLES, run=draft.run).filter(pl.col("topic").is_in(settled))]
    sizes = topics.filter(changed, pl.len().over("slot") > 1).group_by("slot").agg(pl.sum("tweets"))
    for slots in blocks(dict(sizes.iter_rows())):
        found.append(_alike(draft.read(store, HAS_WORD, slots, ["topic", "word", "weight"])))
    return RESEMBLES.conform(pl.concat(found))


def _alike(words: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs of topics that share a subject and a slot, given some slots' HAS_WORD rows."""
    topic = words["topic"].rle_id().to_numpy()
    word = factorize(words["slot"].to_physical().to_numpy(), words["word"].hash().to_numpy()).number
    starts, weights = np.append(0, np.bincount(topic).cumsum()), words["weight"].to_numpy()
    pairs = []
    for start, stop in pairwise(np.append(0, words["slot"].rle().struct["len"].cum_sum()).tolist()):
        first, own = int(topic[start]), slice(start, stop)
        matrix = csr_array(
            (weights[own], word[own] - word[start], starts[first : topic[stop - 1] + 2] - start)
        )
        # Rounding hides the last digits, which depend on the order of summation.
        overlap = subject_overlap(matrix).round(6)
        near = overlap >= np.maximum(np.sort(overlap, axis=1)[:, -MOST_PARTNERS:][:, :1], LEAST_OVERLAP)
        one, other = np.triu(near | near.T).nonzero()
        pairs.append((starts[first + one], starts[first + other], overlap[one, other]))
    one, other, overlap = map(np.concatenate, zip(*pairs, strict=True))
    return pl.DataFrame(
        {"topic": words["topic"].gather(one), "other": words["topic"].gather(other), "overlap": overlap}
    )
