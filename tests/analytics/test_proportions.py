import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from statsmodels.stats.contingency_tables import Table
from statsmodels.stats.proportion import proportion_confint

from analytics.proportions import adjusted_residuals, clustered_shares, design_effects, log_odds


@given(arrays(np.int64, array_shapes(min_dims=2, max_dims=2, min_side=2), elements=st.integers(0, 500)))
def test_residuals_equal_those_of_statsmodels(counts):
    counts[0], counts[:, 0] = counts[0] + 1, counts[:, 0] + 1
    found = adjusted_residuals(
        counts, counts.sum(1, keepdims=True), counts.sum(0, keepdims=True), counts.sum()
    )
    assert found == pytest.approx(Table(counts, shift_zeros=False).standardized_resids, abs=1e-9)


def test_log_odds_follow_the_formula_and_distrust_rare_words():
    ratio, z = log_odds(np.array([30.0, 2]), np.full(2, 1000.0), np.array([40.0, 2]), total=2000, prior=100)
    assert ratio[0] == pytest.approx(np.log(32 / 1068) - np.log(12 / 1088))
    assert z[0] == pytest.approx(ratio[0] / np.sqrt(1 / 32 + 1 / 12))
    assert ratio[1] > ratio[0] and z[1] < 1.96 < z[0]


def test_without_repeats_the_interval_is_wilsons():
    _, low, high = clustered_shares(np.zeros(2000, np.int64), (np.arange(2000) < 300) * 1.0, np.ones(2000))
    assert (low[0], high[0]) == pytest.approx(proportion_confint(300, 2000, method="wilson"), abs=1e-4)


def test_intervals_cover_when_authors_post_many_times():
    rng, cell = np.random.default_rng(0), np.arange(2000).repeat(60)
    trials = np.minimum(rng.zipf(1.8, len(cell)), 100)
    hits = rng.binomial(trials, rng.beta(0.4, 1.6, len(cell)))
    _, low, high = clustered_shares(cell, hits * 1.0, trials * 1.0)
    naive = proportion_confint(np.bincount(cell, hits), np.bincount(cell, trials), method="wilson")
    covered = [np.mean((lower <= 0.2) & (upper >= 0.2)) for lower, upper in ((low, high), naive)]
    assert 0.94 < covered[0] < 0.98 and covered[1] < 0.6


@pytest.mark.parametrize("kept", [1.0, 0.6, 0.0])
def test_residuals_hold_their_level_when_authors_keep_to_a_story_and_a_group(kept):
    rng, beyond = np.random.default_rng(0), []
    for _ in range(20):
        author = np.repeat(np.arange(300), rng.integers(1, 40, 300))
        story, group = (
            np.where(
                rng.random(len(author)) < share,
                rng.integers(kinds, size=300)[author],
                rng.integers(kinds, size=len(author)),
            )
            for share, kinds in ((0.7, 20), (kept, 5))
        )
        cells = np.bincount(story * 5 + group, minlength=100).reshape(20, 5)
        residuals = adjusted_residuals(
            cells, cells.sum(axis=1, keepdims=True), cells.sum(axis=0), len(author)
        )
        beyond.append(np.abs(residuals / np.sqrt(design_effects(author, story, group))) > 1.96)
    assert np.mean(beyond) == pytest.approx(0.05, abs=0.02)
