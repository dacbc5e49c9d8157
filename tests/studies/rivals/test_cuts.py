"""The mathematics of two camps: the model, the cut and the turn."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from scipy.special import logsumexp
from scipy.stats import chi2_contingency

from analytics.rivals import markers
from analytics.rivals.overlap import subject_overlap
from analytics.rivals.splitting import split_camps
from analytics.rivals.turns import find_rises, first_of_rise
from analytics.rows import SparseRows
from analytics.topics import Topics
from benchmarks.two_camps import Scene, generate
from topictide.topics.matrices import to_matrices


def told_by_story(scene, seed=0):
    """A slot whose topics are the true stories, but with both camps in one."""
    posts = generate(scene, seed)
    tweets = to_matrices(posts.with_columns(words=pl.col("text").str.split(" "))).tweets
    best = (posts["story"].replace("correction", "rumour").rank("dense") - 1).to_numpy().astype(np.int32)
    uses = csr_array((np.ones(len(best)), (best, tweets.text))) @ tweets.counts
    return (
        posts["story"].to_numpy(),
        tweets,
        Topics(csr_array(uses / uses.sum(axis=1)[:, None]), best, np.ones(len(best))),
    )


@pytest.mark.parametrize(
    "scene", [Scene(0.7), Scene(0.85), Scene(0.8, second=0.25), Scene(0.8, phrases=True)]
)
def test_two_camps_get_a_topic_each(scene):
    stories, tweets, topics = told_by_story(scene)
    found = split_camps(tweets, topics)
    assert found.words.shape[0] == topics.words.shape[0] + 1
    assert found.words.sum(axis=1) == pytest.approx(1)
    for story in set(stories):
        own = found.best == np.bincount(found.best[stories == story]).argmax()
        assert 2 * (own & (stories == story)).sum() / (own.sum() + (stories == story).sum()) > 0.92


@pytest.mark.parametrize(
    "scene", [Scene(camps="one"), Scene(camps="one", phrases=True), Scene(0.7, camps="mixed")]
)
def test_an_ordinary_topic_stays_whole(scene):
    _, tweets, topics = told_by_story(scene)
    assert split_camps(tweets, topics) is topics


def test_nothing_is_cut_without_authors_or_beyond_the_count_asked_for():
    _, tweets, topics = told_by_story(Scene(0.7))
    assert split_camps(replace(tweets, author=np.full_like(tweets.author, -1)), topics) is topics
    assert split_camps(replace(tweets, author=tweets.author % 20), topics) is topics
    assert split_camps(tweets, topics, most=topics.words.shape[0]) is topics


def dense_step(holds, author, first):
    """One step of the fit, written out on a matrix of texts × words."""
    uses, held = holds.sum(axis=0), first @ holds
    prior, share = (first.sum() + 1) / (len(first) + 2), (held.sum() + 1) / (uses.sum() + 2)
    two = 1 / (share * np.exp(markers.TILTS) + 1 - share)
    lifts = np.stack([two * np.exp(markers.TILTS), two])
    logs = np.log(markers.TILT_PRIOR) + np.stack([held, uses - held], axis=1) @ np.log(lifts)
    tilts = np.exp(logs - logsumexp(logs, axis=1, keepdims=True))
    norms = uses @ tilts @ lifts.T / uses.sum()
    likely = np.exp(holds @ (tilts @ np.log(lifts).T - np.log(norms)))
    straying = np.array([[1 - markers.STRAY, markers.STRAY], [markers.STRAY, 1 - markers.STRAY]])
    bound, updated = -(tilts * np.log(tilts / markers.TILT_PRIOR)).sum(), np.empty(len(first))
    for own in (author == one for one in np.unique(author)):
        joint = np.array([prior, 1 - prior]) * (likely[own] @ straying).prod(axis=0)
        bound += np.log(joint.sum())
        updated[own] = (likely[own, :1] * straying[0] / (likely[own] @ straying)) @ joint / joint.sum()
    return bound, updated


def test_the_kernel_takes_the_step_of_the_dense_model(monkeypatch):
    rng = np.random.default_rng(0)
    holds, author, start = rng.random((30, 9)) < 0.4, np.sort(rng.integers(12, size=30)), rng.random(30)
    texts = SparseRows.from_counts(csr_array(holds), np.ones(30))
    author_starts = np.append(np.unique(author, return_index=True)[1], 30)
    monkeypatch.setattr(markers, "MOST_STEPS", 1)
    monkeypatch.setattr(markers, "_fit", markers._fit.py_func)
    bound, first = dense_step(holds.astype(float), author, start)
    fitted = markers.fit_cut(texts, author_starts, start)
    assert fitted.gain == pytest.approx(bound)
    assert fitted.first == pytest.approx(first)


def test_words_that_every_topic_holds_are_no_subject():
    words = np.zeros((5, 7))
    words[:, 0] = 0.6
    words[[0, 1], 1] = 0.3
    words[range(5), range(2, 7)] = [0.1, 0.1, 0.4, 0.4, 0.4]
    expected = np.zeros((5, 5))
    expected[0, 1] = expected[1, 0] = 0.75
    assert subject_overlap(csr_array(words)) == pytest.approx(expected)


def test_a_rise_is_a_likelihood_ratio_test():
    chain = np.arange(4)
    rise = find_rises(np.array([1, 2, 15, 12]), np.full(4, 20), chain - 1, np.array([1, 2, 3, -1]))
    statistic = chi2_contingency([[3, 37], [27, 13]], correction=False, lambda_="log-likelihood").statistic
    assert rise.z.argmax() == 2
    assert (rise.before[2], rise.after[2], rise.z[2]) == pytest.approx((3 / 40, 27 / 40, statistic**0.5))


def test_a_rise_begins_with_a_marked_text():
    assert first_of_rise(np.array([0, 1, 0, 0, 0, 0, 0, 1, 1, 0, 1, 1], bool)) == 7
