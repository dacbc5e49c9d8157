"""The walk and LDA from outside: the contract of `Topics`, and what each finds in planted slots."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score as ami

from analytics import lda
from analytics.walk import find, find_topics
from analytics.walk.settings import PAPER, WalkSettings
from topictide.topics.matrices import to_matrices

DEFAULT = WalkSettings()
FINDERS = {
    "default": lambda tweets: find_topics(tweets, DEFAULT, 0),
    "paper": lambda tweets: find_topics(tweets, PAPER, 0),
    "overrides": lambda tweets: find_topics(tweets, WalkSettings(topics=2, alpha=0.0, copies=True), 0),
    "lda": lambda tweets: lda.find_topics(tweets, lda.LdaSettings(topics=3, sweeps=10), 0),
}
SPAM = ["win", "free", "token", "airdrop", "join", "now", "bonus", "click", "common0", "story0-0"]


def slot(texts, authors=None):
    columns = {"words": texts, "author": authors or [None] * len(texts)}
    return to_matrices(pl.DataFrame(columns, {"words": pl.List(pl.String), "author": pl.String}))


def stories(*sizes, vocabulary=30):
    """Return texts of eight words, a fifth of them common to all stories, and each text's story."""
    rng, truth = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    zipf = 1 / np.arange(2, vocabulary + 2)
    ranks = rng.choice(vocabulary, (len(truth), 8), p=zipf / zipf.sum())
    texts = [
        [f"common{rank}" if rng.random() < 0.2 else f"story{story}-{rank}" for rank in row]
        for story, row in zip(truth, ranks, strict=True)
    ]
    return texts, truth


def check_contract(tweets, topics):
    known = np.diff(tweets.counts.indptr)[tweets.text] > 0
    assert topics.words.shape[1] == tweets.counts.shape[1]
    assert set(topics.best[known]) == set(range(topics.words.shape[0]))
    assert (topics.best[~known] == -1).all()
    assert ((topics.weight > 0) == known).all()
    assert (topics.weight <= 1).all()
    assert (topics.words.data > 0).all()
    np.testing.assert_allclose(topics.words.sum(axis=1), 1)


