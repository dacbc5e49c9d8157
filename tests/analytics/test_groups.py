"""Each kernel of grouping, against a slow dense version."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from analytics.groups import kmeans, merging, mixture
from analytics.groups.settings import GroupSettings
from analytics.rows import SparseRows, renumber

SIZE = 60
SETTINGS = GroupSettings()


@pytest.fixture
def texts():
    rng = np.random.default_rng(0)
    holds = rng.random((SIZE, 24)) < np.where(np.arange(SIZE)[:, None] % 3 == np.arange(24) % 3, 0.5, 0.1)
    return SparseRows.from_counts(csr_array(holds), rng.uniform(0.5, 1, SIZE))


def dense(texts, values):
    return texts.to_matrix(values).toarray().astype(float)


def test_kmeans_moves_each_text_to_where_the_objective_is_highest(texts):
    vectors, rng = dense(texts, texts.tfidf * texts.entry_weights), np.random.default_rng(1)
    groups = rng.permutation(SIZE) % 6
    for _ in range(kmeans.SWEEPS):
        for text in rng.permutation(SIZE):
            groups[text] = -1
            sums = np.array([vectors[groups == group].sum(axis=0) for group in range(6)])
            groups[text] = (
                np.linalg.norm(sums + vectors[text], axis=1) - np.linalg.norm(sums, axis=1)
            ).argmax()
    np.testing.assert_array_equal(
        kmeans.spherical_kmeans(texts, 6, np.random.default_rng(1)), renumber(groups)
    )


def test_the_mixture_moves_each_text_to_the_group_that_predicts_it_best(texts):
    counts, priors = dense(texts, texts.entry_weights), mixture.word_priors(texts, SETTINGS)
    word_weights = np.linspace(0.5, 1.5, texts.width, dtype=np.float32)
    says, start, rng = (counts > 0) * word_weights, np.arange(SIZE) % 7, np.random.default_rng(1)
    groups = start.copy()
    for _ in range(3):
        for text in rng.permutation(SIZE):
            groups[text] = -1
            members = groups == np.arange(7)[:, None]
            smoothed = members @ counts + priors
            totals = smoothed @ word_weights + says.sum(axis=1).mean() / 2
            fit = np.log(smoothed / totals[:, None]) @ says[text]
            groups[text] = (np.log(members @ texts.weights + mixture.EMPTY) + fit).argmax()
    found = mixture.fit_mixture(texts, start, word_weights, 3, SETTINGS, np.random.default_rng(1))
    np.testing.assert_array_equal(found, renumber(groups))


def test_pair_sums_leave_out_each_text_with_itself(texts):
    vectors, groups = dense(texts, texts.tfidf * texts.entry_weights), np.arange(SIZE) % 4
    members = np.eye(4)[groups]
    expected = members.T @ (vectors @ vectors.T * (1 - np.eye(SIZE))) @ members
    np.testing.assert_allclose(merging.pair_sums(texts, groups), expected, rtol=1e-4)


def test_a_word_of_one_group_is_more_informative_than_a_word_of_all():
    texts = SparseRows.from_counts(csr_array(np.repeat([[1, 1, 0], [1, 0, 1]], 10, axis=0)), np.ones(20))
    everywhere, first, second = mixture.information_weights(texts, np.repeat([0, 1], 10), SETTINGS)
    assert first == second > 3 * everywhere


@pytest.mark.parametrize(("fewest", "expected"), [(1, [0, 0, 1, 1]), (4, [0, 1, 2, 3])])
def test_groups_with_the_same_words_merge_down_to_the_fewest_allowed(fewest, expected):
    groups = np.repeat(np.arange(4), 60)
    texts = SparseRows.from_counts(csr_array(np.eye(2)[groups // 2]), np.ones(240))
    assert merging.merge_similar(texts, groups, 0.12, fewest)[::60].tolist() == expected
