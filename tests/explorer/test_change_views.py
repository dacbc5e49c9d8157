from tests.browser import NARROW, label_faults, settle


def test_from_the_changed_words_to_an_entity_and_its_breaks(browse, demo_en):
    page = browse(demo_en, "/entity")
    page.get_by_role("link", name="veldmere", exact=True).click()
    page.get_by_role("heading", name="Senses").wait_for()
    assert label_faults(page) == []
    page.get_by_role("link", name="Breakpoints").click()
    page.get_by_role("heading", name="Typical tweets").wait_for()
    assert "Veldmere" in settle(page).locator("ol.tweets").inner_text()


def test_narrow_pages_and_a_word_that_is_not_there(browse, demo_en):
    lineage = demo_en.lineages()["lineage"][0]
    for path in ("/breakpoints", "/entity?word=rain&other=water", f"/reactions?id={lineage}"):
        page = browse(demo_en, path, width=NARROW)
        assert label_faults(page) == []
        assert page.locator("figure svg").count() == 1
    assert "No tweet matches '<b>zzz'" in browse(demo_en, "/entity?word=<b>zzz").inner_text("main")