@pytest.mark.parametrize("finder", FINDERS)
@given(
    posts=st.lists(
        st.tuples(st.lists(st.sampled_from("abcdefghij"), max_size=6), st.integers(0, 8)), max_size=25
    )
)
def test_any_small_slot_keeps_the_contract(finder, posts):
    texts = [words for words, copies in posts for _ in range(max(copies, 1))]
    tweets = slot(texts, [str(row // 2) if row % 7 else None for row in range(len(texts))]).tweets
    check_contract(tweets, FINDERS[finder](tweets))


@pytest.mark.parametrize("finder", FINDERS)
@pytest.mark.parametrize(
    ("texts", "count"), [([[], []], 0), ([["a", "b"]], 1), ([["a", "b"]] * 50 + [[]], 1)]
)
def test_no_words_one_tweet_and_identical_tweets(finder, texts, count):
    tweets = slot(texts).tweets
    topics = FINDERS[finder](tweets)
    check_contract(tweets, topics)
    assert topics.words.shape[0] == count


@pytest.mark.parametrize("sizes", [(300,), (6, 6), (20,) * 5, (1000, 50, 30), (25,) * 40])
def test_the_default_finds_the_stories_and_their_number(sizes):
    texts, truth = stories(*sizes)
    topics = find_topics(slot(texts).tweets, DEFAULT, 0)
    assert topics.words.shape[0] == len(sizes)
    assert ami(truth, topics.best) > 0.97


def test_the_same_seed_gives_the_same_topics():
    tweets = slot(stories(50, 50, 50, vocabulary=500)[0]).tweets
    first, second = find_topics(tweets, DEFAULT, 3), find_topics(tweets, DEFAULT, 3)
    np.testing.assert_array_equal(first.best, second.best)
    np.testing.assert_array_equal(first.words.toarray(), second.words.toarray())


@pytest.mark.parametrize(
    "flood",
    [
        lambda row, rng: (SPAM, f"bot{row}"),
        lambda row, rng: ([*SPAM, f"code{row}"], f"bot{row}"),
        lambda row, rng: ([*rng.permutation(SPAM)[:9], f"coin{rng.integers(40)}"], f"bot{row}"),
        lambda row, rng: ([f"loud{word}" for word in rng.integers(500, size=8)], "loud"),
    ],
    ids=["retweets", "near copies", "a template", "one account"],
)
def test_a_flood_takes_one_topic_and_leaves_the_stories_theirs(flood):
    (texts, truth), rng = stories(50, 50, 50, 50), np.random.default_rng(1)
    spam, bots = zip(*(flood(row, rng) for row in range(3000)), strict=True)
    tweets = slot(
        [*texts, *([str(word) for word in text] for text in spam)], [*map(str, range(200)), *bots]
    ).tweets
    best = find_topics(tweets, DEFAULT, 0).best
    assert ami([*truth, *[4] * 3000], best) > 0.98


def test_copies_shape_a_topics_words_only_on_request():
    texts, _ = stories(100, 100)
    matrices = slot(texts + [[*texts[0], "echo"]] * 300)
    echo = matrices.vocabulary.index_of("echo")
    assert find_topics(matrices.tweets, DEFAULT, 0).words[:, [echo]].max() < 0.01
    assert find_topics(matrices.tweets, WalkSettings(copies=True), 0).words[:, [echo]].max() > 0.05


def test_a_word_of_every_tweet_leads_every_topic_and_joins_none():
    texts, truth = stories(60, 60, 60)
    matrices = slot([["quake", *text] for text in texts])
    topics = find_topics(matrices.tweets, DEFAULT, 0)
    assert ami(truth, topics.best) > 0.97
    assert set(matrices.vocabulary.gather(topics.words.argmax(axis=1))) == {"quake"}


def test_unrelated_tweets_share_one_topic_apart_from_the_stories():
    texts, truth = stories(40, 40)
    best = find_topics(slot(texts + [[f"odd{row}"] for row in range(5)]).tweets, DEFAULT, 0).best
    assert ami([*truth, *[2] * 5], best) == pytest.approx(1)


def test_a_slot_of_unrelated_tweets_is_one_topic():
    assert not find_topics(
        slot([[f"odd{row}", f"rare{row}"] for row in range(10)]).tweets, DEFAULT, 0
    ).best.any()


def test_the_author_decides_a_tweet_that_its_words_cannot():
    texts, truth = stories(200, 200)
    authors = [f"{story}-{row % 20}" for row, story in enumerate(truth)]
    vague = [[f"common{rank}", f"common{rank + 1}"] for rank in range(10)]
    sides = np.arange(10) % 2
    tweets = slot(texts + vague, authors + [f"{side}-{row}" for row, side in enumerate(sides)]).tweets
    best = find_topics(tweets, DEFAULT, 0).best
    np.testing.assert_array_equal(best[400:], best[200 * sides])


@pytest.mark.parametrize(("texts_each", "moved"), [(1, False), (10, True)])
def test_the_em_runs_only_where_authors_return(texts_each, moved):
    texts, _ = stories(100, 100, 100, vocabulary=2000)
    tweets = slot(texts, [str(row // texts_each) for row in range(300)]).tweets
    with_em, without = (find_topics(tweets, WalkSettings(steps=steps), 0).best for steps in (5, 0))
    assert (with_em != without).any() == moved


def test_texts_outside_the_sample_of_a_large_slot_get_their_topics(monkeypatch):
    monkeypatch.setattr(find, "TEXTS_AT_ONCE", 300)
    texts, truth = stories(400, 400, 400)
    tweets = slot(texts).tweets
    topics = find_topics(tweets, WalkSettings(most_texts=200), 0)
    check_contract(tweets, topics)
    assert ami(truth, topics.best) > 0.97


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        (WalkSettings(topics=2), 2),
        (WalkSettings(topics=5), 5),
        (WalkSettings(alpha=0.01), 5),
        (WalkSettings(alpha=50), 1),
    ],
)
def test_a_count_or_an_alpha_overrides_the_data(settings, count):
    assert find_topics(slot(stories(*[80] * 5)[0]).tweets, settings, 0).words.shape[0] == count


def test_a_count_above_the_number_of_stories_splits_them():
    assert 5 < find_topics(slot(stories(*[80] * 5)[0]).tweets, WalkSettings(topics=8), 0).words.shape[0] <= 8


def test_the_papers_settings_cut_finely_but_do_not_mix_stories():
    texts, truth = stories(100, 100, 100)
    matrices = slot(texts, [f"{story}-{row % 15}" for row, story in enumerate(truth)])
    topics = find_topics(matrices.tweets, PAPER, 0)
    assert 3 < topics.words.shape[0] <= 100
    assert (
        np.mean([np.bincount(truth[topics.best == topic]).argmax() for topic in topics.best] == truth) > 0.97
    )


@pytest.mark.parametrize("copies", [False, True])
def test_lda_finds_the_stories_and_their_words(copies):
    texts, truth = stories(100, 100, 100)
    matrices = slot(texts)
    topics = lda.find_topics(matrices.tweets, lda.LdaSettings(3, 200, copies), 0)
    assert ami(truth, topics.best) > 0.9
    leading = matrices.vocabulary.gather(topics.words.argmax(axis=1)[topics.best[[0, 100, 200]]])
    assert [word[:6] for word in leading] == ["story0", "story1", "story2"]
