"""Two runs in one figure. `runs` has a row for each, with its `run` and `method`."""

from dataclasses import replace

import polars as pl

from topictide.figures.channels import nominal, quantitative
from topictide.figures.lettering import shortened
from topictide.figures.theme import ACCENT, CONTRAST, INK, MUTED, Spec, tooltip, values
from topictide.figures.time_axis import AXIS_ROOM, TimeAxis
from topictide.figures.timelines import NAMED, life_cycle_figure

SIDE_BY_SIDE = 760
"""A narrower figure has one run above the other."""
GAP, TITLE_SIZE = 24, 15
SAME_COLOUR = 0.25
"""The overlap from which two lineages are drawn alike."""
MEASURES = {"weighted_npmi": "Coherence (NPMI)", "diversity": "Diversity", "topics": "Topics"}
NOT_HELD = "No topic holds the word."


def life_cycles_figure(
    word: str, topics: pl.DataFrame, runs: pl.DataFrame, matches: pl.DataFrame, axis: TimeAxis
) -> Spec:
    """Draw a word's life cycle in each run, on the same scales. Lineages that are `matches` share a colour."""
    topics = _with_places(topics, runs["run"][0], matches)
    beside = axis.width >= SIDE_BY_SIDE
    axis = replace(axis, width=(axis.width - GAP) // 2) if beside else axis
    # With a domain of its own, each run would fill its plot, and a flat life cycle would look lively.
    ranges = [
        [min(0, topics[name].min() or 0), max(0, topics[name].max() or 0)] for name in ("tweets", "npmi")
    ]

    def side(run: str, name: str) -> Spec:
        own, width = topics.filter(run=run), axis.width - AXIS_ROOM
        title = shortened(f"“{word}” in {name}", TITLE_SIZE, width)
        if own.is_empty():
            note = {"type": "text", "text": NOT_HELD, "color": MUTED, "align": "left", "x": 0}
            return {"title": title, "data": {"values": [{}]}, "mark": note, "width": width, "height": 40}
        figure = life_cycle_figure(own, axis)
        parts = [
            part | {"width": width, "encoding": {"y": {"scale": {"domain": domain, "nice": True}}}}
            for part, domain in zip(figure["vconcat"], ranges, strict=True)
        ]
        return figure | {"title": title, "vconcat": parts}

    return {
        "hconcat" if beside else "vconcat": [side(run, name) for run, name in _names(runs).items()],
        "resolve": {"scale": {"color": "independent"}},
        "spacing": GAP,
    }


def measures_figure(slots: pl.DataFrame, runs: pl.DataFrame, axis: TimeAxis) -> Spec:
    """Draw each run's coherence, diversity and number of topics, and their agreement, slot by slot."""
    names = _names(runs)
    data = slots.select(
        "slot",
        Run=pl.col("run").replace_strict(names),
        Time=axis.text("slot"),
        Agreement=pl.col("ari").round(3),
        **{title: pl.col(name).round(3) for name, title in MEASURES.items()},
    )
    colours = nominal(
        "Run",
        scale={"domain": list(names.values()), "range": [ACCENT, CONTRAST]},
        legend={"title": None, "symbolType": "circle"},
    )
    size = 30 if slots.height < 200 else 8

    def part(measure: str, *, first: bool = False, last: bool = False) -> Spec:
        shared = {
            "x": axis.x("slot") if last else axis.x("slot", labels=False, title=None),
            "y": quantitative(measure, axis={"minExtent": 32}),
            "color": {"value": INK} if last else colours,
        }
        lines = {"mark": {"type": "line", "strokeWidth": 1.6}, "encoding": shared}
        points = {
            "mark": {"type": "circle", "size": size, "opacity": 1, "aria": False},
            "encoding": shared | {"tooltip": tooltip(*(() if last else ["Run"]), "Time", measure)},
        }
        return {"height": 100, "layer": [lines, points, *axis.layers(labels=first)]}

    parts = [part(title, first=not place) for place, title in enumerate(MEASURES.values())]
    return {"data": values(data), "vconcat": [*parts, part("Agreement", last=True)], "spacing": 14}


def _with_places(topics: pl.DataFrame, first: str, matches: pl.DataFrame) -> pl.DataFrame:
    """Add the `place` in the palette of each topic's lineage."""
    main = (
        topics.group_by("run", "lineage")
        .agg(use=(pl.col("tweets") * pl.col("weight")).sum())
        .sort("use", "lineage", descending=True)
    )
    places = {lineage: place for place, lineage in enumerate(main.filter(run=first)["lineage"][:NAMED])}
    close = matches.filter(pl.col("lineage").is_in(list(places)), pl.col("overlap") >= SAME_COLOUR)
    for lineage, match in close.sort("overlap", maintain_order=True).select("lineage", "match").iter_rows():
        places[match] = places[lineage]
    unmatched = [
        lineage for lineage in main.filter(pl.col("run") != first)["lineage"] if lineage not in places
    ]
    places |= {lineage: place for place, lineage in enumerate(unmatched, NAMED)}
    return topics.with_columns(
        place=pl.col("lineage").replace_strict(places, default=0, return_dtype=pl.Int64)
    )


def _names(runs: pl.DataFrame) -> dict[str, str]:
    return {
        run: run if run == method else f"{run} ({method})"
        for run, method in runs.select("run", "method").iter_rows()
    }
