"""A time axis that reads in the workspace's zone, wherever it is viewed, with the event markers."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

import polars as pl

from graphstore.schema.tables import TIME
from topictide.core.slots import Timescale
from topictide.core.zones import zone
from topictide.figures.lettering import HALO, haloed, shortened, text_width
from topictide.figures.theme import CONTRAST, INK, MUTED, WIDTH, Spec, shade

MINUTE, HOUR, DAY, YEAR = 60, 3_600, 86_400, 31_557_600
STEPS = {
    **{f"{n}s": n for n in (5, 15, 30)},
    **{f"{n}m": n * MINUTE for n in (1, 2, 5, 10, 15, 30)},
    **{f"{n}h": n * HOUR for n in (1, 2, 3, 6, 12)},
    **{"1d": DAY, "2d": 2 * DAY, "1w": 7 * DAY, "2w": 14 * DAY},
    **{f"{n}mo": n * YEAR // 12 for n in (1, 3, 6)},
    **{f"{n}y": n * YEAR for n in (1, 2, 5, 10, 20, 50, 100, 500)},
}
TICK_ROOM = 72
MARK_SIZE, MARK_ROW, MARK_ROWS = 11, 15, 4
AXIS_ROOM = 60
"""What a vertical axis may take from a figure's width."""


def milliseconds(time: datetime) -> int:
    return round(time.timestamp() * 1000)


@dataclass(frozen=True)
class Mark:
    """A moment to point out. A `found` one, such as a breakpoint, is drawn unlike the user's own events."""

    time: datetime
    text: str
    found: bool = False
    href: str | None = None


