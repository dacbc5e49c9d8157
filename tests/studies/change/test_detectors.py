from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.sparse import csr_array

from analytics.change import series
from analytics.change.akcora import akcora_breaks
from analytics.change.content import content_breaks
from analytics.change.frequency import frequency_breaks
from analytics.change.rhythm import Clock
from analytics.change.series import series_breaks
from benchmarks import tcpd
from topictide import Workspace

ZIPF = 1 / np.arange(2, 202) / (1 / np.arange(2, 202)).sum()
HOURS = Clock(np.arange(60), 12)


def places(breaks):
    return [one.place for one in breaks]


def in_counts(rng, sizes, mixes, clock=None):
    topics = np.array([rng.permutation(ZIPF) for _ in mixes.T])
    counts = rng.multinomial(sizes, mixes @ topics / mixes.sum(axis=1, keepdims=True)).astype(float)
    return places(content_breaks(counts, counts, np.column_stack([sizes, sizes]), clock))


def daily():
    return 1.0 + 4 * ((HOURS.ticks[:, None] + [0, 6, 6]) % 12 < 6)


def test_volume_alone_is_no_break():
    rng = np.random.default_rng(0)
    volumes = [np.repeat([300, 3000], 15), *(300 * 10 ** rng.random((3, 30))).astype(int)]
    assert np.mean([bool(in_counts(rng, sizes, np.ones((30, 3)))) for sizes in volumes * 15]) <= 0.05


def test_a_rhythm_is_no_break_and_hides_none():
    rng, sizes = np.random.default_rng(0), np.full(60, 3000)
    assert in_counts(rng, sizes, daily())
    assert sum(bool(in_counts(rng, sizes, daily(), HOURS)) for _ in range(20)) <= 1
    assert in_counts(rng, sizes, np.column_stack([daily(), 3.0 * (HOURS.ticks >= 29)]), HOURS) == [29]


def test_changes_are_placed_and_one_slot_can_be_an_event():
    rng, slots = np.random.default_rng(0), np.arange(40)
    mixes = np.column_stack([np.ones(40), 0.5 * (slots >= 11), slots == 30])
    assert in_counts(rng, (500 * 10 ** rng.random(40)).astype(int), mixes) == [11, 30, 31]


def test_frequency():
    rng = np.random.default_rng(0)

    def found(rates, clock=None):
        totals = np.repeat(1000 * 10 ** rng.random((60, 1)), 2, axis=1)
        counts = rng.poisson(rates * totals[:, 0])
        return places(frequency_breaks(np.column_stack([counts, counts]).astype(float), totals, clock))

    for rates in (lambda: 1e-4, lambda: 0.05, lambda: 0.05 * rng.gamma(5, 0.2, 60)):
        assert np.mean([bool(found(rates())) for _ in range(40)]) <= 0.05
    assert found(0.05 * daily()[:, 0], HOURS) == []
    assert found(np.repeat([0.001, 0.05, 0.01], 20)) == [20, 40]


def test_akcora_needs_more_than_a_dip():
    rng = np.random.default_rng(0)

    def found(at):
        topics = [rng.permutation(200) for _ in range(2)]
        words = [csr_array(rng.random((30, 200)) < 4 * ZIPF[topics[slot >= at]]) * 1.0 for slot in range(20)]
        return places(akcora_breaks(rng.random((20, 2)) / 10 + np.eye(2)[1 * (np.arange(20) >= at)], words))

    assert sum(bool(found(99)) for _ in range(10)) <= 1
    assert found(8) == [8]


def test_partitions_match_trying_every_one():
    values, times = np.random.default_rng(0).normal(size=(13, 2)).cumsum(axis=0) / 5, np.arange(13) / 13

    def cost(edges, penalty):
        errors = [
            [np.polyfit(times[a:b], values[a:b], degree, full=True)[1].sum() for degree in (0, 1)]
            for a, b in pairwise(edges)
        ]
        return sum(min(level, line + series.SLOPE * penalty) + penalty for level, line in errors)

    every = [[0, *cuts, 13] for count in range(4) for cuts in combinations(range(1, 13), count)]
    every = [edges for edges in every if min(np.diff(edges)) >= series.SHORTEST]
    for edges, penalty in series._Lines(values, times).partitions()[::4]:
        assert cost(edges, penalty) == pytest.approx(min(cost(own, penalty) for own in every))


def test_series_without_a_break():
    rng, steps = np.random.default_rng(0), np.arange(120)
    shapes = [0 * steps, steps / 20, 30 * (steps == 50)]
    alarms = [bool(series_breaks((shape + rng.normal(size=120))[:, None]).breaks) for shape in shapes * 14]
    assert np.mean(alarms) <= 0.05
    for values in (np.ones(50), steps * 0.1, np.array([1.0]), np.array([1.0, 9.0, 1.0])):
        assert series_breaks(values[:, None]).breaks == []
    assert series_breaks(daily()[:, :1] + rng.normal(0, 0.1, (60, 1)), HOURS).breaks == []


def test_series_with_gaps_many_points_and_a_flat_column():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=3000) + 6 * (np.arange(3000) >= 1234), np.ones(3000)])
    values[[5, 700, 701]] = values[9, 0] = np.nan
    assert places(series_breaks(values).breaks) == [1234]


def test_the_score_and_the_annotated_series(data):
    assert tcpd.f1([[], [10], [50]], [10]) == pytest.approx(0.90909, abs=1e-5)
    scores = [
        (tcpd.f1(marks, Workspace().breakpoints(series=own)["index"]), tcpd.f1(marks, []))
        for _, own, marks in tcpd.annotated(data)
    ]
    found, none = np.mean(scores, axis=0)
    assert found >= none + 0.10
