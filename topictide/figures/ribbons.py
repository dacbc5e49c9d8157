"""The shape of a lineage in a river, and the place of its label, in pixels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topictide.figures.lettering import shortened, text_width
from topictide.figures.packing import Outline

LABEL_SIZE, LABEL_HEIGHT, LONGEST_LABEL = 12, 16, 330
THINNEST = 2.0
MARGIN = 8
"""Pixels kept clear before and after a ribbon or a label."""


@dataclass(frozen=True)
class Steps:
    """The slots in view, pooled where they are too many to draw one by one."""

    left: NDArray[np.float64]
    right: NDArray[np.float64]
    slots: NDArray[np.int64]
    """How many each step holds."""

    @property
    def follows(self) -> NDArray[np.bool_]:
        """Whether each step but the first begins where the one before it ends."""
        return self.left[1:] <= self.right[:-1] + 1e-6

    def means(self, rows: pl.DataFrame) -> NDArray[np.float64]:
        """Return the `tweets` for each slot, in each `step`."""
        totals = np.bincount(rows["step"].to_numpy(), rows["tweets"].to_numpy(), len(self.slots))
        return totals / self.slots

    def profile(self, heights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return rows of x and height that trace a value, and come down to nothing where it is absent."""
        present = heights > 0
        joined = present[1:] & present[:-1] & self.follows
        points = []
        for step in np.flatnonzero(present):
            if step == 0 or not joined[step - 1]:
                points.append((self.left[step], heights[step] if step == 0 else 0))
            points.append(((self.left[step] + self.right[step]) / 2, heights[step]))
            if step == len(joined) or not joined[step]:
                points.append((self.right[step], heights[step] if step == len(joined) else 0))
        return np.array(points)


@dataclass(frozen=True)
class Ribbon:
    points: NDArray[np.float64]
    """Rows of x and half the thickness."""
    label: str
    label_x: float
    label_y: float
    """From the centre line to the middle of the label."""
    holds_label: bool
    outline: Outline

    @classmethod
    def shape(
        cls, steps: Steps, thickness: NDArray[np.float64], label: str, width: int, clear: int
    ) -> Ribbon:
        """`clear` is −1 or 1 if junctions leave only the left or the right end free, which a label then takes."""
        points = steps.profile(np.where(thickness > 0, np.maximum(thickness, THINNEST), 0) / 2)
        columns = np.arange(width + 1)
        half = np.interp(columns, points[:, 0], points[:, 1], left=0, right=0)
        label = shortened(label, LABEL_SIZE, min(LONGEST_LABEL, width - 2 * MARGIN))
        length = int(text_width(label, LABEL_SIZE)) + 2
        windows = np.lib.stride_tricks.sliding_window_view(half, length)
        peak = points[points[:, 1].argmax(), 0]
        room = windows.min(axis=1)
        beside = int(points[0, 0] - length if clear < 0 else points[-1, 0] + 2)
        if inside := bool(room.max() * 2 >= LABEL_SIZE):
            left, lift = int(room.argmax()), 0.0
        elif clear and np.ptp(points[:, 0]) < length and 0 < beside < width - length:
            left, lift = beside, 0.0
        else:
            left = int(np.clip(peak - length / 2, 2, len(windows) - 3))
            lift = float(windows[left].max()) + LABEL_HEIGHT / 2 + 1
        # The drawn curve bulges a little beyond the straight lines between its points.
        swell = np.lib.stride_tricks.sliding_window_view(np.pad(half, MARGIN), 2 * MARGIN + 1).max(axis=1)
        body = np.where(
            (columns >= points[0, 0] - MARGIN) & (columns <= points[-1, 0] + MARGIN), swell, -np.inf
        )
        lettered = Outline.box(
            width + 1, left - MARGIN, left + length + MARGIN, lift + LABEL_HEIGHT / 2, LABEL_HEIGHT / 2 - lift
        )
        return cls(points, label, left + length / 2, -lift, inside, Outline(body, body) | lettered)

    def half_at(self, x: float) -> float:
        return float(np.interp(x, *self.points.T))
