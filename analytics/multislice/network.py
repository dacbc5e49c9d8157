"""The slots' bipartite graphs as slices of one network, and the modularity of its communities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import block_diag, csr_array

from analytics.arrays import Floats, Integers
from analytics.rows import membership


@dataclass(frozen=True)
class Slice:
    edges: csr_array
    """Authors × words."""
    names: Integers
    """What each author, and then each word, is called in every slice."""
    resolution: float
    """γ: the larger, the more communities."""


@dataclass(frozen=True)
class Network:
    """A node is an author or word in one slice, or a set of such. Nodes are in order of slice."""

    links: csr_array
    """Symmetric: the edges within slices, and the coupling between them."""
    slices: Integers
    """The slice of each node."""
    strengths: Floats
    """Nodes × 2: the strength k of its authors and d of its words, each times √(γ / m) of its slice."""

    @classmethod
    def of(cls, slices: Sequence[Slice], coupling: float) -> "Network":
        """Join each author and word to its next appearance.

        Mucha's network has every node in every slice. An absent one has no edges and does best to stay
        in the community that it was last in, so leaving it out changes the best modularity by a constant.
        """
        names = np.concatenate([each.names for each in slices])
        order = np.argsort(names, kind="stable")
        same = (np.diff(names[order]) == 0) & (coupling > 0)
        upper = block_diag([_square(each.edges) for each in slices], "csr") + csr_array(
            (np.full(same.sum(), float(coupling)), (order[:-1][same], order[1:][same])), (len(names),) * 2
        )
        return cls(
            upper + upper.T,
            np.repeat(np.arange(len(slices)), [len(each.names) for each in slices]),
            np.concatenate([_strengths(each) for each in slices]),
        )

    def __len__(self) -> int:
        return len(self.slices)

    def parts(self, communities: Integers) -> Integers:
        """Number the parts that the slices cut communities into, in order of slice."""
        return np.unique(self.slices * (communities.max() + 1) + communities, return_inverse=True)[1]

    def merged(self, parts: Integers) -> "Network":
        """Make each part one node. A partition of the parts keeps its modularity."""
        members = membership(parts)
        links = members @ self.links @ members.T
        return Network(links, of_parts(self.slices, parts), members @ self.strengths)

    def modularity(self, communities: Integers) -> float:
        """Return Σ_s Σ_aw (B_aws − γ_s k_as d_ws / m_s) δ(g_as, g_ws) + ω Σ_s Σ_v δ(g_vs, g_v,next)."""
        inside = communities.repeat(np.diff(self.links.indptr)) == communities[self.links.indices]
        totals = membership(self.parts(communities)) @ self.strengths
        return float(self.links.data[inside].sum() / 2 - totals.prod(axis=1).sum())


def of_parts(values: Integers, parts: Integers) -> Integers:
    """Return, for each part, the value that all its nodes have."""
    shared = np.empty(parts.max() + 1, np.int64)
    shared[parts] = values
    return shared


def _square(edges: csr_array) -> csr_array:
    """Number the words after the authors."""
    authors, words = edges.shape
    starts = np.pad(edges.indptr, (0, words), "edge")
    return csr_array((edges.data.astype(np.float64), edges.indices + authors, starts), (authors + words,) * 2)


def _strengths(own: Slice) -> Floats:
    edges, authors = own.edges.astype(np.float64), own.edges.shape[0]
    strengths = np.zeros((len(own.names), 2))
    strengths[:authors, 0], strengths[authors:, 1] = edges.sum(axis=1), edges.sum(axis=0)
    return strengths * np.sqrt(own.resolution / edges.sum())
