"""Camps over time, and a claim beside its challenges."""

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.slots import Timescale
from topictide.figures.channels import quantitative
from topictide.figures.lettering import shortened
from topictide.figures.rivals import legend_colours
from topictide.figures.theme import ACCENT, CONTRAST, PALETTE, Spec, tooltip, values
from topictide.figures.time_axis import Mark, TimeAxis


def camps_figure(scale: Timescale, camps: pl.DataFrame, course: pl.DataFrame, width: int) -> Spec:
    """Draw each camp's tweets in each slot, and below them its share of all the camps' tweets."""
    if camps.is_empty():
        raise TopictideError("There are no camps to draw.")
    names = {
        camp: shortened(f"{camp.rpartition('/')[2]}: {label}", 11, min(width - 100, 420))
        for camp, label in camps.select("camp", "label").rows()
    }
    rows = course.with_columns(end=scale.calendar.ends(course["slot"]))
    axis = TimeAxis.of(scale, rows["slot"][0], rows["end"][-1], width=width)
    top = pl.col("tweets").cum_sum().over("slot")
    rows = rows.with_columns(name=pl.col("camp").replace_strict(names), when=axis.text("slot"), top=top)
    rows = rows.with_columns(bottom=pl.col("top") - pl.col("tweets"))
    shares = rows.with_columns(pl.col("top", "bottom") / pl.sum("tweets").over("slot"))
    colour = legend_colours(dict(zip(names.values(), PALETTE * len(names), strict=False)))

    def panel(own: pl.DataFrame, height: int, x: Spec, y: Spec) -> Spec:
        encoding = {
            "x": x,
            "x2": {"field": "end"},
            "y": quantitative("top") | y,
            "y2": {"field": "bottom"},
            "color": colour,
            "tooltip": [*tooltip("when", "name", "tweets", "authors"), {"field": "share", "format": ".0%"}],
        }
        bars = {"data": values(own), "mark": "rect", "encoding": encoding}
        return {"height": height, "layer": [bars, *axis.layers(labels=own is rows)]}

    return {
        "vconcat": [
            panel(rows, 200, axis.x("slot", labels=False, title=None), {"title": "Tweets"}),
            panel(
                shares,
                130,
                axis.x("slot"),
                {"title": "Share", "axis": {"format": ".0%", "values": [0, 0.5, 1]}},
            ),
        ]
    }


def claim_figure(scale: Timescale, first: pl.DataFrame, course: pl.DataFrame, width: int) -> Spec:
    """Draw a claim's relays and its challenges as running totals, and mark the `first` challenge."""
    marks = [Mark(time, f"First {kind}", found=True) for time, kind in first.select("time", "kind").rows()]
    axis = TimeAxis.of(scale, course["start"][0], course["end"][-1], marks=marks, width=width)
    names = {"relays": "Relays of the claim", "challenges": "Challenges, with their own relays"}
    times = pl.concat([course["start"].head(1), course["end"]]).alias("time")
    rows = pl.concat(
        pl.DataFrame({"time": times, "name": name, "tweets": [0, *course[column].cum_sum()]})
        for column, name in names.items()
    )
    encoding = {
        "x": axis.x("time"),
        "y": quantitative("tweets", title="Tweets so far", axis={"tickMinStep": 1}),
        "color": legend_colours(dict(zip(names.values(), (ACCENT, CONTRAST), strict=True))),
        "tooltip": tooltip("when", "name", "tweets"),
    }
    lines = {"data": values(rows.with_columns(when=axis.text("time"))), "mark": "line", "encoding": encoding}
    return {"height": 280, "layer": [lines, *axis.layers()]}
