import polars as pl
import pytest

from tests.samples import posts
from topictide import TopictideError
from topictide.demo import story
from topictide.queries import topics as topic_queries


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_a_words_life_cycle_runs_from_the_fire_to_the_correction(request, lang):
    workspace, told = request.getfixturevalue(f"demo_{lang}"), story(lang, 0)
    cycle = workspace.lifecycle(told.company.upper())
    truth = told.tweets.select("story", tweet="id").join(workspace.table("assignments"), on="tweet")
    stories = truth.join(cycle, on="topic").group_by("topic").agg(pl.col("story").mode().first())["story"]
    assert {"fire", "rumour", "correction"} <= set(stories)
    assert cycle["slot"].is_sorted()


def test_a_lineage_shows_its_topics_words_and_tweets(demo_en):
    lineage = demo_en.lineages(limit=1).row(0, named=True)
    shown = demo_en.show(lineage["lineage"], limit=5)
    assert shown["topics"]["tweets"].sum() == lineage["tweets"] == demo_en.tweets(lineage["lineage"]).height
    assert [shown[name].height for name in ("words", "authors", "tweets")] == [5, 5, 5]
    assert shown["authors"]["author_name"].null_count() == 0
    assert demo_en.tweets(lineage["lineage"], limit=3, offset=2).equals(shown["tweets"][2:])


def test_a_topic_shows_both_ends_of_its_transitions(demo_en):
    source, target = demo_en.transitions().row(0)[:2]
    assert ("to", target) in demo_en.show(source)["transitions"].select("direction", "topic").rows()
    assert ("from", source) in demo_en.show(target)["transitions"].select("direction", "topic").rows()


def test_kept_columns_break_a_topic_down(fresh):
    workspace = fresh()
    rows = [(minute, f"a{minute}", "harbour fire") for minute in range(3)]
    workspace.ingest(
        posts(*rows, **{"Party.name": ["red", "red", "blue"], "topic": ["1", "2", "3"]}),
        keep=["Party.name", "topic"],
    )
    workspace.analyze()
    topic = workspace.topics()["topic"].item()
    assert workspace.breakdown(topic, "party.name").drop("slot").rows() == [("blue", 1), ("red", 2)]
    assert workspace.tweets(topic)["kept_topic"].sort().to_list() == [1, 2, 3]
    with pytest.raises(TopictideError, match=r"Party\.name"):
        workspace.breakdown(topic, "region")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (lambda workspace: workspace.show("7"), "Ids look like"),
        (lambda workspace: workspace.show("main/19990101T0000/1"), "no topic"),
        (lambda workspace: workspace.show("main/19999999T0000/L1"), "not a slot"),
        (lambda workspace: workspace.topics(run="other"), "The runs are: main"),
        (lambda workspace: workspace.topics(slot="1999-01-01"), "No slot"),
        (lambda workspace: workspace.lifecycle("zzyzx"), "No tweet matches"),
        (lambda workspace: workspace.lifecycle(""), "is empty"),
    ],
)
def test_what_is_not_there_gets_a_message(demo_en, query, message):
    with pytest.raises(TopictideError, match=message):
        query(demo_en)


def test_a_reader_never_mixes_two_versions_of_a_run(demo_en, workspace_copy, monkeypatch):
    reader = workspace_copy(demo_en)
    writer, read = type(reader)(reader.folder), reader.store.read

    def replace_the_run_after_one_read(table, **arguments):
        rows = read(table, **arguments)
        if table is topic_queries.TOPIC:
            monkeypatch.undo()
            writer.analyze(since="2021-10-12T20:00")
        return rows

    monkeypatch.setattr(reader.store, "read", replace_the_run_after_one_read)
    assert reader.topics().equals(writer.topics())


def test_the_methods_paragraph_tells_what_was_run(demo_en, workspace_copy):
    workspace = workspace_copy(demo_en)
    workspace.analyze("late", since="2021-10-12T21:00", seed=5)
    methods = workspace.methods(run="late")
    assert "seed 5" in methods["paragraph"] and "since = 2021-10-12T21:00" in methods["paragraph"]
    assert any("Hashimoto" in work for work in methods["references"])
    assert methods["inputs"][0]["records"] == 6000 and "numba" in methods["versions"]
