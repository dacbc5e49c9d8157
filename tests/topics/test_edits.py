"""Labels, hiding, merging and event markers."""

import json
from datetime import UTC, datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from topictide import TopictideError


def lineage_of(workspace, posts, story):
    rows = workspace.table("assignments").join(posts.filter(story=story), left_on="tweet", right_on="id")
    return rows.join(workspace.topics(), on="topic")["lineage"].mode().min()


def test_edits_survive_new_data_a_rebuild_and_a_new_analysis(analysed, contested):
    workspace = analysed(contested.filter(pl.col("time").dt.hour() > 0))
    named, hidden, one, other = ("rumour", "other0", "other1", "other2")

    def id(story):
        return lineage_of(workspace, contested, story)

    workspace.label(id(named), "First thought")
    workspace.label(id(named), "The rumour")
    workspace.label(id(hidden), hide=True)
    workspace.label(id(one), "Both", merge=id(other))
    changes = [
        lambda: None,
        lambda: (workspace.ingest(contested.drop("story"), jobs=1), workspace.analyze(jobs=1)),
        lambda: workspace.rebuild(slot="2h", jobs=1),
        lambda: workspace.analyze("second", seed=5, jobs=1),
    ]
    for change in changes:
        change()
        shown, everything = workspace.lineages(), workspace.lineages(hidden=True)
        assert shown.filter(lineage=id(named))["label"].item() == "The rumour"
        assert shown.filter(lineage=id(one))["label"].item() == "Both"
        assert " · " in shown.filter(lineage=id("correction"))["label"].item()
        assert id(one) == id(other)
        assert set(everything["lineage"]) - set(shown["lineage"]) == {id(hidden)}
        assert everything["tweets"].sum() == workspace.topics()["tweets"].sum()
        assert workspace.edits()["placed"].to_list() == [True] * 4


def test_undo_restores_the_lineages(analysed, contested):
    workspace = analysed(contested)
    before, pair = workspace.lineages(), workspace.rivals().row(0, named=True)
    workspace.label(pair["topic"], hide=True)
    assert workspace.rivals().is_empty()
    workspace.undo("E1")
    workspace.label(pair["lineage"], "One", merge=pair["rival_lineage"])
    assert workspace.rivalry(pair["topic"], pair["rival"])["course"]["tweets"].min() > 0
    assert workspace.undo(pair["topic"]).is_empty()
    assert_frame_equal(workspace.lineages(), before)


def test_a_label_with_no_place_is_reported_and_kept(analysed, contested, caplog):
    workspace = analysed(contested)
    workspace.label(lineage_of(workspace, contested, "other0"), "Gone")
    word = workspace.tweets(lineage_of(workspace, contested, "other1"))["words"].explode().mode().min()
    workspace.analyze("narrow", matching=word, jobs=1)
    assert "E1 (label Gone)" in caplog.text
    assert [workspace.edits(run=run)["placed"].item() for run in ("narrow", "main")] == [False, True]


def test_bad_edits_are_refused(analysed, contested):
    workspace = analysed(contested)
    id = workspace.lineages()["lineage"][0]
    for edit, message in (
        (lambda: workspace.label(id, " "), "empty"),
        (lambda: workspace.label(id, merge=id), "Name two"),
        (lambda: workspace.label(id + "99", "x"), "no lineage"),
        (lambda: workspace.undo("E7"), "no edit"),
    ):
        with pytest.raises(TopictideError, match=message):
            edit()
    assert workspace.edits().is_empty()


def test_markers_are_added_imported_and_removed(analysed, contested, tmp_path):
    workspace, path = analysed(contested), tmp_path / "events.csv"
    path.write_text(
        'Event,Date\n"Fire, at last",2022-06-01 01:30\n訂正,2022-06-01T11:00+09:00\n', encoding="utf-8"
    )
    workspace.add_event("2022-06-01T00:15", "Quake")
    workspace.import_events(path)
    assert workspace.import_events(path)["text"].to_list() == ["Quake", "Fire, at last", "訂正"]
    assert workspace.remove_events("2022-06-01 01:30")["time"][-1] == datetime(2022, 6, 1, 2, tzinfo=UTC)
    path.write_text("time,text\n2022-06-01,Fine\nsoon,Bad\n", encoding="utf-8")
    with pytest.raises(TopictideError, match="soon"):
        workspace.import_events(path)
    assert workspace.events().height == 2
    assert workspace.remove_events().is_empty()


def test_the_commands(cli, analysed, contested):
    workspace = analysed(contested)
    id, where = workspace.lineages()["lineage"][0], ("-w", workspace.folder)
    assert json.loads(cli("label", id, "Named", *where, "--format", "json").stdout)[0]["lineage"] == id
    assert "what to do" in cli("label", id, *where, status=1).stderr
    assert "Quake" in cli("events", "2022-06-01", "Quake", *where).stdout
