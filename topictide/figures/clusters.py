"""An embedding run's coherence sweep, and the shares of its clusters over time."""

from collections.abc import Mapping

import polars as pl

from topictide.figures.channels import nominal, quantitative, ramp
from topictide.figures.lettering import shortened
from topictide.figures.theme import ACCENT, CONTRAST, INK, Spec, stacked, tooltip, values
from topictide.figures.time_axis import TimeAxis

ROW = 17
SHARE_ROWS = 60


def clusters_figure(sections: Mapping[str, pl.DataFrame], axis: TimeAxis) -> Spec:
    clusters, sweep = sections["clusters"], sections["sweep"]
    swept = [sweep_figure(sweep, clusters.height)] if sweep.height else []
    return stacked(*swept, shares_figure(sections["shares"], clusters, axis))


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
        "color": ramp("Share", ".0%", domain=[0, data["Share"].quantile(0.995)], clamp=True),
        "tooltip": [*tooltip("Cluster", "Time", "Tweets"), {"field": "Share", "format": ".1%"}],
    }
    cells = {"data": values(data), "mark": {"type": "rect", "aria": False}, "encoding": encoding}
    return {"height": ROW * len(names), "layer": [cells, *axis.layers()], "usermeta": {"renderer": "canvas"}}
