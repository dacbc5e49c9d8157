"""Groups compared: their stories, their words, and their shares of one story over time."""

import polars as pl

from topictide.figures.channels import nominal, quantitative
from topictide.figures.lettering import shortened, text_width
from topictide.figures.theme import ACCENT, CONTRAST, INK, PALETTE, Spec, stacked, tooltip, values
from topictide.figures.time_axis import AXIS_ROOM, TimeAxis
from topictide.studies.groups.crosstab import Crosstab

STORIES, GROUPS, LINES = 20, 14, 5
"""The most stories and groups in the table, and the most groups over time."""
ROW, COLUMN, SIZE = 24, 110, 11
STRONGEST = 8
"""A z beyond this has the fullest colour."""
CLEAR = 1.96
FEWEST = 10
DODGE = 0.1
"""How far apart the groups stand in a period, as a share of its length."""
WORD_PANEL, WORD_ROW = 210, 15


def groups_figure(result: Crosstab, width: int) -> Spec:
    """Draw the table, or one story's course, and below it any words."""
    if (course := result.course) is None:
        main = table_figure(result.cells, result.groups, result.column, result.count, width)
    else:
        axis = TimeAxis.of(result.scale, course["period"][0], course["end"][-1], width=width)
        main = course_figure(course, result.cells["label"][0], result.count, axis)
    if result.words is None or result.words.is_empty():
        return main
    return stacked(main, words_figure(result.words, result.groups, result.count, width))


def _largest(groups: pl.DataFrame, count: str, most: int) -> list[str]:
    return groups.filter(pl.col(count).rank("ordinal", descending=True) <= most)["group"].to_list()


def _subtitle(text: str, shown: list[str], groups: pl.DataFrame) -> list[str]:
    return [text] + [f"The largest {len(shown)} of {groups.height} groups."] * (len(shown) < groups.height)


def table_figure(cells: pl.DataFrame, groups: pl.DataFrame, column: str, count: str, width: int) -> Spec:
    """Draw the main stories by group. Each cell has its share of the group, on the colour of its z."""
    shown, main = _largest(groups, count, GROUPS), cells["story"].drop_nulls().unique(maintain_order=True)
    rows = cells.filter(
        pl.col("group").is_in(shown),
        pl.col("story").is_in(main.head(STORIES).implode()) | pl.col("story").is_null(),
    )
    room = min(width * 0.3, max(text_width(label, SIZE) for label in rows["label"]))
    step = min(COLUMN, (width - room - 30) / len(shown))
    slanted = any(text_width(group, SIZE) > step - 6 for group in shown)
    totals = dict(groups.select("group", count).iter_rows())
    heads = {
        group: f"{shortened(group, SIZE, 140)} ({totals[group]:,})"
        if slanted
        else f"{group}\n{totals[group]:,}"
        for group in shown
    }
    percent = 100 * pl.col("share")
    data = rows.select(
        # The place keeps apart stories or groups whose names are alike once shortened.
        row=pl.format(
            "{}\t{}",
            pl.col("story").rle_id(),
            pl.Series([shortened(label, SIZE, room) for label in rows["label"]]),
        ),
        column=pl.format(
            "{}\t{}",
            pl.col("group").cast(pl.Enum(shown)).to_physical(),
            pl.col("group").replace_strict(heads),
        ),
        text=pl.when(pl.col(count) == 0)
        .then(pl.lit("0"))
        .when(percent < 0.05)
        .then(pl.lit("<0.1%"))
        .when(percent < 9.95)
        .then(pl.format("{}%", percent.round(1)))
        .otherwise(pl.format("{}%", percent.round().cast(pl.Int64))),
        colour=pl.when(pl.col("z").abs() >= CLEAR).then("z").otherwise(0),
        Story="label",
        Group="group",
        Count=count,
        Expected=pl.col("expected").round(1),
        z=pl.col("z").round(1),
    )
    guide = {"title": None, "ticks": False, "domain": False, "labelLimit": 0, "labelColor": INK}
    guide["labelExpr"] = r"split(split(datum.value, '\t')[1], '\n')"
    across = (
        {"orient": "top", "labelAngle": -35, "labelAlign": "left"}
        if slanted
        else {"orient": "top", "labelAngle": 0, "labelPadding": 18}
    )
    colour = quantitative(
        "colour",
        scale={
            "domain": [-STRONGEST, 0, STRONGEST],
            "range": [CONTRAST, "#F7F8F9", ACCENT],
            "clamp": True,
            "interpolate": "lab",
        },
        legend={
            "title": f"Adjusted residual z: fewer or more than expected (grey within ±{CLEAR})",
            "titleLimit": 0,
            "gradientLength": 240,
        },
    )
    lettering = {"expr": f"datum.colour > {0.6 * STRONGEST} ? 'white' : '{INK}'"}
    return {
        "title": {
            "text": f"Stories by {column}",
            "subtitle": _subtitle(
                f"The share of each group's {count} in each of the main stories.", shown, groups
            ),
        },
        "data": values(data),
        "width": step * len(shown),
        "height": {"step": ROW},
        "encoding": {
            "x": nominal("column", sort=None, axis=guide | across),
            "y": nominal("row", sort=None, axis=guide),
            "tooltip": tooltip("Story", "Group", "Count", "Expected", "z"),
        },
        "layer": [
            {"mark": {"type": "rect", "stroke": "white", "strokeWidth": 2}, "encoding": {"color": colour}},
            {
                "mark": {"type": "text", "fontSize": SIZE, "color": lettering},
                "encoding": {"text": {"field": "text"}},
            },
        ],
    }


