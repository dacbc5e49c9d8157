"""The look that all figures share."""

import copy
import json
from collections.abc import Mapping
from typing import Any, TypeAlias

import polars as pl
import polars.selectors as cs

from topictide.core.results import WIDTH, Figure

Spec: TypeAlias = dict[str, Any]
Chart: TypeAlias = Figure | Spec
"""An Altair chart, or its Vega-Lite as a dict, which is quicker to build where a click waits for it."""

# Paul Tol's muted colours, which stay distinct under the common kinds of colour blindness.
PALETTE = ("#332288", "#CC6677", "#44AA99", "#DDCC77", "#882255", "#88CCEE", "#117733", "#AA4499", "#999933")
ACCENT, CONTRAST = "#0B6A8A", "#D9772B"
INK, MUTED, FAINT, GRID = "#1B2530", "#5A6673", "#B9C2CB", "#E9EDF1"
JAPANESE_FONT = "Hiragino Sans, Yu Gothic, Noto Sans CJK JP, sans-serif"
FONT = f"Helvetica, Arial, Liberation Sans, {JAPANESE_FONT}"

_GUIDE = {"labelColor": MUTED, "titleColor": MUTED, "labelFontSize": 11, "titleFontSize": 11}
CONFIG: Spec = {
    "font": FONT,
    "background": "white",
    "view": {"stroke": None, "continuousHeight": 240},
    "mark": {"color": ACCENT},
    "text": {"color": INK},
    "title": {"anchor": "start", "color": INK, "fontSize": 14, "subtitleColor": MUTED},
    "axis": _GUIDE | {"titleFontWeight": 400, "domainColor": FAINT, "tickColor": FAINT, "gridColor": GRID},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6},
    "axisYQuantitative": {"tickCount": 4},
    "legend": _GUIDE | {"orient": "bottom", "titleFontWeight": 400, "labelLimit": 300},
    "range": {"category": list(PALETTE), "heatmap": {"scheme": "blues"}, "ramp": {"scheme": "blues"}},
}
PIXELS: Spec = {"type": "quantitative", "scale": None}
"""For a channel whose field is laid out already."""


def colour(place: int) -> str:
    """Return the colour of the lineage with this place in its run, which it keeps in every view."""
    return PALETTE[place % len(PALETTE)]


def tint(colour: str, strength: float) -> str:
    return _mixed(colour, strength, 255)


def pastel(colour: str) -> str:
    """Lighten a colour until dark text reads on it."""
    return tint(colour, min(0.9, 92 / (255 - _lightness(colour))))


def shade(colour: str) -> str:
    """Darken a colour until text in it reads on white."""
    return _mixed(colour, min(1, 95 / _lightness(colour)), 0)


def _lightness(colour: str) -> float:
    red, green, blue = bytes.fromhex(colour[1:])
    return 0.21 * red + 0.72 * green + 0.07 * blue


def _mixed(colour: str, strength: float, grey: int) -> str:
    return "#" + bytes(round(grey + (part - grey) * strength) for part in bytes.fromhex(colour[1:])).hex()


def own(field: str) -> Spec:
    """Encode colours that the data spells out."""
    return {"field": field, "type": "nominal", "scale": None}


def tooltip(*fields: str) -> list[Spec]:
    return [{"field": field} for field in fields]


def values(rows: pl.DataFrame) -> Spec:
    """Turn rows into the `data` of a chart that is written as a dict. Times become milliseconds."""
    return {"values": json.loads(rows.with_columns(cs.datetime().dt.epoch("ms")).write_json())}


def specification(chart: Chart, width: int = WIDTH) -> Spec:
    """Return a chart's Vega-Lite with its data and the theme, `width` across unless it sets its own."""
    if isinstance(chart, dict):
        spec = dict(chart)
    else:
        import altair as alt

        with alt.data_transformers.enable("default", max_rows=None), alt.theme.enable("none"):
            spec = chart.to_dict(validate=False)
    views = [dict(view) for view in spec.get("vconcat", [spec])]
    if all(("mark" in view or "layer" in view) and "width" not in view for view in views):
        views = [view | {"width": width} for view in views]
        spec = spec | {"vconcat": views} if "vconcat" in spec else views[0]
        spec.setdefault("autosize", {"type": "fit-x", "contains": "padding"})
    config = copy.deepcopy(CONFIG)
    for name, given in spec.get("config", {}).items():
        config[name] = config.get(name, {}) | given if isinstance(given, dict) else given
    return spec | {"config": config}


def themed(chart: Chart, width: int = WIDTH) -> Figure:
    """Return an Altair chart that carries the theme, for a notebook."""
    import altair as alt

    spec = specification(chart, width)
    kinds: dict[str, Any] = {
        "layer": alt.LayerChart,
        "vconcat": alt.VConcatChart,
        "hconcat": alt.HConcatChart,
    }
    kind = next((kind for key, kind in kinds.items() if key in spec), alt.Chart)
    return kind.from_dict(spec, validate=False)


def stacked(*figures: Spec) -> Spec:
    parts = [{key: value for key, value in figure.items() if key != "usermeta"} for figure in figures]
    return {"vconcat": parts, "spacing": 30, "resolve": {"scale": {"color": "independent"}}}


def with_legend(spec: Spec, colours: Mapping[str, str]) -> Spec:
    """Add a legend to a figure whose data spells out its colours."""
    scale = {"domain": list(colours), "range": list(colours.values())}
    key = {
        "data": {"values": []},
        "mark": {"type": "square", "opacity": 1},
        "encoding": {"color": {"field": "name", "type": "nominal", "scale": scale, "title": None}},
        "width": 1,
        "height": 1,
    }
    return stacked({name: value for name, value in spec.items() if name not in ("config", "autosize")}, key)
