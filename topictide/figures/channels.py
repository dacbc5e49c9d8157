"""Vega-Lite's encoding channels."""

from topictide.figures.theme import Spec


def quantitative(field: str, **options: object) -> Spec:
    return {"field": field, "type": "quantitative", **options}


def nominal(field: str, **options: object) -> Spec:
    return {"field": field, "type": "nominal", **options}


def plain_time() -> Spec:
    """The x of a series whose `time` is a plain number."""
    scale, axis = {"zero": False, "nice": False}, {"format": "~f", "grid": False}
    return quantitative("time", title="Time", scale=scale, axis=axis)
