"""Fixtures that drive the explorer in Chromium."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from topictide.explorer.serving import explore

WIDE, NARROW = 1280, 390

LABEL_FAULTS = """() => {
  const faults = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is wider than the window");
  for (const svg of document.querySelectorAll("figure svg")) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")]
      .filter((text) => text.textContent.trim() && text.getAttribute("opacity") !== "0")
      .filter((text) => text.getAttribute("stroke") !== "white")
      .map((text) => [text.textContent, text.getBoundingClientRect()]);
    labels.forEach(([text, a], place) => {
      if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1)
        faults.push(`clipped: ${text}`);
      for (const [other, b] of labels.slice(0, place)) {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 1 && down > 3) faults.push(`overlapping: ${text} / ${other}`);
      }
    });
  }
  return faults;
}"""


def launch(playwright):
    """Start the system's Chromium, or else Playwright's own."""
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    return playwright.chromium.launch(
        executable_path=next(filter(None, found), None),
        args=["--disable-gpu", "--disable-software-rasterizer"],
    )


def settle(page):
    """Wait until the page has arrived and all its figures are drawn."""
    page.locator("[aria-busy=true]").first.wait_for(state="detached")
    return page


def label_faults(page):
    """List the labels of figures that overlap or are clipped."""
    return settle(page).evaluate(LABEL_FAULTS)


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield (browser := launch(playwright))
        browser.close()


@pytest.fixture
def browse(chromium):
    """Opens a path of a workspace's explorer, or a file. Console errors and outside requests fail the test."""
    faults, served = [], {}
    with ExitStack() as stack:

        def open_page(source, path="/", *, width=WIDE, status=200):
            if hasattr(source, "as_uri"):
                home = address = source.as_uri()
            else:
                if source not in served:
                    served[source] = stack.enter_context(explore(source, port=0, browser=False))
                home = served[source].url
                address = home + path.removeprefix("/")
            context = stack.enter_context(chromium.new_context(viewport={"width": width, "height": 900}))
            page = context.new_page()
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on(
                "console", lambda said: said.type == "error" and status == 200 and faults.append(said.text)
            )
            page.on("request", lambda sent: sent.url.startswith((home, "blob:")) or faults.append(sent.url))
            assert page.goto(address).status == status
            return settle(page)

        yield open_page
    assert faults == []
