"""How soon the explorer answers, on the 1.1 million tweets of bitcoin-2018."""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import publish, table
from benchmarks.workspaces import bitcoin
from tests.browser import WIDE, launch, settle
from topictide import Workspace

REPEATS = 3
READING = 4_000
"""Milliseconds spent on the first view before the first click."""

# Times are taken inside the page. A click is answered once a frame with the new page has been painted.
STOPWATCH = """() => {
  const page = document.getElementById("page");
  const until = (done) => new Promise((resolve) => {
    const watcher = new MutationObserver(() => done() && (watcher.disconnect(), resolve()));
    watcher.observe(document, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
  });
  const painted = () => new Promise((resolve) => {
    requestAnimationFrame(() => scheduler.postTask(resolve, { priority: "user-blocking" }));
  });
  window.taken = null;
  addEventListener("click", async ({ timeStamp }) => {
    const elapsed = () => performance.now() - timeStamp;
    const answered = until(() => !page.isConnected).then(painted).then(elapsed);
    const drawn = until(() => !page.isConnected && !document.querySelector("[aria-busy=true]")).then(elapsed);
    window.taken = await Promise.all([answered, drawn]);
  }, { capture: true, once: true });
}"""

CLICKS = {
    "Zoom in": "a:has-text('Zoom in')",
    "A story": "#what-happened td a >> nth={n}",
    "One of its lineages": "#lineages td a",
    "Its first topic": "a:has-text('First topic')",
    "The topics of its slot": "a:has-text('Topics of this slot')",
    "One of them": "#topics td:first-child a >> nth={n}",
    "A word": "#words td a",
    "An author": "#in-context .byline a",
    "The author's graph": "main a:has-text('Graph')",
    "A node of the graph": "#neighbours .mark-text text >> nth=1",
    "All authors": "nav a:has-text('Who said it')",
    "Their network": "nav a:has-text('Network')",
    "A cross table": "nav a:has-text('Cross tables')",
    "Who disagreed": "nav a:has-text('Who disagreed')",
    "Bursts": "nav a:has-text('Change and spread')",
}
TARGET = 200
"""Milliseconds to answer a click."""
ANSWERED, DRAWN = "Answered (ms)", "Figures drawn (ms)"
HEADINGS = (ANSWERED, DRAWN, "Server CPU (ms)", "Page CPU (ms)")


def walk(workspace: Workspace, page: Page, repeat: int) -> Iterator[tuple[str, Sequence[float]]]:
    """Take each step once, and yield its figures in the order of HEADINGS."""
    probe = page.context.new_cdp_session(page)
    probe.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu() -> np.ndarray:
        metrics = {each["name"]: each["value"] for each in probe.send("Performance.getMetrics")["metrics"]}
        return 1000 * np.array([time.process_time(), metrics["TaskDuration"]])

    before, start = cpu(), time.perf_counter()
    with workspace.explore(port=0, browser=False) as explorer:
        page.goto(explorer.url, wait_until="commit")
        page.wait_for_selector("#river svg")
        drawn = 1000 * (time.perf_counter() - start)
        yield "First view, from starting the server", (drawn, drawn, *(cpu() - before))
        page.wait_for_timeout(READING)
        for name, selector in CLICKS.items():
            settle(page).locator(selector.format(n=repeat)).first.hover()
            page.evaluate(STOPWATCH)
            before = cpu()
            page.mouse.down()
            page.mouse.up()
            taken = page.wait_for_function("() => window.taken", polling=100).json_value()
            yield name, (*taken, *(cpu() - before))


def measure(folder: Path) -> list[dict[str, object]]:
    samples = defaultdict(list)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for repeat in range(REPEATS):
            # A new Workspace and a new page start with nothing cached.
            with (
                Workspace(folder) as workspace,
                browser.new_page(viewport={"width": WIDE, "height": 900}) as page,
            ):
                for name, figures in walk(workspace, page, repeat):
                    samples[name].append(figures)
    medians = {name: np.median(taken, axis=0).round().astype(int).tolist() for name, taken in samples.items()}
    return [{"Step": name} | dict(zip(HEADINGS, figures, strict=True)) for name, figures in medians.items()]


def main() -> None:
    with bitcoin() as workspace:
        rows = measure(workspace.folder)
    print(table(rows), file=sys.stderr)
    first, *clicks = rows
    slow = [row for row in clicks if row[ANSWERED] > TARGET]
    named = "; ".join(f"{str(row['Step']).lower()} {row[ANSWERED]}" for row in slow)
    publish(
        "explorer",
        "The explorer",
        f"In headless Chromium on bitcoin-2018, with empty caches (medians of {REPEATS}), the first view takes "
        f"{first[ANSWERED]} ms from starting the server. {len(clicks) - len(slow)} of {len(clicks)} kinds of click are "
        f"painted within {TARGET} ms.{f' The others, in ms: {named}.' * bool(slow)} Figures and panels follow within "
        f"{max(row[DRAWN] for row in clicks) / 1000:.1f} s.",
    )


if __name__ == "__main__":
    main()
