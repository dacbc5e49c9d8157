"""Figures of breakpoints, of an entity over time, and of reactions."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from analytics.change.contexts import FEWEST_MENTIONS
from topictide.core.slots import Timescale
from topictide.figures.channels import nominal, plain_time, quantitative
from topictide.figures.theme import ACCENT, CONTRAST, GRID, INK, MUTED, PALETTE, WIDTH, Spec, values
from topictide.figures.time_axis import Mark, TimeAxis
from topictide.studies.change.breakpoints import Found

MARK_WORDS = 2
LEGEND_COLUMN = 230
"""Pixels that an entry of a legend may need."""


def break_marks(breaks: pl.DataFrame, href: str | None = None) -> list[Mark]:
    """Name each break by the words that rose there."""
    return [Mark(row["time"], _named(row), found=True, href=href) for row in breaks.iter_rows(named=True)]


def _named(row: dict[str, Any]) -> str:
    if row["kind"] == "frequency":
        return "More often" if row["ratio"] is None or row["ratio"] > 1 else "Less often"
    return " ".join(row["rose"][:MARK_WORDS]) or "Break"


def breaks_figure(scale: Timescale | None, found: Found, width: int = WIDTH, *, tz: str = "UTC") -> Spec:
    """Draw the breaks on a subject's volume, or, with no `scale`, on each column of a series."""
    times, axis = found.curve["time"], None
    if scale:
        calendar = scale.calendar
        curve = found.curve.with_columns(end=calendar.ends(times))
        axis = TimeAxis.of(scale, times[0], curve["end"][-1], marks=break_marks(found.breaks), width=width)
        title = {"title": curve["column"][0]}
        return {
            "layer": [_bars(curve.rename({"time": "period"}), axis, "value", title), *axis.layers()],
            "height": 220,
        }
    if times.dtype.is_temporal():
        axis = TimeAxis(times[0], times[-1], tz, width=width)
    x = axis.x("time") if axis else plain_time()
    rules = {"data": values(found.breaks), "mark": {"type": "rule", "color": CONTRAST}, "encoding": {"x": x}}
    views = []
    for (name,), rows in found.curve.partition_by("column", as_dict=True).items():
        rows = rows.with_columns(segment=pl.col("time").is_in(found.breaks["time"].implode()).cum_sum())
        y = {"type": "quantitative", "title": name, "scale": {"zero": False}}
        line = {
            "mark": {"type": "line", "strokeWidth": 1.2},
            "encoding": {"x": x, "y": y | {"field": "value"}},
        }
        fit = {
            "mark": {"type": "line", "color": INK, "strokeDash": [4, 3], "strokeWidth": 1.2},
            "encoding": {"x": x, "y": y | {"field": "fitted"}, "detail": {"field": "segment"}},
        }
        views.append({"data": values(rows), "layer": [line, fit, rules], "height": 180})
    return {"vconcat": views}


def entity_figure(scale: Timescale, sections: Mapping[str, pl.DataFrame], width: int = WIDTH) -> Spec:
    """Stack an entity's frequency, senses, drift and sentiment on one axis. Two entities share the lines."""
    periods = sections["periods"]
    axis = TimeAxis.of(scale, periods["period"][0], periods["end"][-1], width=width)
    names = periods["entity"].unique(maintain_order=True).to_list()
    colour = _colours("entity", names, (ACCENT, CONTRAST), width) if len(names) > 1 else None
    views = [_lines(periods, axis, "per_million", "Per million words", colour)]
    if colour:
        views.append(_lines(sections["comparison"], axis, "similarity", "Similarity of contexts", None))
    elif (shares := sections["sense_shares"]).height:
        labels = sections["senses"]["label"].to_list()
        stacked = shares.with_columns(top=pl.col("share").cum_sum().over("period"))
        stacked = stacked.join(periods.select("period", "texts"), on="period", maintain_order="left")
        stacked = stacked.with_columns(bottom=pl.col("top") - pl.col("share"))
        y = {"title": "Senses", "axis": {"format": ".0%"}, "scale": {"domain": [0, 1]}}
        bars = _bars(stacked, axis, "top", y, ("label", "share", "texts"))
        bars["encoding"] |= {"y2": {"field": "bottom"}, "color": _colours("label", labels, PALETTE, width)}
        bars["encoding"]["opacity"] = {
            "condition": {"test": f"datum.texts < {FEWEST_MENTIONS}", "value": 0.25},
            "value": 0.9,
        }
        views.append(bars)
    for column, title in (("drift_from_start", "Drift from the start"), ("sentiment", "Sentiment")):
        if periods[column].count():
            views.append(_lines(periods, axis, column, title, colour and colour | {"legend": None}))
    for view in views[:-1]:
        view["encoding"]["x"]["axis"]["title"] = None
    layered = [{"layer": [view, *axis.layers(labels=not at)], "height": 130} for at, view in enumerate(views)]
    return {"vconcat": layered, "resolve": {"scale": {"color": "independent"}}}


