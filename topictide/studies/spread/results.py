"""What `spread` returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import polars as pl

from graphstore.schema.spread import ESTIMATES
from topictide.core.results import Drawable
from topictide.core.slots import Timescale
from topictide.core.tabular import iso_times
from topictide.studies.spread.counts import Counts, natural_unit, time_text
from topictide.studies.spread.settings import UNITS, SpreadSettings, When

ENDS = ("", "_low", "_high")
FORECASTS = {"forecast": "SIR", "last_value": "last value", "decay": "exponential decay"}
NAMES = {
    "beta": "β",
    "gamma": "γ",
    "r0": "R₀",
    "growth": "growth, β − γ",
    "s0": "S₀",
    "i0": "I₀",
    "background": "background",
    "peak": "time of the peak",
    "height": "height of the peak",
    "final_size": "final size",
}
RATES = ("beta", "gamma", "growth")
LOOSE = 3.0
"""An interval whose ends differ by this factor is remarked on."""


@dataclass(frozen=True, kw_only=True)
class Fit:
    """The epidemic of one subject."""

    row: Mapping[str, Any]
    """The verdict, and each estimate with its `_low` and `_high`."""
    curves: pl.DataFrame
    """Each window's `count`, with bands for the expected `curve` and for `predicted` counts."""
    settings: SpreadSettings
    counts: Counts
    """All of the subject's counts, in windows."""
    window: str

    def record(self) -> dict[str, Any]:
        return nested(self.row)

    def trained_until(self, time: When) -> SpreadSettings:
        """Return the settings of a forecast over the same stretch and windows as this fit."""
        counts = self.counts
        until = counts.time(counts.steps_before(self.row["end"]) + 1)
        window = f"{counts.step:.0f}s" if counts.dated else counts.step
        return replace(self.settings, since=self.row["start"], until=until, window=window, train_until=time)

    def estimates(self) -> pl.DataFrame:
        """Return the estimates as text, for people to read."""
        units = dict.fromkeys(RATES, f"per {self.row['unit']}") | {
            "peak": self.counts.tz if self.counts.dated else ""
        }
        units |= dict.fromkeys(("background", "height"), "in a window")
        rows = pl.DataFrame(
            {
                "estimate": title,
                "median": self.text(name),
                "95% interval": f"{self.text(name + '_low')} to {self.text(name + '_high')}",
                "unit": units.get(name, ""),
                "observed": self.text(f"observed_{name}"),
            }
            for name, title in NAMES.items()
        )
        return rows if "observed_peak" in self.row else rows.drop("observed")

    def scores(self) -> pl.DataFrame:
        """Return the `error` and `coverage` of the forecast and its baselines, if there was a rest to score."""
        rows = [
            (title, self.row[f"{name}_error"], self.row[f"{name}_coverage"])
            for name, title in FORECASTS.items()
            if f"{name}_error" in self.row
        ]
        return pl.DataFrame(rows, {"forecast": str, "error": float, "coverage": float}, orient="row")

    def supported(self) -> dict[str, str]:
        """Return, as text, those of R₀ and the growth that the verdict lets stand."""
        growth = {f"Growth per {self.row['unit']}": self.interval("growth")}
        by_verdict = {"ok": {"R₀": self.interval("r0"), **growth}, "peak not yet seen": growth}
        return by_verdict.get(self.row["verdict"], {})

    def meaning(self) -> str:
        """Give the reason for the verdict, and say in plain words what the estimates that it supports mean."""
        row, text = self.row, self.row["reason"]
        if self.supported() and row["growth"] > 0:
            text += f" At first it doubled about every {self._doubling_time()}."
        if row["verdict"] == "ok":
            one = "case leads to" if row["kind"] == "series" else "tweet draws"
            text += f" It peaked at {self.text('peak')}. In such an epidemic each early {one} about"
            text += f" {row['r0']:.1f} more, which is R₀."
            if row["r0_high"] > LOOSE * row["r0_low"]:
                text += " That number is far less certain than the doubling time."
        return text

    def _doubling_time(self) -> str:
        length = math.log(2) / self.row["growth"]
        if not self.counts.dated:
            return f"{length:.3g} units of time"
        unit = natural_unit(seconds := length * UNITS[self.row["unit"]])
        number = f"{seconds / UNITS[unit]:.2g}"
        return unit if number == "1" else f"{number} {unit}s"

    def advice(self) -> str:
        """Name the option that may give a better fit, if there is one."""
        loose = self.row["r0_high"] > LOOSE * self.row["r0_low"]
        return {
            "several peaks": "Choose a burst with --since and --until.",
            "not converged": "Try another --seed, or fix --population.",
            "ok": "--population narrows β, γ and R₀." if loose else "",
        }.get(self.row["verdict"], "")

    def description(self) -> str:
        """Say what was fitted."""
        text = f"Counted in windows of {self.window}, from {self.text('start')} to {self.text('end')}."
        died = self.row.get("died_out")
        return text if died is None else f"{text} {died:.0%} of stochastic runs die out."

    def diagnostics(self) -> str:
        row = self.row
        return (
            f"Read as {row['reading']}. R-hat {row['r_hat']:.3f}, {row['effective_size']:,} effective draws."
        )

    def interval(self, name: str) -> str:
        return "{} ({} to {})".format(*(self.text(name + end) for end in ENDS))

    def text(self, name: str) -> str:
        if (value := self.row.get(name)) is None:
            return ""
        if name in ("start", "end") or "peak" in name:
            return time_text(value, self.counts.step, self.counts.tz)
        return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


@dataclass(frozen=True)
class Spread(Drawable):
    """The epidemics of one or more subjects. The figure is each one's posterior bands over its counts."""

    fits: tuple[Fit, ...]
    scale: Timescale | None = None

    @property
    def table(self) -> pl.DataFrame:
        """A row for each subject. Times are text if some subjects have dates and others plain numbers."""
        rows = [pl.DataFrame([dict(fit.row)]) for fit in self.fits]
        mixed = len({fit.counts.dated for fit in self.fits}) > 1
        return pl.concat(map(iso_times, rows) if mixed else rows, how="diagonal_relaxed")

    def _repr_html_(self) -> str:
        return self.comparison()._repr_html_()

    def comparison(self) -> pl.DataFrame:
        """Return the subjects side by side as text, for people to read."""
        return pl.DataFrame(
            {
                "subject": fit.row["label"],
                "verdict": fit.row["verdict"],
                **{NAMES[name]: fit.interval(name) for name in ("r0", "beta", "gamma", "growth")},
                "per": fit.row["unit"],
                "peak": fit.text("peak"),
            }
            for fit in self.fits
        )


def nested(row: Mapping[str, Any]) -> dict[str, Any]:
    """Gather each estimate of a row into its `median`, `low` and `high`, and write times as ISO 8601."""
    plain = {
        name: value.isoformat().replace("+00:00", "Z") if isinstance(value, datetime) else value
        for name, value in row.items()
    }
    for name in ESTIMATES:
        low, high = plain.pop(f"{name}_low"), plain.pop(f"{name}_high")
        plain[name] = {"median": plain[name], "low": low, "high": high}
    return plain
