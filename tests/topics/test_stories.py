"""Stories as a user meets them."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from cli.main import app
from topictide import TopictideError, Workspace
from topictide.queries.stories import main_stories, tweet_stories
from topictide.topics.stories.phrases import Sample, ranked_phrases

CASES = Path(__file__).parent.parent / "cases"
START = datetime(2024, 5, 1, tzinfo=UTC)


def holding(workspace, word):
    return workspace.stories().filter(pl.col("words").list.contains(word)).row(0, named=True)


def test_the_rumour_and_its_correction_are_two_main_stories(demo_en):
    rumour, correction = holding(demo_en, "umbrella"), holding(demo_en, "false")
    assert rumour["onset"] < correction["onset"]
    assert {rumour["story"], correction["story"]} <= set(main_stories(demo_en, "main", 15)["story"])
    assert any(word in correction["label"].lower() for word in ("false", "rumour", "hoax", "not true"))
    assert demo_en.tweets(rumour["story"])["text"].str.contains("false").mean() < 0.02


def test_a_storys_numbers_are_those_of_its_tweets(demo_en):
    for story in demo_en.stories(limit=3).iter_rows(named=True):
        tweets = demo_en.tweets(story["story"])
        assert (tweets.height, tweets["author"].n_unique()) == (story["tweets"], story["authors"])
        assert (tweets["time"].min(), tweets["time"].max()) == (story["start"], story["end"])
        assert story["start"] <= story["onset"] <= story["peak"] <= story["end"]
        assert tweets["text"].str.to_lowercase().str.contains(story["label"].lower(), literal=True).sum() > 1
    assert tweet_stories(demo_en, "main")["tweet"].is_unique().all()


def test_main_rows_keep_the_fields_of_the_main_lineage(demo_en):
    rows, lineages = main_stories(demo_en, "main", 15), demo_en.lineages()
    assert rows.select(lineages.columns).join(
        lineages, on=["lineage", "label", "kind", "tweets"]
    ).height == len(rows)


def test_show_puts_tweets_first_and_draws_samples(demo_en):
    story = demo_en.stories().row(0, named=True)
    shown = demo_en.show(story["story"], limit=5)
    assert list(shown)[:2] == ["story", "tweets"]
    assert shown.tweets["words"].n_unique() == 5
    one, again, other = (demo_en.show(story["story"], sample=9, seed=seed).tweets["id"] for seed in (1, 1, 2))
    assert one.to_list() == again.to_list() != other.to_list()
    with pytest.raises(TopictideError, match="There is no story"):
        demo_en.show("main/20211012T0000/S77")


def test_the_command_lists_stories(demo_en):
    done = CliRunner().invoke(app, ["stories", "-w", str(demo_en.folder), "--format", "json"])
    assert {"story", "label", "kind", "start", "peak", "end", "tweets", "authors"} <= json.loads(done.stdout)[
        0
    ].keys()


def test_trending_figures_and_the_report_know_stories(demo_en, tmp_path):
    rumour = holding(demo_en, "umbrella")
    assert holding(demo_en, "tsunami")["story"] in demo_en.trending(kind="story")["subject"]
    drawn = json.dumps(demo_en.figure([rumour["story"]]).to_dict())
    assert rumour["label"] in drawn
    assert "tweets a slot" in drawn
    assert holding(demo_en, "tsunami")["label"] not in drawn
    pages = (
        demo_en.report(tmp_path / "report.html", tweets=tweets).read_text("utf-8") for tweets in (False, True)
    )
    assert ["Headlines" in page for page in pages] == [False, True]


def test_fewer_stories_redo_no_slot(demo_en, workspace_copy):
    with workspace_copy(demo_en) as workspace:
        assert workspace.analyze(stories=4, jobs=1).analysed == 0
        assert workspace.stories().height == 4


def test_names_merges_and_their_undoing(demo_en, workspace_copy):
    with workspace_copy(demo_en) as workspace:
        before = workspace.stories()
        one, other = before["story"][:2]
        workspace.label(one, "Both", merge=other)
        merged = workspace.stories().filter(label="Both").row(0, named=True)
        assert merged["tweets"] == before["tweets"][:2].sum()
        workspace.undo(merged["story"])
        assert workspace.stories().equals(before)


def test_a_story_takes_the_name_of_the_lineage_that_it_is(demo_en, workspace_copy):
    with workspace_copy(demo_en) as workspace:
        workspace.label(holding(workspace, "tsunami")["lineage"], "The wave")
        assert holding(workspace, "tsunami")["label"] == "The wave"


def posts(hours, subject, prefix):
    words = subject.split()
    return [
        {
            "id": f"{prefix}{hour}x{number}",
            "time": START + timedelta(hours=hour, minutes=number),
            "author": f"{prefix}{number}",
            "text": " ".join(
                word for place, word in enumerate(words) if not number >> place & 1 or place > 3
            ),
        }
        for hour in hours
        for number in range(30)
    ]


def test_ids_and_names_hold_and_replies_follow(tmp_path):
    ferry, cider = "harbour captain anchor storm ferry sailor", "apple harvest ladder basket cider orchard"
    reply = {"id": "r", "time": START + timedelta(hours=9), "author": "r", "text": "wow", "reply_to": "f3x0"}
    with Workspace(tmp_path) as workspace:
        workspace.run(pl.DataFrame(posts([3, 4], ferry, "f") + posts([3, 4], cider, "c")), slot="1h", jobs=1)
        id = holding(workspace, "ferry")["story"]
        workspace.label(id, "The ferry")
        later = [*posts([1, 5], ferry, "f"), reply]
        workspace.run(pl.DataFrame(later, infer_schema_length=None), jobs=1)
        story = holding(workspace, "ferry")
        assert (story["story"], story["label"], story["tweets"]) == (id, "The ferry", 121)


def test_leftovers_are_no_story(tmp_path):
    with Workspace(tmp_path) as workspace:
        assert workspace.run(CASES / "chat-unrelated.csv", jobs=1).height == 3


@pytest.mark.parametrize(
    ("texts", "values", "expected"),
    [
        (
            [
                "Happy Harbour Lantern Day!",
                "It is Harbour Lantern Day, all",
                "harbour lantern day again",
                "a lantern",
            ],
            {"lantern": 2, "day": 1, "harbour": 0.5},
            "Harbour Lantern Day",
        ),
        (
            ["港で花火大会がある", "今夜は港で花火大会だ", "港で花火大会!"],
            {"花火大会": 2, "港": 1},
            "港で花火大会",
        ),
        (["ask @heron", "tell @heron"], {"@heron": 3, "heron": 2}, "heron"),
    ],
)
def test_a_label_is_a_phrase_that_authors_used(texts, values, expected):
    assert ranked_phrases([Sample(texts, values)], lambda _: {}, set(), 1)[0][0] == expected
