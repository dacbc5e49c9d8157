"""The SIR sampler against known answers, and against emcee."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import emcee
import numpy as np
from scipy import stats
from scipy.integrate import odeint

from analytics.spread.convergence import diagnose
from analytics.spread.fit import annealed, fit_epidemic, posterior
from analytics.spread.models import Assumptions, Epidemic
from analytics.spread.sampler import Effort
from analytics.spread.sir import Epidemics, Floats
from benchmarks.harness import data, publish, span, table, timed
from topictide.readers.series import read_series
from topictide.studies.spread.counts import Counts
from topictide.studies.spread.fitting import fit_counts
from topictide.studies.spread.settings import SpreadSettings

EPIDEMICS = 200
DECOYS = 20
STEPS = 80
WALKERS, PEER_STEPS = (24, 96, 384), 1_500
NAMES = {"beta": "β", "gamma": "γ", "r0": "R₀"}
SCHOOL = {"prevalence": True, "population": 763.0, "initial": 1.0, "background": False}


class CaseStudy(Epidemic):
    """The priors of the Stan case study: β ~ N⁺(2, 1), γ ~ N⁺(0.4, 0.5), 1/φ ~ Exp(5)."""

    def epidemics(self, points: Floats) -> Epidemics:
        beta, gamma = (
            mean + spread * stats.norm.isf(stats.norm.sf(point) * stats.norm.cdf(mean / spread))
            for point, mean, spread in zip(points.T, (2, 0.4), (1, 0.5), strict=False)
        )
        return Epidemics(beta, gamma, np.full(len(points), 762.0), np.ones(len(points)))

    def scatter(self, points: Floats) -> Floats:
        return np.sqrt(-stats.norm.logsf(points[:, -1]) / 5)


@dataclass(frozen=True)
class Simulated:
    beta: float
    gamma: float
    r0: float
    population: float
    counts: Floats


def solved(
    beta: float, gamma: float, susceptible: float, infected: float, steps: int, prevalence: bool
) -> Floats:
    contact = beta / (susceptible + infected)

    def change(state: Floats, _: float) -> tuple[float, float]:
        caught = contact * state[0] * state[1]
        return -caught, caught - gamma * state[1]

    path = odeint(change, (susceptible, infected), np.arange(steps + 1), rtol=1e-6)
    return path[1:, 1] if prevalence else -np.diff(path[:, 0])


def noisy(means: Floats, rng: np.random.Generator) -> Floats:
    shape = 10 ** rng.uniform(0.7, 2)
    return rng.negative_binomial(shape, shape / (shape + means.clip(1e-9))).astype(float)


def simulated(rng: np.random.Generator) -> Simulated:
    r0, growth = np.exp(rng.uniform(np.log(1.2), np.log(8))), rng.uniform(0.15, 0.5)
    population, infected, gamma = 10 ** rng.uniform(3, 5), rng.uniform(1, 10), growth / (r0 - 1)
    curve = solved(gamma * r0, gamma, population - infected, infected, STEPS, False)
    return Simulated(
        gamma * r0, gamma, r0, population, noisy(curve + rng.uniform(0, 0.05) * curve.max(), rng)
    )


def fitted(counts: Floats, **settings: object) -> dict:
    series = Counts(subject="", label="", kind="series", values=counts, origin=1, step=1, dated=False)
    return dict(fit_counts(series, SpreadSettings(**settings)).row)


def boarding_school(in_bed: Floats) -> Iterator[dict]:
    def row(name: str, *intervals: Floats) -> dict:
        texts = ("{:.2f} ({:.2f}–{:.2f})".format(*interval) for interval in intervals)
        return {"Fit": name, **dict(zip(NAMES.values(), texts, strict=True))}

    def command(name: str, errors: str) -> dict:
        fit = fitted(in_bed, errors=errors, **SCHOOL)
        return row(name, *([fit[name + end] for end in ("", "_low", "_high")] for name in NAMES))

    rng, model = np.random.default_rng(0), CaseStudy(in_bed, Assumptions(**SCHOOL))
    beta, gamma, *_ = model.epidemics(posterior(model, annealed(model, rng), Effort(), 12_000, rng).runs)
    yield {
        "Fit": "Reference",
        "β": "1.74 (1.64–1.85)",
        "γ": "0.54 (0.45–0.64)",
        "R₀": "3.22 (2.74–3.83)",
    }
    draws = (np.quantile(values, (0.5, 0.025, 0.975)) for values in (beta, gamma, beta / gamma))
    yield row("Its priors", *draws)
    yield command("Default priors", "counts")
    yield {"Fit": "Least squares", "β": "1.67", "γ": "0.44", "R₀": "3.76"}
    yield command("`--errors gaussian`", "gaussian")


def coverage(*, population: bool) -> tuple[str, float]:
    """Return how often the intervals of β, γ and R₀ hold the truth, and the median ratio of R₀'s limits."""
    rng, covered, widths = np.random.default_rng(1), Counter[str](), []
    for _ in range(EPIDEMICS):
        truth = simulated(rng)
        fit = fitted(truth.counts, population=truth.population if population else None)
        covered.update(key for key in NAMES if fit[f"{key}_low"] <= getattr(truth, key) <= fit[f"{key}_high"])
        widths.append(fit["r0_high"] / fit["r0_low"])
    return span((covered[key] / EPIDEMICS for key in NAMES), ".0%"), float(np.median(widths))


