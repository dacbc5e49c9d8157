import json
from datetime import timedelta

import polars as pl
import pytest

from benchmarks.streams import ENTITY, START, Stream
from graphstore.schema.change import BREAKPOINT
from topictide import TopictideError
from topictide.studies.change.breakpoints import store_breakpoints, stored_breakpoints

CHANGED = Stream(slots=16, tweets=60, volume="random", changed=0.8, at=9)


def test_a_planted_change_is_found_stored_and_forgotten(ingested):
    workspace = ingested(CHANGED.generate(0))
    assert store_breakpoints(workspace)["time"].to_list() == [START + timedelta(hours=9)]
    assert workspace.breakpoints(ENTITY).select("index", "kind").rows() == [(9, "context")]
    assert workspace.breakpoints(since=START + timedelta(hours=3))["index"].to_list() == [9]
    assert sorted(workspace.store.read(BREAKPOINT)["subject"]) == ["", ENTITY]
    workspace.ingest(pl.DataFrame({"time": [START], "text": ["one more"]}), jobs=1)
    assert stored_breakpoints(workspace).is_empty()
    assert workspace.store.read(BREAKPOINT).is_empty()


def test_a_retweet_storm_is_no_break(ingested):
    tweets = Stream(slots=12).generate(0)
    storm = pl.concat([tweets.filter(pl.col("text").str.contains(ENTITY))[-100]] * 900)
    workspace = ingested(pl.concat([tweets, storm]).with_columns(id=pl.int_range(pl.len())))
    assert workspace.breakpoints().is_empty()
    assert workspace.breakpoints(ENTITY).is_empty()


def test_the_demo_breaks_at_the_earthquake(demo_en, tmp_path):
    breaks = demo_en.breakpoints(store=False)
    breaks.figure(tmp_path / "breaks.svg")
    first = breaks.row(0, named=True)
    assert "earthquake" in first["rose"][:3]
    assert "goal" in first["fell"]
    assert first["event"] == "Earthquake"
    assert all("shak" in text for text in first["tweets"])
    assert set(first["tweet_ids"]) <= set(demo_en.table("tweets")["id"])
    assert "earthquake" in first["topics"][0]
    assert "earthquake" in (tmp_path / "breaks.svg").read_text(encoding="utf-8")
    assert first["time"] in stored_breakpoints(demo_en)["time"]


def test_a_break_is_described_by_its_own_slot(demo_en):
    tweets = demo_en.table("tweets")
    for one in demo_en.breakpoints(store=False).iter_rows(named=True):
        own = tweets.filter(slot=one["time"])
        assert one["rose"] and set(one["rose"]) <= set(own["words"].explode())
        assert one["tweet_ids"]
        assert set(zip(one["tweet_ids"], one["tweet_times"], strict=True)) <= set(own["id", "time"].rows())


def test_a_lineage_breaks_where_it_is_born(demo_en):
    lineage = demo_en.lineages().filter(pl.col("words").list.contains("toxic")).row(0, named=True)
    first = demo_en.breakpoints(lineage["lineage"]).row(0, named=True)
    assert timedelta(0) <= first["time"] - lineage["start"] <= timedelta(minutes=30)
    assert first["kind"] == "frequency"


def test_akcora_finds_a_change_of_mood(ingested):
    tweets = Stream(slots=10, changed=1, at=6).generate(0)
    mood = (
        pl.when(pl.col("time") >= START + timedelta(hours=6))
        .then(pl.lit(" scared"))
        .otherwise(pl.lit(" happy"))
    )
    workspace = ingested(tweets.with_columns(pl.col("text") + mood))
    assert workspace.breakpoints(ENTITY, method="akcora")["index"].to_list() == [6]


def test_too_little_is_no_break(ingested):
    workspace = ingested([["rain today"], ["the"]])
    assert workspace.breakpoints().is_empty()
    assert workspace.breakpoints("rain").is_empty()
    with pytest.raises(TopictideError, match="three slots"):
        workspace.breakpoints(method="akcora")
    with pytest.raises(TopictideError, match="No tweet matches"):
        workspace.breakpoints('"today rain"')


def test_a_series_needs_no_workspace(cli, tmp_path):
    rows = "".join(f"{1900 + at},{'' if at == 4 else at % 3 + 20 * (at >= 25)}\n" for at in range(60))
    (tmp_path / "s.csv").write_text(f"year,flow\n{rows}")
    done = cli("breakpoints", "--series", "s.csv", "--format", "json", "--figure", "s.svg", cwd=tmp_path)
    assert [(own["index"], own["time"]) for own in json.loads(done.stdout)] == [(25, 1925)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["s.csv", "s.svg"]


def test_the_goals_of_a_match(ingested, data):
    workspace = ingested(data / "events" / "football-leiars.csv.gz", slot="1m", lang=None)
    goals = workspace.breakpoints().filter(
        pl.col("rose").list.head(3).list.set_intersection(["1-0", "1-1"]).list.len() > 0
    )
    assert goals["time"].dt.strftime("%H:%M").to_list() == ["14:12", "14:18"]
