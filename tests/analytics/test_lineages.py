import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from analytics.lineages import Transitions, chain, find_events


def transitions(*links):
    """Each link is a source, a target, a word overlap and an author overlap."""
    source, target, words, authors = np.array(links, float).reshape(-1, 4).T
    return Transitions(source.astype(np.int64), target.astype(np.int64), words, authors)


def alike(slot, links):
    """Chain topics that all have the same size and top word."""
    return chain(slot, np.ones(len(slot)), csr_array(np.ones((len(slot), 1))), links)


def chained(slots, *links):
    return alike(np.array(slots), transitions(*links)).tolist()


def test_the_strongest_link_carries_the_lineage():
    assert chained([0, 1, 1], (0, 1, 0.6, 0), (0, 2, 0.8, 0)) == [0, 1, 0]
    assert chained([0, 0, 1], (0, 2, 0.6, 0), (1, 2, 0.8, 0)) == [0, 1, 1]


def test_a_weak_link_carries_nothing():
    assert chained([0, 1], (0, 1, 0.21, np.nan)) == [0, 1]


def test_shared_authors_outweigh_slightly_closer_words():
    assert chained([0, 1, 1], (0, 1, 0.8, 0.6), (0, 2, 0.9, -0.3)) == [0, 0, 2]


def test_a_lineage_does_not_drift_into_other_words_by_small_steps():
    sliding = sum(np.eye(12, 16, shift) for shift in range(5))
    links = transitions(*[(topic, topic + 1, 0.6, 0) for topic in range(11)])
    first = chain(np.arange(12), np.ones(12), csr_array(sliding), links)
    assert first[2] == 0
    assert first[11] != 0


def test_a_lineage_can_split_in_two_as_it_ends():
    slot = np.array([0, 0, 0, 1, 1])
    links = transitions((0, 3, 0.9, 0), (1, 4, 0.9, 0), (2, 3, 0.5, 0), (2, 4, 0.5, 0))
    events = find_events(slot, alike(slot, links), links)
    assert events.heirs.tolist() == [0, 0, 2, 0, 0]
    assert not events.absorbs.any()


@given(st.integers(0, 10**6))
def test_a_lineage_has_one_topic_in_a_slot_one_start_and_one_stop(seed):
    rng = np.random.default_rng(seed)
    slot = np.arange(30) // 5
    pairs = np.argwhere((slot[:, None] < slot) & (rng.random((30, 30)) < 0.2))
    links = transitions(*[(*pair, rng.random(), rng.uniform(-1, 1)) for pair in pairs])
    first = alike(slot, links)
    events = find_events(slot, first, links)
    assert len(set(zip(first, slot, strict=True))) == len(slot)
    assert sorted(first[events.starts]) == sorted(first[events.stops]) == sorted(set(first))


@given(st.integers(0, 10**6))
def test_later_slots_do_not_change_earlier_lineages(seed):
    rng = np.random.default_rng(seed)
    slot, size, words = (
        np.arange(30) // 5,
        rng.integers(1, 50, 30),
        csr_array((rng.random((30, 12)) < 0.4) * 1.0),
    )
    pairs = np.argwhere((slot[:, None] < slot) & (rng.random((30, 30)) < 0.3))
    links = [(*pair, rng.random(), 0) for pair in pairs]
    early = chain(slot[:15], size[:15], words[:15], transitions(*[link for link in links if link[1] < 15]))
    assert early.tolist() == chain(slot, size, words, transitions(*links))[:15].tolist()
