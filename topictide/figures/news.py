"""Counts of topics over time, the transition matrix, the coherence sweep, and the shares of clusters."""

from collections.abc import Mapping

import polars as pl

from topictide.figures.channels import nominal, quantitative
from topictide.figures.lettering import shortened
from topictide.figures.theme import ACCENT, CONTRAST, GRID, INK, Spec, stacked, tooltip, values
from topictide.figures.time_axis import TimeAxis

ROW = 17
SHARE_ROWS = 60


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
        "color": _ramp("Weight", domain=[0, 1]),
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


def sweep_figure(sweep: pl.DataFrame, used: int) -> Spec:
    """Draw mean `coherence` with its `spread` at each count, and mark the `suggested` and `used` counts."""
    data = sweep.select(
        "trusted",
        Topics="topics",
        Coherence=pl.col("coherence").round(3),
        low=pl.col("coherence") - pl.col("spread"),
        high=pl.col("coherence") + pl.col("spread"),
    )
    suggested = sweep["suggested"][0]
    marks = {suggested: f"{suggested} suggested"} | ({used: f"{used} used"} if used != suggested else {})
    chosen = pl.DataFrame({"Topics": marks.keys(), "text": marks.values(), "y": [8, 22][: len(marks)]})
    ticks = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500]
    x = quantitative(
        "Topics",
        title="Number of topics",
        scale={"type": "log", "nice": False, "padding": 12},
        axis={"values": ticks, "grid": False},
    )
    y = {"type": "quantitative", "title": "Coherence (C_V)", "scale": {"zero": False}}
    side = "right" if max(marks) ** 2 > 2 * sweep["topics"][-1] else "left"
    layers = [
        {
            "mark": {"type": "area", "opacity": 0.18},
            "encoding": {"y": y | {"field": "low"}, "y2": {"field": "high"}},
        },
        {"mark": "line", "encoding": {"y": y | {"field": "Coherence"}}},
        {
            "mark": {"type": "point", "size": 40, "opacity": 1},
            "encoding": {
                "y": y | {"field": "Coherence"},
                "fill": {"condition": {"test": "datum.trusted", "value": ACCENT}, "value": "white"},
                "tooltip": tooltip("Topics", "Coherence"),
            },
        },
        {"data": values(chosen), "mark": {"type": "rule", "color": CONTRAST, "strokeDash": [4, 3]}},
        {
            "data": values(chosen),
            "mark": {"type": "text", "align": side, "dx": -5 if side == "right" else 5, "color": INK},
            "encoding": {
                "text": {"field": "text"},
                "y": quantitative("y", scale=None),
            },
        },
    ]
    return {"height": 220, "data": values(data), "encoding": {"x": x}, "layer": layers}


def shares_figure(shares: pl.DataFrame, clusters: pl.DataFrame, axis: TimeAxis) -> Spec:
    """Draw a row for each of the largest clusters, shaded by its `share` from each `slot` to its `end`."""
    room = min(240, axis.width // 3)
    names = {
        number: shortened(f"{number}  {label}", 11, room)
        for number, label in clusters.head(SHARE_ROWS).select("cluster", "label").rows()
    }
    data = shares.filter(pl.col("cluster").is_in(list(names))).select(
        "slot",
        "end",
        Cluster=pl.col("cluster").replace_strict(names),
        Time=axis.text("slot"),
        Tweets="tweets",
        Share=pl.col("share").round(3),
    )
    encoding = {
        "x": axis.x("slot"),
        "x2": {"field": "end"},
        "y": nominal(
            "Cluster",
            title=None,
            scale={"domain": list(names.values()), "paddingInner": 0.12},
            axis={"labelLimit": 0},
        ),
        "color": _ramp("Share", ".0%", domain=[0, data["Share"].quantile(0.995)], clamp=True),
        "tooltip": [*tooltip("Cluster", "Time", "Tweets"), {"field": "Share", "format": ".1%"}],
    }
    cells = {"data": values(data), "mark": {"type": "rect", "aria": False}, "encoding": encoding}
    return {"height": ROW * len(names), "layer": [cells, *axis.layers()], "usermeta": {"renderer": "canvas"}}


def turnover_figure(sections: Mapping[str, pl.DataFrame], axis: TimeAxis) -> Spec:
    matrix = [matrix_figure(sections["matrix"], axis.width)] if sections["matrix"].height else []
    return stacked(counts_figure(sections["counts"], axis), *matrix)


def clusters_figure(sections: Mapping[str, pl.DataFrame], axis: TimeAxis) -> Spec:
    clusters, sweep = sections["clusters"], sections["sweep"]
    swept = [sweep_figure(sweep, clusters.height)] if sweep.height else []
    return stacked(*swept, shares_figure(sections["shares"], clusters, axis))


def _ramp(field: str, format: str = ".1f", **scale: object) -> Spec:
    legend = {"format": format, "gradientLength": 160, "tickCount": 3}
    return quantitative(
        field, scale={"range": ["white", ACCENT], "interpolate": "rgb"} | scale, legend=legend
    )


def commonest_figure(rows: pl.DataFrame, name: str, title: str) -> Spec:
    """Draw the `tweets` of each row as a bar, named by the column `name`."""
    encoding = {
        "y": nominal(name, sort=None, title=None),
        "x": quantitative("tweets", title="Tweets"),
    }
    data = values(rows.select(name, "tweets"))
    return {
        "title": title,
        "data": data,
        "mark": "bar",
        "encoding": encoding,
        "height": 17 * max(rows.height, 1),
    }
