"""Summaries of a large workspace, kept in files so that new tweets do not make the old ones be read again.

An entry is named by a digest of all that it was made from, so none is ever stale, and any may be deleted.
"""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

import polars as pl

from graphstore.catalog.tables import ERASURES, SLOTS
from topictide.core.bundles import blocks
from topictide.core.digests import digest
from topictide.core.files import replacing
from topictide.core.stores import Stores

CACHE_FOLDER = ".topictide-cache"


@cache
def _edition() -> list[str]:
    """Entries hold polars' hashes, which change between its versions."""
    return [version("topictide"), pl.__version__]


@dataclass
class Cache:
    """The entries of one kind. Only the workspace's writer adds any, so that none slips past an erasure."""

    workspace: Stores
    kind: str
    used: set[str] = field(default_factory=set)

    @property
    def folder(self) -> Path:
        return self.workspace.folder / CACHE_FOLDER / self.kind

    def find(self, key: object, names: Collection[str]) -> dict[str, pl.LazyFrame] | None:
        paths = self._paths(key, names)
        if not all(path.exists() for path in paths.values()):
            return None
        return {name: pl.scan_ipc(path, glob=False, hive_partitioning=False) for name, path in paths.items()}

    def keep(self, key: object, frames: Mapping[str, pl.DataFrame]) -> dict[str, pl.LazyFrame]:
        if self.workspace.is_writer:
            if not (self.workspace.folder / CACHE_FOLDER).exists():
                _erasures_mark(self.workspace).mkdir(parents=True, exist_ok=True)
            for name, path in self._paths(key, frames).items():
                with replacing(path) as partial:
                    frames[name].write_ipc(partial, compression="lz4")
        return self.find(key, frames) or {name: rows.lazy() for name, rows in frames.items()}

    def rows(self, key: object, make: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """Return an entry of one frame, which is made if there is none."""
        return (self.find(key, ["rows"]) or self.keep(key, {"rows": make()}))["rows"].collect()

    def prune(self) -> None:
        """Delete the entries that this object has not been asked for."""
        if self.workspace.is_writer and self.folder.exists():
            for path in self.folder.iterdir():
                if path.name not in self.used:
                    path.unlink()

    def _paths(self, key: object, names: Collection[str]) -> dict[str, Path]:
        entry = digest([key, self.workspace.config.id, _edition()])
        paths = {name: self.folder / f"{entry}-{name}.arrow" for name in names}
        self.used.update(path.name for path in paths.values())
        return paths


def slot_digests(workspace: Stores) -> dict[datetime, str]:
    return {row["slot"]: row["digest"] for row in workspace.catalog.rows(SLOTS)}


def by_block(
    workspace: Stores,
    kind: str,
    sizes: Mapping[datetime, int],
    make: Callable[[Sequence[datetime]], pl.DataFrame],
) -> Iterator[pl.DataFrame]:
    """Summarise some slots' stored tweets, a block at a time. If there are several blocks, the summaries are kept."""
    spans = blocks(sizes)
    if len(spans) < 2 or (workspace.unfinished and not workspace.is_writer):
        yield from map(make, spans)
        return
    digests, kept = slot_digests(workspace), Cache(workspace, kind)
    for slots in spans:
        yield kept.rows([(slot, digests[slot]) for slot in slots], lambda own=slots: make(own))  # type: ignore[misc]
    kept.prune()


def clear_cache(workspace: Stores) -> None:
    if (folder := workspace.folder / CACHE_FOLDER).exists():
        shutil.rmtree(folder)


def clear_cache_if_erased(workspace: Stores) -> None:
    """Follow an erasure that was made from another folder of a shared workspace, or was copied here."""
    if (workspace.folder / CACHE_FOLDER).exists() and not _erasures_mark(workspace).exists():
        clear_cache(workspace)


def _erasures_mark(workspace: Stores) -> Path:
    """Name an empty folder after the erasures that had been made when the cache was begun."""
    erased = sorted(row["digest"] for row in workspace.catalog.rows(ERASURES))
    return workspace.folder / CACHE_FOLDER / f"erasures-{digest(erased)}"
