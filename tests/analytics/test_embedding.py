from dataclasses import replace
from importlib import import_module

import numpy as np
import polars as pl
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score

from analytics import nmf
from analytics.coherence import c_v
from analytics.embedding.clusters import find_clusters
from analytics.embedding.settings import PAPER, EmbeddingSettings
from analytics.embedding.sweep import Sweep, counts_to_try, sweep
from analytics.embedding.vectors import text_vectors, unit
from topictide.topics.matrices import to_matrices


def matrices(texts):
    return to_matrices(
        pl.DataFrame(
            {"words": texts, "author": [None] * len(texts)},
            {"words": pl.List(pl.String), "author": pl.String},
        )
    )


def planted(topics, each):
    rng, truth = np.random.default_rng(topics), np.arange(topics).repeat(each)
    texts = [
        [*(f"t{topic}w{word}" for word in rng.choice(12, 5, replace=False)), f"noise{rng.integers(60)}"]
        for topic in truth
    ]
    return matrices(texts), truth


def blobs(count, each, noise=0.12):
    rng, truth = np.random.default_rng(1), np.arange(count).repeat(each)
    return unit(unit(rng.normal(size=(count, 16)))[truth] + rng.normal(0, noise, (len(truth), 16))), truth


@pytest.mark.parametrize("count", [2, 5, 13])
def test_nmf_takes_its_count_from_the_data(count):
    slot, truth = planted(count, 400 // count)
    topics = nmf.find_topics(slot.tweets, nmf.NmfSettings(), 0)
    assert topics.words.shape[0] == count
    assert adjusted_rand_score(truth, topics.best) == 1
    assert np.allclose(topics.words.sum(axis=1), 1)


def test_the_papers_count_follows_volume():
    counts = [nmf.find_topics(planted(10, each)[0].tweets, nmf.PAPER, 0).words.shape[0] for each in (10, 70)]
    assert counts == [4, 7]


@pytest.mark.parametrize("settings", [nmf.NmfSettings(), nmf.NmfSettings(topics=9), nmf.PAPER])
@pytest.mark.parametrize(
    "texts", [[["a"]], [["a"], [], ["a"]], [["a", "b"], ["c"], ["d"]], [["a"], ["a", "a"]]]
)
def test_nmf_of_tiny_slots(texts, settings):
    topics = nmf.find_topics(matrices(texts).tweets, settings, 0)
    assert set(topics.best) - {-1} == set(range(topics.words.shape[0])) != set()
    assert ((topics.weight >= 0) & (topics.weight <= 1)).all()


def test_a_concept_that_stands_alone_gets_a_topic():
    rng = np.random.default_rng(0)
    usual = [list(rng.choice(list("abcdefgh"), 4, replace=False)) for _ in range(60)]
    slot = matrices([*usual, ["oil", "a"], ["oil", "b"], ["oil"]])
    best = nmf.find_topics(slot.tweets, nmf.NmfSettings(), 0).best
    assert set(best[-3:]).isdisjoint(best[:-3]) and len(set(best[-3:])) == 1


def test_c_v_equals_gensims():
    slot, _ = planted(3, 30)
    counts, names = slot.tweets.counts, slot.vocabulary
    texts = [names.gather(row.indices).to_list() for row in counts]
    top = [np.random.default_rng(seed).choice(len(names), 10, replace=False) for seed in range(4)]
    theirs = CoherenceModel(
        topics=[names.gather(own).to_list() for own in top],
        texts=texts,
        dictionary=Dictionary(texts),
        processes=1,
    )
    assert c_v(counts, top) == pytest.approx(theirs.get_coherence_per_topic(), abs=1e-6)


def test_clusters_against_plain_distances():
    vectors, truth = blobs(6, 50)
    vectors[0] = 0
    found = find_clusters(vectors, 6, 0)
    assert found.cluster[0] == -1
    assert adjusted_rand_score(truth[1:], found.cluster[1:]) == 1
    for cluster, dispersion in enumerate(found.dispersion):
        own = vectors[found.cluster == cluster]
        assert dispersion == pytest.approx(np.linalg.norm(own - own.mean(axis=0), axis=1).mean(), rel=1e-4)
        assert found.centres[cluster] == pytest.approx(unit(own.sum(axis=0)[None])[0], abs=1e-5)


def test_there_are_no_more_clusters_than_distinct_vectors():
    assert len(find_clusters(np.eye(3, dtype=np.float32).repeat(4, axis=0), 8, 0).centres) == 3


@pytest.mark.parametrize(
    ("count", "settings"),
    [(4, EmbeddingSettings()), (12, EmbeddingSettings()), (4, replace(PAPER, repeats=3, most_topics=8))],
)
def test_the_sweep_levels_off_at_the_planted_count(count, settings):
    counts = planted(count, 60)[0].tweets.counts
    vectors = text_vectors(counts, (counts.T @ counts).toarray().astype(np.float32))
    swept = sweep(counts, vectors, counts_to_try(len(vectors), settings), settings, 0)
    assert count <= swept.choose(settings) <= 1.5 * count
    assert swept.scores.std(axis=0).any()


def test_the_elbow_is_not_the_maximum():
    assert (
        Sweep(np.arange(2, 9), np.array([[0.2, 0.4, 0.6, 0.6, 0.61, 0.61, 0.62]]), np.ones(7)).choose(PAPER)
        == 4
    )


def test_a_rise_from_words_that_never_meet_is_not_followed():
    scores, paired = np.array([[0.3, 0.4, 0.4, 0.5, 0.6, 0.7]]), np.array([0.9, 0.8, 0.6, 0.4, 0.2, 0.1])
    assert Sweep(np.arange(2, 8), scores, paired).plateau.tolist() == [3, 4]


@pytest.fixture
def umap():
    """Its first import compiles for a minute, which every worker would do while collecting."""
    return import_module("analytics.embedding.umap")


def test_neighbours_against_sorting(umap):
    vectors, _ = blobs(3, 40)
    assert (umap._neighbours(vectors, vectors, 5)[0] == np.argsort(-vectors @ vectors.T)[:, :5]).all()


def test_the_map_keeps_neighbours_together_beyond_its_landmarks(umap, monkeypatch):
    monkeypatch.setattr(umap, "LANDMARKS", 300)
    vectors, truth = blobs(10, 80)
    points = umap.lay_out(vectors, 0)
    middles = np.array([points[truth == blob].mean(axis=0) for blob in range(10)])
    assert (np.linalg.norm(points[:, None] - middles, axis=2).argmin(axis=1) == truth).mean() > 0.99
    assert trustworthiness(vectors, points) > 0.95
    assert np.array_equal(points, umap.lay_out(vectors, 0))


@pytest.mark.parametrize("size", [1, 2, 3, 20])
def test_a_map_of_identical_vectors(umap, size):
    assert np.isfinite(umap.lay_out(unit(np.ones((size, 4))), 0)).all()
