"""The river: stories or lineages as ribbons whose width is their volume, under the volume of all tweets."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topictide.figures.lettering import HALO, haloed
from topictide.figures.packing import pack
from topictide.figures.ribbons import LABEL_SIZE, Ribbon, Steps
from topictide.figures.theme import FAINT, INK, MUTED, PIXELS, Spec, colour, own, pastel, shade, tint, tooltip
from topictide.figures.time_axis import TimeAxis, milliseconds
from topictide.queries.courses import River

STEP = 6
"""The fewest pixels that a slot is drawn in. Narrower ones are pooled."""
THICKEST, ALL_THICKNESS = 120, 500
VOLUME_HEIGHT, VOLUME_BASE, RIVER_TOP = 40, 60, 76
JUNCTION_POINTS = 11
FULL_SIZE = 700
"""In a figure narrower than this, ribbons are thinner too."""
FAR = 130
"""A junction that crosses more pixels than this is drawn faintly."""
GAP_LABEL = 56
SCALE_HEIGHT = 26
"""The most pixels that the scale bar is tall."""
FAINTEST = 0.75
"""A story's ribbon runs from the first to the last step at which it is this many pixels thick."""

Linker = Callable[[str], str | None]


def unlinked(_: str) -> None:
    return None


def river_figure(river: River, axis: TimeAxis, link: Linker = unlinked, focus: str | None = None) -> Spec:
    """Draw a river. `link` gives a ribbon's address. With a `focus`, the other ribbons are paler."""
    drawing = _Drawing(river, axis, link, focus)
    marks = axis.layers()
    layers = [
        drawing.gaps(),
        drawing.volume(),
        marks[:1],
        drawing.junctions(),
        drawing.bodies(),
        drawing.labels(),
        drawing.scale_bar(),
    ]
    return {
        "height": drawing.height,
        "padding": {"left": 0, "right": 1, "top": 2, "bottom": 2},
        "layer": [layer for group in (*layers, marks[1:]) for layer in group if layer["data"]["values"]],
        "usermeta": {"zoom": True},
    }


