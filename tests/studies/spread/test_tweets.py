import importlib
import json
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from analytics.spread.sir import Epidemics
from graphstore.schema.spread import FITS_LINEAGE, FITS_WORD
from topictide import TopictideError, Workspace
from topictide.studies.spread.counts import Counts
from topictide.studies.spread.fitting import fit_counts
from topictide.studies.spread.settings import SpreadSettings

PEAK = datetime(2024, 3, 6, 2, tzinfo=UTC)


def test_trending_finds_the_epidemic_and_not_spam_or_habits(planted):
    bursts = planted.trending()
    first = bursts.row(0, named=True)
    assert (first["subject"], first["kind"]) == ("comet", "hashtag")
    assert first["start"] < first["peak"] < first["end"] and abs(first["peak"] - PEAK) <= timedelta(hours=2)
    assert set(bursts["subject"]) == {"comet", "sky", "tail", "telescope", "orbit", "star"}


def test_trending_filters(planted):
    assert planted.trending(kind="hashtag")["subject"].to_list() == ["comet"]
    assert planted.trending(kind="word", limit=2)["kind"].to_list() == ["word", "word"]
    assert planted.trending(until="2024-03-05").is_empty()
    with pytest.raises(TopictideError, match="--kind cannot be"):
        planted.trending(kind="tag")


def test_trending_is_the_same_in_little_memory(planted, monkeypatch):
    whole = planted.trending()
    monkeypatch.setattr(importlib.import_module("topictide.studies.spread.trending"), "CELLS", 2_000)
    assert planted.trending().equals(whole)


def test_a_hashtag_is_fitted_stored_and_linked(planted, workspace_copy):
    with workspace_copy(planted) as workspace:
        row = workspace.spread("Comets").fits[0].row
        assert (row["verdict"], row["unit"]) == ("ok", "hour")
        assert row["growth"] == pytest.approx(0.6, rel=0.15) and row["r0_low"] < 2.5 < row["r0_high"]
        assert workspace.spread().fits[0].row == row
        assert workspace.stored_fits().select("subject", "r0").rows() == [("comet", row["r0"])]
        workspace.spread("comet", window="2h")
        assert workspace.store.read(FITS_WORD).rows() == [
            (id, "comet") for id in workspace.stored_fits()["id"].sort()
        ]
        assert workspace.stored_fits().height == 2
        for time, left in ((workspace.stored_fits()["end"].max() + timedelta(days=2), 2), (row["peak"], 0)):
            workspace.ingest(pl.DataFrame({"time": [time], "text": ["A late comet"]}), jobs=1)
            assert workspace.stored_fits().height == workspace.store.read(FITS_WORD).height == left


def test_a_fit_is_given_while_another_command_writes(planted, caplog):
    with Workspace(planted.folder) as other, other.writing():
        assert planted.spread("comet").fits[0].row["verdict"] == "ok"
    assert "not stored" in caplog.text and planted.stored_fits().is_empty()


def test_a_lineage_trends_and_is_fitted(demo_en, workspace_copy):
    with workspace_copy(demo_en) as workspace:
        lineage = workspace.trending(kind="lineage")["subject"][0]
        (fit,) = workspace.spread(lineage).fits
        assert fit.row["label"] == workspace.lineages().filter(lineage=lineage)["label"][0]
        assert fit.curves["count"].sum() > 50
        assert workspace.store.read(FITS_LINEAGE, run="main")["lineage"].to_list() == [lineage]
        with pytest.raises(TopictideError, match="Fit its lineage"):
            workspace.spread(workspace.topics()["topic"][0])


def test_the_paper_preset_fits_a_moving_sum_within_its_priors(planted):
    (fit,) = planted.spread("comet", preset="paper", store=False).fits
    row = fit.row
    assert (row["window"] * 60, row["unit"], row["reading"]) == (pytest.approx(200), "minute", "prevalence")
    assert row["beta_high"] <= 2 and 30 <= row["s0_low"] <= row["s0_high"] <= 5_000 and row["i0_high"] <= 10


def test_a_hashtag_stands_beside_a_series(planted, workspace_copy, cli, tmp_path):
    flu = pl.DataFrame({"day": range(12), "ill": [2, 6, 20, 70, 190, 280, 230, 150, 80, 35, 12, 5]})
    flu.write_csv(tmp_path / "flu.csv")
    both = ("spread", "comet", "--series", tmp_path / "flu.csv", "-w", workspace_copy(planted).folder)
    assert [fit["subject"] for fit in json.loads(cli(*both, "--format", "json").stdout)] == ["comet", "flu"]
    result = planted.spread("comet", series=flu, store=False)
    assert result.table["unit"].to_list() == ["hour", "unit of time"]
    assert result.comparison()["subject"].to_list() == ["comet", "ill"]
    assert len(result.figure(tmp_path / "both.svg").to_dict()["vconcat"]) == 3
    assert "β per day" in (tmp_path / "both.svg").read_text(encoding="utf-8")


def test_a_gap_in_collection_is_not_a_lull(planted, tmp_path):
    tweets = planted.table("tweets").select("time", "author", "text")
    with Workspace(tmp_path) as workspace:
        workspace.ingest(
            tweets.filter(pl.col("time").dt.truncate("1h") != PEAK), slot="1h", lang="en", jobs=1
        )
        (fit,) = workspace.spread("comet", window="1h").fits
    assert fit.curves.filter(pl.col("count").is_null())["time"].to_list() == [PEAK]
    assert fit.row["verdict"] == "ok"


@pytest.mark.parametrize(("seconds", "verdict"), [(1, "outside shock"), (60, "ok")])
def test_the_same_shape_is_a_shock_in_seconds_and_an_epidemic_in_minutes(seconds, verdict):
    curve = Epidemics(*np.array([[0.2], [0.04], [5_000], [3.0]])).curves(200, True)[0] / 30
    values = np.random.default_rng(0).poisson(np.pad(curve, (100, 0)) + 0.3).astype(float)
    counts = Counts(subject="goal", label="goal", kind="word", values=values, origin=0, step=seconds)
    fit = fit_counts(counts, SpreadSettings())
    assert fit.row["verdict"] == verdict
    assert ("R₀" in fit.supported()) == ("doubled about every 4" in fit.meaning()) == (verdict == "ok")
    assert "--" not in fit.meaning()


def test_one_fit_gives_a_chart_for_notebooks(planted):
    assert planted.spread("comet", store=False).figure().to_dict()["title"]["text"] == "comet: ok"


def test_the_figure_has_the_event_markers(planted, workspace_copy):
    with workspace_copy(planted) as workspace:
        workspace.add_event(workspace.trending(limit=1)["peak"][0], "Perihelion")
        assert "Perihelion" in workspace.spread("comet", store=False).figure().to_json()
