"""Two sides over time, and the words that tell them apart."""

from collections.abc import Mapping

import polars as pl

from topictide.core.slots import Timescale
from topictide.figures.channels import nominal, quantitative
from topictide.figures.lettering import shortened
from topictide.figures.theme import ACCENT, CONTRAST, WIDTH, Spec, tooltip, values
from topictide.figures.time_axis import Mark, TimeAxis

Evidence = Mapping[str, pl.DataFrame]
WORD_ROW = 17


def _names(evidence: Evidence, width: int) -> dict[str, str]:
    pair = evidence["pair"].row(0, named=True)
    titles = ("Before", "After") if pair["kind"] == "turn" else ("First", "Second")
    return {
        side: shortened(f"{title}: {pair[label]}", 11, min(width - 100, 290))
        for side, title, label in zip(("first", "second"), titles, ("label", "rival_label"), strict=True)
    }


def legend_colours(colours: Mapping[str, str]) -> Spec:
    """Return the `color` encoding of a column `name`, given each name's colour."""
    return nominal(
        "name",
        scale={"domain": list(colours), "range": list(colours.values())},
        legend={"title": None, "direction": "vertical", "labelLimit": 0},
    )


def _colour(names: Mapping[str, str]) -> Spec:
    return legend_colours(dict(zip(names.values(), (ACCENT, CONTRAST), strict=True)))


def course_figure(scale: Timescale, evidence: Evidence, width: int = WIDTH) -> Spec:
    """Draw each side's tweets in each slot, and below them its share or, for a turn, how much of it denies."""
    pair, names, course = evidence["pair"].row(0, named=True), _names(evidence, width), evidence["course"]
    turn = pair["kind"] == "turn"
    moment, text = (
        (pair["time"], "Turn to denial") if turn else (pair["overtaken"], "The second side overtakes")
    )
    ends = scale.calendar.ends(course["slot"])
    marks = [Mark(moment, text, found=True)] if moment else []
    axis = TimeAxis.of(scale, course["slot"][0], ends[-1], marks=marks, width=width)
    rows = course.with_columns(end=ends).with_columns(
        name=pl.col("side").replace_strict(names),
        when=axis.text("slot"),
        middle=pl.col("slot") + (pl.col("end") - pl.col("slot")) / 2,
    )
    lower, title = ("negation", "Texts that deny or negate") if turn else ("share", "Share of the two")

    def panel(field: str, height: int, x: Spec, y: Spec) -> Spec:
        encoding = {
            "x": x,
            "y": quantitative(field) | y,
            "color": _colour(names),
            "tooltip": [*tooltip("when", "label", "tweets"), {"field": lower, "format": ".0%"}],
        }
        mark = {"type": "line", "point": {"size": 30 if rows.height < 200 else 6}}
        # A line breaks where a slot has no value.
        stretch = (pl.col("slot") != pl.col("end").shift()).fill_null(False).cum_sum().over("side")
        drawn = rows.drop_nulls(field).with_columns(stretch=stretch)
        lines = {"data": values(drawn), "mark": mark, "encoding": encoding | {"detail": {"field": "stretch"}}}
        return {"height": height, "layer": [lines, *axis.layers(labels=field == "tweets")]}

    shares = {"title": title, "scale": {"domain": [0, 1]}, "axis": {"format": ".0%", "values": [0, 0.5, 1]}}
    return {
        "vconcat": [
            panel("tweets", 200, axis.x("middle", labels=False, title=None), {"title": "Tweets"}),
            panel(lower, 130, axis.x("middle"), shares),
        ]
    }


def words_figure(evidence: Evidence, width: int = WIDTH) -> Spec:
    """Draw, back to back, the share of each side's texts that hold each distinctive or shared word."""
    names, second = _names(evidence, width), pl.col("side") == "second"
    parts = evidence["words"].with_columns(
        first=pl.when(second).then("other_share").otherwise("share"),
        second=pl.when(second).then("share").otherwise("other_share"),
    )
    ordered = pl.concat(
        [parts.filter(side="first"), parts.filter(side="both"), parts.filter(second).reverse()]
    )
    rows = pl.concat(
        ordered.select("word", name=pl.lit(names[side]), share=side, reach=pl.col(side) * sign)
        for side, sign in (("first", -1), ("second", 1))
    )
    percent = {"labelExpr": "format(abs(datum.value), '.0%')", "tickCount": 5}
    return {
        "data": values(rows),
        "height": WORD_ROW * max(ordered.height, 1),
        "mark": "bar",
        "encoding": {
            "y": nominal("word", sort=None, title=None, axis={"labelLimit": 140}),
            "x": quantitative("reach", title="Texts with the word", axis=percent),
            "color": _colour(names),
            "tooltip": [
                *tooltip("word"),
                {"field": "name", "title": "side"},
                {"field": "share", "format": ".0%"},
            ],
        },
    }
