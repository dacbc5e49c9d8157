"""The bipartite graph of a slot's authors and words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.rows import SparseRows
from analytics.topics import FEWEST_AUTHORS, Tweets
from analytics.walk.em import Communities

# The EM cannot grow a zero, so every node starts with this much of its weight spread over all communities.
SMOOTHING = 0.05


def authors_of_texts(tweets: Tweets, chosen: NDArray[np.bool_]) -> SparseRows:
    """Return the chosen texts × their authors. A text stands in for an author that is missing."""
    authors = int(tweets.author.max()) + 1
    signed = (tweets.author >= 0) & (authors >= FEWEST_AUTHORS)
    nodes = authors + len(chosen)
    author = np.where(signed, tweets.author, authors + tweets.text)
    pairs = np.sort((tweets.text.astype(np.int64) * nodes + author)[chosen[tweets.text]])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    starts = np.append(pairs.searchsorted(np.flatnonzero(chosen) * nodes), len(pairs))
    everyone = SparseRows(
        starts, (pairs % nodes).astype(np.int32), np.ones(len(starts) - 1, np.float32), nodes
    )
    return everyone.keep_columns(everyone.frequencies > 0)


@dataclass(frozen=True)
class Graph:
    """Texts join authors to words. The authors of a text divide its weight among them."""

    texts: SparseRows
    authorship: SparseRows
    values: NDArray
    """The weight that each entry of `texts` brings to the graph."""

    @property
    def returning_share(self) -> float:
        """The share of texts with an author who also wrote another."""
        repeated = self.authorship.frequencies[self.authorship.columns] > 1
        return float(np.mean(self.authorship.sum_by_row(repeated) > 0))

    @property
    def _credit(self) -> NDArray[np.float32]:
        return (1 / self.authorship.lengths).astype(np.float32)[self.authorship.rows]

    def edges(self) -> csr_array:
        """Return authors × words."""
        return self.authorship.to_matrix(self._credit).T.tocsr() @ self.texts.to_matrix(self.values)

    def communities_of(self, groups: NDArray[np.int64], kept: NDArray[np.int64]) -> Communities:
        """Return a state of the EM with one community for each kept group."""
        strengths = self.texts.sum_by_row(self.values)
        shares = (SMOOTHING * np.bincount(groups, strengths) / strengths.sum()).astype(np.float32)
        authors = self.authorship.sum_by_group(self._credit * strengths[self.authorship.rows], groups)
        words = self.texts.sum_by_group(self.values, groups)
        for side in (authors, words):
            side += side.sum(axis=1, keepdims=True) * shares
        return Communities.from_weights(authors[:, kept], words[:, kept])

    def author_scores(self, communities: Communities) -> NDArray[np.float32]:
        """Return texts × communities: ln p(k | the text's authors), smoothed. p(k | a) ∝ π_k u_k(a)."""
        held = communities.authors * communities.shares
        held /= held.sum(axis=1, keepdims=True)
        return np.log(self.authorship.to_matrix(self._credit) @ held + SMOOTHING * communities.shares)
