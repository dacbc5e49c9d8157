"""Epidemics over their counts, and their estimates side by side."""

from collections.abc import Sequence

import polars as pl

from topictide.figures.channels import nominal, plain_time
from topictide.figures.lettering import shortened
from topictide.figures.theme import ACCENT, CONTRAST, INK, MUTED, WIDTH, Spec, values
from topictide.figures.time_axis import AXIS_ROOM, Mark, TimeAxis
from topictide.studies.spread.results import ENDS, Fit
from topictide.studies.spread.settings import UNITS

COLOURS = {
    "Observed counts": INK,
    "Later counts": CONTRAST,
    "Epidemic, 95%": ACCENT,
    "Counts it predicts, 95%": "#BBD8E2",
    "Stochastic SIR, 95%": "#882255",
}
FITTED, LATER, CURVE, PREDICTED, STOCHASTIC = COLOURS
HEADROOM = 2.5
"""Bands are cut off at this many times the highest count, so that an open forecast leaves the counts legible."""
NAME_ROOM = 170


def spread_figure(fits: Sequence[Fit], width: int = WIDTH, marks: Sequence[Mark] = ()) -> Spec:
    if len(fits) == 1:
        return epidemic(fits[0], width, marks)
    panels = [epidemic(fit, width, marks) | {"height": 150, "width": width - AXIS_ROOM} for fit in fits]
    return {"vconcat": [*panels, estimates(fits, width)], "spacing": 24}


def epidemic(fit: Fit, width: int, marks: Sequence[Mark] = (), *, titled: bool = True) -> Spec:
    rows = fit.curves.with_columns(kind=pl.when("fitted").then(pl.lit(FITTED)).otherwise(pl.lit(LATER)))
    if fit.counts.dated:
        axis = TimeAxis(rows["time"][0], rows["time"][-1], fit.counts.tz, marks, width)
        x, marked, rows = axis.x("time"), axis.layers(), rows.with_columns(when=axis.text("time"))
    else:
        x, marked, rows = plain_time(), [], rows.with_columns(when="time")
    counts, tops = rows["count"].drop_nulls().to_numpy(), rows["predicted_high"].to_numpy()
    top = max(1.04 * counts.max(), min(tops.max(), HEADROOM * counts.max()), 1e-9)
    noun = "Count" if fit.row["kind"] == "series" else "Tweets"
    title = noun if fit.row["kind"] == "series" and fit.settings.prevalence else f"{noun} in {fit.window}"
    y = {
        "type": "quantitative",
        "title": title,
        "scale": {"domain": [min(counts.min(), 0), top], "nice": False},
    }
    unused = {LATER: fit.settings.train_until is None, STOCHASTIC: not fit.settings.stochastic}
    shown = {name: colour for name, colour in COLOURS.items() if not unused.get(name)}
    colour = nominal(
        "kind",
        title=None,
        scale={"domain": list(shown), "range": list(shown.values())},
        legend={"symbolOpacity": 1, "symbolType": "square", "columns": max(width // 170, 1)},
    )

    def layer(mark: Spec, name: str, field: str, **more: object) -> Spec:
        encoding = {"x": x, "y": y | {"field": field}, "color": colour}
        named = [{"calculate": f"'{name}'", "as": "kind"}] if name else []
        return {"transform": named, "mark": mark | {"clip": True}, "encoding": encoding | more}

    tooltip = [
        {"field": "when", "title": "Time"},
        {"field": "count", "title": noun, "format": ",.4~r"},
        {"field": "curve", "title": "Epidemic", "format": ",.3~r"},
    ]
    dots = {"type": "circle", "size": 26 if rows.height < 120 else 12, "opacity": 0.9}
    layers = [
        layer({"type": "area", "opacity": 0.7}, PREDICTED, "predicted_low", y2={"field": "predicted_high"}),
        layer({"type": "area", "opacity": 0.35}, CURVE, "curve_low", y2={"field": "curve_high"}),
        layer({"type": "line", "strokeWidth": 2}, CURVE, "curve"),
    ]
    if fit.settings.stochastic:
        dashed = {"type": "line", "strokeWidth": 1.2, "strokeDash": [4, 3]}
        layers += [layer(dashed, STOCHASTIC, f"stochastic{end}") for end in ENDS[1:]]
    if not rows["fitted"].all():
        rule = {"type": "rule", "color": MUTED}
        layers.append({"data": values(rows.filter("fitted").tail(1)), "mark": rule, "encoding": {"x": x}})
    summary = ", ".join(f"{name.replace('₀', '0')} {text}" for name, text in fit.supported().items())
    heading = {"text": shortened(f"{fit.row['label']}: {fit.row['verdict']}", 14, width), "subtitle": summary}
    layers += [layer(dots, "", "count", tooltip=tooltip), *marked]
    return {"data": values(rows), "layer": layers, "height": 320} | ({"title": heading} if titled else {})


def estimates(fits: Sequence[Fit], width: int) -> Spec:
    """Draw R₀, β and γ on log scales. Rates are per day, and are left out for a series without dates."""
    names = [
        f"{place}. {shortened(fit.row['label'], 11, NAME_ROOM - 30)}" for place, fit in enumerate(fits, 1)
    ]
    dated = any(fit.counts.dated for fit in fits)
    per = "day" if dated else "unit of time"
    panels: list[Spec] = []
    for name, title in {"r0": "R0", "beta": f"β per {per}", "gamma": f"γ per {per}"}.items():
        rows = []
        for subject, fit in zip(names, fits, strict=True):
            if name == "r0" or fit.counts.dated == dated:
                factor = UNITS["day"] / UNITS[fit.row["unit"]] if fit.counts.dated and name != "r0" else 1
                ends = {f"value{end}": fit.row[name + end] * factor for end in ENDS}
                rows.append({"subject": subject, "trusted": fit.row["verdict"] == "ok", **ends})
        y: Spec = nominal("subject", scale={"domain": names}, title=None)
        y["axis"] = None if panels else {"labelLimit": NAME_ROOM}
        guide = {"tickCount": 4, "format": ",~g", "labelOverlap": "greedy", "labelSeparation": 6}
        x = {
            "type": "quantitative",
            "scale": {"type": "log", "nice": False, "padding": 10},
            "title": title,
            "axis": guide,
        }
        dot = {
            "type": "point",
            "size": 60,
            "opacity": 1,
            "fill": {"expr": f"datum.trusted ? '{ACCENT}' : 'white'"},
        }
        interval = {"x": x | {"field": "value_low"}, "x2": {"field": "value_high"}, "y": y}
        layers = [
            {"mark": {"type": "rule", "strokeWidth": 2}, "encoding": interval},
            {"mark": dot, "encoding": {"x": x | {"field": "value"}, "y": y}},
        ]
        size = {"width": (width - NAME_ROOM - 60) // 3, "height": 26 * len(fits)}
        panels.append({"data": {"values": rows}, "layer": layers, **size})
    title_block = {
        "text": "Estimates",
        "subtitle": "Medians and 95% intervals. A hollow dot's verdict is not ok.",
    }
    return {"title": title_block, "hconcat": panels}
