"""Running a detector on a subject or a series."""

import numpy as np
import polars as pl

from analytics.change.content import FEWEST_SLOTS, content_breaks
from analytics.change.frequency import frequency_breaks
from analytics.change.search import Break
from analytics.change.series import series_breaks
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.studies.change import passages
from topictide.studies.change.sentiment import Scorer, report_gaps
from topictide.studies.change.subjects import Subject
from topictide.studies.change.timeline import clock_of

FOUND = {"place": pl.Int64, "strength": pl.Float64, "kind": pl.String}
AKCORA_TEXTS = (10, 500)
"""The fewest and the most texts that stand for a slot."""


def calibrated(subject: Subject) -> pl.DataFrame:
    """Return rows of FOUND. A break in frequency beside one in context is the same break."""
    clock, filled = subject.timeline.clock(), np.count_nonzero(subject.contents[0].any(axis=1))
    if filled < FEWEST_SLOTS:
        log.info(
            "A change of content takes %s slots to tell from noise, and there are %s.", FEWEST_SLOTS, filled
        )
    distinct, with_copies = subject.contents.astype(float)
    content = content_breaks(distinct, with_copies, subject.mentions, clock)
    if not subject.name:
        return _rows(content, "content")
    found = {one.place: (one.strength, "context") for one in content}
    frequency = frequency_breaks(subject.mentions, subject.totals, clock)
    for one in frequency:
        beside = (place for place in (one.place, one.place - 1, one.place + 1) if place in found)
        free = [place for place in beside if found[place][1] == "context"]
        if free and (free[0] == one.place or all(other.place != free[0] for other in frequency)):
            strength, place = max((found.pop(free[0])[0], free[0]), (one.strength, one.place))
            found[place] = strength, "both"
        else:
            found[one.place] = one.strength, "frequency"
    return pl.DataFrame([(place, *found[place]) for place in sorted(found)], FOUND, orient="row")


def akcora(subject: Subject, scorer: Scorer) -> pl.DataFrame:
    from analytics.change.akcora import akcora_breaks

    slots, (fewest, most) = subject.timeline.slots["slot"], AKCORA_TEXTS
    rows = subject.passages(slots)
    sizes = rows["slot"].value_counts()["count"]
    size = int(np.clip(sizes.quantile(0.1, "lower") or 0, fewest, most))
    rows = scorer.score(passages.capped(rows.filter(pl.len().over("slot") >= size), size), subject.own_words)
    if rows.height < 3 * size:
        raise TopictideError(
            f"Akcora's method needs three slots of {fewest} texts or more.\nUse the default method, or wider slots."
        )
    report_gaps(rows, required=True)
    if not (named := rows["emotions"].explode().drop_nulls().unique().sort().to_list()):
        raise TopictideError(
            "Akcora's method needs emotions, and no text has a listed one.\nUse the default method."
        )
    means = rows.group_by("slot", maintain_order=True).agg(
        pl.col("emotions").list.contains(emotion).sum().alias(f"felt {emotion}") / size for emotion in named
    )
    holds = passages.incidence(rows, rows["words"].explode().drop_nulls().unique().sort())
    found = akcora_breaks(
        means.drop("slot").to_numpy(), [holds[at : at + size] for at in range(0, rows.height, size)]
    )
    places = slots.search_sorted(means["slot"])
    return _rows([Break(places[one.place], one.strength) for one in found], "akcora")


def _rows(breaks: list[Break], kind: str) -> pl.DataFrame:
    return pl.DataFrame([(*one, kind) for one in breaks], FOUND, orient="row")


def in_series(series: pl.DataFrame, tz: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a series' breaks, and each `column`'s `value` and `fitted` value at each `time`."""
    times, values = series["time"], series.drop("time")
    if not times.dtype.is_temporal() and (times == times.round()).all() and (times.abs() < 2**53).all():
        times = times.cast(pl.Int64)
    numbers = values.to_numpy()
    found = series_breaks(numbers, clock_of(times, tz) if times.dtype.is_temporal() else None)
    known, spread = np.flatnonzero(~np.isnan(found.fitted[:, 0])), np.nanstd(numbers, axis=0) + 1e-300
    rows = []
    for one in found.breaks:
        before, after = found.fitted[known[known < one.place][-1]], found.fitted[one.place]
        moved = int((np.abs(after - before) / spread).argmax())
        rows.append((one.place, one.strength, values.columns[moved], before[moved], after[moved]))
    schema = {"index": int, "strength": float, "column": str, "before": float, "after": float}
    breaks = pl.DataFrame(rows, schema, orient="row")
    curve = pl.concat(
        pl.DataFrame(
            {"time": times, "column": own.name, "value": own, "fitted": pl.Series(fit, nan_to_null=True)}
        )
        for own, fit in zip(values, found.fitted.T, strict=True)
    )
    return breaks.insert_column(1, times.gather(breaks["index"])), curve
