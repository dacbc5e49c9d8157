import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from benchmarks.two_camps import Scene, generate
from graphstore.schema.camps import MEMBER_OF
from topictide import TopictideError
from topictide.queries.camps import author_camps

SLOW_POSTERS = Path(__file__).parent.parent / "cases" / "camps-slow-posters.csv.gz"


def test_slow_posters_form_two_camps(fresh):
    workspace = fresh()
    workspace.ingest(SLOW_POSTERS, jobs=1)
    workspace.analyze(jobs=1)
    labels = pl.read_csv(SLOW_POSTERS).group_by("author").agg(pl.max("label"), texts=pl.len())
    members = labels.join(author_camps(workspace), on="author")
    assert set(members.select("label", "camp").rows()) == {("for", "main/C1"), ("against", "main/C2")}
    assert members.height == labels.filter(pl.col("label").is_not_null(), pl.col("texts") > 1).height
    assert workspace.camps().tweets["label"].null_count() == 0


def test_the_demos_camps_are_the_rumour_and_its_correction(demo_en):
    found = demo_en.camps(limit=5)
    said = dict(found.words.group_by("camp").agg("word").rows())
    (doubters,) = (camp for camp, words in said.items() if "hoax" in words or "false" in words)
    (believers,) = said.keys() - {doubters}
    assert "umbrella" in said[believers]
    assert found.camps["separation"].min() > 0.8
    assert dict(found.course.group_by("camp").agg(pl.sum("tweets")).rows()) == dict(
        found.camps.select("camp", "tweets").rows()
    )
    leads = found.course.filter(pl.col("share") > 0.5)["camp"]
    assert (leads[0], leads[-1]) == (believers, doubters)
    assert set(found.stories["camp"].head(2)) == {believers, doubters}
    assert found.authors.join(author_camps(demo_en), on=["author", "camp"]).height == 10
    assert_frame_equal(demo_en.camps(found.stories["story"][0]).camps, found.camps)


def test_a_story_without_camps_has_none(demo_en):
    cats = demo_en.stories().filter(pl.col("words").list.contains("cat"))["story"][0]
    found = demo_en.camps(cats)
    assert [rows.height for rows in found.values()] == [0] * 7
    with pytest.raises(TopictideError, match="no camps to draw"):
        found.figure()
    with pytest.raises(TopictideError, match="not the id of a story"):
        demo_en.camps("cats")


def test_a_story_beyond_the_largest_subjects_is_searched_when_asked(analysed, monkeypatch):
    monkeypatch.setattr("topictide.topics.camps.scanning.MOST_SUBJECTS", 0)
    posts = generate(Scene(0.8, authors=100, others=3), seed=1)
    workspace = analysed(posts, topics=4)
    assert workspace.camps().camps.is_empty()
    told = workspace.table("assignments").join(posts.select(tweet="id", side="story"), on="tweet")
    found = workspace.camps(told.filter(side="rumour")["story"].mode().min())
    sides = found.tweets.select("camp", "id").join(posts, on="id").select("camp", "story")
    assert sides.n_unique() == sides["story"].n_unique() == found.camps.height == 2


def test_one_crowd_with_two_wordings_is_no_camp(analysed):
    assert (
        analysed(generate(Scene(0.7, authors=80, others=2, camps="mixed"), seed=1)).camps().camps.is_empty()
    )


def test_camps_ignore_the_order_of_rows_and_forget_an_erased_author(analysed, contested):
    workspace = analysed(contested)
    members = author_camps(workspace)
    assert_frame_equal(members, author_camps(analysed(contested.reverse())))
    workspace.erase(authors=[members["author"][0]], jobs=1)
    left = workspace.store.read(MEMBER_OF, run="main")["author"]
    assert members["author"][0] not in left
    assert len(left) > 0.9 * members.height


def test_the_command_prints_and_draws(cli, demo_ja, tmp_path):
    done = cli("camps", "-w", demo_ja.folder, "--format", "json", "--figure", tmp_path / "camps.svg")
    assert "デマ" in [row["word"] for row in json.loads(done.stdout)["words"]]
    assert "デマ" in (tmp_path / "camps.svg").read_text(encoding="utf-8")
