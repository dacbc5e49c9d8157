"""Several slots side by side as one, so that describing a thin slot has no fixed cost."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.topics import Topics, Tweets


def stack(tweets: Sequence[Tweets], topics: Sequence[Topics]) -> tuple[Tweets, Topics]:
    """Number each slot's texts, words, authors and topics on from those of the slot before."""
    return (
        Tweets(
            _block_diagonal([own.counts for own in tweets]),
            _numbered_on([own.text for own in tweets], [own.counts.shape[0] for own in tweets]),
            _numbered_on([own.author for own in tweets], [own.author.max() + 1 for own in tweets]),
        ),
        Topics(
            _block_diagonal([own.words for own in topics]),
            _numbered_on([own.best for own in topics], [own.words.shape[0] for own in topics]),
            np.concatenate([own.weight for own in topics]),
        ),
    )


def _numbered_on(numbers: Sequence[NDArray], counts: Sequence[int]) -> NDArray[np.int32]:
    joined = np.concatenate(numbers)
    offsets = np.repeat(np.cumsum(counts) - counts, [len(own) for own in numbers])
    return np.where(joined < 0, -1, joined + offsets).astype(np.int32)


def _block_diagonal(blocks: Sequence[csr_array]) -> csr_array:
    """scipy's own takes as long for each block as for many thousands of entries."""
    heights, widths = zip(*(block.shape for block in blocks), strict=True)
    ends = _numbered_on([block.indptr[1:] for block in blocks], [block.nnz for block in blocks])
    columns = _numbered_on([block.indices for block in blocks], widths)
    values = np.concatenate([block.data for block in blocks])
    return csr_array((values, columns, np.insert(ends, 0, 0)), (sum(heights), sum(widths)))
