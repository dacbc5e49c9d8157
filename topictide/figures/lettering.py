"""How much room a label takes, known before anything is drawn."""

import unicodedata
from typing import Any

THIN, BROAD = "iljtfr.,:;'!|·() ", "mwMW@%"
HALO = {"stroke": {"expr": "datum.halo ? 'white' : null"}, "strokeWidth": 4, "strokeJoin": "round"}
"""Properties of a text mark whose rows begin with those of `haloed`."""


def haloed(labels: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return copies of labels to draw in white beneath them, so that no line runs through their letters."""
    return [label | {"halo": True} for label in labels]


def text_width(text: str, size: float) -> float:
    """Return a slight overestimate of a text's width in pixels."""
    return size * sum(map(_ems, text))


def shortened(text: str, size: float, room: float) -> str:
    """Fit a text into some pixels, by dropping whole words where it has several."""
    if text_width(text, size) <= room:
        return text
    while text and text_width(text + "…", size) > room:
        text = (text.rpartition(" ")[0] or text[:-1]).rstrip(" ·,")
    return text + "…"


def _ems(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter == "…":
        return 1.05
    return 0.36 if letter in THIN else 0.95 if letter in BROAD else 0.76 if letter.isupper() else 0.61
