from tests.browser import NARROW, label_faults, settle


def test_from_a_burst_to_its_forecast(browse, planted):
    page = browse(planted, "/spread")
    page.get_by_role("link", name="comet", exact=True).click()
    page.get_by_text("One epidemic describes the burst").wait_for()
    assert label_faults(page) == []

    slider = page.get_by_label("Train until")
    slider.fill(str(int(slider.get_attribute("max")) // 2))
    page.get_by_role("cell", name="exponential decay").wait_for()
    assert "train=" in page.url
    assert settle(page).locator("figure svg").get_by_text("Later counts").is_visible()
    assert planted.stored_fits().is_empty()


def test_a_narrow_window_and_an_unknown_word(browse, planted):
    page = browse(planted, "/spread?tag=comet&model=stochastic", width=NARROW)
    assert label_faults(page) == []
    page.get_by_label("Hashtag, word or lineage").fill("<b>zebra")
    page.keyboard.press("Enter")
    assert "<b>zebra" in page.get_by_text("No tweet matches").inner_text()
