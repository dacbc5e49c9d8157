"""How soon the explorer answers, on a run of 1,000 slots and about 30,000 topics.

Give a folder to keep the generated workspace in, and later runs will reuse it.
"""

import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import publish, table, timed
from tests.browser import WIDE, launch, settle
from topictide import Workspace

SLOTS, STORIES, STORY_WORDS, STORY_AUTHORS, TWEET_WORDS = 1_000, 31, 12, 12, 6
REPEATS = 5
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
    "A lineage in the river": "#river text:not([stroke]):has-text(' · ') >> nth={n}",
    "Its first topic": "a:has-text('First topic')",
    "A step to its child": "a.card[data-key=ArrowRight]",
    "The topics of its slot": "a:has-text('Topics of this slot')",
    "One of them": "#topics td:first-child a >> nth={n}",
    "One of its words": "#words td a",
    "An author": "#in-context .byline a",
    "The author's graph": "main a:has-text('Graph')",
    "A node of the graph": "#neighbours .mark-text text >> nth=1",
}
HEADINGS = ("Answered (ms)", "Figures drawn (ms)", "Server CPU (ms)", "Page CPU (ms)")


def corpus() -> pl.DataFrame:
    """Invent stories that last from a few slots to hundreds. Each hands half of its words to the next."""
    rng = np.random.default_rng(0)
    syllables = ["".join(pair) for pair in product("bdfgkmnprtvz", "aiou")]
    vocabulary = rng.permutation(["".join(parts) for parts in product(syllables, repeat=3)])
    unused = iter(vocabulary)
    rows = []
    for _ in range(STORIES):
        slot, words = 0, [next(unused) for _ in range(STORY_WORDS)]
        while slot < SLOTS:
            length, size = int(rng.lognormal(2.5, 1.2)) + 3, rng.lognormal(1.3, 0.8)
            words = [next(unused) for _ in range(8)] + words[: STORY_WORDS - 8]
            authors = rng.integers(50_000, size=STORY_AUTHORS)
            for age in range(min(length, SLOTS - slot)):
                for _ in range(8 + int(size * np.sin(np.pi * (age + 0.5) / length))):
                    minute = 60 * (slot + age) + int(rng.integers(60))
                    text = " ".join(words[each] for each in rng.permutation(STORY_WORDS)[:TWEET_WORDS])
                    rows.append(
                        (
                            datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=minute),
                            f"u{rng.choice(authors)}",
                            text,
                        )
                    )
            slot += length
    return pl.DataFrame(rows, ["time", "author", "text"], orient="row")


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
    with (
        tempfile.TemporaryDirectory() as scratch,
        Workspace(sys.argv[1] if sys.argv[1:] else scratch) as workspace,
    ):
        if not workspace.exists:
            workspace.run(corpus(), slot="1h", lang="en")
        run = workspace.runs().row(-1, named=True)
        rows = measure(workspace.folder)
        written = timed(lambda: workspace.report(Path(scratch) / "report.html"))
        load = (
            f" The machine's load average was {os.getloadavg()[0]:.1f}." if hasattr(os, "getloadavg") else ""
        )
        publish(
            "explorer",
            "The explorer's speed",
            f"Invented stories go through `run`, giving {run['slots']:,} slots and {run['topics']:,} topics on the "
            f"embedded store. Headless Chromium then takes these steps in order, {REPEATS} times, each time with a new "
            "server and empty caches, pausing 4 s on the first view. "
            "The table gives medians. A click is answered when the new page is painted, and "
            "its figures follow. CPU runs until they are drawn, and the page's is its main thread. "
            f"The targets are 2,000 ms for the first view and 200 ms for a click's answer.{load}",
            table(rows),
            f"Writing the report took {written.cpu:.2f} s of CPU.",
        )


if __name__ == "__main__":
    main()
