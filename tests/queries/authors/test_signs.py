from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from analytics.authors import timing
from analytics.authors.coposting import Shares, accompanied, coposting_pairs
from analytics.authors.evidence import lower_share

POSTS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 30), st.sets(st.integers(0, 2))), max_size=40)


def shares_of(posts):
    rows = [(who, post, what, when) for post, (who, when, contents) in enumerate(posts) for what in contents]
    return Shares(*np.array(rows, np.int64).reshape(-1, 4).T)


@given(POSTS, st.integers(0, 8), st.integers(1, 3))
def test_pairs_equal_a_comparison_of_every_post_with_every_other(posts, window, least):
    weights = Counter()
    for who, when, contents in posts:
        others = {other for other, then, theirs in posts if abs(when - then) <= window and contents & theirs}
        weights.update((who, other) for other in others)
    mutual = {(u, v): min(weight, weights[v, u]) for (u, v), weight in weights.items() if u < v}
    pairs = coposting_pairs(shares_of(posts), 5, window=window, least=least)
    assert dict(pairs.todok().items()) == {pair: weight for pair, weight in mutual.items() if weight >= least}


@given(POSTS, st.integers(0, 8))
def test_a_post_is_accompanied_only_by_another_account(posts, window):
    shares = shares_of(posts)
    rows = list(zip(*shares, strict=True))
    assert accompanied(shares, window).tolist() == [
        any(who != other and what == that and abs(when - then) <= window for other, _, that, then in rows)
        for who, _, what, when in rows
    ]


def test_a_crowd_is_one_component_with_few_pairs():
    accounts, rounds = 20_000, 5
    author, second = np.tile(np.arange(accounts), rounds), np.repeat(np.arange(rounds) * 3_600, accounts)
    shares = Shares(author, np.arange(len(author)), np.zeros_like(author), second)
    pairs = coposting_pairs(shares, accounts, window=60, least=rounds)
    assert pairs.nnz <= 10 * accounts
    assert connected_components(pairs, directed=False)[0] == 1


@pytest.mark.parametrize("period", [600, 3_600, 2_237])
def test_clockwork_finds_a_period_through_jitter_and_missing_posts(period):
    rng = np.random.default_rng(0)
    ticks = np.flatnonzero(rng.random(200) < 0.8) * period + rng.integers(0, 5)
    random = np.sort(rng.integers(0, 200 * period, len(ticks)))
    found = timing.clockwork(np.repeat([0, 1], len(ticks)), np.append(ticks, random), np.ones(2, np.int64))
    assert found.period[0] == period
    assert found.regular[0] >= found.gaps[0] - 1
    assert found.regular[1] < 0.2 * found.gaps[1]


@pytest.mark.parametrize("unit", [1, 60, 3_600, 86_400])
def test_rounded_times_are_told_from_a_schedule(unit):
    second = np.sort(np.random.default_rng(0).integers(0, 10**8, (30, 20)), axis=1) // unit * unit
    second[0] = np.arange(20) * 86_400
    units = timing.resolution(np.repeat(np.arange(30), 20), second.ravel(), 30)
    assert units.tolist() == [unit] * 30


def test_many_accounts_on_one_schedule_are_no_rounded_file():
    second = np.tile(np.arange(20) * 3_600, 30)
    assert timing.resolution(np.repeat(np.arange(30), 20), second, 30).tolist() == [1] * 30


def test_a_few_posts_prove_little():
    assert lower_share([0, 3, 300], [0, 3, 300]).round(2).tolist() == [0, 0.43, 0.99]
