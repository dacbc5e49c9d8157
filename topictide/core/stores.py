"""The handle on a workspace's catalog and graph, which every layer above takes."""

import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from graphstore.catalog import Catalog
from graphstore.catalog.catalog import read_only
from graphstore.catalog.tables import EVENTS, REVISION, SLOTS
from graphstore.schema.tables import TIME
from graphstore.sqlite import damaged
from graphstore.store import GraphStore
from topictide.core.bundles import bundles
from topictide.core.config import SETTINGS_FILE, STORE_FILE, Config
from topictide.core.digests import digest
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.slots import Calendar, Timescale, without_outliers

CLEARING, REPLACING, WRITING = "clearing", "replacing", "writing"
"""The states of a job. The first two are those of a new slot width, in which the workspace cannot be read."""


class Stores:
    """Opens nothing until it is used. `recover` completes any job that an earlier writer left.

    `edited` is called after the user has named, hidden or merged something.
    """

    def __init__(
        self,
        folder: str | Path,
        recover: Callable[["Stores"], None],
        edited: Callable[["Stores"], None] = lambda _: None,
    ) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.recover, self.edited = recover, edited
        self._writer: int | None = None
        self._stand_in: tempfile.TemporaryDirectory[str] | None = None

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
        if self._stand_in:
            self._stand_in.cleanup()
            self._stand_in = None
            del self.config

    @cached_property
    def config(self) -> Config:
        return Config.load(self.folder)

    @cached_property
    def catalog(self) -> Catalog:
        config = self.config
        if not config.catalog and not (config.store_file.is_file() and config.store_file.stat().st_size):
            raise damaged(config.store_file, "it is missing or empty")
        catalog = config.open_catalog()
        if (revision := catalog.revision()) is None:
            raise TopictideError(
                f"The catalog at {catalog.place} has lost its tables.\nRestore it from a backup."
            )
        if revision > REVISION:
            catalog.upgrade()  # which refuses it
        if catalog.fact("id") != config.id:
            raise not_ours(config)
        if revision == REVISION and not catalog.fact("upgrade"):
            return catalog
        if catalog.read_only:
            return self._upgraded_copy()
        with catalog.lock():
            catalog.upgrade()
        self.__dict__["catalog"] = catalog
        try:
            with self.writing():
                return catalog
        except BaseException:
            self.close()
            raise

    def _upgraded_copy(self) -> Catalog:
        """Read a workspace of an earlier format that cannot be written, through a copy that lasts until `close`."""
        log.warning(
            "%s is read-only and of an earlier format, so each command upgrades a temporary copy. "
            "`topictide copy FOLDER` keeps one.",
            self.folder,
        )
        stand_in = tempfile.TemporaryDirectory(prefix="topictide-")
        for pattern in (SETTINGS_FILE, STORE_FILE, f"{STORE_FILE}-wal", ".*staging/*.parquet"):
            for path in self.folder.glob(pattern):
                (copy := Path(stand_in.name, path.relative_to(self.folder))).parent.mkdir(exist_ok=True)
                shutil.copyfile(path, copy)
        with Stores(stand_in.name, self.recover) as upgraded, upgraded.writing():
            self._stand_in, self.config = stand_in, upgraded.config
        return self.config.open_catalog()

    @property
    def read_only(self) -> bool:
        return self.catalog.read_only or self._stand_in is not None

    def require_writable(self) -> None:
        if self.read_only:
            raise read_only(self.folder)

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
        slots, calendar = self.usual_sizes() or [datetime.now(UTC)], self.calendar
        end = calendar.ends(pl.Series([max(slots)], dtype=TIME)).item()
        events = tuple((row["time"], row["text"]) for row in self.catalog.rows(EVENTS))
        return Timescale(calendar, min(slots), end, events)

    def slot_sizes(self) -> dict[datetime, int]:
        return {row["slot"]: row["tweets"] for row in self.catalog.rows(SLOTS)}

    def bundles(self, slots: Iterable[datetime] | None = None) -> list[list[datetime]]:
        """Group the stored slots, or some of them, for reading. With none, one empty bundle gives the columns."""
        sizes = self.slot_sizes()
        chosen = sizes.keys() if slots is None else sizes.keys() & set(slots)
        return list(bundles({slot: sizes[slot] for slot in chosen})) or [[]]

    def usual_sizes(self) -> dict[datetime, int]:
        """Return the slots that make up the workspace's span: all but those of a few far-off tweets."""
        return without_outliers(self.slot_sizes())

    def tweets_digest(self) -> str:
        """Fingerprint all the stored tweets, as they lie in their slots."""
        return digest([self.catalog.fact("calendar"), [row["digest"] for row in self.catalog.rows(SLOTS)]])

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
        if self.is_writer:
            yield
            return
        self.require_writable()
        with self.catalog.lock():
            self._writer = threading.get_ident()
            try:
                self.recover(self)
                yield
            finally:
                self._writer = None

    @property
    def is_writer(self) -> bool:
        return self._writer == threading.get_ident()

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
