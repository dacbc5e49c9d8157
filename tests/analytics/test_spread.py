import numpy as np
import pytest
from scipy import stats
from scipy.integrate import odeint
from scipy.special import gammaln

from analytics.spread import forecast
from analytics.spread.bursts import main_burst, second_peak
from analytics.spread.convergence import diagnose
from analytics.spread.noise import log_likelihoods, replicate
from analytics.spread.sampler import Effort, anneal, sample
from analytics.spread.scan import scan
from analytics.spread.sir import Epidemics, stochastic_curves
from analytics.spread.smoothing import pooled


def epidemics(*parameters, runs=1):
    return Epidemics(*(np.full(runs, float(value)) for value in parameters))


@pytest.mark.parametrize(
    "parameters", [(1.7, 0.5, 762, 1), (5.2, 5, 1e6, 3), (3, 0.05, 1e4, 1e-4), (0.3, 0.6, 500, 200)]
)
def test_the_solver_agrees_with_odeint(parameters):
    beta, gamma, s0, i0 = parameters

    def change(state, _):
        caught = beta * state[0] * state[1] / (s0 + i0)
        return -caught, caught - gamma * state[1]

    s, i = odeint(change, (s0, i0), np.arange(61), rtol=1e-11, atol=1e-13).T
    for prevalence, truth in ((True, i[1:]), (False, -np.diff(s))):
        curve = epidemics(*parameters).curves(60, prevalence)[0]
        np.testing.assert_allclose(curve, truth, atol=0.003 * truth.max())


def test_likelihoods_agree_with_scipy_and_skip_missing_counts():
    rng = np.random.default_rng(0)
    counts, means = np.array([0, 1, 7, np.nan, 300, 40_000]), 10 ** rng.uniform(-1, 5, (20, 6))
    scatter, seen = 10 ** rng.uniform(-2, 0.5, 20), ~np.isnan(counts)
    shape = scatter[:, None] ** -2
    expected = stats.nbinom.logpmf(counts, shape, shape / (shape + means)) + gammaln(counts + 1)
    np.testing.assert_allclose(
        log_likelihoods(counts, means, scatter, False), expected[:, seen].sum(1), rtol=1e-7
    )
    expected = stats.norm.logpdf(counts, means, scatter[:, None]) + np.log(2 * np.pi) / 2
    np.testing.assert_allclose(log_likelihoods(counts, means, scatter, True), expected[:, seen].sum(1))


def test_replicates_have_the_stated_variance():
    draws = replicate(np.full((1, 40_000), 50.0), np.array([0.3]), False, np.random.default_rng(0))
    assert (draws.mean(), draws.var()) == pytest.approx((50, 50 + 15**2), rel=0.04)


def test_stochastic_runs_die_out_and_end_as_theory_says():
    curves, took_off = stochastic_curves(
        epidemics(1.5, 0.5, 4_999, 1, runs=1_500), 50, False, np.random.default_rng(0)
    )
    assert 1 - took_off.mean() == pytest.approx(1 / 3, abs=0.06)
    assert curves[took_off].sum(axis=1).mean() / 5_000 == pytest.approx(0.9405, abs=0.01)


def test_a_large_stochastic_epidemic_follows_the_equations():
    large = epidemics(0.9, 0.3, 1e8, 1e4, runs=5)
    curves, _ = stochastic_curves(large, 40, True, np.random.default_rng(0))
    np.testing.assert_allclose(curves, large.curves(40, True), atol=0.02 * curves.max())


def test_the_sampler_weighs_two_separate_modes():
    def log_likelihood(points):
        modes = [
            np.log(share) - np.square((points - at) / 0.05).sum(1) / 2 for share, at in ((1, -1), (3, 1))
        ]
        return np.logaddexp(*modes)

    rng = np.random.default_rng(0)
    chains = sample(log_likelihood, anneal(log_likelihood, 3, rng), Effort(), rng)
    first = chains.points[..., 0]
    assert chains.converged
    assert (first > 0).mean() == pytest.approx(0.75, abs=0.03)
    assert first[first > 0].std() == pytest.approx(0.05, rel=0.05)


def test_the_sampler_returns_the_prior_when_there_is_no_evidence():
    rng = np.random.default_rng(0)

    def flat(points):
        return np.zeros(len(points))

    points = sample(flat, anneal(flat, 4, rng), Effort(steps=403), rng).points
    assert (points.mean(), points.std()) == pytest.approx((0, 1), abs=0.03)


def test_diagnostics_see_correlation_and_a_stray_chain():
    draws = np.random.default_rng(0).standard_normal((4_000, 8, 1))
    for step in range(1, len(draws)):
        draws[step] += 0.8 * draws[step - 1]
    r_hat, size = diagnose(draws)
    assert r_hat < 1.01
    assert size == pytest.approx(32_000 * 0.2 / 1.8, rel=0.2)
    draws[:, 0] += 5
    assert diagnose(draws)[0] > 1.1


def test_the_main_burst_stops_at_the_valley_before_another():
    time = np.arange(600)
    bells = sum(size * np.exp(-(((time - at) / 10) ** 2) / 2) for size, at in ((200, 250), (120, 330)))
    counts = np.random.default_rng(0).poisson(5 + bells).astype(float)
    burst = main_burst(counts)
    assert 150 < burst.start < 220 and 275 < burst.stop < 305
    assert second_peak(counts, burst) == pytest.approx(330, abs=5)


def test_pooling_bridges_a_small_gap_but_not_a_large_one():
    counts = np.array([1, 1, np.nan, 1, 2, np.nan, np.nan, 2, 3, 3, 3, 3, 4])
    np.testing.assert_array_equal(pooled(counts, 4), [4, np.nan, 12, np.nan])


def test_a_scan_finds_each_burst_and_ignores_rhythms():
    rng, hour = np.random.default_rng(0), np.arange(240) % 24
    totals = 5_000 + 4_000 * np.sin(hour / 24 * 2 * np.pi)
    means = np.array([totals / 100, np.where(hour == 7, 200, 2), np.full(240, 2.0)])
    means[2, 100:105], means[2, 200:202] = (40, 120, 70, 40, 25), (60, 30)
    bursts = scan(rng.poisson(means).astype(float), totals, [hour], 3)
    assert np.transpose(bursts[:4]).tolist() == [[2, 100, 101, 104], [2, 200, 200, 201]]


def test_each_baseline_is_exact_on_its_own_kind_of_series():
    counts = np.expm1(np.r_[np.zeros(10), 9 - 0.3 * np.arange(15)])
    assert forecast.score(forecast.exponential_decay(counts[:18], 7), counts[18:]).error < 1e-6
    assert forecast.score(forecast.last_value(counts[:18], 7), counts[18:]).error > 1
    assert forecast.score(forecast.last_value(np.full(5, 8.0), 3), np.full(3, 8.0)).coverage == 1
