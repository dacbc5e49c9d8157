"""A subject's counts at equal steps of time."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.spread.smoothing import pooled
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.slots import Calendar
from topictide.core.zones import zone
from topictide.studies.spread.settings import UNITS, When

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MINUTE, HOUR, DAY = UNITS["minute"], UNITS["hour"], UNITS["day"]
WINDOWS = (
    *(1, 2, 5, 10, 20, 30),
    *(MINUTE * count for count in (1, 2, 5, 10, 15, 30)),
    *(HOUR * count for count in (1, 2, 3, 6, 12)),
    *(DAY * count for count in (1, 2, 7, 14, 28, 91, 364, 1_820)),
)
"""In seconds."""
MOST_STEPS = 300_000


@dataclass(frozen=True, kw_only=True)
class Counts:
    subject: str
    label: str
    kind: str
    """word, lineage or series."""
    values: NDArray[np.float64]
    """NaN where nothing is known."""
    origin: float
    """When the first step starts: seconds since 1970 if the counts are dated, else the user's own number."""
    step: float
    dated: bool = True
    tz: str = "UTC"
    words: tuple[str, ...] = ()
    """The stored words that the subject stands for."""

    def time(self, place: float) -> datetime | float:
        value = self.origin + place * self.step
        if not self.dated:
            return float(f"{value:.10g}")
        return EPOCH + timedelta(seconds=round(min(value, 2.5e11)))

    def text(self, place: float) -> str:
        return time_text(self.time(place), self.step, self.tz)

    def steps_before(self, when: When) -> int:
        """Count the steps before a time: whole steps of tweets, or rows of a series."""
        if self.dated:
            value = (
                Calendar("1d", self.tz).time(when if isinstance(when, datetime) else str(when)).timestamp()
            )
        else:
            value = _number(when, "This series has plain numbers for times. Give one of those.")
        place = round((value - self.origin) / self.step, 6)
        return max(math.ceil(place) if self.kind == "series" else math.floor(place), 0)

    def steps_in(self, window: str | float) -> int:
        if not self.dated:
            length = _number(window, "This series has plain numbers for times. Give its window as one.")
        elif match := re.fullmatch(r"(\d+(?:\.\d+)?) ?(s|m|min|h|d|w)", str(window).strip().lower()):
            length = float(match[1]) * next(UNITS[unit] for unit in UNITS if unit.startswith(match[2]))
        else:
            raise TopictideError(f"{window!r} is not a window.\nWrite it like 200s, 5m, 2h, 1d or 1w.")
        if not 0.99 <= length / self.step <= len(self.values):
            raise TopictideError(
                f"A window of {window} does not suit {self.label}, which has {len(self.values):,} steps "
                f"of {self.duration(1)}.\nChoose one that is at least a step and at most all of them."
            )
        return round(length / self.step)

    def duration(self, steps: float) -> str:
        length = steps * self.step
        if not self.dated:
            return f"{length:g}"
        unit = "second" if length < 1_000 and length % MINUTE else natural_unit(length)
        return f"{length / UNITS[unit]:.3g} {unit}" + "s" * (length != UNITS[unit])

    def between(self, start: int, stop: int) -> Counts:
        return replace(self, values=self.values[start:stop], origin=self.origin + start * self.step)

    def pooled(self, size: int) -> tuple[Counts, int]:
        """Add up the steps in windows. Also return how many steps the first window starts early.

        Windows of tweets start at round times.
        """
        early = 0 if self.kind == "series" else int(self.origin // self.step) % size
        values = pooled(np.pad(self.values, (early, 0), constant_values=np.nan), size)
        origin = self.origin - early * self.step
        return replace(self, values=values, origin=origin, step=self.step * size), early


def time_text(time: datetime | float, step: float, tz: str) -> str:
    """Write a local time as finely as steps of that many seconds need."""
    if not isinstance(time, datetime):
        return f"{time:.6g}"
    return time.astimezone(zone(tz)).isoformat(" ")[: 10 if step >= DAY else 16 if step >= 5 * MINUTE else 19]


def natural_unit(seconds: float) -> str:
    return max(
        (unit for unit in UNITS if UNITS[unit] <= seconds * 1.01), key=UNITS.__getitem__, default="second"
    )


def regular(rows: pl.DataFrame, label: str, tz: str) -> Counts:
    """Place a frame's two columns, times in order and their values, at equal steps."""
    rows = rows.drop_nulls()
    dated = rows.dtypes[0].is_temporal()
    times = (rows[:, 0].dt.epoch("us") / 1e6 if dated else rows[:, 0]).to_numpy()
    if len(times) < 2:
        raise TopictideError(
            f"{label} has fewer than two values.\nAn epidemic needs a value for each of many times."
        )
    if not (gaps := np.diff(times)).all():
        raise TopictideError(
            f"{label} has several values for the time {rows[int(gaps.argmin()), 0]}.\n"
            "Add them up or keep one, or name the right column of times with --time."
        )
    # Months, years and days with a clock change differ in length, so the step is their mean.
    usual = np.quantile(gaps, 0.5, method="lower")
    step = (times[-1] - times[0]) / np.round(gaps / usual).sum()
    step = usual if abs(step / usual - 1) < 1e-3 and usual <= UNITS["week"] else step
    exact = (times - times[0]) / step
    if exact[-1] > 10 * MOST_STEPS:
        raise TopictideError(
            f"The times of {label} are too far apart for their usual step.\nCheck the first and the last."
        )
    places = exact.round().astype(int)
    if np.abs(exact - places).max() > 0.25:
        log.warning("The times of %s are uneven. Each value is moved to the nearest equal step.", label)
    rows_at = np.bincount(places).astype(float)
    values = np.bincount(places, rows[:, 1].to_numpy()) / np.where(rows_at, rows_at, np.nan)
    return Counts(
        subject=label,
        label=label,
        kind="series",
        values=values,
        origin=float(times[0]),
        step=float(step),
        dated=dated,
        tz=tz,
    )


def _number(value: object, fix: str) -> float:
    if not re.fullmatch(r"-?\d+\.?\d*(e[+-]?\d\d?)?", str(value).strip()):
        raise TopictideError(f"{value!r} is not a number.\n{fix}")
    return float(str(value))
