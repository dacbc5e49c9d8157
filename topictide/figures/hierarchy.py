"""The sweep of α, and the tree of a slot's topics and subjects."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any

import polars as pl

from topictide.figures.channels import quantitative
from topictide.figures.lettering import HALO, haloed, shortened
from topictide.figures.theme import ACCENT, CONTRAST, FAINT, MUTED, PIXELS, WIDTH, Spec, tooltip, values

Found = Mapping[str, pl.DataFrame]
ROW, LETTERS, HEADING = 20, 11, 26
LEAST_COLUMN = 130
"""A narrower column has no room for its subjects' labels."""


def hierarchy_figure(found: Found, width: int = WIDTH) -> Spec:
    return {"vconcat": [sweep_figure(found), tree_figure(found, width)], "spacing": 30}


def sweep_figure(found: Found) -> Spec:
    """Draw the number of communities as α rises, with the plateaus that are levels."""
    x = quantitative("alpha", title="α", scale={"type": "log", "nice": False})
    x["axis"] = {"grid": False, "values": [10.0**power for power in range(-3, 4)], "format": "~g"}
    y = quantitative("subjects", title="Communities", axis={"tickMinStep": 1})
    plateaus = (
        found["sweep"]
        .drop_nulls("level")
        .group_by("level", maintain_order=True)
        .agg(pl.first("alpha", "subjects"), until=pl.last("alpha"))
        .with_columns(name=pl.col("level").cast(pl.String))
    )
    level: Spec = {"x": x, "y": y, "tooltip": tooltip("level", "subjects")}
    return {
        "height": 170,
        "layer": [
            {
                "data": values(found["sweep"]),
                "mark": {"type": "line", "interpolate": "step-after", "color": MUTED, "strokeWidth": 1.5},
                "encoding": {"x": x, "y": y},
            },
            {
                "data": values(plateaus),
                "mark": {"type": "rule", "color": CONTRAST, "strokeWidth": 5, "strokeCap": "round"},
                "encoding": level | {"x2": {"field": "until"}},
            },
            {
                "data": values(plateaus),
                "mark": {"type": "text", "align": "left", "dx": 4, "dy": -10, "fontSize": LETTERS},
                "encoding": level | {"text": {"field": "name"}},
            },
        ],
    }


def tree_figure(found: Found, width: int = WIDTH) -> Spec:
    """Draw the run's topics on the left, and the subjects that they join towards the right."""
    rows = found["subjects"].to_dicts()
    # Beside coarser levels, the finer one would only make the tree too long to read.
    rows = [row for row in rows if row["level"] >= 0] if rows[-1]["level"] > 0 else rows
    lowest, highest = rows[0]["level"], rows[-1]["level"]
    children = defaultdict(list)
    for row in rows:
        children[row["parent"] if row["level"] < highest else None].append(row)
    left = min(0.45 * width, 280)
    column = (width - left - 80) / max(highest - lowest, 1)
    leaves: list[dict[str, Any]] = []

    def place(row: dict[str, Any]) -> float:
        below = [place(child) for child in children[row["subject"]]]
        row["x"], row["y"] = (
            left + column * (row["level"] - lowest),
            fmean(below or [HEADING + ROW * len(leaves)]),
        )
        leaves.extend([] if below else [row])
        return row["y"]

    for root in children[None]:
        place(root)
    lines, labels = [], []
    for row in rows:
        own = children[row["subject"]]
        fork = row["x"] - 0.85 * column
        lines += [{"x": child["x"], "y": child["y"], "x2": fork, "y2": child["y"]} for child in own]
        if own:
            lines.append({"x": fork, "y": own[0]["y"], "x2": fork, "y2": own[-1]["y"]})
            lines.append({"x": fork, "y": row["y"], "x2": row["x"], "y2": row["y"]})
        if not own or (len(own) > 1 and column >= LEAST_COLUMN):
            text = shortened(row["label"], LETTERS, 0.85 * column - 16 if own else left - 14)
            labels.append({"x": row["x"] - 10, "y": row["y"] - 8 * bool(own), "text": text})
    for level in range(lowest, highest + 1):
        name = f"Level {level}" if column >= 60 or level == lowest else str(level)
        labels.append({"x": left + column * (level - lowest) + 6, "y": 6, "text": name})
    at = {name: {"field": name} | PIXELS | {"axis": None} for name in ("x", "y")}
    size = quantitative("tweets", scale={"range": [12, 200]}, legend=None)
    return {
        "height": HEADING + ROW * len(leaves),
        "layer": [
            {
                "data": {"values": lines},
                "mark": {"type": "rule", "color": FAINT},
                "encoding": at | {"x2": {"field": "x2"}, "y2": {"field": "y2"}},
            },
            {
                "data": {"values": haloed(labels) + labels},
                "mark": {"type": "text", "align": "right", "fontSize": LETTERS, **HALO},
                "encoding": at | {"text": {"field": "text"}},
            },
            {
                "data": {"values": rows},
                "mark": {"type": "circle", "color": ACCENT, "opacity": 1},
                "encoding": at | {"size": size, "tooltip": tooltip("label", "subject", "tweets")},
            },
        ],
    }
