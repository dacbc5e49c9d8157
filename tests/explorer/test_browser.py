import re

import pytest

from tests.browser import NARROW, WIDE, label_faults, settle
from topictide import Workspace
from topictide.studies.rivals.listing import rivals


def click(page, target):
    target.click()
    return settle(page)


def press(page, key):
    page.keyboard.press(key)
    return settle(page)


def river_label(page, word):
    return page.locator("#river text:not([stroke])", has_text=re.compile(word)).first


def tweets(page):
    return " ".join(page.locator(".tweets .text").all_inner_texts())


def test_from_the_fire_to_the_rumour_to_the_correction(browse, demo_en):
    page = browse(demo_en)
    click(page, river_label(page, "fire|flames|refinery"))
    assert "refinery" in tweets(page)

    click(page, page.locator("#words").get_by_role("link", name="veldmere"))
    assert page.locator("#in-context mark").first.inner_text() == "Veldmere"
    click(page, page.locator("#lineages").get_by_role("link", name="explosion"))
    press(page, "f")
    assert "umbrella" in tweets(page)
    assert "false" not in tweets(page)

    correction = page.locator(".sides > div:last-child .card", has_text=re.compile("false|rumour"))
    for _ in range(12):
        if correction.count():
            break
        press(page, "ArrowRight")
    assert re.search(r"Word overlap \d+%\s+Author overlap \d+%", correction.first.inner_text())
    rumour = page.url
    press(page, correction.first.get_attribute("data-key"))
    assert "false" in tweets(page)

    title = page.locator("h1").inner_text()
    page.reload()
    assert settle(page).locator("h1").inner_text() == title
    page.go_back()
    page.locator(".tweets", has_text="umbrella").wait_for()
    assert page.url == rumour


def test_stepping_to_a_rival_and_comparing_the_two(browse, demo_en):
    pair = rivals(demo_en, kind="rivals").row(0, named=True)
    page = browse(demo_en, f"/topic?id={pair['topic']}")
    assert f"id={pair['rival']}&" in press(page, "r").url
    press(page, "c")
    assert "umbrella" in page.locator("#first").inner_text()
    assert "false" in page.locator("#second").inner_text()
    assert page.locator("#first").bounding_box()["y"] == page.locator("#second").bounding_box()["y"]
    assert f"id={pair['topic']}&" in press(page, "ArrowLeft").url
    assert "Level 0" in press(page, "h").locator("#tree svg").text_content()


def test_markup_stays_text(browse, awkward, markup):
    page = browse(awkward)
    assert "no data" in page.locator("#river svg").text_content()
    page.locator("#river text:not([stroke])", has_text="<img").hover()
    assert markup in page.locator(".tooltip").inner_text()
    press(page, "/").keyboard.type("ferry captain")
    press(page, "Enter")
    assert page.locator("#in-context .byline a").first.inner_text().startswith('<i>"writer')
    click(page, page.locator("#in-context .byline a", has_text="writer0").first)
    assert markup in tweets(page)
    assert page.locator("h1").inner_text() == '<i>"writer0"</i>'
    assert page.locator("img, .tweets b, h1 i").count() == 0
    assert page.title() != "run"


def test_dragging_zooms_in_and_keys_move_the_range(browse, demo_en):
    page = browse(demo_en)
    whole, box = page.locator("h1").inner_text(), page.locator("#river svg").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.52, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.73, box["y"] + 200, steps=3)
    page.mouse.up()
    assert settle(page).locator("h1").inner_text().endswith("17:00 to 19:30")
    assert press(page, "ArrowLeft").locator("h1").inner_text().endswith("15:30 to 18:00")
    assert press(page, "0").locator("h1").inner_text() == whole


def test_a_node_expands_and_closes(browse, demo_en):
    page = browse(demo_en, "/graph?start=refinery")
    nodes = page.locator("#neighbours .mark-text text")
    before = nodes.count()
    click(page, nodes.nth(1))
    assert nodes.count() > before
    click(page, nodes.nth(1))
    assert nodes.count() == before


