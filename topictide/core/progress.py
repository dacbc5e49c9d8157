"""Showing how far long work has come, on standard error."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("topictide")

LINE_EVERY = 10.0
"""Seconds between lines, where there is no terminal to draw a bar on."""


@contextmanager
def progress(task: str, unit: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Give a function to call with each amount done. Nothing shows unless the logger takes INFO."""
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        from rich import progress as bars
        from rich.console import Console

        columns = (
            "{task.description}",
            bars.BarColumn(),
            f"{{task.completed:,.0f}} {unit}",
            bars.TimeRemainingColumn(),
        )
        with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:
            bar = display.add_task(task, total=total)
            yield lambda amount: display.advance(bar, amount)
        return
    done, shown = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, shown
        done += amount
        if time.monotonic() - shown >= LINE_EVERY:
            shown = time.monotonic()
            log.info("%s: %s%s %s", task, f"{done:,}", f" of {total:,}" if total else "", unit)

    yield advance
