import json
import re
from datetime import UTC, datetime, timedelta
from itertools import combinations

import altair as alt
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topictide import TopictideError
from topictide.figures import PALETTE, Mark, TimeAxis, save
from topictide.figures.packing import Outline, pack
from topictide.figures.river import river_figure
from topictide.figures.saving import render
from topictide.queries.courses import RunTables

START = datetime(2024, 10, 26, 12, tzinfo=UTC)
# Machado, Oliveira and Fernandes (2009): linear RGB as seen with protanopia, deuteranopia and tritanopia.
BLINDNESS = (
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
)


def lettered(text):
    return (
        alt.Chart(pl.DataFrame({"text": [text]}))
        .mark_text()
        .encode(text="text")
        .properties(width=80, height=30)
    )


@pytest.mark.parametrize(
    ("ending", "start"), [(".svg", b"<svg"), (".pdf", b"%PDF"), (".PNG", b"\x89PNG"), (".html", b"<!doctype")]
)
def test_a_figure_is_saved_in_the_format_of_its_ending(tmp_path, ending, start):
    assert save(lettered("火災"), tmp_path / f"figure{ending}").read_bytes().startswith(start)


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(TopictideError, match=r"End it in \.svg"):
        save(lettered("fire"), tmp_path / "figure.doc")


def test_japanese_is_drawn_and_not_boxed():
    assert render(lettered("火災"), ".png") != render(lettered("地震"), ".png")


def test_a_script_without_a_font_gets_a_message(tmp_path, monkeypatch):
    from topictide.figures import fonts

    picture = fonts._picture
    monkeypatch.setattr(fonts, "_picture", lambda letter: picture(letter.replace("火", "\U0010fffc")))
    with pytest.raises(TopictideError, match="No installed font can draw 火"):
        save(lettered("火"), tmp_path / "figure.pdf")
    assert not list(tmp_path.iterdir())
    assert "火" in save(lettered("火"), tmp_path / "figure.svg").read_text(encoding="utf-8")


def test_a_saved_page_draws_offline(browse, tmp_path):
    page = browse(save(lettered("</script>火災"), tmp_path / "figure.html"))
    assert page.locator(".drawing svg text").text_content() == "</script>火災"


def test_the_axis_reads_in_its_zone_across_a_change_of_clocks():
    axis = TimeAxis(
        START, START + timedelta(days=1), "Europe/London", [Mark(START + timedelta(hours=3), "Launch")]
    )
    chart = axis.marked(alt.Chart(pl.DataFrame({"time": [START]})).mark_point().encode(x=axis.x("time")))
    ticks = json.loads(axis.x("time")["axis"]["labelExpr"].rpartition("[")[0])
    hours = {(int(at) / 1000 - START.timestamp()) / 3600: text[0] for at, text in ticks.items()}
    assert (hours[5], hours[18]) == ("18:00", "06:00")
    assert {"18:00", "27 Oct 2024", "Launch"} <= set(re.findall(r">([^<]+)<", render(chart, ".svg").decode()))


@pytest.mark.parametrize("matrix", BLINDNESS)
def test_the_colours_stay_apart_for_colour_blind_readers(matrix):
    linear = (np.array([list(bytes.fromhex(colour[1:])) for colour in PALETTE]) / 255) ** 2.2
    seen = 255 * (linear @ np.array(matrix).T).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(one - other) for one, other in combinations(seen, 2)) > 25


boxes = st.tuples(st.integers(0, 80), st.integers(0, 19), st.integers(0, 30), st.integers(0, 30))


@given(st.lists(boxes, min_size=2, max_size=12), st.data())
def test_packed_shapes_never_touch(shapes, data):
    places = st.integers(0, len(shapes) - 1)
    ties = {
        pair: (10, 30)
        for pair in data.draw(st.sets(st.tuples(places, places), max_size=4))
        if len(set(pair)) == 2
    }
    centres = pack([Outline.box(100, left, left + length, *reach) for left, length, *reach in shapes], ties)
    covered = [
        {
            (x, y)
            for x in range(left, left + length + 1)
            for y in range(round(centre) - above, round(centre) + below + 1)
        }
        for (left, length, above, below), centre in zip(shapes, centres, strict=True)
    ]
    assert not any(one & other for one, other in combinations(covered, 2))
    assert min(y for cells in covered for _, y in cells) == 0


def ribbons(chart):
    spec = chart.to_dict()
    layer = next(
        layer for layer in spec["layer"] if layer["mark"]["type"] == "area" and "href" in layer["encoding"]
    )
    return pl.DataFrame(
        layer["data"].get("values") or spec["datasets"][layer["data"]["name"]], infer_schema_length=None
    )


def test_the_width_of_a_ribbon_is_its_volume(demo_en):
    drawn = ribbons(demo_en.figure()).group_by("n").agg(width=(pl.col("y2") - pl.col("y")).max())
    tables = RunTables.read(demo_en, "main")
    peaks = tables.story_sizes.group_by("story").agg(most=pl.max("tweets")).join(tables.stories, on="story")
    both = drawn.join(peaks, left_on="n", right_on=pl.col("place").cast(pl.Int64)).filter(
        pl.col("width") > 10
    )
    gauges = both["width"] / both["most"]
    assert len(gauges) > 8
    assert gauges.max() / gauges.min() < 1.03


def test_zooming_shows_stories_that_the_whole_leaves_out(demo_en):
    whole, part = (
        set(ribbons(demo_en.figure(limit=4, until=until))["n"]) for until in (None, "2021-10-12T12:00")
    )
    assert len(whole) == 4
    assert part - whole


def test_notebooks_get_a_valid_chart_of_a_lineage_a_topic_and_a_word(demo_en, tmp_path):
    topic = demo_en.topics(limit=1).row(0, named=True)
    for subject in (topic["lineage"], topic["topic"], topic["words"][0]):
        chart = demo_en.figure(subject, path=tmp_path / "figure.svg")
        chart.to_dict(validate=True)
        assert topic["words"][0] in (tmp_path / "figure.svg").read_text(encoding="utf-8")
    with pytest.raises(TopictideError, match="No tweet matches"):
        demo_en.figure("zzzzz")


def test_a_branch_does_not_start_before_its_lineage(demo_en):
    tables, volume = RunTables.read(demo_en, "main"), demo_en.volume()
    spec = river_figure(
        tables.river(tables.lineages, volume), TimeAxis.of(demo_en.timescale()), lambda id: None
    )
    layer = next(layer for layer in spec["layer"] if "'From'" in str(layer["encoding"].get("tooltip")))
    starts = {point["To"]: point["x"] for point in layer["data"]["values"] if point.get("To")}
    splits = tables.junctions(tables.lineages["lineage"].to_list()).filter(kind="split")
    ongoing = splits.join(tables.lineages, left_on="source_lineage", right_on="lineage").filter(
        pl.col("end") >= pl.col("target_slot")
    )
    branches = tables.lineages.join(ongoing, left_on="lineage", right_on="target_lineage", how="semi")
    assert branches.height
    assert all(
        starts[label] >= start.timestamp() * 1000 - 1000
        for label, start in branches.select("label", "start").rows()
    )


def test_the_parts_of_an_emoji_leave_no_box():
    assert render(lettered("火1\ufe0f\u20e3"), ".png") == render(lettered("火1"), ".png")
