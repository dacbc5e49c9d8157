"""From a subject's counts to the estimates, verdict, bands and forecast of its epidemic."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from analytics.arrays import Floats
from analytics.spread import forecast
from analytics.spread.bursts import second_peak
from analytics.spread.fit import Posterior, fit_as_paper, fit_epidemic
from analytics.spread.models import Assumptions
from analytics.spread.noise import replicate
from analytics.spread.sir import stochastic_curves
from analytics.spread.smoothing import smooth
from analytics.spread.verdict import Verdict, judge
from topictide.core.errors import TopictideError
from topictide.studies.spread.counts import Counts, natural_unit
from topictide.studies.spread.results import ENDS, Fit
from topictide.studies.spread.selection import MOST_FITTED, Selection, select_burst
from topictide.studies.spread.settings import UNITS, SpreadSettings

FINE_GRAIN = 1_000
"""Shares and rates are scaled to peak this high, so that they do not get the noise of small counts."""
STOCHASTIC_RUNS = 500
SUDDEN = 120
"""Seconds. Tweets that rise tenfold this quickly leave no time for people to read and answer each other."""

REASONS = {
    Verdict.TOO_FEW: "There is too little to fit, so the numbers mostly repeat the priors.",
    Verdict.NO_BURST: "Nothing rises clearly above the background and its noise.",
    Verdict.SEVERAL_PEAKS: "There is another peak near {other}, and an epidemic has one.",
    Verdict.PEAK_NOT_SEEN: "The counts have not clearly turned down. Only the growth is measured so far.",
    Verdict.SHOCK: "The counts jump and then decay: people heard it from outside, not from each other.",
    Verdict.NOT_CONVERGED: "The fit has not settled on one answer, so its numbers cannot be trusted.",
    Verdict.POOR_FIT: "The best epidemic misses much of the shape of the counts.",
    Verdict.OK: "One epidemic describes the burst.",
}


def fit_counts(counts: Counts, settings: SpreadSettings) -> Fit:
    rng = np.random.default_rng(settings.seed)
    selection = select_burst(counts, settings)
    counts, fitted = selection.counts, selection.burst.stop - selection.burst.start
    unit, unit_length = _unit(counts, settings)
    known = counts.values[: selection.trained]
    scale = _scale(known) if counts.kind == "series" and not settings.preset else 1.0
    posterior = _posterior(
        known[selection.burst.start : selection.burst.stop] * scale, counts, settings, scale, unit_length, rng
    )
    sudden = 1 if counts.kind == "series" else max(int(SUDDEN / counts.step), 1)
    verdicts = judge(posterior, known * scale, selection.burst, sudden, rng)

    steps = _steps(posterior, selection, settings)
    shown = counts.between(selection.burst.start, selection.burst.start + steps)
    observed = np.pad(shown.values, (0, steps - len(shown.values)), constant_values=np.nan)
    means, draws = (values / scale for values in forecast.predict(posterior, steps, rng))
    estimates = _estimates(posterior, means, draws, scale, unit_length / counts.step)
    if settings.prevalence and counts.kind == "series":
        epidemics, total = posterior.model.epidemics(posterior.runs), None
        estimates["final_size"] = (epidemics.infected + epidemics.curves(steps, False).sum(axis=1)) / scale
    else:
        # A moving sum holds each tweet several times.
        overlap, seen = selection.window / counts.step, np.isfinite(observed) & (np.arange(steps) < fitted)
        estimates["final_size"] = np.where(seen, observed, draws).sum(axis=1) / overlap
        total = float(np.nansum(observed) / overlap)
    row: dict[str, Any] = {
        "subject": counts.subject,
        "label": counts.label,
        "kind": counts.kind,
        "verdict": verdicts[0].value,
        "reason": _reason(verdicts, selection, known * scale),
        "unit": unit,
        "reading": "prevalence" if posterior.model.assumptions.prevalence else "incidence",
        "window": selection.window / unit_length,
        "start": shown.time(0),
        "end": shown.time(fitted - 1),
        "train_until": None if settings.train_until is None else shown.time(fitted),
    }
    for name, values in estimates.items():
        for end, value in zip(ENDS, forecast.band(values).tolist(), strict=True):
            row[name + end] = shown.time(value) if name == "peak" else value
    row |= {"r_hat": posterior.chains.r_hat, "effective_size": round(posterior.chains.effective_size)}

    bands = {"curve": forecast.band(means), "predicted": forecast.band(draws)}
    if settings.train_until is not None and np.isfinite(observed[fitted:]).any():
        row |= _scores(bands["predicted"], observed, fitted, scale, shown) | {"observed_final_size": total}
    if settings.stochastic:
        bands["stochastic"], row["died_out"] = _stochastic(posterior, steps, scale, rng)
    columns = {
        "time": [shown.time(place) for place in range(steps)],
        "count": pl.Series(observed, nan_to_null=True),
        "fitted": np.arange(steps) < fitted,
    }
    for name, band in bands.items():
        columns |= {name + end: values for end, values in zip(ENDS, band, strict=True)}
    window = counts.duration(selection.window / counts.step)
    return Fit(row=row, curves=pl.DataFrame(columns), settings=settings, counts=counts, window=window)


def _estimates(
    posterior: Posterior, means: Floats, draws: Floats, scale: float, rate: float
) -> dict[str, Floats]:
    """Return each posterior run's parameters and peak. `rate` is the number of windows in a unit of time."""
    beta, gamma, susceptible, infected = posterior.model.epidemics(posterior.runs)
    peak = forecast.peaks(means)
    return {
        "beta": beta * rate,
        "gamma": gamma * rate,
        "r0": beta / gamma,
        "growth": (beta - gamma) * rate,
        "s0": susceptible / scale,
        "i0": infected / scale,
        "background": posterior.model.background(posterior.runs) / scale,
        "peak": peak,
        "height": draws[np.arange(len(draws)), peak.round().astype(int)],
    }


