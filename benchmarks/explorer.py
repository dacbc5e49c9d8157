"""How soon the explorer answers, on a run of 1,000 slots and about 30,000 topics.

Give a folder to keep the generated workspace in, and later runs will reuse it.
"""

import os
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

from benchmarks.harness import publish, table, timed
from tests.browser import WIDE, launch, settle
from topictide import Workspace

SLOTS, STORIES, STORY_WORDS, STORY_AUTHORS, TWEET_WORDS = 1_000, 31, 12, 12, 6
REPEATS = 5
READING = 4_000
"""Milliseconds spent on the first view before the first click."""

# Times are taken inside the page. Text is answered once a frame with the new page has been painted.
CLICK = """async (target) => {
  const [page, start] = [document.getElementById("page"), performance.now()];
  const until = (done) => new Promise((resolve) => {
    const watcher = new MutationObserver(() => done() && (watcher.disconnect(), resolve()));
    watcher.observe(document.documentElement, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
  });
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const answered = until(() => !page.isConnected);
  const drawn = until(() => !page.isConnected && !document.querySelector("[aria-busy=true]"));
  target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  const answer = await answered.then(painted).then(() => performance.now() - start);
  await drawn;
  return [answer, performance.now() - start];
}"""

CLICKS = {
    "Zoom in": "a:has-text('Zoom in')",
    "A lineage in the river": "#river .mark-text text[aria-label*=' · ']:not([stroke]) >> nth={n}",
    "Its first topic": "a:has-text('First topic')",
    "A step to its child": "a.card[data-key=ArrowRight]",
    "The topics of its slot": "a:has-text('Topics of this slot')",
    "One of them": "#topics td a >> nth={even}",
    "One of its words": "#words a >> nth=0",
    "An author": "#in-context .byline a >> nth=0",
    "The author's graph": "main a:has-text('Graph')",
    "A node of the graph": "#neighbours .mark-text text >> nth=1",
}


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


def measure(workspace: Workspace) -> list[dict[str, object]]:
    samples: dict[str, list[tuple[float, ...]]] = {}
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for repeat in range(REPEATS):
            # A new Workspace and a new browser context start with nothing cached.
            with (
                Workspace(workspace.folder) as fresh,
                browser.new_context(viewport={"width": WIDE, "height": 900}) as context,
            ):
                page = context.new_page()
                probe = context.new_cdp_session(page)
                probe.send("Performance.enable", {"timeDomain": "threadTicks"})

                def cpu(probe=probe) -> float:
                    metrics = {
                        each["name"]: each["value"]
                        for each in probe.send("Performance.getMetrics")["metrics"]
                    }
                    return 1000 * (time.process_time() + metrics["TaskDuration"])

                before, start = cpu(), time.perf_counter()
                with fresh.explore(port=0, browser=False) as explorer:
                    page.goto(explorer.url, wait_until="commit")
                    page.wait_for_selector("#river svg")
                    drawn = 1000 * (time.perf_counter() - start)
                    samples.setdefault("First view, from starting the server", []).append(
                        (drawn, drawn, cpu() - before)
                    )
                    page.wait_for_timeout(READING)
                    for name, selector in CLICKS.items():
                        target = (
                            settle(page)
                            .locator(selector.format(n=repeat, even=2 * repeat))
                            .first.element_handle()
                        )
                        before = cpu()
                        samples.setdefault(name, []).append((*target.evaluate(CLICK), cpu() - before))
    headings = ("Answered (ms)", "Figures drawn (ms)", "CPU until drawn (ms)")
    return [
        {"Step": name}
        | {
            heading: round(statistics.median(each))
            for heading, each in zip(headings, zip(*taken, strict=True), strict=True)
        }
        for name, taken in samples.items()
    ]


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Workspace(sys.argv[1] if sys.argv[1:] else scratch) as workspace,
    ):
        if not workspace.exists:
            workspace.run(corpus(), slot="1h", lang="en")
        run = workspace.runs().row(-1, named=True)
        rows = measure(workspace)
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
            "its figures follow. CPU is that of the server and of the page's main thread together. "
            f"The targets are 2,000 ms for the first view and 200 ms for a click's answer.{load}",
            table(rows),
            f"Writing the report took {written.cpu:.2f} s of CPU.",
        )


if __name__ == "__main__":
    main()
