from datetime import timedelta
from functools import partial

import polars as pl
import pytest
from sklearn.metrics import adjusted_mutual_info_score

from graphstore.schema.topics import HAS_AUTHOR
from tests.samples import NOON, assert_same, exports, posts
from topictide import TopictideError, Workspace
from topictide.core import bundles
from topictide.core.settings import RunSettings


@pytest.fixture
def analysed(fresh, told):
    workspace = fresh()
    workspace.ingest(told, slot="1h", keep="story")
    workspace.analyze()
    return workspace


def test_topics_follow_the_planted_stories(analysed):
    tweets = analysed.table("tweets").join(
        analysed.table("assignments"), left_on="id", right_on="tweet", how="left"
    )
    assert (tweets["topic"].is_not_null() == (tweets["words"].list.len() > 0)).all()
    assert tweets["weight"].min() > 0 and tweets["weight"].max() <= 1
    scores = [
        adjusted_mutual_info_score(own["story"], own["topic"])
        for _, own in tweets.drop_nulls("topic").group_by("slot")
    ]
    assert sum(scores) / len(scores) > 0.7


def test_a_topics_measures_equal_a_plain_count_of_its_tweets(analysed):
    for topic in analysed.topics(limit=5).iter_rows(named=True):
        tweets = analysed.tweets(topic["topic"])
        assert tweets["rank"].to_list() == list(range(1, topic["tweets"] + 1))
        assert topic["authors"] == tweets["author"].n_unique()
        assert topic["distinct_share"] == tweets["words"].n_unique() / tweets.height
        assert topic["top_author_share"] == tweets["author"].value_counts()["count"].max() / tweets.height
        assert tweets["words"].head(topic["texts"]).n_unique() == topic["texts"]


def test_new_tweets_redo_only_their_slots_and_give_the_same_as_one_run(fresh, told, analysed):
    late = pl.col("time").dt.hour().is_in([16, 22]) & (pl.col("time").dt.minute() > 20) | (
        pl.col("time").dt.hour() == 13
    )
    workspace = fresh()
    workspace.ingest(told.filter(~late).reverse(), slot="1h", keep="story")
    workspace.analyze()
    earlier = set(workspace.stories()["story"])
    workspace.ingest(told.filter(late), keep="story")
    assert workspace.runs()["stale_slots"].item() == 3
    assert workspace.analyze().analysed == 3
    assert workspace.runs()["stale_slots"].item() == workspace.analyze().analysed == 0
    # Stories keep the ids that they had, which one run cannot know. All else is the same.
    ids = dict(zip(analysed.stories()["story"], workspace.stories()["story"], strict=True))
    assert len(earlier.intersection(ids.values())) >= len(ids) - 2
    expected = exports(analysed)
    for name in ("stories", "assignments"):
        expected[name] = expected[name].with_columns(pl.col("story").replace(ids))
    assert_same(workspace, expected)


def test_workers_change_nothing(fresh, told, analysed, monkeypatch):
    monkeypatch.setattr(bundles, "BUNDLE_TWEETS", 400)
    workspace = fresh()
    workspace.ingest(told, slot="1h", keep="story", jobs=2)
    workspace.analyze(jobs=2)
    assert_same(workspace, analysed)


def test_filters_choose_the_tweets(analysed):
    tweets = analysed.table("tweets")
    loud = tweets["author"].mode().min()
    since, until = NOON + timedelta(hours=4, minutes=30), NOON + timedelta(hours=9)
    analysed.analyze(
        "some", since=since.isoformat(), until=until, matching="Explosions", exclude_authors=loud, lang="en"
    )
    wanted = tweets.filter(
        pl.col("time").is_between(since, until, closed="left"),
        pl.col("words").list.contains("explosion"),
        pl.col("author") != loud,
        lang="en",
    )
    assert analysed.table("assignments", run="some")["tweet"].to_list() == wanted["id"].to_list() != []
    assert analysed.analyze("some").analysed == 0
    with pytest.raises(TopictideError, match="filters"):
        analysed.analyze("some", lang="fi")
    assert analysed.table("assignments", run="some").height == wanted.height


def recorded(workspace, run="main"):
    return RunSettings.restore(workspace.methods(run=run)["settings"]).chosen