@dataclass(frozen=True)
class TimeAxis:
    """Data keeps its UTC times. Only the ticks and their labels are local."""

    start: datetime
    end: datetime
    tz: str = "UTC"
    marks: Sequence[Mark] = ()
    width: int = WIDTH

    @classmethod
    def of(
        cls,
        scale: Timescale,
        start: datetime | None = None,
        end: datetime | None = None,
        *,
        marks: Sequence[Mark] = (),
        width: int = WIDTH,
    ) -> TimeAxis:
        """Make the axis for a range, by default all the slots, with the workspace's events and more `marks`."""
        events = [Mark(time, text) for time, text in scale.events]
        return cls(start or scale.start, end or scale.end, scale.calendar.tz, [*events, *marks], width)

    def x(self, field: str, **axis: Any) -> Any:
        """Return the `x` encoding of a column of times. `axis` changes properties of the axis."""
        ticks = self._ticks
        guide = {
            "values": {"expr": str(list(ticks))},
            "labelExpr": f"{json.dumps({str(at): text for at, text in ticks.items()})}['' + time(datum.value)]",
            "labelFlush": True,
            "labelOverlap": "greedy",
            "labelSeparation": 6,
            "grid": False,
            "title": f"Time ({self.tz})",
        }
        return {"field": field, "type": "temporal", "scale": self._scale, "axis": guide | axis}

    def text(self, column: str) -> pl.Expr:
        """Write a column of times as local text, for tooltips."""
        return pl.col(column).dt.convert_time_zone(self.tz).dt.to_string("%Y-%m-%d %H:%M")

    def marked(self, chart: Any, *, labels: bool = True) -> Any:
        """Lay the marks over an Altair chart whose `x` is this axis."""
        import altair as alt

        layers = [
            alt.Chart(layer["data"], alt.FacetedEncoding(**layer["encoding"]), layer["mark"])
            for layer in self.layers(labels=labels)
        ]
        return alt.layer(chart, *layers) if layers else chart

    def layers(self, *, labels: bool = True) -> list[Spec]:
        """Return the marks as Vega-Lite layers. Labels stand above the plot, in as many rows as they need."""
        if not (rows := self._placed):
            return []
        shared = {
            "x": {"field": "time", "type": "temporal", "scale": self._scale},
            "tooltip": [{"field": "text", "title": "Mark"}, {"field": "when", "title": "Time"}],
            "href": {"field": "href"},
        }
        colour = {"expr": f"datum.found ? '{CONTRAST}' : '{MUTED}'"}
        rule = {"type": "rule", "color": colour, "strokeDash": {"expr": "datum.found ? [1, 0] : [3, 3]"}}
        top = {"y": {"value": {"expr": "datum.top" if labels else "0"}}, "y2": {"value": "height"}}
        text = {
            "type": "text",
            "align": {"expr": "datum.align"},
            "dx": {"expr": "datum.align == 'left' ? 4 : -4"},
            "baseline": "top",
            "fontSize": MARK_SIZE,
            "color": {"expr": f"datum.found ? '{shade(CONTRAST)}' : '{INK}'"},
        }
        lettered = {"y": top["y"], "text": {"field": "label"}}
        layers = [
            (rows, rule | {"opacity": {"expr": "datum.found ? 0.45 : 0.7"}}, top),
            (haloed(rows) + rows, text | HALO, lettered),
        ][: 1 + labels]
        return [
            {"data": {"values": data}, "mark": mark, "encoding": shared | own} for data, mark, own in layers
        ]

    @property
    def _scale(self) -> Spec:
        domain = {"expr": f"[{milliseconds(self.start)}, {milliseconds(self.end)}]"}
        return {"type": "utc", "domain": domain, "nice": False}

    @cached_property
    def _placed(self) -> list[dict[str, Any]]:
        """Give each mark a row and a side. From the right, so that no rule runs through a label."""
        across, span = self.width - AXIS_ROOM, (self.end - self.start).total_seconds() or 1
        inside = [mark for mark in self.marks if self.start <= mark.time <= self.end]
        taken: list[tuple[int, float, float, float]] = []
        placed = []
        for mark in sorted(inside, key=lambda mark: (mark.found, -mark.time.timestamp())):
            at = across * (mark.time - self.start).total_seconds() / span
            label = shortened(mark.text, MARK_SIZE, min(max(at, across - at) - 12, 320))
            length = text_width(label, MARK_SIZE) + 10
            places = [
                (row, left, left + length, at)
                for row in range(MARK_ROWS)
                for left in (at, at - length)
                if left >= 0 and left + length <= across
            ]
            free = [place for place in places if not any(_overlap(place, other) for other in taken)]
            best = min(free, key=lambda place: sum(_cross(place, other) for other in taken), default=None)
            taken += [best] if best else []
            placed.append(
                {
                    "time": milliseconds(mark.time),
                    "when": f"{mark.time.astimezone(zone(self.tz)):%Y-%m-%d %H:%M}",
                    "text": mark.text,
                    "found": mark.found,
                    "href": mark.href,
                    "label": label if best else "",
                    "top": -MARK_ROW * (best[0] + 1) - 2 if best else 0,
                    "align": "left" if best and best[1] == at else "right",
                }
            )
        return placed

    @cached_property
    def _ticks(self) -> dict[int, list[str]]:
        """Label round local times. A second line gives the day or year where it changes."""
        wanted = (self.end - self.start).total_seconds() * TICK_ROOM / max(self.width - AXIS_ROOM, TICK_ROOM)
        step = next((step for step, seconds in STEPS.items() if seconds >= wanted), "500y")
        clock = pl.Series([self.start, self.end], dtype=TIME).dt.convert_time_zone(self.tz)
        clock = clock.dt.replace_time_zone(None)
        times = pl.datetime_range(clock.dt.truncate(step)[0], clock[1], step, eager=True)
        ticks, context = {}, None
        for local in (time.replace(tzinfo=zone(self.tz)) for time in times):
            if self.start <= local.astimezone(UTC) <= self.end:
                first, second = _tick_text(local, timedelta(seconds=STEPS[step]))
                ticks[milliseconds(local)] = [first] if second in (context, "") else [first, second]
                context = second
        return ticks


def _tick_text(time: datetime, step: timedelta) -> tuple[str, str]:
    day = f"{time.day} {time:%b}"
    if step.days < 1:
        return f"{time:%H:%M:%S}" if step.seconds < MINUTE else f"{time:%H:%M}", f"{day} {time.year}"
    if step.days < 365:
        return day if step.days < 28 else f"{time:%b}", str(time.year)
    return str(time.year), ""


def _overlap(one: tuple[int, float, float, float], other: tuple[int, float, float, float]) -> bool:
    return one[0] == other[0] and one[1] < other[2] and other[1] < one[2]


def _cross(one: tuple[int, float, float, float], other: tuple[int, float, float, float]) -> bool:
    """Whether the rule that drops from the higher label runs through the lower one."""
    lower, higher = sorted((one, other))
    return lower[0] < higher[0] and lower[1] < higher[3] < lower[2]