def reactions_figure(scale: Timescale, slots: pl.DataFrame, width: int = WIDTH) -> Spec:
    """Draw one lineage's sentiment, and that of the replies to it."""
    slots = slots.rename({"slot": "period"}).with_columns(end=scale.calendar.ends(slots["slot"]))
    axis = TimeAxis.of(scale, slots["period"][0], slots["end"][-1], width=width)
    sides = {"Its tweets": "sentiment", "Replies to them": "reply_sentiment"}
    rows = pl.concat(
        slots.select("period", "end", side=pl.lit(side), sentiment=own) for side, own in sides.items()
    )
    colour = _colours("side", list(sides), (ACCENT, CONTRAST), width)
    return {"layer": [_lines(rows, axis, "sentiment", "Sentiment", colour), *axis.layers()], "height": 200}


def states_figure(states: pl.DataFrame, axis: TimeAxis) -> Spec:
    """Draw an entity's `state` in each `period`."""
    encoding = {"x": axis.x("period"), "y": nominal("state", title=None)}
    steps = {
        "data": values(states),
        "mark": {"type": "point", "filled": True, "size": 60},
        "encoding": encoding,
    }
    return {"layer": [steps, *axis.layers()], "height": 40 * states["state"].n_unique() + 40}


def _colours(field: str, names: list[str], palette: tuple[str, ...], width: int) -> dict[str, Any]:
    legend = {"title": None, "columns": max(1, width // LEGEND_COLUMN), "labelLimit": LEGEND_COLUMN - 30}
    return {
        "field": field,
        "scale": {"domain": names, "range": list(palette[: len(names)])},
        "legend": legend,
    }


def _tooltip(*fields: str) -> list[Spec]:
    numbers = {"type": "quantitative", "format": ",.3~f"}
    return [
        {"field": "when", "title": "From"},
        *({"field": own} | ({} if own == "label" else numbers) for own in fields),
    ]


def _bars(rows: pl.DataFrame, axis: TimeAxis, column: str, y: Spec, shown: tuple[str, ...] = ()) -> Spec:
    return {
        "data": values(rows.with_columns(when=axis.text("period"))),
        "mark": {"type": "rect", "clip": True, "opacity": 0.85},
        "encoding": {
            "x": axis.x("period"),
            "x2": {"field": "end"},
            "y": quantitative(column) | y,
            "y2": {"datum": 0},
            "tooltip": _tooltip(*shown or (column,)),
        },
    }


def _lines(rows: pl.DataFrame, axis: TimeAxis, column: str, title: str, colour: Spec | None) -> Spec:
    middle = pl.col("period") + (pl.col("end") - pl.col("period")) / 2
    rows = rows.select(
        column, *([colour["field"]] if colour else []), middle=middle, when=axis.text("period")
    )
    zero = {"condition": {"test": "datum.value === 0", "value": MUTED}, "value": GRID}
    return {
        "data": values(rows),
        "mark": {"type": "line", "point": {"size": 22} if rows.height <= 100 else False, "strokeWidth": 1.8},
        "encoding": {
            "x": axis.x("middle"),
            "y": quantitative(column, title=title, axis={"gridColor": zero}),
            "tooltip": _tooltip(column),
        }
        | ({"color": colour} if colour else {}),
    }
