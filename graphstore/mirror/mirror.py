"""Keeping a local Neo4j equal to an embedded store.

The mirror remembers the checksum of each part that it holds, so the store's inventory says what has changed,
whichever feature changed it. A part is marked unknown before it is touched, so any kill is mended by the next use.
"""

import logging
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from graphstore.embedded import EmbeddedStore
from graphstore.errors import StoreError
from graphstore.mirror import jars
from graphstore.mirror.bulk import ARGUMENTS_FILE, ImportFiles
from graphstore.mirror.inventory import KEY, batches, published
from graphstore.mirror.server import LocalServer, find_java
from graphstore.neo4j import Neo4jStore
from graphstore.neo4j.connection import Connection
from graphstore.schema import TABLES
from graphstore.store import Part

UNKNOWN = -1
"""The checksum of a part that may hold anything."""
RELOAD_BYTES = 20_000_000
RELOAD_SHARE = 1 / 3
"""A new load is quicker than a refresh of more than RELOAD_BYTES plus this share of the store."""

Progress = Callable[[str, str, int], AbstractContextManager[Callable[[int], object]]]

log = logging.getLogger("topictide")


@dataclass(frozen=True)
class Mirror:
    store: EmbeddedStore
    server: LocalServer
    edition: str = ""
    """The mirror is loaded anew when this changes."""
    progress: Progress = lambda *_: nullcontext(lambda parts: None)

    @property
    def wanted(self) -> bool:
        """Whether it has been started and not stopped since, though its process may have died."""
        return self._wanted_file.exists()

    def is_current(self) -> bool:
        held = self._held()
        return held is not None and _changes(held, published(self.store)).is_empty()

    @contextmanager
    def current(self) -> Iterator[Neo4jStore]:
        """Give the graph as the store is now, after any load, start or refresh that this takes."""
        with self._lock(), closing(self._bring_up()) as graph:
            yield graph

    def stop(self, *, delete: bool = False) -> None:
        if self.server.folder.exists():
            with self._lock():
                self._wanted_file.unlink(missing_ok=True)
                if delete:
                    self._discard()
                self.server.stop()

    def discard(self) -> None:
        """Delete all the mirror's data. Neo4j's files keep what was deleted, so nothing less erases it."""
        if self.server.folder.exists():
            with self._lock():
                self._discard()

    def _bring_up(self) -> Neo4jStore:
        if not self.server.process():
            find_java()
            jars.jar_folder()
        self._wanted_file.touch()
        with self.store.snapshot() as source:
            wanted, held = published(source), self._held()
            if held is not None and not _is_large(_changes(held, wanted), wanted):
                try:
                    return self._refresh(source, held, wanted)
                except StoreError as error:
                    log.warning("Loading the local Neo4j anew. %s", str(error).partition("\n")[0])
            return self._refresh(source, self._load(source, wanted), wanted)

    def _load(self, source: EmbeddedStore, wanted: pl.DataFrame) -> pl.DataFrame:
        """Build a new database with the bulk importer, and return the inventory of what it holds."""
        self._discard()
        self.server.create()
        (folder := self.server.home / "import").mkdir()
        files = ImportFiles(source, folder)
        with self.progress("Preparing the graph", "parts", len(wanted)) as advance:
            files.write(wanted, advance)
        log.info("Importing the graph into Neo4j, and indexing it.")
        if not wanted.is_empty():
            self.server.import_files(folder / ARGUMENTS_FILE)
        shutil.rmtree(folder)
        self.server.start()
        connection = Connection(self.server.url, self.server.password)
        with closing(connection), connection.session(write=True) as session:
            for statement in files.statements:
                session.run(statement).consume()
        return _with_unknown(wanted, files.inexact(wanted))

    def _refresh(self, source: EmbeddedStore, held: pl.DataFrame, wanted: pl.DataFrame) -> Neo4jStore:
        self.server.start()
        graph = Neo4jStore(self.server.url, self.server.password, "mirror")
        try:
            if len(changes := _changes(held, wanted)):
                self._remember(_with_unknown(held, changes))
                with self.progress("Refreshing Neo4j", "parts", len(changes)) as advance:
                    for parts in _parts(source, changes):
                        graph.write(parts)
                        advance(len(parts))
            if len(changes) or not self._inventory_file.exists():
                self._remember(wanted)
        except BaseException:
            graph.close()
            raise
        return graph

    def _discard(self) -> None:
        self._inventory_file.unlink(missing_ok=True)
        self.server.discard()

    @property
    def _wanted_file(self) -> Path:
        return self.server.folder / "started"

    @property
    def _inventory_file(self) -> Path:
        made_by = repr((self.edition, jars.VERSION, TABLES)).encode()
        return self.server.home / f"inventory-{zlib.crc32(made_by):08x}.parquet"

    def _held(self) -> pl.DataFrame | None:
        try:
            return pl.read_parquet(self._inventory_file.read_bytes())
        except (FileNotFoundError, pl.exceptions.PolarsError):
            return None

    def _remember(self, inventory: pl.DataFrame) -> None:
        with (partial := self.server.home / "inventory.partial").open("wb") as file:
            inventory.write_parquet(file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self._inventory_file)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        self.server.folder.mkdir(mode=0o700, exist_ok=True)
        lock = FileLock(self.server.folder / "lock")
        try:
            held = lock.acquire(timeout=2)
        except Timeout:
            log.info("Waiting for another command that is using the local Neo4j.")
            held = lock.acquire()
        with held:
            yield


def _changes(held: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    """Return the parts that are new, changed or gone, each with the larger of its sizes."""
    differing = pl.concat([held, wanted]).unique(keep="none")
    return differing.group_by(KEY).agg(pl.max("checksum", "bytes"))


def _is_large(changes: pl.DataFrame, wanted: pl.DataFrame) -> bool:
    return changes["bytes"].sum() > RELOAD_BYTES + RELOAD_SHARE * int(wanted["bytes"].sum())


def _with_unknown(inventory: pl.DataFrame, parts: pl.DataFrame) -> pl.DataFrame:
    unknown = parts.with_columns(checksum=pl.lit(UNKNOWN, pl.Int64))
    return pl.concat([inventory.join(parts, on=KEY, how="anti"), unknown])


def _parts(source: EmbeddedStore, changes: pl.DataFrame) -> Iterator[list[Part]]:
    """Read changed parts a table at a time, so that every node is written before any edge to it."""
    for table in TABLES:
        for batch in batches(changes, table):
            rows = batch.read(source)
            if not table.by_slot:
                yield [Part({table: rows}, run=batch.run)]
                continue
            by_slot = rows.partition_by("slot", as_dict=True, include_key=False)
            yield [
                Part({table: by_slot.get((slot,), table.empty())}, slot, batch.run) for slot in batch.slots
            ]
