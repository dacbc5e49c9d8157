"""Labels, hiding, merging and event markers."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from graphstore.catalog.tables import LABELS, RUNS
from topictide import TopictideError
from topictide.topics.anchors import Overlap
from topictide.topics.old_anchors import upgrade_anchors


def lineage_of(workspace, posts, story, run=None):
    rows = workspace.table("assignments", run=run).join(
        posts.filter(story=story), left_on="tweet", right_on="id"
    )
    return rows["lineage"].mode().min()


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
        lambda: workspace.analyze(seed=5, jobs=1),
    ]
    for change in changes:
        change()
        shown, everything = workspace.lineages(), workspace.lineages(hidden=True)
        assert shown.filter(lineage=id(named))["label"].item() == "The rumour"
        assert shown.filter(lineage=id(one))["label"].item() == "Both"
        assert " · " in shown.filter(lineage=id("correction"))["label"].item()
        assert id(one) == id(other)
        assert set(everything["lineage"]) - set(shown["lineage"]) == {id(hidden)}
        assert everything["tweets"].sum() == workspace.topics(hidden=True)["tweets"].sum()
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


@pytest.mark.parametrize(
    ("shared", "size", "match"), [(44, 44, "a"), (44, 87, "a"), (44, 88, None), (23, 30, "a"), (22, 22, None)]
)
def test_a_match_is_mostly_the_same_tweets_both_ways(shared, size, match):
    assert Overlap(44, Counter(a=shared), {"a": size}).match == match


def test_no_edit_lands_on_a_lineage_that_swallowed_its_own(analysed, contested, caplog):
    workspace = analysed(contested)
    workspace.label(lineage_of(workspace, contested, "other0"), "Junk", hide=True)
    workspace.refine(lineage_of(workspace, contested, "other0"), jobs=1)
    workspace.analyze(topics=1, jobs=1)
    lineages = workspace.lineages(hidden=True)
    assert not lineages["hidden"].any() and "Junk" not in lineages["label"]
    assert "E1 (label Junk), E2 (hide)" in caplog.text and not workspace.edits()["placed"].any()
    with pytest.raises(TopictideError, match="grouped otherwise"):
        workspace.analyze("main.1", jobs=1)
    workspace.analyze(reset=True, jobs=1)
    assert workspace.lineages(hidden=True).filter("hidden")["label"].to_list() == ["Junk"]


def test_a_name_follows_a_lineage_that_goes_on_growing(analysed, contested):
    workspace = analysed(contested.filter(pl.col("time") < pl.min("time") + timedelta(minutes=50)))
    made_on = workspace.label(lineage_of(workspace, contested, "other0"), "Growing")["tweets"].item()
    workspace.ingest(contested.drop("story"), jobs=1)
    workspace.analyze(jobs=1)
    assert workspace.lineages().filter(label="Growing")["tweets"].item() > 2 * made_on


def test_an_edit_made_on_a_part_of_the_time_stays_there(analysed, contested):
    workspace = analysed(contested)
    workspace.analyze("early", until=contested["time"].min() + timedelta(minutes=50), jobs=1)
    workspace.label(lineage_of(workspace, contested, "other0", "early"), hide=True)
    assert [workspace.edits(run=run)["placed"].item() for run in ("early", "main")] == [True, False]


def test_unhiding_keeps_the_name(analysed, contested):
    workspace = analysed(contested)
    workspace.label(id := workspace.lineages()["lineage"][0], "Kept", hide=True)
    assert workspace.label(id, unhide=True)["kind"].to_list() == ["label"]
    assert workspace.lineages().filter(lineage=id)["label"].item() == "Kept"
    with pytest.raises(TopictideError, match="not hidden"):
        workspace.label(id, unhide=True)


def test_erasing_leaves_no_trace_in_the_edits(fresh, caplog):
    workspace = fresh()
    workspace.run(Path(__file__).parents[1] / "cases" / "bsky-erase.csv", jobs=1)
    lineages, secret = workspace.lineages(), pl.col("label").str.contains("zq")
    workspace.label(lineages.filter(secret)["lineage"][0], "The zqdivorce", hide=True)
    workspace.label(other := lineages.filter(~secret)["lineage"][0], "Harmless")
    workspace.analyze("others", matching="-from:VictimZQ.example", jobs=1)
    one = workspace.tweets(other)["key"][0]
    caplog.clear()
    workspace.erase(authors="victimzq.example", tweets=one, jobs=1)
    assert workspace.edits().select("text", "placed").rows() == [("Harmless", True)]
    workspace.close()
    left = b"".join(path.read_bytes() for path in workspace.folder.iterdir()) + caplog.text.encode()
    assert not any(
        trace.encode().lower() in left.lower() for trace in ("victimzq", "zqdivorce", "zqlawyer", f'"{one}"')
    )


def test_the_anchors_of_format_1_are_upgraded(analysed, contested):
    workspace, catalog = (made := analysed(contested)), made.catalog
    one, other, third = (lineage_of(workspace, contested, f"other{number}") for number in range(3))
    workspace.label(one, "Before the merge")
    workspace.label(one, merge=other, hide=True)
    workspace.refine(third, jobs=1)
    edits, run = catalog.rows(LABELS), catalog.rows(RUNS, run="main.1")[0]

    def bare(anchors):
        return [own["sample"][:120] for own in anchors]

    catalog.put(
        LABELS, [row | {"anchors": bare(row["anchors"]), "text": row["text"] or "a · b"} for row in edits]
    )
    catalog.put(RUNS, [run | {"details": run["details"] | {"anchors": bare(run["details"]["anchors"])}}])
    for _ in range(2):
        upgrade_anchors(workspace)
        assert (catalog.rows(LABELS), catalog.rows(RUNS, run="main.1")[0]) == (edits, run)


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
