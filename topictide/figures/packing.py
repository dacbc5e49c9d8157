"""Laying ribbons and their labels side by side, so that none touches another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SPACING = 9
"""Pixels between neighbours."""
ACROSS = 0.9


@dataclass(frozen=True)
class Outline:
    """How far a shape reaches above and below its centre line, in each column of pixels. −∞ is nowhere."""

    above: NDArray[np.float64]
    below: NDArray[np.float64]

    @classmethod
    def box(cls, columns: int, left: float, right: float, above: float, below: float) -> Outline:
        inside = (np.arange(columns) >= left) & (np.arange(columns) <= right)
        return cls(np.where(inside, above, -np.inf), np.where(inside, below, -np.inf))

    def __or__(self, other: Outline) -> Outline:
        return Outline(np.maximum(self.above, other.above), np.maximum(self.below, other.below))


def pack(outlines: Sequence[Outline], ties: Mapping[tuple[int, int], tuple[float, float]]) -> list[float]:
    """Return each shape's centre line, in pixels from the top.

    Earlier shapes lie nearer the middle. `ties` gives the columns in which two shapes are joined: they lie
    together, and later shapes keep out from between them.
    """
    centres: dict[int, float] = {}
    taken: list[tuple[float, Outline]] = []
    # A shape that runs right across would part all that come after it.
    order = [(np.isfinite(outline.above).mean() > ACROSS, place) for place, outline in enumerate(outlines)]
    while len(centres) < len(outlines):
        tied = [
            one
            for pair in ties
            for one, other in (pair, pair[::-1])
            if other in centres and one not in centres
        ]
        new = min(tied or set(range(len(outlines))) - centres.keys(), key=order.__getitem__)
        partners = {
            other: span
            for pair, span in ties.items()
            for one, other in (pair, pair[::-1])
            if one == new and other in centres
        }
        wanted = float(np.mean([centres[other] for other in partners])) if partners else 0.0
        centres[new] = centre = _nearest_free(outlines[new], taken, wanted)
        taken.append((centre, outlines[new]))
        for other, (left, right) in partners.items():
            reach = centre - centres[other]
            taken.append(
                (centre, Outline.box(len(outlines[new].above), left, right, max(reach, 0), max(-reach, 0)))
            )
    top = min((centre - outline.above.max() for centre, outline in taken), default=0)
    return [float(centres[place] - top) for place in range(len(outlines))]


def _nearest_free(shape: Outline, taken: Sequence[tuple[float, Outline]], wanted: float) -> float:
    barred = [
        (
            centre - (other.above + shape.below).max() - SPACING,
            centre + (other.below + shape.above).max() + SPACING,
        )
        for centre, other in taken
    ]
    barred = [(low, high) for low, high in barred if low < high]
    candidates = [wanted, *(edge for low, high in barred for edge in (high, low))]
    free = [place for place in candidates if not any(low < place < high for low, high in barred)]
    return min(free, key=lambda place: abs(place - wanted))
