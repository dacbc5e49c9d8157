"""The handle on a workspace's catalog and graph, which every layer above takes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from graphstore.catalog import Catalog
from graphstore.catalog.tables import EVENTS, SLOTS
from graphstore.schema.tables import TIME
from graphstore.sqlite import damaged
from graphstore.store import GraphStore
from topictide.core.config import SETTINGS_FILE, Config
from topictide.core.errors import TopictideError
from topictide.core.slots import Calendar, Timescale

CLEARING, REPLACING, WRITING = "clearing", "replacing", "writing"
"""The states of a job. The first two are those of a new slot width, in which the workspace cannot be read."""


class Stores:
    """Opens nothing until it is used. `recover` completes any job that an earlier writer left."""

    def __init__(self, folder: str | Path, recover: Callable[["Stores"], None]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.recover = recover
        self._writer: int | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.folder)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def exists(self) -> bool:
        return (self.folder / SETTINGS_FILE).exists()

    def close(self) -> None:
        for name in ("store", "catalog"):
            if opened := self.__dict__.pop(name, None):
                opened.close()

    @cached_property
    def config(self) -> Config:
        return Config.load(self.folder)

    @cached_property
    def catalog(self) -> Catalog:
        config = self.config
        if not config.graph and not (config.store_file.is_file() and config.store_file.stat().st_size):
            raise damaged(config.store_file, "it is missing or empty")
        catalog = config.open_catalog()
        if catalog.revision() is None:
            raise TopictideError(
                f"The catalog at {catalog.place} has lost its tables.\nRestore it from a backup."
            )
        catalog.upgrade()
        if catalog.fact("id") != config.id:
            raise not_ours(config)
        return catalog

    @cached_property
    def store(self) -> GraphStore:
        self.catalog  # noqa: B018  The catalog says whether the graph is ours to open.
        return self.config.open_graph()

    @property
    def calendar(self) -> Calendar:
        if not (recorded := self.catalog.fact("calendar")):
            raise TopictideError(
                "This workspace holds no tweets yet.\nAdd some with `topictide ingest FILE`."
            )
        return Calendar(**recorded)

    def timescale(self) -> Timescale:
        """Return what a figure needs to draw the workspace's time: its slots, span and event markers."""
        slots, calendar = self.slot_sizes() or [datetime.now(UTC)], self.calendar
        end = calendar.ends(pl.Series([max(slots)], dtype=TIME)).item()
        events = tuple((row["time"], row["text"]) for row in self.catalog.rows(EVENTS))
        return Timescale(calendar, min(slots), end, events)

    def slot_sizes(self) -> dict[datetime, int]:
        return {row["slot"]: row["tweets"] for row in self.catalog.rows(SLOTS)}

    def find_slot(self, time: str | datetime) -> datetime:
        """Return the stored slot that holds a time."""
        calendar = self.calendar
        slot = calendar.slot(calendar.time(time))
        if not self.catalog.rows(SLOTS, slot=slot):
            raise TopictideError(f"No slot holds {time}.\n`topictide status` shows the first and the last.")
        return slot

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the only writer, and first complete any job that an earlier one left."""
        if self._writer == threading.get_ident():
            yield
            return
        with self.catalog.lock():
            self._writer = threading.get_ident()
            try:
                self.recover(self)
                yield
            finally:
                self._writer = None

    @property
    def unfinished(self) -> bool:
        """Whether an ingest, rebuild or erase is under way or was interrupted."""
        fact = self.catalog.fact
        return bool(fact("job") or fact("erasing") or fact("ngrams") == WRITING)

    def require_readable(self) -> None:
        if self.catalog.fact("job") in (CLEARING, REPLACING):
            raise TopictideError(
                "This workspace is changing its slots.\n"
                "Wait for `topictide rebuild` to end, or run it again if it was interrupted."
            )


def not_ours(config: Config) -> TopictideError:
    return TopictideError(
        f"The catalog at {config.catalog or config.store_file} belongs to another workspace.\n"
        f"Use an empty database, or share that workspace by copying its {SETTINGS_FILE}."
    )