def decoys() -> Iterator[bool]:
    """Yield whether each series that is no single epidemic gets the verdict that names its shape."""
    rng, time = np.random.default_rng(2), np.arange(STEPS)

    def two_peaks(gap: float) -> Floats:
        width = rng.uniform(3, 6)
        return sum(
            size * np.exp(-(((time - at) / width) ** 2) / 2)
            for size, at in ((1, 22), (rng.uniform(0.5, 1), 22 + gap * width))
        )

    shapes = (
        ("no burst", lambda: np.full(STEPS, 0.3)),
        ("several peaks", lambda: two_peaks(6)),
        ("several peaks", lambda: two_peaks(4)),
        ("outside shock", lambda: (time >= 20) * np.exp(-(time - 20) / rng.uniform(3, 12))),
        ("peak not yet seen", lambda: np.exp((time - STEPS) / rng.uniform(5, 15))),
    )
    for verdict, shape in shapes:
        for _ in range(DECOYS):
            yield fitted(noisy(10 ** rng.uniform(1.7, 3) * (shape() + 0.02), rng))["verdict"] == verdict


def speed(counts: Floats, assumptions: Assumptions) -> float:
    """Return our effective draws per CPU second, as a multiple of emcee's best on the same compiled likelihood."""
    rng = np.random.default_rng(3)
    fit_epidemic(counts, assumptions, rng)
    ours = timed(lambda: fit_epidemic(counts, assumptions, rng))
    model = ours.value.model

    def log_posterior(points: Floats) -> Floats:
        return np.nan_to_num(model.log_likelihood(points) - np.square(points).sum(axis=1) / 2, nan=-np.inf)

    def rate(walkers: int) -> float:
        moves = [(emcee.moves.DEMove(), 0.8), (emcee.moves.StretchMove(), 0.2)]
        sampler = emcee.EnsembleSampler(walkers, model.dimensions, log_posterior, moves=moves, vectorize=True)
        sampler.random_state = np.random.RandomState(0).get_state()
        start = rng.choice(np.unique(ours.value.runs, axis=0), walkers, replace=False)
        peer = timed(lambda: sampler.run_mcmc(start, PEER_STEPS))
        return diagnose(sampler.get_chain())[1] / peer.cpu

    return ours.value.chains.effective_size / ours.cpu / max(map(rate, WALKERS))


def main() -> None:
    in_bed = read_series(data("series/boarding-school-flu.csv"))["in_bed"].to_numpy(writable=True)
    burst = simulated(np.random.default_rng(4)).counts
    ratios = speed(in_bed, Assumptions(**SCHOOL)), speed(burst, Assumptions(prevalence=False))
    (free, wide), (told, narrow) = coverage(population=False), coverage(population=True)
    named = list(decoys())
    publish(
        "spread",
        "Fitting epidemics",
        "Medians and 95% intervals for the boarding-school influenza of 1978. The reference is the Stan case study.",
        table(list(boarding_school(in_bed))),
        f"- **Coverage.** In {EPIDEMICS} simulated epidemics, the 95% intervals of β, γ and R₀ hold the truth in "
        f"{free}, and in {told} with `--population`. R₀'s limits lie a factor of {wide:.1f} and of {narrow:.1f} apart "
        "(medians). The truths are not drawn from the priors.\n"
        f"- **Verdicts.** Of {len(named)} generated series that are flat, rising, a shock or two peaks, {sum(named)} "
        "are called so.\n"
        f"- **Speed.** On the school and on a simulated burst, we draw {span(ratios, '.1f')} times as many effective "
        "samples per CPU second as emcee. It gets our compiled likelihood, the best of "
        f"{span(WALKERS, 'd')} walkers, and a start in the posterior; our time includes warm-up.",
    )


if __name__ == "__main__":
    main()
