"""Workspaces that last as long as a measurement."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.harness import data
from topictide import Workspace

KEPT = "TOPICTIDE_BITCOIN"
"""Names a folder that keeps the analysed bitcoin-2018 from one benchmark to the next."""


@contextmanager
def ingested(source: Any, **options: Any) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.ingest(source, jobs=1, **options)
        yield workspace


@contextmanager
def analysed(source: Any, **options: Any) -> Iterator[Workspace]:
    with ingested(source, **options) as workspace:
        workspace.analyze(jobs=1)
        yield workspace


@contextmanager
def bitcoin() -> Iterator[Workspace]:
    """Open a private copy of bitcoin-2018, as `run` leaves it."""
    with tempfile.TemporaryDirectory() as scratch:
        with Workspace(os.environ.get(KEPT) or Path(scratch, "first")) as first:
            if not first.exists:
                first.run(data("events/bitcoin-2018.csv.zst"))
        with Workspace(shutil.copytree(first.folder, Path(scratch, "bitcoin"))) as workspace:
            yield workspace