def test_a_panel_shows_its_cypher_and_downloads_its_data(browse, demo_en):
    panel = browse(demo_en, "/topics").locator("#topics")
    panel.get_by_role("button", name="Cypher").click()
    assert panel.locator("pre").inner_text().startswith('CYPHER 5\nMATCH (t:Topic {run: "main"')
    panel.get_by_text("Download").click()
    with panel.page.expect_download() as download:
        panel.get_by_text("rows as CSV").click()
    assert re.fullmatch(r"12-oct-2021-\d\d-\d\d-topics.csv", download.value.suggested_filename)
    assert download.value.path().read_text(encoding="utf-8").startswith("topic,slot,label")


def test_choosing_a_run(browse, awkward, workspace_copy):
    with workspace_copy(awkward) as workspace:
        workspace.analyze("early", until="2024-03-01T11:00Z", jobs=1)
        page = browse(workspace)
        page.get_by_role("combobox").select_option("early")
        settle(page)
        links = page.locator("#what-happened td a")
        assert page.locator("h1").inner_text() == "1 Mar 2024, 18:00 to 19:00"
        assert "id=early/" in links.first.get_attribute("href")
        page.get_by_role("combobox").select_option("main")
        settle(page)
        assert "id=main/" in links.first.get_attribute("href")
        click(page, page.get_by_role("link", name="Topics", exact=True))
        assert page.get_by_role("combobox").input_value() == "main"


@pytest.fixture(scope="module")
def football(data, tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("football")) as workspace:
        workspace.run(next((data / "events").glob("football-leiars*")), jobs=1)
        yield workspace


@pytest.mark.parametrize("name", ["demo_ja", "football"])
def test_no_label_overlaps_or_is_clipped(browse, tour, request, name):
    workspace = request.getfixturevalue(name)
    for width in (WIDE, NARROW):
        page = browse(workspace, width=width)
        home = page.url.rstrip("/")
        for address in [*tour(workspace), *["/rivals"] * rivals(workspace, limit=1).height]:
            page.goto(home + address)
            assert label_faults(page) == [], (address, width)
            assert page.locator("figure svg").count() == page.locator("figure").count() > 0
            assert page.locator(".warning").count() == 0


def test_the_report_of_a_match_tells_of_both_goals(browse, football):
    story = browse(football.folder / "report.html").locator("#what-happened").inner_text()
    assert re.search(r"14:1[23]\s[^\n]*vardy", story)
    assert re.search(r"14:1[89]\s[^\n]*walcott", story)


def test_a_lineage_is_renamed_in_place(browse, awkward, workspace_copy, markup):
    with workspace_copy(awkward) as workspace:
        lineage = workspace.lineages().row(0, named=True)
        page = browse(workspace, f"/lineage?id={lineage['lineage']}")
        press(page, "e").keyboard.insert_text(markup)
        assert press(page, "Enter").locator("h1").inner_text() == markup
        assert workspace.lineages()["label"][0] == markup
        assert "<img src=x" in page.locator("#river svg").text_content()
        assert page.locator("img").count() == 0
        click(press(page, "e"), page.get_by_role("button", name="Undo my edits"))
        assert page.locator("h1").inner_text() == lineage["label"]


def test_the_arrow_visits_every_topic_of_a_lineage(browse, demo_en):
    topics = demo_en.topics(lineage=demo_en.lineages()["lineage"][0])["topic"].head(6)
    page = browse(demo_en, f"/topic?id={topics[0]}")
    for topic in topics[1:]:
        assert f"id={topic}&" in press(page, "ArrowRight").url


def test_a_reload_keeps_the_scroll_position(browse, demo_en):
    page = browse(demo_en, f"/story?id={demo_en.stories()['story'][0]}")
    page.evaluate("scrollTo(0, 700)")
    page.reload()
    assert settle(page).evaluate("scrollY") == 700


def test_a_double_click_saves_once(browse, awkward, workspace_copy):
    with workspace_copy(awkward) as workspace:
        page = browse(workspace, f"/story?id={workspace.stories()['story'][0]}")
        press(page, "e").keyboard.insert_text("Harbour")
        page.get_by_role("button", name="Save").dblclick()
        assert settle(page).locator("h1").inner_text() == "Harbour"
        assert page.locator(".toast").count() == 0 and workspace.edits()["edit"].to_list() == ["E1"]


def test_a_slot_opens_from_above_its_bar(browse, demo_en):
    page = browse(demo_en, "/topics")
    busiest, box = page.locator("h1").inner_text(), page.locator("#volume svg").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 15, box["y"] + box["height"] / 2 - 15)
    assert settle(page).locator("h1").inner_text() != busiest
