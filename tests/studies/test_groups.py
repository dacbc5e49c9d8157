import html
import json

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.contingency_tables import Table

from tests.samples import posts
from topictide import TopictideError, Workspace
from topictide.figures.saving import render


@pytest.fixture(scope="module")
def parties(tmp_path_factory, told):
    """An author's party goes with their first story, and a few have none."""
    first = pl.col("story").first().over("author")
    party = (
        pl.when(first == told["story"].mode().min()).then(pl.lit("=red")).when(first.rank("dense") % 4 > 0)
    )
    rows = told.select(
        "time", "author", "text", Party=party.then(pl.lit("blue")), age=pl.int_range(pl.len()) % 40
    )
    with Workspace(tmp_path_factory.mktemp("parties")) as workspace:
        workspace.ingest(rows.with_columns(wave=pl.col("age") % 3 * 5), slot="1h", jobs=1)
        workspace.analyze(jobs=1)
        yield workspace


def exported(workspace, run=None):
    told = workspace.table("assignments", run=run).select("key", "story")
    return workspace.table("tweets").join(told, on="key", how="left").drop_nulls("Party")


def test_the_table_is_a_plain_count_with_the_residuals_of_statsmodels(parties):
    found, tweets = parties.crosstab("party"), exported(parties)
    assert set(found.groups.select("group", "tweets").rows()) == set(tweets["Party"].value_counts().rows())
    counted = set(tweets.group_by("story", "Party").len().rows())
    assert set(found.cells.filter(pl.col("tweets") > 0).select("story", "group", "tweets").rows()) == counted
    counts, shares, residuals = (
        found.cells[name].to_numpy().reshape(-1, 2) for name in ("tweets", "share", "residual")
    )
    assert shares == pytest.approx(counts / counts.sum(axis=0))
    assert residuals == pytest.approx(Table(counts, shift_zeros=False).standardized_resids)
    assert np.abs(residuals).max() > 5


def test_an_author_counts_once_in_a_story(parties):
    cells, tweets = parties.crosstab("Party", count="authors").cells, exported(parties)
    cell = cells.row(0, named=True)
    people = tweets.group_by("author", "Party").agg(inside=(pl.col("story") == cell["story"]).any())
    counts = [
        [people.filter(inside=inside, Party=own).height for own in cells["group"][:2]]
        for inside in (True, False)
    ]
    assert (cell["authors"], cell["group_total"]) == (counts[0][0], counts[0][0] + counts[1][0])
    assert cell["residual"] == pytest.approx(Table(counts, shift_zeros=False).standardized_resids[0, 0])


def test_numbers_keep_their_order_and_measures_are_cut(parties):
    assert parties.crosstab("wave").groups["group"].to_list() == ["0", "5", "10"]
    assert parties.crosstab("age").groups["group"].to_list() == ["0 to 9", "10 to 19", "20 to 29", "30 to 39"]


def test_a_course_adds_up_to_its_story(parties):
    story = parties.stories()["story"][0]
    found, tweets = parties.crosstab("Party", story=story, period="3h"), exported(parties)
    assert found.course["tweets"].sum() == found.cells["tweets"].sum() == tweets.filter(story=story).height
    for row in found.course.drop_nulls().iter_rows(named=True):
        own = tweets.filter(pl.col("time").is_between(row["period"], row["end"], closed="left"))
        assert row["share"] == pytest.approx(row["tweets"] / own.filter(Party=row["group"]).height, abs=1e-6)
        assert row["share_of_story"] == pytest.approx(
            row["tweets"] / own.filter(story=story).height, abs=1e-6
        )
        assert all(
            row[f"{name}_low"] <= row[name] <= row[f"{name}_high"] for name in ("share", "share_of_story")
        )


