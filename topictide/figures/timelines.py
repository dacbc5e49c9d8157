"""Plain figures over time: volume, a word's life cycle, and an author's path."""

import polars as pl

from topictide.figures.channels import nominal, quantitative
from topictide.figures.lettering import HALO, haloed, shortened, text_width
from topictide.figures.theme import (
    ACCENT,
    FAINT,
    MUTED,
    PALETTE,
    PIXELS,
    Spec,
    colour,
    own,
    tint,
    tooltip,
    values,
)
from topictide.figures.time_axis import AXIS_ROOM, TimeAxis

OTHERS = "Other lineages"
NAMED = 5
"""How many lineages of a life cycle get a colour."""
LANES, LANE = 10, 40
HREF = {"field": "href"}


def volume_figure(rows: pl.DataFrame, axis: TimeAxis, *, height: int = 110, fill: str = ACCENT) -> Spec:
    """Draw the `tweets` from each `slot` to its `end`. Each has an `href`, and is pale unless `chosen`."""
    narrow = (rows["end"] - rows["slot"]).min() / (axis.end - axis.start) * axis.width < 6  # type: ignore[operator]
    data = rows.select(
        "slot",
        "end",
        "href",
        Tweets="tweets",
        Time=axis.text("slot"),
        colour=pl.when("chosen").then(pl.lit(fill)).otherwise(pl.lit(tint(fill, 0.35))),
    )
    # One `aria` label for each of a thousand bars is slow to draw and of no use to hear.
    bars = {"type": "rect", "x2Offset": 0.5 if narrow else -1, "aria": not narrow}
    encoding = {
        "x": axis.x("slot"),
        "x2": {"field": "end"},
        "y": quantitative("Tweets", axis={"tickMinStep": 1, "tickCount": 3}),
        "y2": {"datum": 0},
        "color": own("colour"),
        "href": HREF,
        "tooltip": tooltip("Time", "Tweets"),
    }
    # A bar may be under a pixel high, so the whole height above it takes the click.
    column = {name: own for name, own in encoding.items() if name not in ("y", "y2", "color")}
    marks = [
        {"mark": bars, "encoding": encoding},
        {"mark": {"type": "rect", "fill": "transparent", "aria": False}, "encoding": column},
    ]
    return {"height": height, "data": values(data), "layer": [*marks, *axis.layers()]}


def life_cycle_figure(topics: pl.DataFrame, axis: TimeAxis) -> Spec:
    """Draw the volume and coherence of topics, which have a `story` (their lineage's label) and an `href`."""
    use = (pl.col("tweets") * pl.col("weight")).sum()
    main = (
        topics.group_by("lineage")
        .agg(pl.first("story", "place"), use=use)
        .sort("use", "lineage", descending=True)
    )
    names = {row["lineage"]: shortened(row["story"], 11, 280) for row in main.head(NAMED).to_dicts()}
    data = topics.select(
        "slot",
        "href",
        "lineage",
        name=pl.col("lineage").replace_strict(names, default=OTHERS, return_dtype=pl.String),
        Topic="label",
        Time=axis.text("slot"),
        Tweets="tweets",
        size=(10 + (50 if topics.height < 400 else 20) * pl.col("weight") / pl.max("weight")).round(),
        Coherence=pl.col("npmi").round(3),
    ).sort(pl.col("name") != OTHERS, maintain_order=True)
    named = list(dict.fromkeys(names.values()))
    domain = [*named, OTHERS][: len(named) + (main.height > NAMED)]
    columns = max(1, int((axis.width - AXIS_ROOM) // (max(text_width(name, 11) for name in domain) + 30)))
    colours = nominal(
        "name",
        scale={"domain": domain, "range": [*_distinct(main["place"][: len(named)].to_list()), FAINT]},
        legend={"title": None, "columns": columns, "symbolType": "circle"},
    )

    def part(measure: str, title: str, height: int, last: bool) -> Spec:
        x = axis.x("slot") if last else axis.x("slot", labels=False, title=None)
        y = quantitative(measure, title=title, axis={"minExtent": 32})
        shared = {"x": x, "y": y, "color": colours}
        lines = {
            "transform": [{"filter": {"not": {"field": "name", "equal": OTHERS}}}],
            "mark": {"type": "line", "strokeWidth": 1.6},
            "encoding": shared | {"detail": {"field": "lineage"}},
        }
        points = {
            "mark": {"type": "circle", "opacity": 1, "aria": False},
            "encoding": shared
            | {
                "size": {"field": "size", **PIXELS},
                "href": HREF,
                "tooltip": tooltip("Topic", "Time", "Tweets", "Coherence"),
            },
        }
        return {"height": height, "layer": [lines, points, *axis.layers(labels=not last)]}

    parts = [
        part("Tweets", "Tweets of the topic", 170, False),
        part("Coherence", "Coherence (NPMI)", 100, True),
    ]
    return {"data": values(data), "vconcat": parts, "spacing": 14}


def path_figure(topics: pl.DataFrame, axis: TimeAxis) -> Spec:
    """Draw topics in a lane for each lineage. Each has a `story`, a `colour`, an `href` and `own` tweets."""
    lineages = topics.group_by("lineage", maintain_order=True).agg(pl.first("story"), pl.sum("own"))
    main = lineages.filter(pl.col("own").rank("ordinal", descending=True) <= LANES)
    lanes = {lineage: (place + 0.7) * LANE for place, lineage in enumerate(main["lineage"])}
    names = [*main["story"], OTHERS][: lineages.height]
    rules = [
        {"y": (place + 0.7) * LANE, "text": shortened(name, 11, axis.width - 20)}
        for place, name in enumerate(names)
    ]
    data = topics.select(
        "slot",
        "href",
        "colour",
        y=pl.col("lineage").replace_strict(lanes, default=(LANES + 0.7) * LANE, return_dtype=pl.Float64),
        size=60 + 200 * (pl.col("own") - 1) / pl.max_horizontal(pl.max("own") - 1, 4),
        Topic="label",
        Time=axis.text("slot"),
        Tweets="own",
    )
    y = {"field": "y", **PIXELS}
    at = {"x": axis.x("slot"), "y": y}
    name = {"type": "text", "align": "left", "x": 0, "dy": -16, "fontSize": 11, "color": MUTED}
    dots = {"size": {"field": "size", **PIXELS}, "color": own("colour"), "href": HREF}
    return {
        "height": len(rules) * LANE + 6,
        "data": values(data),
        "layer": [
            {
                "data": {"values": rules},
                "mark": {"type": "rule", "color": tint(FAINT, 0.5)},
                "encoding": {"y": y},
            },
            {"mark": {"type": "line", "color": FAINT, "strokeWidth": 1.2, "opacity": 0.8}, "encoding": at},
            *axis.layers(),
            {
                "data": {"values": haloed(rules) + rules},
                "mark": name | HALO,
                "encoding": {"y": y, "text": {"field": "text"}},
            },
            {
                "mark": {"type": "circle", "opacity": 1},
                "encoding": at | dots | {"tooltip": tooltip("Topic", "Time", "Tweets")},
            },
        ],
    }


def _distinct(places: list[int]) -> list[str]:
    """Give lineages their own colours, and a spare one to any whose own is taken."""
    wanted = [colour(place) for place in places]
    spare = (each for each in PALETTE if each not in wanted)
    return [next(spare) if each in wanted[:place] else each for place, each in enumerate(wanted)]