def test_an_option_changes_only_itself_until_a_reset(fresh, contested, caplog):
    caplog.set_level("INFO")
    workspace, loud = fresh(), contested["author"][0]
    workspace.run(contested, method="nmf", exclude_authors=loud, jobs=1)
    workspace.run(contested, topics=3, jobs=1)
    assert f"keeps its settings: --method nmf --exclude-authors {loud}. --reset" in caplog.text
    assert workspace.analyze(jobs=1).analysed == 0 and "adds to" not in caplog.text
    assert recorded(workspace) == {"method": "nmf", "topics": 3, "exclude_authors": [loud]}
    workspace.analyze(reset=True, seed=2, jobs=1)
    assert recorded(workspace) == {"method": "nmf", "seed": 2}


def test_another_method_replaces_a_run_only_by_name(fresh, contested):
    workspace = fresh()
    workspace.ingest(contested[:-5], slot="1h")
    workspace.analyze(alpha=0.2, topics=3, jobs=1)
    for attempt in (workspace.analyze, partial(workspace.run, contested)):
        with pytest.raises(TopictideError, match="--run nmf to keep both"):
            attempt(method="nmf")
    assert workspace.table("tweets").height == contested.height - 5
    workspace.analyze("main", method="nmf", jobs=1)
    assert recorded(workspace) == {"method": "nmf", "topics": 3}


def test_the_default_run_stays(fresh, contested, caplog):
    workspace = fresh()
    workspace.ingest(contested, slot="1h")
    workspace.analyze("first", jobs=1)
    before = workspace.table("assignments")
    workspace.refine(before["lineage"][0], jobs=1)
    workspace.analyze("second", topics=2, jobs=1)
    assert workspace.table("assignments").equals(before) and "read run first by default" in caplog.text
    workspace.analyze(jobs=1)
    assert workspace.methods()["run"] == "main" and "now read run main" in caplog.text


def test_a_run_says_when_it_adds_to_other_files(fresh, contested, tmp_path, caplog):
    workspace = fresh()
    for name, rows in (("a", contested[:100]), ("a", contested[:150]), ("b", contested[150:200])):
        assert "adds to" not in caplog.text
        rows.write_csv(path := tmp_path / f"{name}.csv")
        workspace.run(path, slot="1h", jobs=1)
    assert f"adds to the 150 tweets already in the workspace, from {tmp_path / 'a.csv'}" in caplog.text


def test_narrowing_a_run_drops_its_other_slots(analysed, fresh, told):
    direct = fresh()
    direct.ingest(told, slot="1h", keep="story")
    for workspace in (analysed, direct):
        workspace.analyze(since="2021-10-12T18:00")
    assert_same(analysed, direct)
    assert analysed.check().is_empty()


@pytest.mark.parametrize("settings", [{}, {"preset": "paper"}, {"method": "lda", "topics": 3}])
def test_odd_slots_give_a_result(fresh, settings):
    workspace = fresh()
    identical = [(70, f"a{n}", "toxic rain tonight") for n in range(40)]
    workspace.ingest(
        posts((0, "a", "harbour fire"), *identical, (130, "b", "the of and")), slot="1h", lang="en"
    )
    workspace.analyze(**settings)
    assert workspace.topics().group_by("slot", maintain_order=True).agg(pl.sum("tweets"))[
        "tweets"
    ].to_list() == [1, 40]
    assert workspace.check().is_empty()


@pytest.mark.parametrize("accounts", [None, 3])
def test_without_an_audience_nothing_is_claimed_about_one(fresh, told, accounts):
    workspace, tweets = fresh(), told.select("time", "text")
    if accounts:
        tweets = tweets.with_columns(author="desk" + (pl.int_range(pl.len()) % accounts).cast(pl.String))
    workspace.ingest(tweets, slot="1h")
    workspace.analyze()
    links = workspace.transitions()
    assert links.height and links["author_overlap"].null_count() == links.height
    assert workspace.store.read(HAS_AUTHOR, run="main")["author"].n_unique() == (accounts or 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "magic"}, "walk"),
        ({"run": "a/b"}, "letters"),
        ({"since": "2022", "until": "2021"}, "earlier"),
    ],
)
def test_bad_settings_name_the_fix(analysed, settings, message):
    with pytest.raises(TopictideError, match=message):
        analysed.analyze(**settings)


def test_texts_that_share_no_word_come_last_and_say_so(tmp_path):
    story = ["flood river bridge", "river flood town", "bridge town flood"]
    strays = ["violin 4kx9", "pancake", "giraffe", "comet", "lantern"]
    with Workspace(tmp_path) as workspace:
        workspace.ingest(pl.DataFrame({"time": "2024-05-01 10:00", "text": story + strays}), lang="en")
        workspace.analyze()
        topics = workspace.topics()
    assert topics["tweets"].to_list() == [3, 5]
    assert topics["label"][1] == "(unrelated texts)" and topics["words"][1][-1] == "4kx9"