def _unit(counts: Counts, settings: SpreadSettings) -> tuple[str, float]:
    if not counts.dated:
        return "unit of time", 1.0
    if counts.kind == "series":
        usual = natural_unit(counts.step)
    else:
        usual = "minute" if settings.preset else natural_unit(max(5 * counts.step, UNITS["minute"]))
    return settings.unit or usual, UNITS[settings.unit or usual]


def _scale(values: Floats) -> float:
    values = np.abs(values[np.isfinite(values)])
    return max(FINE_GRAIN / values.max(), 1.0) if (values % 1).any() else 1.0


def _posterior(
    values: Floats,
    counts: Counts,
    settings: SpreadSettings,
    scale: float,
    unit_length: float,
    rng: np.random.Generator,
) -> Posterior:
    negative = bool(np.nanmin(values) < 0)
    if negative and settings.errors == "counts":
        raise TopictideError(
            f"{counts.label} has negative values, which counts cannot be.\nUse --errors gaussian."
        )
    if np.nanmax(np.abs(values)) > 1e15:
        raise TopictideError(f"{counts.label} has values too large for counts.\nGive them in a larger unit.")
    if settings.population and np.nanmax(values) > settings.population * scale:
        raise TopictideError(
            f"{counts.label} reaches {np.nanmax(values) / scale:g}, more than the population.\n"
            "Raise --population, or leave it out."
        )
    paper = settings.preset == "paper"
    assumptions = Assumptions(
        prevalence=settings.prevalence,
        gaussian=settings.errors == "gaussian" or (settings.errors is None and (paper or negative)),
        background=settings.background and not paper,
        population=settings.population and settings.population * scale,
        initial=settings.initial and settings.initial * scale,
    )
    try:
        if paper:
            assumptions = replace(assumptions, prevalence=settings.prevalence is not False)
            return fit_as_paper(values, assumptions, counts.step / unit_length, rng)
        return fit_epidemic(values, assumptions, rng)
    except FloatingPointError:
        raise TopictideError(
            f"No epidemic that these settings allow comes near {counts.label}.\n"
            "Leave out --preset, --initial or --population."
        ) from None


def _steps(posterior: Posterior, selection: Selection, settings: SpreadSettings) -> int:
    """Count the windows to show: those fitted, and for a forecast those up to `until` or the epidemic's end."""
    fitted = selection.burst.stop - selection.burst.start
    if settings.train_until is None:
        return fitted
    there = len(selection.counts.values) - selection.burst.start
    if settings.until is not None and there > fitted:
        return min(there, fitted + MOST_FITTED)
    # A curve that ends too early is still scored on as many windows as it was fitted to.
    return max(forecast.horizon(posterior), min(there, 2 * fitted), fitted + 1)


def _reason(verdicts: list[Verdict], selection: Selection, known: Floats) -> str:
    when = selection.counts.text(second_peak(known, selection.burst) or 0)
    reason = " ".join(REASONS[verdict].format(other=when) for verdict in verdicts)
    if Verdict.PEAK_NOT_SEEN in verdicts and (np.diff(known[np.isfinite(known)]) >= 0).all():
        reason += " If these are running totals, give their differences."
    return reason


def _scores(predicted: Floats, observed: Floats, fitted: int, scale: float, shown: Counts) -> dict[str, Any]:
    past, rest = observed[:fitted] * scale, observed[fitted:]
    forecasts = {
        "forecast": predicted[:, fitted:],
        "last_value": forecast.last_value(past, len(rest)) / scale,
        "decay": forecast.exponential_decay(past, len(rest)) / scale,
    }
    row: dict[str, Any] = {}
    for name, band in forecasts.items():
        score = forecast.score(band, rest)
        row |= {f"{name}_error": score.error, f"{name}_coverage": score.coverage}
    top = int(np.nanargmax(np.where(np.isnan(observed), np.nan, smooth(observed, 1) + observed / 3)))
    return row | {"observed_peak": shown.time(top), "observed_height": float(observed[top])}


def _stochastic(
    posterior: Posterior, steps: int, scale: float, rng: np.random.Generator
) -> tuple[Floats, float]:
    """Return the band of the stochastic runs that take off, with noise, and the share that die out."""
    model, runs = posterior.model, posterior.runs[:STOCHASTIC_RUNS]
    epidemics = model.epidemics(runs)
    curves, took_off = stochastic_curves(epidemics, steps, bool(model.assumptions.prevalence), rng)
    draws = replicate(
        curves + model.background(runs)[:, None], model.scatter(runs), model.assumptions.gaussian, rng
    )
    return forecast.band(draws[took_off] if took_off.any() else draws) / scale, float(1 - took_off.mean())
