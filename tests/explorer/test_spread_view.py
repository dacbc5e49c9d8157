from tests.browser import NARROW, label_faults, settle


def test_from_a_burst_to_its_forecast(browse, planted):
    page = browse(planted, "/spread")
    page.get_by_role("link", name="comet", exact=True).click()
    page.get_by_text("One epidemic describes the burst").wait_for()
    assert label_faults(page) == []
    assert page.get_by_label("From", exact=True).input_value().startswith("2024-03-0")
    assert not page.get_by_text("R-hat").is_visible()

    slider = page.get_by_label("Train until")
    slider.fill(str(int(slider.get_attribute("max")) // 2))
    page.get_by_role("cell", name="exponential decay").wait_for()
    assert "train=" in page.url
    assert settle(page).locator("figure svg").get_by_text("Later counts").is_visible()
    assert planted.stored_fits().is_empty()

    page.get_by_label("Hashtag, word or id").fill("telescope")
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="telescope").wait_for()
    assert page.get_by_label("From", exact=True).input_value() == ""
    assert page.locator("output").inner_text() == "the end"


def test_a_narrow_window_and_an_unknown_word(browse, planted):
    page = browse(planted, "/spread?tag=comet&model=stochastic", width=NARROW)
    assert label_faults(page) == []
    page.get_by_label("Hashtag, word or id").fill("<b>zebra")
    page.keyboard.press("Enter")
    assert "<b>zebra" in page.get_by_text("No tweet matches").inner_text()