def words_figure(words: pl.DataFrame, groups: pl.DataFrame, count: str, width: int) -> Spec:
    """Draw each group's words by their z-scores, on one scale."""
    shown = _largest(groups.join(words, on="group", how="semi", maintain_order="left"), count, GROUPS)
    domain = [0, words["z"].max()]

    def panel(group: str) -> Spec:
        return {
            "title": {"text": shortened(group, 12, WORD_PANEL - 20), "fontSize": 12, "frame": "group"},
            "data": values(words.filter(group=group)),
            "width": WORD_PANEL // 2,
            "height": {"step": WORD_ROW},
            "mark": "bar",
            "encoding": {
                "x": quantitative("z", scale={"domain": domain}, axis={"tickCount": 3}),
                "y": nominal("word", sort=None, title=None, axis={"labelLimit": 90, "labelColor": INK}),
                "tooltip": tooltip("word", "uses", "other_uses", "z"),
            },
        }

    return {
        "title": "The words that set each group apart",
        "concat": [panel(group) for group in shown],
        "columns": max(1, width // WORD_PANEL),
    }


def course_figure(course: pl.DataFrame, label: str, count: str, axis: TimeAxis) -> Spec:
    """Draw the largest groups' two shares of a story, with their intervals side by side in each period."""
    groups = course.group_by("group", maintain_order=True).agg(pl.sum(count))
    shown = _largest(groups, count, LINES)
    place = 0.5 + DODGE * (pl.col("group").cast(pl.Enum(shown)).to_physical() - (len(shown) - 1) / 2)
    rows = (
        course.with_columns(story_total=pl.sum(count).over("period"))
        .filter(pl.col("group").is_in(shown))
        .with_columns(
            time=pl.col("period") + (pl.col("end") - pl.col("period")) * place, Time=axis.text("period")
        )
    )
    fewest = FEWEST if (rows["story_total"] >= FEWEST).any() else 1
    colour = nominal(
        "group",
        scale={"domain": shown, "range": list(PALETTE[: len(shown)])},
        legend={"title": None, "symbolType": "circle", "symbolOpacity": 1},
    )

    def panel(share: str, total: str, title: str) -> Spec:
        y = {"type": "quantitative", "title": title, "axis": {"format": "%"}, "scale": {"domainMin": 0}}
        shared = {"x": axis.x("time"), "color": colour}
        interval = {"y": y | {"field": f"{share}_low"}, "y2": {"field": f"{share}_high"}}
        line = {"y": y | {"field": share}, "tooltip": tooltip("Time", "group", count, share)}
        # A line breaks where its shares are null.
        data = values(
            rows.with_columns(pl.when(pl.col(total) >= fewest).then(pl.col(f"^{share}(_low|_high)?$")))
        )
        return {
            "width": axis.width - AXIS_ROOM,
            "height": 190,
            "layer": [
                {
                    "data": data,
                    "mark": {"type": "rule", "opacity": 0.4, "strokeWidth": 2},
                    "encoding": shared | interval,
                },
                {"data": data, "mark": {"type": "line", "point": {"size": 30}}, "encoding": shared | line},
                *axis.layers(labels=share == "share"),
            ],
        }

    note = "With 95% intervals that allow for authors who post many times."
    note += f" Shares of fewer than {FEWEST} {count} are not drawn." * (fewest > 1)
    return {
        "title": {"text": label, "subtitle": _subtitle(note, shown, groups)},
        "vconcat": [
            panel("share", "group_total", f"Share of the group's {count}"),
            panel("share_of_story", "story_total", f"Share of the story's {count}"),
        ],
    }
