from urllib.parse import parse_qs, urlsplit

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.browser import NARROW, WIDE, label_faults, settle
from tests.planted_news import lineage_of


def test_the_map_shows_tweets_on_hover_and_opens_their_cluster(browse, news):
    page = browse(news, "/map?run=vectors")
    expect(page.locator(".map")).to_have_attribute("data-drawn", str(sum(news.slot_sizes().values())))
    canvas = page.locator(".map canvas")
    # The first dot that is not under a label: those are the only pixels with this opacity.
    x, y = canvas.evaluate("""(canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const at = data.findIndex((value, place) => place % 4 === 3 && value === 225) >> 2;
        return [at % canvas.width, Math.floor(at / canvas.width)];
    }""")
    canvas.hover(position={"x": x, "y": y})
    expect(page.locator("[role=tooltip] p")).to_contain_text(" and ")
    text = page.locator("[role=tooltip] p").inner_text()
    canvas.click(position={"x": x, "y": y})
    page.wait_for_url("**/lineage?id=**")
    expect(settle(page).locator("#representative-tweets li")).to_have_count(15)
    assert text in news.tweets(parse_qs(urlsplit(page.url).query)["id"][0])["text"]


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_labels_are_legible(browse, news, width):
    for path in ("/map?run=vectors", "/turnover?run=mixed"):
        assert label_faults(browse(news, path, width=width)) == []


def test_a_run_of_concepts(browse, news):
    assert "has no clusters" in browse(news, "/map?run=leaves").content()
    page = browse(news, "/word?word=tremors&run=leaves")
    expect(page.locator("h1")).to_have_text("Earthquakes")
    expect(page.locator("#in-the-thesaurus")).to_contain_text("Natural disaster")
    topic = news.topics(lineage=lineage_of(news, "leaves", "farm")).filter(pl.col("words").list.len() > 1)[
        "topic"
    ][0]
    expect(browse(news, f"/topic?id={topic}").locator("#word-graph figure")).to_contain_text("Wheat")