class _Drawing:
    """Lays the river out in pixels. Each method returns Vega-Lite layers."""

    def __init__(self, river: River, axis: TimeAxis, link: Linker, focus: str | None) -> None:
        self.of, self.axis, self.link, self.focus = river.of, axis, link, focus
        self.origin = milliseconds(axis.start)
        self.scale = axis.width / (milliseconds(axis.end) - self.origin)
        left, right = ((pl.col(name).dt.epoch("ms") - self.origin) * self.scale for name in ("slot", "end"))
        slot = river.volume.select((right - left).median()).item()
        cell = slot * math.ceil(STEP / slot)
        volume = river.volume.with_columns(cell=(left + slot / 2) // cell)
        volume = volume.with_columns(step=pl.col("cell").rle_id())
        if cell > slot:
            # Pooled slots fill their cell, so that a lone one in a long silence can be seen.
            left, right = pl.col("cell") * cell, ((pl.col("cell") + 1) * cell).clip(upper_bound=axis.width)
        edges = volume.group_by("step", maintain_order=True).agg(
            left=left.min(), right=right.max(), slots=pl.len()
        )
        self.steps = Steps(*(edges[name].to_numpy() for name in ("left", "right", "slots")))
        self.totals = self.steps.means(volume)

        topics = (
            river.sizes.filter(pl.col("tweets") > 0)
            .join(volume.select("slot", "step"), on="slot")
            .partition_by(river.of, as_dict=True)
        )
        described = river.ribbons.with_columns(
            axis.text("start"), axis.text("end"), pl.col("words").list.join(", ")
        )
        self.rows = [row for row in described.to_dicts() if (row[self.of],) in topics]
        sizes = [self.steps.means(topics[row[self.of],]) for row in self.rows]
        peaks = [size.max() for size in sizes] or [1]
        self.gauge = min(THICKEST / max(peaks), ALL_THICKNESS / sum(peaks)) * min(axis.width / FULL_SIZE, 1)
        if river.of == "story":
            sizes = [_without_strays(size, self.gauge) for size in sizes]
        places = {row[self.of]: place for place, row in enumerate(self.rows)}
        self.links = {
            (places[row["source_lineage"]], places[row["target_lineage"]]): row
            for row in river.junctions.to_dicts()
            if row["source_lineage"] in places and row["target_lineage"] in places
        }
        self.begun = {target for (_, target), row in self.links.items() if row["kind"] == "split"}
        self.ended = {source for (source, _), row in self.links.items() if row["kind"] == "merge"}
        self.ribbons = [
            Ribbon.shape(
                self.steps,
                size * self.gauge,
                row["label"],
                axis.width,
                (place in self.begun) - (place in self.ended),
            )
            for place, (row, size) in enumerate(zip(self.rows, sizes, strict=True))
        ]
        self.runs = {pair: self._run(pair, row["kind"]) for pair, row in self.links.items()}
        outlines = [ribbon.outline for ribbon in self.ribbons]
        self.centres = [RIVER_TOP + centre for centre in pack(outlines, self.runs)]
        depths = (
            centre + outline.below.max() for centre, outline in zip(self.centres, outlines, strict=True)
        )
        self.height = round(max(depths, default=RIVER_TOP)) + 14 + SCALE_HEIGHT

    def gaps(self) -> list[Spec]:
        edges = zip([0, *self.steps.right], [*self.steps.left, self.axis.width], strict=True)
        gaps = [(left, right) for left, right in edges if right - left > 1]
        bands = [self._point(left, x2=self._time(right)) for left, right in gaps]
        names = [self._point((left + right) / 2) for left, right in gaps if right - left > GAP_LABEL]
        words = {"type": "text", "text": "no data", "color": MUTED, "y": VOLUME_BASE - 12, "fontSize": 11}
        band = {"type": "rect", "color": "#F0F2F5", "tooltip": "No tweets are stored for this time"}
        return [self._layer(bands, band, x2={"field": "x2"}), self._layer(names, words)]

    def volume(self) -> list[Spec]:
        most = self.totals.max()
        points = [
            self._point(at, y=VOLUME_BASE - VOLUME_HEIGHT * value / most, y2=VOLUME_BASE)
            for at, value in self.steps.profile(self.totals)
        ]
        area = {"type": "area", "interpolate": "monotone", "color": FAINT, "opacity": 0.55}
        return [self._layer(points, area, y=_Y, y2={"field": "y2"})]

    def junctions(self) -> list[Spec]:
        """A branch has the colour and the width of the lineage that it begins or ends."""
        points = []
        along = np.linspace(0, 1, JUNCTION_POINTS)
        eased = along**2 * (3 - 2 * along)
        for number, ((source, target), row) in enumerate(self.links.items()):
            left, right = self.runs[source, target]
            halves = [self.ribbons[source].half_at(left), self.ribbons[target].half_at(right)]
            drop = self.centres[target] - self.centres[source]
            halves[row["kind"] == "merge"] = max(min(halves) * row["weight"] ** 0.5, 0.5)
            told = {
                "colour": self._fill(self.rows[target if row["kind"] == "split" else source]),
                "opacity": 1 if abs(drop) < FAR else 0.45,
                "From": self.rows[source]["label"],
                "To": self.rows[target]["label"],
                "Word overlap": f"{row['word_overlap']:.0%}",
                "Author overlap": "–" if row["author_overlap"] is None else f"{row['author_overlap']:.0%}",
            }
            middles, widths = self.centres[source] + drop * eased, np.interp(along, (0, 1), halves)
            for at, y, half in zip(left + (right - left) * along, middles, widths, strict=True):
                points.append(self._point(at, y=y - half, y2=y + half, n=number, **told))
                told = {}
        band = _AREA | {
            "stroke": {"expr": "datum.colour"},
            "strokeWidth": 1,
            "opacity": {"expr": "datum.opacity"},
        }
        told_of = tooltip("From", "To", "Word overlap", "Author overlap")
        return [self._layer(points, band, **_BAND, tooltip=told_of)]

    def bodies(self) -> list[Spec]:
        points, threads = [], []
        for place, (row, ribbon) in enumerate(zip(self.rows, self.ribbons, strict=True)):
            # A junction takes the place of the tip that it meets.
            trace = ribbon.points[int(place in self.begun) : len(ribbon.points) - (place in self.ended)]
            centre = self.centres[place]
            told = self._told(row) | {"colour": self._fill(row)}
            points += [
                self._point(
                    at, y=centre - half, y2=centre + half, n=row["place"], **(told if order == 0 else {})
                )
                for order, (at, half) in enumerate(trace)
            ]
            threads.append(self._point(trace[0, 0], x2=self._time(trace[-1, 0]), y=centre, **told))
        thread = {"type": "rule", "strokeDash": [2, 3], "strokeWidth": 1.5}
        return [
            self._layer(threads, thread, x2={"field": "x2"}, y=_Y, color=own("colour")),
            self._layer(points, _AREA | _TIP, **_BAND, **_ABOUT),
        ]

    def labels(self) -> list[Spec]:
        points = [
            self._point(
                ribbon.label_x,
                y=centre + ribbon.label_y,
                text=ribbon.label,
                colour=INK if ribbon.holds_label else shade(colour(row["place"])),
                **self._told(row),
            )
            for row, ribbon, centre in zip(self.rows, self.ribbons, self.centres, strict=True)
        ]
        caption = f"All tweets, up to {self.totals.max():,.0f} a slot"
        points.append(self._point(2, y=10, text=caption, colour=MUTED, align="left"))
        text = {
            "type": "text",
            "fontSize": LABEL_SIZE,
            "baseline": "middle",
            "align": {"expr": "datum.align || 'center'"},
        }
        rows = [*haloed([point for point in points if point["colour"] != INK]), *points]
        return [
            self._layer(rows, text | HALO | _TIP, y=_Y, text={"field": "text"}, color=own("colour"), **_ABOUT)
        ]

    def scale_bar(self) -> list[Spec]:
        """A bar as thick as a ribbon of a round number of tweets."""
        most = SCALE_HEIGHT / self.gauge
        power = 10 ** math.floor(math.log10(most))
        tweets = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= most)
        middle, half = self.height - SCALE_HEIGHT / 2 - 2, tweets * self.gauge / 2
        bar = self._point(2, x2=self._time(14), y=middle - half, y2=middle + half)
        caption = self._point(20, y=middle, text=f"{tweets:,.9g} tweet{'s' * (tweets != 1)} a slot")
        words = {
            "type": "text",
            "align": "left",
            "baseline": "middle",
            "color": MUTED,
            "fontSize": LABEL_SIZE,
        }
        return [
            self._layer(
                [bar], {"type": "rect", "color": FAINT}, x2={"field": "x2"}, y=_Y, y2={"field": "y2"}
            ),
            self._layer([caption], words, y=_Y, text={"field": "text"}),
        ]

    def _run(self, pair: tuple[int, int], kind: str) -> tuple[float, float]:
        """A branch leaves its source where its first slot begins, and a merge arrives where its last slot ends."""
        source, target = (self.ribbons[place].points[:, 0] for place in pair)
        if kind == "split":
            return min(target[0], source[-1]), target[1]
        return source[-2], max(source[-1], target[0])

    def _fill(self, row: dict[str, Any]) -> str:
        return tint(pastel(colour(row["place"])), 1 if self.focus in (None, row[self.of]) else 0.45)

    def _told(self, row: dict[str, Any]) -> dict[str, Any]:
        tip = {
            self.of.capitalize(): row["label"],
            "Tweets": f"{row.get('in_view', row['tweets']):,}",
            "Time": f"{row['start']} to {row['end']}",
            "Words": row["words"],
        }
        return {"href": self.link(row[self.of]), "name": row["label"], "tip": tip}

    def _time(self, across: float) -> int:
        return round(self.origin + across / self.scale)

    def _point(self, across: float, **fields: Any) -> dict[str, Any]:
        rounded = {name: round(float(value), 1) for name, value in fields.items() if isinstance(value, float)}
        return {"x": self._time(across)} | fields | rounded

    def _layer(self, points: list[Spec], mark: Spec, **encoding: Any) -> Spec:
        return {"data": {"values": points}, "mark": mark, "encoding": {"x": self.axis.x("x"), **encoding}}


def _without_strays(sizes: NDArray[np.float64], gauge: float) -> NDArray[np.float64]:
    """Leave out the few early and late tweets that would draw every story across the whole figure."""
    seen = np.flatnonzero(sizes >= min(FAINTEST / gauge, sizes.max() / 4))
    steps = np.arange(len(sizes))
    return np.where((steps >= seen[0]) & (steps <= seen[-1]), sizes, 0)


_Y = {"field": "y", **PIXELS}
_AREA: Spec = {"type": "area", "interpolate": "monotone", "fill": {"expr": "datum.colour"}}
"""An area takes its colour, tooltip and address from its first point, so only that one carries them."""
_BAND: Spec = {"y": _Y, "y2": {"field": "y2"}, "detail": {"field": "n"}}
_TIP: Spec = {"tooltip": {"expr": "datum.tip"}}
_ABOUT: Spec = {"href": {"field": "href"}, "description": {"field": "name"}}
