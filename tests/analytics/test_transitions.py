import numpy as np
import pytest
from scipy.optimize import lsq_linear

from analytics.transitions import (
    Slot,
    author_overlap,
    directions,
    find_links,
    fit_transitions,
    keyed,
    word_overlap,
)


def entries(dense):
    dense = np.array(dense, float)
    topic, key = dense.nonzero()
    return keyed(len(dense), topic, key.astype(np.uint64), dense[topic, key])


def slot(words, authors=None):
    return Slot.prepare(entries(words), entries(np.zeros((len(words), 1)) if authors is None else authors))


def random_topics(rng, topics, words=40):
    return rng.random((topics, words)) * (rng.random((topics, words)) < 0.4)


def dense_directions(topics):
    shares = topics / topics.sum(axis=1, keepdims=True)
    scaled = shares**1.25 / np.sqrt(np.maximum(shares.sum(axis=0), 1e-300))
    return scaled / np.linalg.norm(scaled, axis=1, keepdims=True)


def linked(earlier, current):
    found = find_links(earlier, current)
    return {(links.slot, *pair) for links in found for pair in zip(links.source, links.target, strict=True)}


@pytest.mark.parametrize("seed", range(5))
def test_weights_equal_dense_bounded_least_squares(seed):
    rng = np.random.default_rng(seed)
    before = random_topics(rng, 7)
    after = np.vstack([random_topics(rng, 3), before[0], before[1] + before[2]])
    old, new = slot(before), slot(after)
    overlap = word_overlap(old.words, new.words)
    basis, targets = dense_directions(before), dense_directions(after)
    expected = [lsq_linear(basis.T, target, bounds=(0, 1), method="bvls").x for target in targets]
    np.testing.assert_allclose(overlap, basis @ targets.T, atol=1e-9)
    np.testing.assert_allclose(fit_transitions(old.gram, overlap), np.transpose(expected), atol=1e-4)


def test_identical_topics_are_not_counted_twice():
    old, new = slot([[1, 1], [1, 1]]), slot([[1, 1]])
    weights = fit_transitions(old.gram, word_overlap(old.words, new.words))
    assert weights.sum() == pytest.approx(1)


def test_author_overlap_is_the_correlation_over_authors_of_both_slots():
    rng = np.random.default_rng(0)
    before, after = rng.random((3, 4000)) < 0.3, rng.random((4, 4000)) < 0.3
    after[0] = before[1] ^ (rng.random(4000) < 0.1)
    both = before.any(axis=0) & after.any(axis=0)
    expected = np.corrcoef(before[:, both], after[:, both])[:3, 3:]
    np.testing.assert_allclose(author_overlap(entries(before), entries(after)), expected, atol=0.005)


def test_big_topics_overlap_no_more_than_chance():
    rng = np.random.default_rng(0)
    before, after = (np.eye(2)[:, (rng.random(5000) < 0.1).astype(int)] for _ in range(2))
    assert np.abs(author_overlap(entries(before), entries(after))).max() < 0.05


def test_author_overlap_without_shared_authors_or_any_authors():
    assert author_overlap(entries([[1, 0]]), entries([[0, 1]])) == 0
    assert np.isnan(author_overlap(entries([[0, 0]]), entries([[0, 1]]))).all()


def test_a_word_in_every_topic_links_nothing():
    common, own = np.full((12, 1), 0.4), 0.6 * np.eye(12)
    before, after = np.hstack([common, own])[:6], np.hstack([common, own])[6:]
    assert word_overlap(directions(entries(before)), directions(entries(after))).max() < 0.15
    assert linked([slot(before)], slot(after)) == set()


def test_split_and_merge_link_both_parts():
    whole, parts = slot([[1, 1, 1, 1]]), slot([[1, 1, 0, 0], [0, 0, 1, 1]])
    assert linked([whole], parts) == {(0, 0, 0), (0, 0, 1)}
    assert linked([parts], whole) == {(0, 0, 0), (0, 1, 0)}


def test_only_a_returning_topic_links_past_the_latest_slot():
    both, one = slot([[1, 1, 0, 0], [0, 0, 1, 1]]), slot([[1, 1, 0, 0]])
    assert linked([both, both, one], both) == {(2, 0, 0), (1, 1, 1)}
