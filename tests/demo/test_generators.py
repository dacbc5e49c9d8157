import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from topictide import TopictideError
from topictide.demo import Plan, Rivalry, archive, planted, story
from topictide.words import Lexicon, tokenise


@pytest.fixture(scope="module", params=["ja", "en"])
def day(request):
    return story(request.param)


def words(generated, tweets):
    langs = pl.Series([generated.lang] * len(tweets))
    return tokenise(tweets["text"], langs, Lexicon(terms=generated.terms))["words"]


def about(generated, name):
    return generated.tweets.filter(story=name)


def volumes(generated):
    counted = generated.tweets.with_columns(pl.col("time").dt.truncate(generated.slot))
    return counted.pivot("story", index="time", values="id", aggregate_function="len").fill_null(0)


@pytest.mark.parametrize("generate", [lambda seed: story("en", seed, 300), lambda seed: planted(seed=seed)])
def test_the_seed_decides_the_tweets(generate):
    assert_frame_equal(generate(1).tweets, generate(1).tweets)
    assert not generate(1).tweets.equals(generate(2).tweets)


def test_texts_are_varied_and_fully_filled_in(day):
    assert len(day.tweets) == day.tweets["id"].n_unique() == 6000
    assert day.tweets["text"].n_unique() > 3000
    assert not day.tweets["text"].str.contains(r"[\[\]{}|]").any()


def test_the_company_is_a_word_of_its_three_stories_only(day):
    sample = day.tweets.gather_every(5)
    named = words(day, sample).list.contains(day.company)
    assert named.equals(sample["story"].is_in(["fire", "rumour", "correction"]))


def test_the_correction_runs_beside_the_rumour_and_overtakes_it(day):
    fire, rumour, correction = (about(day, name)["time"].min() for name in ("fire", "rumour", "correction"))
    assert fire < rumour < correction
    beside = volumes(day).filter(pl.col("rumour") > 0, pl.col("correction") > 0)
    ahead = (beside["correction"] > beside["rumour"]).to_list()
    assert ahead == sorted(ahead) and not ahead[0] and ahead[-1]


def test_a_few_authors_change_sides_and_never_go_back(day):
    last = about(day, "rumour").group_by("author").agg(believed=pl.col("time").max())
    first = about(day, "correction").group_by("author").agg(corrected=pl.col("time").min())
    both = last.join(first, on="author")
    assert 10 < len(both) < len(first) / 3
    assert (both["believed"] <= both["corrected"]).all()


def test_the_file_holds_retweets_with_their_originals_and_no_truth(day, tmp_path):
    lines = day.write(tmp_path / "demo.jsonl").read_text(encoding="utf-8").splitlines()
    statuses = [json.loads(line) for line in lines]
    assert [status["id_str"] for status in statuses] == day.tweets["id"].to_list()
    assert "story" not in statuses[0]
    retweets = [status for status in statuses if status["retweeted_status"]]
    assert len(retweets) == day.tweets["retweet_of"].count() > 300
    assert all(status["text"].endswith(status["retweeted_status"]["text"]) for status in retweets)


def test_made_up_words_survive_the_tokeniser():
    generated = planted(Plan(topics=30, slots=4, rivalry=Rivalry()))
    assert words(generated, generated.tweets).to_list() == generated.tweets["text"].str.split(" ").to_list()


def test_links_are_where_stories_stop_and_start():
    generated = planted(Plan(splits=2, merges=1, gaps=3), seed=4)
    volume = volumes(generated)
    assert len(volume) == 12
    assert (volume["time"].max() - volume["time"].min()).total_seconds() == 14 * 1800
    assert sorted(generated.links["kind"]) == ["merge"] * 2 + ["split"] * 4
    for source, target, _, time in generated.links.rows():
        assert about(generated, source)["time"].max() < time <= about(generated, target)["time"].min()


@pytest.mark.parametrize("denial", [False, True])
def test_rivals_follow_their_settings(denial):
    generated = planted(Plan(noise=0, drift=0, rivalry=Rivalry(common=0.7, once=0.5, denial=denial)))
    rumour, correction = about(generated, "rumour"), about(generated, "correction")
    tokens = rumour["text"].str.split(" ").explode()
    shared = tokens.is_in(correction["text"].str.split(" ").explode().implode())
    assert shared.mean() == pytest.approx(0.7, abs=0.03)
    assert (rumour["author"].unique_counts() == 1).mean() == pytest.approx(0.5, abs=0.02)
    assert not set(rumour["author"]) & set(correction["author"])
    assert correction["text"].str.contains("hoax").any() == denial


def test_an_archive_has_the_size_asked_for_and_heavy_tails(tmp_path):
    statuses = pl.read_ndjson(archive(tmp_path / "a.jsonl", 20_001, 4))
    times = statuses["created_at"].str.to_datetime("%a %b %d %H:%M:%S %z %Y")
    assert len(statuses) == statuses["id_str"].n_unique() == 20_001
    assert times.is_sorted() and times.dt.truncate("30m").n_unique() == 4
    posts = statuses["user"].struct["id_str"].unique_counts()
    assert posts.max() > 20 * posts.median()
    assert archive(tmp_path / "b.jsonl", 20_001, 4).read_bytes() == (tmp_path / "a.jsonl").read_bytes()


def test_tiny_sizes(tmp_path):
    assert len(story("en", tweets=1).tweets) == 1
    assert len(pl.read_ndjson(archive(tmp_path / "a.jsonl", 3, 5))) == 3


@pytest.mark.parametrize(
    ("generate", "fix"),
    [
        (lambda: story("fr"), "ja or en"),
        (lambda: story(tweets=0), "at least 1"),
        (lambda: planted(Plan(topics=2)), "Raise `topics`"),
        (lambda: planted(Plan(slots=2)), "Raise `slots`"),
    ],
)
def test_impossible_requests_name_the_fix(generate, fix):
    with pytest.raises(TopictideError, match=fix):
        generate()
