"""Counts of topics over time, and the transition matrix."""

from collections.abc import Mapping

import polars as pl

from topictide.figures.channels import nominal, quantitative, ramp
from topictide.figures.theme import ACCENT, CONTRAST, GRID, Spec, stacked, tooltip, values
from topictide.figures.time_axis import TimeAxis

ROW = 17


def turnover_figure(sections: Mapping[str, pl.DataFrame], axis: TimeAxis) -> Spec:
    matrix = [matrix_figure(sections["matrix"], axis.width)] if sections["matrix"].height else []
    return stacked(counts_figure(sections["counts"], axis), *matrix)


def counts_figure(counts: pl.DataFrame, axis: TimeAxis) -> Spec:
    """Draw each slot's `total` and `new` topics."""
    data = counts.with_columns(Time=axis.text("slot")).unpivot(
        ["total", "new"], index=["slot", "Time"], variable_name="Kind", value_name="Topics"
    )
    colours = {"domain": ["total", "new"], "range": [ACCENT, CONTRAST]}
    encoding = {
        "x": axis.x("slot"),
        "y": quantitative("Topics", axis={"tickMinStep": 1}),
        "color": nominal("Kind", scale=colours, legend={"title": None}),
        "tooltip": tooltip("Time", "Kind", "Topics"),
    }
    line = {"type": "line", "strokeWidth": 1.6, "point": counts.height < 60, "aria": False}
    return {
        "height": 200,
        "layer": [{"data": values(data), "mark": line, "encoding": encoding}, *axis.layers()],
    }


def matrix_figure(matrix: pl.DataFrame, width: int) -> Spec:
    """Draw the `weight` from each `source` to each `target`. A target with an `href` can be clicked."""

    def numbered(end: str) -> pl.Expr:
        return pl.format("{}  {}", pl.col(end).str.extract(r"(\d+)$"), f"{end}_label").alias(end.capitalize())

    data = matrix.with_columns(numbered("source"), numbered("target"), Weight=pl.col("weight").round(2))
    labels = {"labelLimit": min(220, width // 3), "ticks": False, "domain": False, "maxExtent": 230}
    turned = {"labelAngle": -90, "labelLimit": 170, "labelOverlap": width < 700}
    encoding = {
        "x": nominal("Source", sort=None, title="Earlier topic", axis=labels | turned),
        "y": nominal("Target", sort=None, title="Later topic", axis=labels),
        "color": ramp("Weight", domain=[0, 1]),
        "tooltip": tooltip("Source", "Target", "Weight"),
        **({"href": {"field": "href"}} if "href" in data else {}),
    }
    mark = {"type": "rect", "stroke": GRID, "aria": False}
    return {
        "height": ROW * data["target"].n_unique(),
        "data": values(data),
        "mark": mark,
        "encoding": encoding,
    }
