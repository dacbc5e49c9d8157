import igraph
import numpy as np
import pytest
from scipy.sparse import csr_array

from analytics.walk.em import Communities, merge_duplicates, run_em


def dense_step(counts, shares, authors, words, alpha):
    x = counts / counts.sum()
    joint = shares * authors[:, None, :] * words[None, :, :]
    held = x[:, :, None] * joint / joint.sum(axis=2, keepdims=True)
    shares = held.sum(axis=(0, 1))
    return (
        shares,
        (alpha * (x / x.sum(axis=0)) @ words + held.sum(axis=1)) / (alpha + shares),
        (alpha * (x / x.sum(axis=1, keepdims=True)).T @ authors + held.sum(axis=0)) / (alpha + shares),
    )


@pytest.fixture
def graph():
    return csr_array(np.random.default_rng(0).poisson(0.6, (30, 20)))


@pytest.mark.parametrize("alpha", [0, 0.001, 0.5])
def test_the_kernel_equals_the_dense_equations(graph, alpha):
    start = Communities.at_random(graph, 5, np.random.default_rng(1))
    expected = start.shares, start.authors, start.words
    for _ in range(15):
        expected = dense_step(graph.toarray(), *expected, alpha)
    found = run_em(graph, start, alpha, 15)
    for ours, theirs in zip((found.shares, found.authors, found.words), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_it_carries_on_from_a_state_and_leaves_that_state_alone(graph):
    start = Communities.at_random(graph, 4, np.random.default_rng(1))
    halfway = run_em(graph, start, 0.01, 5)
    np.testing.assert_array_equal(run_em(graph, halfway, 0.01, 5).words, run_em(graph, start, 0.01, 10).words)


def test_it_stops_once_a_step_changes_little(graph):
    start = Communities.at_random(graph, 4, np.random.default_rng(1))
    settled = run_em(graph, start, 0.1, 10**9, tolerance=1e-5)
    np.testing.assert_allclose(run_em(graph, settled, 0.1, 1).words, settled.words, atol=1e-3)


def test_a_large_alpha_leaves_duplicates_that_merge_into_one(graph):
    merged = merge_duplicates(
        run_em(graph, Communities.at_random(graph, 6, np.random.default_rng(1)), 10, 50)
    )
    np.testing.assert_allclose(merged.words[:, 0], graph.sum(axis=0) / graph.sum(), atol=1e-4)
    assert merged.shares.tolist() == [1]


@pytest.mark.parametrize("alpha", [0.35, 0.5, 1.0])
def test_the_karate_club_falls_into_its_two_factions(alpha):
    club = csr_array(igraph.Graph.Famous("Zachary").get_adjacency_sparse())
    # The same start on both sides of a symmetric graph gives the one-sided form.
    weights = np.random.default_rng(0).random((34, 10))
    found = merge_duplicates(run_em(club, Communities.from_weights(weights, weights), alpha, 2000))
    side = (found.words * found.shares).argmax(axis=1)
    instructor = {0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 16, 17, 19, 21}
    assert len(found.shares) == 2
    # Member 9 has one friend on each side.
    assert set(np.flatnonzero(side == side[0])) - {9} == instructor
