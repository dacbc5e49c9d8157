from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from analytics.stability import best_overlaps, comes_back
from analytics.topics import Topics, Tweets
from topictide import Workspace


def tweets_of(text):
    return Tweets(csr_array((max(text) + 1, 1)), np.array(text), np.full(len(text), -1))


def topics_of(best):
    return Topics(csr_array((max(best) + 1, 1)), np.array(best), np.ones(len(best)))


def test_overlap_is_the_jaccard_index_of_the_closest_topic():
    first, second = np.random.default_rng(0).integers(-1, 4, size=(2, 60))
    expected = [
        max(
            ((first == one) & (second == other)).sum() / ((first == one) | (second == other)).sum()
            for other in range(4)
        )
        for one in range(4)
    ]
    assert best_overlaps(tweets_of(range(60)), topics_of(first), topics_of(second)) == pytest.approx(expected)


def test_a_topic_cut_in_half_does_not_come_back():
    topics, other = topics_of([0, 0, 0, 0, 1, 1, 1]), topics_of([1, 1, 2, 2, 0, 0, 3])
    assert comes_back(tweets_of(range(7)), topics, other).tolist() == [False, True]


def test_copies_of_one_text_do_not_make_a_topic_stable():
    tweets = tweets_of([0] * 50 + [1, 2, 3])
    assert not comes_back(tweets, topics_of([0] * 53), topics_of([0] * 50 + [1, 2, 3])).any()


@pytest.fixture(scope="module")
def story_in_noise(tmp_path_factory):
    """In each of two slots, one clear story, and tweets of words drawn at random."""
    rng = np.random.default_rng(0)
    clear = ["refinery", "fire", "smoke", "tank", "flame", "blaze", "crew", "hose"]
    noise = [f"zq{first}{second}x" for first in "abcdefghij" for second in "abcdefghij"]
    texts = [" ".join(rng.choice(words, 5, replace=False)) for words in ([clear] * 25 + [noise] * 150) * 2]
    posts = pl.DataFrame({"text": texts}).with_columns(
        time=pl.datetime(2024, 1, 1) + pl.int_range(pl.len()) // 175 * timedelta(hours=1)
    )
    with Workspace(tmp_path_factory.mktemp("noise")) as workspace:
        workspace.ingest(posts, slot="1h", lang="en", jobs=1)
        yield workspace


@pytest.mark.parametrize(
    "settings", [{"topics": 8}, {"method": "multislice"}, {"method": "lda", "topics": 6}], ids=str
)
def test_a_story_comes_back_and_noise_does_not(story_in_noise, settings):
    story_in_noise.analyze("main", reset=True, jobs=1, **settings)
    plain = story_in_noise.topics()
    story_in_noise.analyze(jobs=1, stability=3, **settings)
    topics = story_in_noise.topics()
    assert plain["stability"].count() == 0
    assert topics.drop("stability").equals(plain.drop("stability"))

    is_story = pl.col("words").list.contains("refinery")
    assert topics.filter(is_story)["stability"].to_list() == [1, 1]
    assert topics.filter(~is_story)["stability"].mean() < 0.3


def test_stability_is_the_share_of_the_next_seeds_that_give_the_topic_again(demo_en, workspace_copy):
    workspace = workspace_copy(demo_en)
    until = workspace.volume()["slot"][8]

    def members(**settings):
        workspace.analyze(jobs=1, until=until, topics=9, copies=True, **settings)
        tweets = workspace.table("assignments").join(
            workspace.table("tweets"), left_on="tweet", right_on="id"
        )
        texts = tweets.group_by("topic").agg(pl.format("{} {}", "slot", pl.col("words").list.join(" ")))
        return {topic: set(own) for topic, own in texts.iter_rows()}

    others = [members(seed=seed).values() for seed in (5, 6)]
    expected = {
        topic: np.mean([any(len(own & each) > len(own | each) / 2 for each in other) for other in others])
        for topic, own in members(seed=4, stability=2).items()
    }
    assert len(set(expected.values())) > 1
    assert dict(workspace.topics().select("topic", "stability").iter_rows()) == expected
