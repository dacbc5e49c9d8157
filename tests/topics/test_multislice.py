import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from analytics.multislice.find import MultisliceSettings, find_topics
from topictide import Workspace
from topictide.demo import Plan, Rivalry, planted, story
from topictide.topics.matrices import to_matrices
from topictide.topics.methods.multislice import as_slots


def fit(slots, seed=0, **settings):
    """Each slot is a list of (author, text)."""
    schema = {"author": pl.String, "text": pl.String}
    frames = (pl.DataFrame(slot, schema, orient="row") for slot in slots)
    words = pl.col("text").str.extract_all(r"\S+")
    matrices = [to_matrices(frame.with_columns(words=words)) for frame in frames]
    return find_topics(as_slots(matrices), MultisliceSettings(**settings), seed)


def by_slot(plan):
    corpus = planted(plan, seed=7)
    slots = corpus.tweets.sort("time").group_by(pl.col("time").dt.truncate(corpus.slot), maintain_order=True)
    return [slot for _, slot in slots]


def rows(slots):
    return [slot.select("author", "text").rows() for slot in slots]


def score(slots, found):
    pairs = zip(slots, found.topics, strict=True)
    return np.mean([adjusted_rand_score(slot["story"], topics.best) for slot, topics in pairs])


STEADY = Plan(slots=6, topics=5, births=0, ends=0, splits=0, merges=0, pauses=0)


@pytest.mark.parametrize("signed", [1, 0.5, 0])
def test_planted_stories_keep_one_community_each(signed):
    slots = [
        slot.with_columns(pl.when(pl.int_range(pl.len()) < signed * pl.len()).then("author"))
        for slot in by_slot(STEADY)
    ]
    found = fit(rows(slots))
    assert score(slots, found) > 0.97
    communities = np.concatenate(
        [own[topics.best] for own, topics in zip(found.communities, found.topics, strict=True)]
    )
    assert adjusted_rand_score(pl.concat(slots)["story"], communities) > 0.97
    assert 0 < found.modularity < 1


def test_coupling_helps_slots_too_thin_to_stand_alone():
    slots = by_slot(Plan(tweets=8, length=6, noise=0.4))
    assert score(slots, fit(rows(slots))) > score(slots, fit(rows(slots), coupling=0)) + 0.05


def test_settings_decide_the_number_of_topics():
    slots = rows(by_slot(Plan(slots=6, topics=5, splits=0, merges=0, tweets=20, noise=0.5)))

    def counts(**settings):
        return [topics.words.shape[0] for topics in fit(slots, **settings).topics]

    assert sum(counts(resolution=0.1)) < sum(counts()) < sum(counts(resolution=4))
    assert max(counts(topics=2)) == 2


def test_the_same_seed_gives_the_same_topics():
    slots = rows(by_slot(Plan(tweets=10, noise=0.6)))
    first, second = fit(slots, seed=5), fit(slots, seed=5)
    assert first.modularity == second.modularity
    assert [each.best.tolist() for each in first.topics] == [each.best.tolist() for each in second.topics]


def test_copies_do_not_change_the_other_tweets_topics():
    slots = by_slot(STEADY)
    copied = [own + [(f"fan{number}", own[0][1]) for number in range(2000)] for own in rows(slots)]
    for slot, topics in zip(slots, fit(copied).topics, strict=True):
        assert adjusted_rand_score(slot["story"], topics.best[: len(slot)]) > 0.95


@pytest.mark.parametrize("settings", [{}, {"topics": 1}, {"copies": True}, {"coupling": 0}])
@pytest.mark.parametrize(
    "slots",
    [
        [[("a", "alone")]],
        [[("a", "one two"), ("b", "three four"), ("c", "")]],
        [[(None, "same")] * 3, [(None, "same")]],
        [[("a", "fire smoke"), ("b", "fire tank")], [("a", "unheard")], [("c", "fire"), ("d", "")]],
    ],
)
def test_every_tweet_with_a_word_gets_a_topic(slots, settings):
    for slot, topics in zip(slots, fit(slots, **settings).topics, strict=True):
        assert (topics.best >= 0).tolist() == [bool(text) for _, text in slot]
        assert set(topics.best) - {-1} == set(range(topics.words.shape[0]))
        assert topics.words.sum(axis=1) == pytest.approx(1)


def test_a_run_follows_the_demo(several_runs):
    lineages = several_runs.table("topics", run="multi").select("topic", "lineage")
    tweets = several_runs.table("assignments", run="multi").join(lineages, on="topic")
    tweets = tweets.join(story("en", seed=0).tweets, left_on="tweet", right_on="id")
    assert len(tweets) == several_runs.volume()["tweets"].sum()
    assert adjusted_rand_score(tweets["story"], tweets["lineage"]) > 0.85


def test_a_run_keeps_a_rumour_and_its_correction_apart(tmp_path):
    corpus = planted(Plan(rivalry=Rivalry(common=0.8)), seed=11)
    with Workspace(tmp_path) as workspace:
        workspace.ingest(corpus.tweets.select("id", "time", "author", "text"), slot=corpus.slot, jobs=1)
        workspace.analyze(method="multislice", jobs=1)
        tweets = (
            workspace.table("assignments").drop("story").join(corpus.tweets, left_on="tweet", right_on="id")
        )
    sides = tweets.filter(pl.col("story").is_in(["rumour", "correction"]))
    leading = sides.group_by("topic").agg(pl.col("story").unique_counts().max())
    assert leading["story"].sum() > 0.85 * len(sides)
