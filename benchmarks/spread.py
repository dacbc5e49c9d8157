"""The SIR sampler against known answers, and against emcee with scipy's odeint."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import emcee
import numpy as np
from scipy import stats
from scipy.integrate import odeint
from scipy.special import gammaln

from analytics.spread.convergence import diagnose
from analytics.spread.fit import annealed, fit_epidemic, posterior
from analytics.spread.models import Assumptions, Epidemic
from analytics.spread.sampler import Effort
from analytics.spread.sir import Epidemics, Floats
from benchmarks.harness import data, publish, table, timed
from topictide.readers.series import read_series
from topictide.studies.spread.counts import Counts
from topictide.studies.spread.fitting import fit_counts
from topictide.studies.spread.settings import SpreadSettings

EPIDEMICS = 200
DECOYS = 20
STEPS = 80
WALKERS, PEER_STEPS = 24, 1_500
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
        texts = ("{:.3f} ({:.2f}–{:.2f})".format(*interval) for interval in intervals)
        return {"Fit": name, **dict(zip(NAMES.values(), texts, strict=True))}

    def command(name: str, errors: str) -> dict:
        fit = fitted(in_bed, errors=errors, **SCHOOL)
        return row(name, *([fit[name + end] for end in ("", "_low", "_high")] for name in NAMES))

    rng, model = np.random.default_rng(0), CaseStudy(in_bed, Assumptions(**SCHOOL))
    beta, gamma, *_ = model.epidemics(posterior(model, annealed(model, rng), Effort(), 12_000, rng).runs)
    yield {
        "Fit": "Negative binomial, reference",
        "β": "1.74 (1.64–1.85)",
        "γ": "0.54 (0.45–0.64)",
        "R₀": "3.22 (2.74–3.83)",
    }
    draws = (np.quantile(values, (0.5, 0.025, 0.975)) for values in (beta, gamma, beta / gamma))
    yield row("Negative binomial, the reference's priors", *draws)
    yield command("Negative binomial, default priors", "counts")
    yield {"Fit": "Least squares, reference", "β": "1.669", "γ": "0.443", "R₀": "3.764"}
    yield command("`--errors gaussian`", "gaussian")


def coverage(name: str, *, population: bool = False) -> dict:
    rng, covered, widths, verdicts = np.random.default_rng(1), Counter[str](), [], Counter[str]()
    for _ in range(EPIDEMICS):
        truth = simulated(rng)
        fit = fitted(truth.counts, population=truth.population if population else None)
        covered.update(key for key in NAMES if fit[f"{key}_low"] <= getattr(truth, key) <= fit[f"{key}_high"])
        widths.append(fit["r0_high"] / fit["r0_low"])
        verdicts[fit["verdict"]] += 1
    shares = {title: f"{covered[key] / EPIDEMICS:.1%}" for key, title in NAMES.items()}
    return {
        "Options": name,
        **shares,
        "R₀ high ÷ low": f"{np.median(widths):.2f}",
        "Verdicts": tally(verdicts),
    }


def tally(verdicts: Counter[str]) -> str:
    return ", ".join(f"{verdict} {count}" for verdict, count in verdicts.most_common())


def decoys() -> Iterator[dict]:
    rng, time = np.random.default_rng(2), np.arange(STEPS)

    def two_peaks(gap: float) -> Floats:
        width = rng.uniform(3, 6)
        return sum(
            size * np.exp(-(((time - at) / width) ** 2) / 2)
            for size, at in ((1, 22), (rng.uniform(0.5, 1), 22 + gap * width))
        )

    shapes = {
        "Flat noise": lambda: np.full(STEPS, 0.3),
        "Two peaks, 6σ apart": lambda: two_peaks(6),
        "Two peaks, 4σ apart": lambda: two_peaks(4),
        "A jump and a decay": lambda: (time >= 20) * np.exp(-(time - 20) / rng.uniform(3, 12)),
        "Still rising": lambda: np.exp((time - STEPS) / rng.uniform(5, 15)),
    }
    for name, shape in shapes.items():
        series = (noisy(10 ** rng.uniform(1.7, 3) * (shape() + 0.02), rng) for _ in range(DECOYS))
        yield {"Series": name, "Verdicts": tally(Counter(fitted(counts)["verdict"] for counts in series))}


def speed(name: str, counts: Floats, assumptions: Assumptions) -> dict:
    rng = np.random.default_rng(3)
    fit_epidemic(counts, assumptions, rng)
    ours = timed(lambda: fit_epidemic(counts, assumptions, rng))
    model = ours.value.model

    def log_posterior(points: Floats) -> Floats:
        epidemics = zip(*model.epidemics(points), strict=True)
        curves = np.array([solved(*own, len(counts), bool(assumptions.prevalence)) for own in epidemics])
        means, shape = (
            np.abs(curves) + model.background(points)[:, None] + 1e-9,
            model.scatter(points)[:, None] ** -2,
        )
        terms = gammaln(counts + shape) - gammaln(shape) + shape * np.log(shape) + counts * np.log(means)
        total = (terms - (counts + shape) * np.log(means + shape)).sum(axis=1) - np.square(points).sum(
            axis=1
        ) / 2
        return np.nan_to_num(total, nan=-np.inf)

    moves = [(emcee.moves.DEMove(), 0.8), (emcee.moves.StretchMove(), 0.2)]
    sampler = emcee.EnsembleSampler(WALKERS, model.dimensions, log_posterior, moves=moves, vectorize=True)
    sampler.random_state = np.random.RandomState(0).get_state()
    peer = timed(lambda: sampler.run_mcmc(ours.value.runs[:WALKERS], PEER_STEPS))
    sizes = ours.value.chains.effective_size, diagnose(sampler.get_chain())[1]
    r0 = [
        np.median(np.divide(*model.epidemics(points)[:2])) for points in (ours.value.runs, sampler.flatchain)
    ]
    return {
        "Model": name,
        "Effective draws": "{:,.0f} / {:,.0f}".format(*sizes),
        "CPU seconds": f"{ours.cpu:.2f} / {peer.cpu:.1f}",
        "Median R₀": "{:.2f} / {:.2f}".format(*r0),
        "Draws per second": f"{sizes[0] / ours.cpu:,.0f} / {sizes[1] / peer.cpu:,.0f}",
        "Ratio": f"{sizes[0] / ours.cpu / (sizes[1] / peer.cpu):,.0f}×",
    }


def main() -> None:
    in_bed = read_series(data() / "series" / "boarding-school-flu.csv")["in_bed"].to_numpy(writable=True)
    burst = simulated(np.random.default_rng(4)).counts
    publish(
        "spread",
        "Fitting epidemics",
        "## Boarding-school influenza, 1978",
        "763 boys, one of them infected the day before the first count, with those in bed as prevalence. "
        "Medians and 95% intervals, per day. The negative binomial reference is the model of the Stan case study.",
        table(list(boarding_school(in_bed))),
        "## Coverage",
        f"The share of {EPIDEMICS} simulated epidemics whose true value lies in the 95% interval, whatever the "
        f"verdict. Each has {STEPS} steps solved by `odeint`, with R₀ from 1.2 to 8, growth from 0.15 to 0.5, "
        "1,000 to 100,000 people, a background of up to 5% of the peak, and negative binomial noise with φ from "
        "5 to 100. They are not drawn from the priors. The last but one column is the median width of R₀'s interval.",
        table(
            [
                coverage("None"),
                coverage("`--population`", population=True),
            ]
        ),
        "## Series that are not one epidemic",
        f"{DECOYS} of each, with the same noise and no options. σ is the width of each of two bell curves.",
        table(list(decoys())),
        "## Speed against emcee",
        "Each cell is topictide / emcee with `odeint`, on the same model, priors and coordinates. topictide's time "
        f"includes its annealing and warm-up. emcee's {WALKERS} walkers start from posterior draws, so none of its "
        f"{PEER_STEPS:,} steps is discarded; it mixes its differential-evolution and stretch moves, and all but the "
        "solver is vectorised. One estimator counts the effective draws of both, for the worst parameter.",
        table(
            [
                speed("Boarding school, 3 parameters", in_bed, Assumptions(**SCHOOL)),
                speed("Simulated counts, 6 parameters", burst, Assumptions(prevalence=False)),
            ]
        ),
    )


if __name__ == "__main__":
    main()
