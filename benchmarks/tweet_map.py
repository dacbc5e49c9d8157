"""Clustering a quarter of a million tweets, and moving about their map in a browser."""

import tempfile
import time

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

from benchmarks.harness import data, publish, timed
from tests.browser import WIDE, launch
from topictide import Workspace

ROWS = 260_000
FRAMES = 60

# The view moves in every frame, so the time between frames includes drawing all the dots again.
ZOOM = """async (canvas, frames) => {
  const box = canvas.getBoundingClientRect(), times = [];
  const at = { clientX: box.left + box.width / 2, clientY: box.top + box.height / 2 };
  for (let frame = 0; frame <= frames; frame++) {
    canvas.dispatchEvent(new WheelEvent("wheel", { ...at, deltaY: frame % 20 < 10 ? -20 : 20, ctrlKey: true }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times;
}"""


def main() -> None:
    posts = pl.read_csv(data() / "events" / "bitcoin-2018.csv.zst", n_rows=ROWS, infer_schema=False)
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.ingest(posts)
        analysed = timed(lambda: workspace.analyze(method="embedding"))
        with sync_playwright() as playwright, workspace.explore(port=0, browser=False) as explorer:
            page = launch(playwright).new_page(viewport={"width": WIDE, "height": 900})
            start = time.perf_counter()
            page.goto(f"{explorer.url.rstrip('/')}/map")
            dots = int(page.wait_for_selector(".map[data-drawn]").get_attribute("data-drawn") or 0)
            drawn = time.perf_counter() - start
            page.wait_for_timeout(3000)
            frames = np.diff(page.locator(".map canvas").evaluate(ZOOM, FRAMES))
    publish(
        "tweet_map",
        "The map of tweets",
        f"`--method embedding` takes {analysed.wall:.0f} s on {dots:,} tweets of bitcoin-2018. Headless Chromium, with "
        f"no graphics card, draws their map in {drawn:.1f} s. The slowest of {FRAMES} frames of zooming takes "
        f"{frames.max():.0f} ms.",
    )


if __name__ == "__main__":
    main()
