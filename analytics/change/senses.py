"""Senses as Leiden communities of a word's neighbourhood."""

import random

import igraph
import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats, Integers

MOST_SENSES = 8
SMALLEST_SHARE = 0.02
Z_SCORES = (3.0, 1.0, 0.0)
"""Two neighbours are linked if they come together more often than by chance, by these standard deviations."""


def find_senses(holds: NDArray[np.float32], weights: Floats) -> tuple[list[NDArray[np.intp]], Integers]:
    """From passages × neighbours, return each sense's neighbours, the largest first, and each passage's sense.

    Neighbours that come together only by chance make one sense, not several arbitrary ones.
    """
    if not holds.size:
        return [], np.full(len(holds), -1)
    together = (holds.T @ (holds * weights[:, None].astype(np.float32))).astype(float)
    uses = together.diagonal().copy()
    groups = _communities(together, np.outer(uses, uses) / weights.sum())
    while True:
        chosen = _voted(holds, groups, np.log1p(weights.sum() / uses))
        sizes = np.bincount(chosen + 1, weights, len(groups) + 1)[1:]
        large = np.count_nonzero(sizes >= SMALLEST_SHARE * sizes.sum())
        order = np.argsort(-sizes, kind="stable")[: np.clip(large, 1, MOST_SENSES)]
        if order.tolist() == list(range(len(groups))):
            break
        groups = [groups[at] for at in order]
    # A word names a sense if it is common there and rare in the others.
    inside = [weights[chosen == at] @ holds[chosen == at][:, own] for at, own in enumerate(groups)]
    return [
        own[np.argsort(-(used**2) / uses[own], kind="stable")]
        for own, used in zip(groups, inside, strict=True)
    ], chosen


def _communities(together: Floats, chance: Floats) -> list[NDArray[np.intp]]:
    """Return the communities at the highest z whose co-occurrence is significant, or else a single one."""
    excess, uses = together - chance, together.diagonal()
    for deviations in Z_SCORES:
        linked = np.triu((together >= 2) & (excess > deviations * np.sqrt(chance) + 1), 1)
        graph = igraph.Graph(len(uses), np.argwhere(linked).tolist())
        igraph.set_random_number_generator(random.Random(0))
        links = (excess / np.sqrt(np.outer(uses, uses)))[linked].tolist()
        community = np.array(graph.community_leiden("modularity", links, n_iterations=4).membership)
        groups = [np.flatnonzero(community == one) for one in np.flatnonzero(np.bincount(community) > 2)]
        inside = [
            (np.triu(excess[np.ix_(own, own)], 1).sum(), np.triu(chance[np.ix_(own, own)], 1).sum())
            for own in groups
        ]
        gained, expected = np.sum([(0, 0), *inside], axis=0)
        # Communities of n independent words exceed their expected co-occurrence by about √n standard deviations.
        members = sum(map(len, groups))
        if gained > 2 * np.sqrt(members * expected) and uses[np.concatenate(groups)].sum() > uses.sum() / 2:
            return groups
    return [np.arange(len(uses))]


def _voted(holds: NDArray[np.float32], groups: list[NDArray[np.intp]], idf: Floats) -> Integers:
    ballots = np.zeros((holds.shape[1], len(groups)), np.float32)
    for at, own in enumerate(groups):
        # The slight preference for the earlier sense settles ties the same way in every round.
        ballots[own, at] = idf[own] * (1 - 1e-4 * at)
    votes = holds @ ballots
    return np.where(votes.any(axis=1), votes.argmax(axis=1), -1)
