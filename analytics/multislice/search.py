"""Raise multislice modularity by moving nodes, parts of communities, and whole communities.

No step holds communities × slices. Nodes move one slice at a time, against the totals of that slice alone.
"""

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Integers
from analytics.compiling import kernel
from analytics.multislice.network import Network, of_parts
from analytics.rows import membership

MOST_ROUNDS = 4
# A round that raises modularity by less than this share of it is the last.
TOLERANCE = 1e-3
# A smaller gain may be an error of rounding, on which two nodes could swap places for ever.
LEAST_GAIN = 1e-9


def find_communities(network: Network, rng: np.random.Generator) -> Integers:
    """Return each node's community.

    The slices start apart. If they were coupled from the start, a rare word would join its own
    other appearances before it joined any author, and carry them all into one community.
    """
    communities = _climb(network, np.arange(len(network)), False, rng)
    reached = network.modularity(communities)
    for _ in range(MOST_ROUNDS):
        communities = _climb(network, _join_over_time(network, communities, rng), True, rng)
        before, reached = reached, network.modularity(communities)
        if reached - before <= TOLERANCE * abs(reached):
            break
    return _join_over_time(network, communities, rng)


def _climb(network: Network, communities: Integers, coupled: bool, rng: np.random.Generator) -> Integers:
    """Move nodes, cut each community into tight parts within slices, and go on with those as the nodes."""
    node = np.arange(len(network))
    while True:
        communities = _moved(network, communities, network.slices * (not coupled), rng)
        parts = network.parts(_moved(network, np.arange(len(network)), network.parts(communities), rng))
        if parts.max() + 1 == len(network):
            return communities[node]
        network, communities, node = network.merged(parts), of_parts(communities, parts), parts[node]


def _moved(network: Network, communities: Integers, fences: Integers, rng: np.random.Generator) -> Integers:
    """Move nodes until none gains. A link counts only between nodes with the same value in `fences`."""
    communities = np.unique(communities, return_inverse=True)[1]
    order = np.argsort(network.slices + rng.random(len(network)) / 2, kind="stable")
    bounds = network.slices.searchsorted(np.arange(network.slices[-1] + 2))
    links = network.links
    arrays = links.indptr.astype(np.int64), links.indices.astype(np.int32, copy=False), links.data
    _move_nodes(*arrays, network.strengths, bounds, fences, order, communities)
    return communities


def _join_over_time(network: Network, communities: Integers, rng: np.random.Generator) -> Integers:
    """Match the parts of neighbouring slices, then join whole communities, which no single move can do."""
    parts = network.parts(communities)
    coarse = network.merged(parts)
    chains = _moved(coarse, of_parts(communities, parts), np.zeros(len(coarse), np.int64), rng)
    bounds = coarse.slices.searchsorted(np.arange(coarse.slices[-1] + 2))
    while True:
        chains = np.unique(chains, return_inverse=True)[1]
        members = membership(chains)
        links, joined = members @ coarse.links @ members.T, np.arange(members.shape[0])
        rows = (each.astype(np.int64) for own in (links, members) for each in (own.indptr, own.indices))
        if not _move_chains(*rows, links.data, coarse.strengths, coarse.slices, bounds, chains, joined):
            return chains[parts]
        chains = joined[chains]


@kernel
def _move_nodes(
    starts: NDArray,
    neighbours: NDArray,
    weights: NDArray,
    strengths: NDArray,
    bounds: NDArray,
    fences: NDArray,
    order: NDArray,
    communities: NDArray,
) -> None:
    """A node gains its links into a community, less k·D + d·K, where K and D are that community's in the slice."""
    nodes = len(communities)
    # Each node has a spare community, `nodes + node`, in which to start afresh.
    totals, linked = np.zeros((2 * nodes, 2)), np.zeros(2 * nodes)
    candidates, waiting = np.empty(nodes + 2, np.int64), np.ones(nodes, np.bool_)
    unsettled = True
    while unsettled:
        unsettled = False
        for own in range(len(bounds) - 1):
            for node in range(bounds[own], bounds[own + 1]):
                totals[communities[node], 0] += strengths[node, 0]
                totals[communities[node], 1] += strengths[node, 1]
            for place in range(bounds[own], bounds[own + 1]):
                node = order[place]
                if not waiting[node]:
                    continue
                waiting[node] = False
                old, k, d = communities[node], strengths[node, 0], strengths[node, 1]
                totals[old, 0] -= k
                totals[old, 1] -= d
                candidates[0], candidates[1], count = old, nodes + node, 2
                for entry in range(starts[node], starts[node + 1]):
                    other = neighbours[entry]
                    if other != node and fences[other] == fences[node]:
                        if linked[communities[other]] == 0:
                            candidates[count] = communities[other]
                            count += 1
                        linked[communities[other]] += weights[entry]
                new, highest = old, -np.inf
                for each in range(count):
                    candidate = candidates[each]
                    gain = linked[candidate] - k * totals[candidate, 1] - d * totals[candidate, 0]
                    if gain > highest + LEAST_GAIN:
                        new, highest = candidate, gain
                for each in range(count):
                    linked[candidates[each]] = 0
                communities[node] = new
                totals[new, 0] += k
                totals[new, 1] += d
                if new != old:
                    unsettled = True
                    for entry in range(starts[node], starts[node + 1]):
                        other = neighbours[entry]
                        if communities[other] != new and fences[other] == fences[node]:
                            waiting[other] = True
            for node in range(bounds[own], bounds[own + 1]):
                totals[communities[node], 0] = totals[communities[node], 1] = 0


@kernel
def _move_chains(
    starts: NDArray,
    neighbours: NDArray,
    part_starts: NDArray,
    parts: NDArray,
    weights: NDArray,
    strengths: NDArray,
    slices: NDArray,
    bounds: NDArray,
    chains: NDArray,
    joined: NDArray,
) -> bool:
    """Move each chain of parts, as a whole, to the group of chains where it gains most. Say if any moved."""
    gains, moved = np.zeros(len(joined)), False
    for chain in range(len(joined)):
        # Only these groups' gains are read, so the others need no clearing.
        gains[joined[chain]] = 0
        for entry in range(starts[chain], starts[chain + 1]):
            gains[joined[neighbours[entry]]] = 0
        for entry in range(starts[chain], starts[chain + 1]):
            if neighbours[entry] != chain:
                gains[joined[neighbours[entry]]] += weights[entry]
        for entry in range(part_starts[chain], part_starts[chain + 1]):
            part = parts[entry]
            for other in range(bounds[slices[part]], bounds[slices[part] + 1]):
                if chains[other] != chain:
                    gains[joined[chains[other]]] -= (
                        strengths[part, 0] * strengths[other, 1] + strengths[part, 1] * strengths[other, 0]
                    )
        for entry in range(starts[chain], starts[chain + 1]):
            if gains[joined[neighbours[entry]]] > gains[joined[chain]] + LEAST_GAIN:
                joined[chain], moved = joined[neighbours[entry]], True
    return moved
