import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from analytics.spread.sir import Epidemics
from topictide import TopictideError, Workspace

TIME = np.arange(70)


def sir(beta=0.6, gamma=0.25, people=20_000, prevalence=False):
    return Epidemics(*np.array([[beta], [gamma], [people - 3], [3.0]])).curves(len(TIME), prevalence)[0]


def noisy(means, shape=40, seed=0):
    return np.random.default_rng(seed).negative_binomial(shape, shape / (shape + means))


def bell(at, width=4):
    return np.exp(-(((TIME - at) / width) ** 2) / 2)


def spread(counts, times=None, **options):
    times = np.arange(len(counts)) if times is None else times
    return Workspace("nowhere").spread(series=pl.DataFrame({"time": times, "cases": counts}), **options)


def record(counts, times=None, **options):
    return spread(counts, times, **options).fits[0].record()


def covers(estimate, truth):
    return estimate["low"] <= truth <= estimate["high"]


def test_the_command_needs_no_workspace_and_prints_the_fixed_fields(cli, tmp_path):
    days = [date(2020, 1, 1) + timedelta(int(day)) for day in TIME]
    counts = pl.Series(noisy(sir() + 10)).scatter([12, 40], None)
    pl.DataFrame({"date": days, "cases": counts}).write_csv(tmp_path / "flu.csv")
    done = cli("spread", "--series", "flu.csv", "--format", "json", "--figure", "flu.svg", cwd=tmp_path)
    fit = json.loads(done.stdout)
    assert (fit["verdict"], fit["unit"], fit["reading"]) == ("ok", "day", "incidence")
    assert all(
        0 < fit[name]["low"] < fit[name]["median"] < fit[name]["high"] for name in ("beta", "gamma", "r0")
    )
    assert fit["growth"]["median"] == pytest.approx(0.35, rel=0.1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["flu.csv", "flu.svg"]
    assert "flu: ok" in (tmp_path / "flu.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("errors", "expected", "tolerance"),
    [("counts", (1.74, 0.54, 3.22), 0.02), ("gaussian", (1.669, 0.443, 3.764), 0.005)],
)
def test_the_boarding_school(data, errors, expected, tolerance):
    known = {"prevalence": True, "population": 763, "initial": 1, "background": False}
    fit = (
        Workspace().spread(series=data / "series" / "boarding-school-flu.csv", errors=errors, **known).fits[0]
    )
    assert [fit.row[name] for name in ("beta", "gamma", "r0")] == pytest.approx(expected, rel=tolerance)
    assert fit.row["verdict"] == "ok"


@pytest.mark.parametrize(
    ("verdict", "means"),
    [
        ("too few posts", 3 * bell(30) + 1e-9),
        ("too few posts", np.full(70, 1e-9)),
        ("too few posts", np.array([30, 500, 40.0])),
        ("no burst", np.full(70, 80.0)),
        ("several peaks", 5 + 300 * bell(20) + 200 * bell(50)),
        ("several peaks", 5 + 300 * bell(25) + 300 * bell(42)),
        ("outside shock", 3.0 + 900 * (TIME == 30)),
        ("peak not yet seen", sir()[:18] + 2),
        ("outside shock", 4 + 900 * (TIME >= 20) * np.exp((20 - TIME) / 6)),
    ],
)
def test_a_bad_verdict_still_comes_with_numbers(verdict, means):
    fit = record(noisy(means))
    assert fit["verdict"] == verdict
    assert 1 < fit["r0"]["low"] < fit["r0"]["median"] < fit["r0"]["high"]
    json.dumps(fit, allow_nan=False)


def test_a_range_picks_one_of_two_peaks():
    fit = record(noisy(5 + 300 * bell(20) + 200 * bell(50)), since=36)
    assert (fit["verdict"], fit["start"]) == ("ok", 36)
    assert fit["peak"]["median"] == pytest.approx(50, abs=1)


def test_intervals_cover_the_truth_and_a_known_population_narrows_them():
    """Any one interval may miss, so this counts them over several draws of the noise."""
    draws = [noisy(sir() + 10, seed=seed) for seed in range(6)]
    free, known = ([record(counts, **own) for counts in draws] for own in ({}, {"population": 20_000}))
    for name, truth in {"beta": 0.6, "gamma": 0.25, "r0": 2.4}.items():
        assert sum(covers(fit[name], truth) for fit in free + known) >= 9
    widths = [np.median([fit["r0"]["high"] / fit["r0"]["low"] for fit in fits]) for fits in (known, free)]
    assert widths[0] < widths[1]


def test_prevalence_is_recognised_where_the_shape_shows_it():
    fit = record(noisy(sir(1.0, 0.1, prevalence=True) + 5))
    assert fit["reading"] == "prevalence" and covers(fit["r0"], 10)


def test_rates_follow_the_unit_of_time():
    counts = noisy(sir() + 10)
    weeks = [date(2020, 1, 6) + timedelta(weeks=int(week)) for week in TIME]
    plain, halved = record(counts), record(counts, TIME / 2)
    assert halved["beta"]["median"] == pytest.approx(2 * plain["beta"]["median"])
    assert record(counts, weeks)["unit"] == "week"
    assert record(counts, weeks, unit="day")["beta"]["median"] == pytest.approx(plain["beta"]["median"] / 7)


def test_shares_are_not_taken_for_small_counts():
    fit = record(noisy(sir() + 10) / 20_000)
    assert fit["verdict"] == "ok" and covers(fit["growth"], 0.35)
    assert fit["final_size"]["median"] == pytest.approx(0.91, abs=0.08)


def test_a_forecast_beats_the_baselines_on_an_epidemic_and_never_sees_the_rest():
    counts = noisy(sir() + 10)
    fit = record(counts, train_until=29, until=70)
    assert fit["forecast_error"] < min(fit["last_value_error"], fit["decay_error"])
    assert fit["forecast_coverage"] > 0.85
    assert covers(fit["final_size"], counts.sum()) and fit["observed_final_size"] == counts.sum()
    other = record(np.where(TIME < 29, counts, 9_000), train_until=29, until=70)
    assert [other[name] for name in ("r0", "peak", "final_size")] == [
        fit[name] for name in ("r0", "peak", "final_size")
    ]


def test_a_forecast_goes_past_the_end_of_the_data():
    (fit,) = spread(noisy(sir() + 10)[:20], train_until=20).fits
    assert covers(fit.record()["peak"], sir().argmax())
    assert fit.curves["time"][-1] > 35 and fit.scores().is_empty()


def test_a_stochastic_band_is_wider_than_the_deterministic_one():
    (fit,) = spread(noisy(sir(people=800) + 1), population=800, stochastic=True).fits
    widths = [
        (fit.curves[f"{name}_high"] - fit.curves[f"{name}_low"]).sum() for name in ("stochastic", "predicted")
    ]
    assert widths[0] > widths[1]
    assert 0 < fit.row["died_out"] < 0.5


@pytest.mark.parametrize(
    ("counts", "times", "options", "message"),
    [
        ([5], None, {}, "fewer than two"),
        ([5, 6, 7], [1, 1, 2], {}, "several values for the time"),
        ([5, 60, 7], None, {"population": 50}, "more than the population"),
        ([5, -6, 7], None, {"errors": "counts"}, "negative"),
        ([5, 6, 7], None, {"since": 9}, "leave nothing"),
        ([5, 6, 7], None, {"train_until": "2020-01-01"}, "plain numbers"),
        ([5, 6, 7], None, {"window": 0.1}, "does not suit"),
        ([5, 6, 7], None, {"preset": "slides"}, "Choose from: paper"),
        ([5, 6, 7], None, {"initial": 9, "population": 9}, "nobody to infect"),
    ],
)
def test_bad_input_is_explained(counts, times, options, message):
    with pytest.raises(TopictideError, match=message):
        spread(counts, times, **options)
