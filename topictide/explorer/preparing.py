"""Doing the slow part of first clicks while the reader is still looking at a page."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module

from topictide.core.errors import StoreError, TopictideError
from topictide.core.progress import log
from topictide.core.runs import consistent
from topictide.core.stores import Stores
from topictide.explorer.navigation import can_show
from topictide.explorer.page import View
from topictide.explorer.views import all_views
from topictide.explorer.visit import Visit
from topictide.queries.search.texts import scan

BROWSER_STARTS, QUIET = 2.0, 0.2
"""Seconds that a step waits for the first request, and after the last."""
LIBRARIES = ("igraph", "scipy.sparse.csgraph")
MOST_TWEETS = 5_000_000
"""In a larger workspace, a view takes too much time and memory to make it unasked."""


class Preparer(threading.Thread):
    """Takes one step at a time, and starts none while a request is being answered."""

    def __init__(self, workspace: Stores) -> None:
        super().__init__(daemon=True)
        self._workspace, self._closed = workspace, threading.Event()
        self._requests, self._quiet_from = 0, time.monotonic() + BROWSER_STARTS

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Only the server's event loop may call this."""
        self._requests += 1
        try:
            yield
        finally:
            self._quiet_from = time.monotonic() + QUIET
            self._requests -= 1

    def run(self) -> None:
        log.addFilter(self._from_elsewhere)
        try:
            for step in steps(self._workspace):
                while (self._requests or time.monotonic() < self._quiet_from) and not self._closed.wait(
                    QUIET / 4
                ):
                    pass
                if self._closed.is_set():
                    return
                # A fault here will be met, and explained, by the page that needs this.
                with suppress(StoreError, TopictideError):
                    step()
        finally:
            log.removeFilter(self._from_elsewhere)

    def close(self) -> None:
        self._closed.set()
        self.join()

    def _from_elsewhere(self, record: logging.LogRecord) -> bool:
        """Nobody asked for these views, so the terminal gets no remarks on them."""
        return record.thread != self.ident


def steps(workspace: Stores) -> list[Callable[[], object]]:
    return [
        *(partial(import_module, name) for name in LIBRARIES),
        partial(scan, workspace, lambda _: None),
        *(partial(_prepare, workspace, view) for view in all_views() if view.prepared is not None),
    ]


@consistent
def _prepare(workspace: Stores, view: View) -> None:
    visit = Visit(workspace, view.path, view.prepared or {})
    if can_show(visit, view) and sum(workspace.slot_sizes().values()) <= MOST_TWEETS:
        view.page(visit)
