"""The folder in which tweets wait, in any order and any number, until their slots are written.

It is also the journal: it stays on disk until the catalog says that the job is complete.
"""

import math
import re
import shutil
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path

import polars as pl

from graphstore.schema.tables import TIME
from topictide.core.slots import count_minutes
from topictide.core.tabular import write_parquet
from topictide.corpus.merging import RECORD

FOLDER = ".topictide-staging"
CHUNK_ROWS = 50_000
ROW_GROUP = 2_000
"""Small row groups let a range of time be read from a chunk without the rest."""
IDS_AT_ONCE = 2_000_000


class Staging:
    def __init__(self, workspace: Path) -> None:
        self.folder = workspace / FOLDER
        self._waiting: list[pl.DataFrame] = []

    def add(self, tweets: pl.DataFrame) -> None:
        self._waiting.append(tweets.select(RECORD.names()))
        if sum(frame.height for frame in self._waiting) >= CHUNK_ROWS:
            self.flush()

    def flush(self) -> None:
        tweets = pl.concat([pl.DataFrame(schema=RECORD), *self._waiting]).sort("time")
        self._waiting.clear()
        if tweets.height:
            path = self.folder / f"chunk-{len(self._spans):07}.parquet"
            self.save(path.stem, tweets)
            self._spans[path] = tweets["time"][0], tweets["time"][-1]

    def save(self, name: str, frame: pl.DataFrame) -> None:
        write_parquet(frame, self.folder / f"{name}.parquet", row_group_size=ROW_GROUP)

    def load(self, name: str) -> pl.DataFrame:
        return self._scan(self.folder / f"{name}.parquet").collect()

    def chunks(self, *columns: str) -> Iterator[pl.DataFrame]:
        return (self._scan(path).select(columns).collect() for path in self._spans)

    def minutes(self) -> pl.DataFrame:
        total = count_minutes(pl.Series(dtype=TIME))
        for chunk in self.chunks("time"):
            total = count_minutes(chunk["time"], total)
        return total

    def between(self, start: datetime, end: datetime) -> pl.DataFrame:
        inside = pl.col("time").is_between(start, end, closed="left")
        found = (
            self._scan(path).filter(inside).collect()
            for path, (first, last) in self._spans.items()
            if first < end and last >= start
        )
        return pl.concat([pl.DataFrame(schema=RECORD), *found])

    def ids_at_several_times(self) -> pl.Series:
        """Find the ids whose records may disagree on the time. Their hashes are compared a share at a time."""
        mark = pl.col("id").hash()
        shares = math.ceil(sum(chunk.height for chunk in self.chunks("time")) / IDS_AT_ONCE)
        suspects = pl.Series(dtype=pl.UInt64)
        for share in range(shares):
            chunks = (chunk.with_columns(mark) for chunk in self.chunks("id", "time"))
            rows = pl.concat(chunk.filter(pl.col("id") % shares == share) for chunk in chunks).sort("id")
            same_id, other_time = (
                pl.col("id") == pl.col("id").shift(),
                pl.col("time") != pl.col("time").shift(),
            )
            suspects.append(rows.filter(same_id & other_time)["id"])
        found = (
            chunk.filter(mark.is_in(suspects.implode()))["id"]
            for chunk in (self.chunks("id") if len(suspects) else ())
        )
        return pl.concat([pl.Series("id", [], pl.String), *found]).unique()

    def clear(self) -> None:
        self._waiting.clear()
        self._spans = {}
        if self.folder.exists():
            shutil.rmtree(self.folder)

    @cached_property
    def _spans(self) -> dict[Path, tuple[datetime, datetime]]:
        span = pl.min("time").alias("first"), pl.max("time")
        return {
            path: self._scan(path).select(span).collect().row(0)
            for path in sorted(self.folder.glob("chunk-*"))
        }

    @staticmethod
    def _scan(path: Path) -> pl.LazyFrame:
        return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def adopt_format_1(workspace: Path) -> None:
    """Take over the files of a job that format 1 staged in `.staging`, and leave any others that are there."""
    old, staging = workspace / ".staging", Staging(workspace)
    ours = re.compile(r"(\.partial-)?(chunk-\d{7}|homes|plan)\.parquet")
    paths = sorted(path for path in old.glob("*") if ours.fullmatch(path.name))
    for path in paths:
        if not path.name.startswith("."):
            rows = pl.scan_parquet(path, glob=False, hive_partitioning=False).collect()
            if path.name.startswith("chunk"):
                rows = pl.concat([pl.DataFrame(schema=RECORD), rows], how="diagonal")
            staging.save(path.stem, rows)
        path.unlink()
    if paths and not any(old.iterdir()):
        old.rmdir()
