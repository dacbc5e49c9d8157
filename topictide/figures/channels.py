"""Vega-Lite's encoding channels."""

from topictide.figures.theme import ACCENT, Spec


def quantitative(field: str, **options: object) -> Spec:
    return {"field": field, "type": "quantitative", **options}


def nominal(field: str, **options: object) -> Spec:
    return {"field": field, "type": "nominal", **options}


def plain_time() -> Spec:
    """The x of a series whose `time` is a plain number."""
    scale, axis = {"zero": False, "nice": False}, {"format": "~f", "grid": False}
    return quantitative("time", title="Time", scale=scale, axis=axis)


def ramp(field: str, format: str = ".1f", **scale: object) -> Spec:
    legend = {"format": format, "gradientLength": 160, "tickCount": 3}
    return quantitative(
        field, scale={"range": ["white", ACCENT], "interpolate": "rgb"} | scale, legend=legend
    )