def test_copies_set_no_word_apart_nor_one_loud_author(fresh):
    rows = [(0, f"a{n}", f"harbour fire {'tragedy' if n % 2 else 'hoax'} x{n}y") for n in range(80)]
    rows += [(1, f"fan{n}", "harbour fire giveaway") for n in range(50)]
    rows += [(2, "loud", f"harbour fire coupon x{n}z") for n in range(40)]
    workspace = fresh()
    workspace.ingest(posts(*rows, side=["left", "right"] * 40 + ["right"] * 90), lang="en")
    workspace.analyze(jobs=1)
    by_text, by_author = (
        workspace.crosstab("side", words=True, count=own).words for own in ("tweets", "authors")
    )
    assert set(by_text.select("group", "word").rows()) == {
        ("left", "hoax"),
        ("right", "tragedy"),
        ("right", "coupon"),
    }
    assert "coupon" not in by_author["word"] and "hoax" in by_author["word"]


def test_a_filtered_run_and_a_hidden_story(parties, workspace_copy):
    with workspace_copy(parties) as workspace:
        before = workspace.crosstab("Party").cells
        workspace.label(story := before["story"][0], hide=True)
        after = workspace.crosstab("Party").cells
        assert after.drop_nulls("story").equals(before.filter(pl.col("story") != story))
        assert after["tweets"].sum() == before["tweets"].sum()
        workspace.analyze("late", since="2021-10-12T20:00", jobs=1)
        late = exported(workspace).filter(pl.col("time").dt.hour() >= 20)
        assert workspace.crosstab("Party", run="late").groups["tweets"].sum() == late.height


def test_a_run_on_one_group(parties, workspace_copy):
    with workspace_copy(parties) as workspace:
        workspace.analyze("blue", matching="party:blue", jobs=1)
        blue = exported(workspace).filter(Party="blue").height
        assert workspace.crosstab("Party", run="blue", words=True).groups.select(
            "group", "tweets"
        ).rows() == [("blue", blue)]


def test_camps_and_languages_are_groups(demo_en):
    camps = demo_en.crosstab("camp").groups
    assert camps.height == 2 and camps["group"].str.starts_with("main/C").all()
    assert demo_en.crosstab("lang").groups["tweets"].sum() == demo_en.volume()["tweets"].sum()


def test_the_figures_name_stories_and_groups(parties):
    story = parties.crosstab("Party").cells.filter(pl.col("tweets") > 0, group="=red").row(0, named=True)
    for options in ({"words": True}, {"story": story["story"]}):
        drawn = render(parties.crosstab("Party", **options).figure(), ".svg").decode()
        assert "=red" in drawn and html.escape(story["label"].split()[0], quote=False) in drawn


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        ("colour", {}, "Party, age, wave, lang, camp"),
        ("Party", {"story": "main/20200101T0000/S1"}, "no story"),
        ("Party", {"period": "1d"}, "--story"),
    ],
)
def test_bad_questions_name_the_fix(parties, column, options, message):
    with pytest.raises(TopictideError, match=message):
        parties.crosstab(column, **options)


def test_the_command(cli, parties):
    rows = json.loads(cli("crosstab", "Party", "-w", parties.folder, "--format", "json").stdout)
    assert list(rows[0])[:5] == ["story", "group", "tweets", "share", "residual"]
    assert "Words that set" in cli("crosstab", "Party", "--words", "-w", parties.folder).stdout


def test_one_loud_author_makes_no_difference_between_groups(fresh):
    texts = ("harbour fire smoke boat", "election ballot vote count")
    rows = [(n, f"a{n}", f"{texts[n % 2]} w{n}", "xy"[n // 2 % 2]) for n in range(80)]
    rows += [(n, "loud", f"{texts[0]} v{n}", "x") for n in range(60)]
    workspace = fresh()
    workspace.run(posts(*(row[:3] for row in rows), party=[row[3] for row in rows]), slot="1d", jobs=1)
    cells = workspace.crosstab("party").cells
    assert cells["z"].abs().max() < 1.96 < cells["residual"].abs().max()
