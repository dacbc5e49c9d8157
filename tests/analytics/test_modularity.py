import itertools
import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array

from analytics.multislice.network import Network, Slice
from analytics.multislice.search import find_communities
from benchmarks.multislice import leiden


def random_slices(rng, count, authors, words, *, groups=1, present=1.0, resolution=1.0):
    """Authors and words whose numbers agree modulo `groups` meet more often."""
    slices = []
    for _ in range(count):
        rows, columns = (np.flatnonzero(rng.random(size) < present) for size in (authors, words))
        counts = rng.poisson(np.where(rows[:, None] % groups == columns % groups, 0.9, 0.2))
        counts[0, 0] += 1
        slices.append(Slice(csr_array(counts), np.concatenate([rows, authors + columns]), resolution))
    return slices


def formula(slices, coupling, communities):
    """Mucha's modularity with Barber's null model, term by term."""
    total, last, labels = 0.0, {}, iter(communities)
    for each in slices:
        counts = each.edges.toarray()
        k, d, m = counts.sum(axis=1), counts.sum(axis=0), counts.sum()
        own = [next(labels) for _ in each.names]
        for a, w in np.ndindex(counts.shape):
            total += (counts[a, w] - each.resolution * k[a] * d[w] / m) * (own[a] == own[len(k) + w])
        for name, community in zip(each.names, own, strict=True):
            total += coupling * (last.get(name) == community)
            last[name] = community
    return total


@pytest.mark.parametrize(
    ("coupling", "resolution", "present"), [(0, 1, 1), (0.3, 1, 1), (2, 0.6, 0.7), (1, 3, 0.7)]
)
def test_modularity_equals_the_formula(coupling, resolution, present):
    rng = np.random.default_rng(0)
    slices = random_slices(rng, 5, 9, 12, groups=3, present=present, resolution=resolution)
    network = Network.of(slices, coupling)
    for communities in (rng.integers(4, size=len(network)), find_communities(network, rng)):
        assert network.modularity(communities) == pytest.approx(formula(slices, coupling, communities))


def test_modularity_of_an_example_worked_by_hand():
    pairs = Slice(csr_array(np.array([[2, 0], [0, 2]])), np.arange(4), 1)
    network = Network.of([pairs, pairs], 0.5)
    # In each slice, two pairs give 2 − 2·2/4 each. Four nodes are coupled.
    assert network.modularity(np.array([0, 1, 0, 1, 0, 1, 0, 1])) == pytest.approx(4 + 2)
    assert network.modularity(np.array([0, 1, 0, 1, 1, 0, 1, 0])) == pytest.approx(4)
    assert network.modularity(np.zeros(8, int)) == pytest.approx(2)


def test_merging_nodes_keeps_the_modularity():
    rng = np.random.default_rng(1)
    network = Network.of(random_slices(rng, 4, 8, 8, present=0.8), 0.4)
    parts = network.parts(rng.integers(5, size=len(network)))
    communities = rng.integers(3, size=parts.max() + 1)
    assert network.merged(parts).modularity(communities) == pytest.approx(
        network.modularity(communities[parts])
    )


@pytest.mark.parametrize("seed", range(4))
def test_search_reaches_the_best_of_all_partitions(seed):
    rng = np.random.default_rng(seed)
    slices = random_slices(rng, 2, 2, 2, groups=2)
    best = max(formula(slices, 0.2, (0, *rest)) for rest in itertools.product(range(3), repeat=7))
    network = Network.of(slices, 0.2)
    assert network.modularity(find_communities(network, rng)) >= best - 1e-9


@pytest.mark.parametrize("coupling", [0.2, 1.0])
def test_leidenalg_has_the_same_value_and_finds_no_better_one(coupling):
    rng = np.random.default_rng(2)
    slices = random_slices(rng, 4, 20, 24, groups=4)
    network = Network.of(slices, coupling)
    theirs, quality = leiden(slices, coupling)
    assert network.modularity(theirs) == pytest.approx(quality)
    assert network.modularity(find_communities(network, rng)) >= 0.99 * quality


def test_coupling_carries_planted_groups_through_all_slices():
    rng = np.random.default_rng(3)
    slices = random_slices(rng, 12, 30, 30, groups=3, present=0.8)
    planted = np.concatenate([each.names for each in slices]) % 3
    coupled = find_communities(Network.of(slices, 1.5), rng)
    assert len(set(coupled)) == 3
    assert sum(np.bincount(planted[coupled == each]).max() for each in set(coupled)) > 0.98 * len(planted)

    apart = Network.of(slices, 0)
    alone = find_communities(apart, rng)
    assert apart.parts(alone).max() + 1 == len(set(alone))


def test_memory_is_linear_in_the_number_of_slices():
    def peak(count):
        rng = np.random.default_rng(4)
        # Each pair of slices has names of its own, so that communities grow in number with the slices too.
        slices = [
            Slice(each.edges, each.names + 100 * (place // 2), 1)
            for place, each in enumerate(random_slices(rng, count, 12, 12, groups=3))
        ]
        tracemalloc.start()
        find_communities(Network.of(slices, 0.5), rng)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)  # Loads the kernels.
    assert peak(800) < 9 * peak(100)
