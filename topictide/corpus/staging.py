"""The folder in which tweets wait, in any order and any number, until their slots are written.

It is also the journal: it stays on disk until the catalog says that the job is complete.
"""

import math
import re
import shutil
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from graphstore.frames import without_null_columns
from graphstore.schema.tables import TIME
from topictide.core.slots import count_minutes
from topictide.core.tabular import write_parquet
from topictide.readers.raw import RECORD

FOLDER = ".topictide-staging"
CHUNK_ROWS = 50_000
ROW_GROUP = 5_000
"""Small row groups let a range of time be read from a chunk without the rest."""
IDS_AT_ONCE = 2_000_000


class Staging:
    def __init__(self, workspace: Path) -> None:
        self.folder = workspace / FOLDER
        self._waiting: list[pl.DataFrame] = []
        self.minutes = count_minutes(pl.Series(dtype=TIME))
        """The `tweets` that this object has staged in each minute of `time`."""

    def add(self, tweets: pl.DataFrame) -> None:
        self._waiting.append(without_null_columns(tweets[RECORD.names()]))
        if sum(frame.height for frame in self._waiting) >= CHUNK_ROWS:
            self.flush()

    def flush(self) -> None:
        tweets = _joined(self._waiting).sort("time")
        self._waiting.clear()
        if tweets.height:
            path = self.folder / f"chunk-{len(self._spans):07}.parquet"
            self.save(path.stem, tweets)
            self._spans[path] = tweets["time"][0], tweets["time"][-1]
            self.minutes = count_minutes(tweets["time"], self.minutes)

    def save(self, name: str, frame: pl.DataFrame) -> None:
        write_parquet(frame, self.folder / f"{name}.parquet", row_group_size=ROW_GROUP)

    def load(self, name: str) -> pl.DataFrame:
        return self._scan(self.folder / f"{name}.parquet").collect()

    def chunks(self, *columns: str) -> Iterator[pl.DataFrame]:
        schema = {name: RECORD[name] for name in columns}
        return (
            self._scan(path, schema=schema, missing_columns="insert", extra_columns="ignore").collect()
            for path in self._spans
        )

    def between(self, start: datetime, end: datetime) -> pl.DataFrame:
        """Return the tweets of a range of time, without the columns that none of them fills."""
        inside = pl.col("time").is_between(start, end, closed="left")
        found = (
            self._scan(path).filter(inside).collect()
            for path, (first, last) in self._spans.items()
            if first < end and last >= start
        )
        return _joined(found)

    def ids_at_several_times(self) -> pl.Series:
        """Find the ids whose records may disagree on the time. Their hashes are compared a share at a time."""
        mark = pl.col("id").hash()
        shares = math.ceil(int(self.minutes["tweets"].sum()) / IDS_AT_ONCE)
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
        self._spans, self.minutes = {}, self.minutes.clear()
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
    def _scan(path: Path, **options: Any) -> pl.LazyFrame:
        return pl.scan_parquet(path, glob=False, hive_partitioning=False, **options)


def _joined(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema={"id": pl.String, "time": TIME}), *frames], how="diagonal")


def adopt_format_1(workspace: Path) -> None:
    """Take over the files of a job that format 1 staged in `.staging`, and leave any others that are there."""
    old, staging = workspace / ".staging", Staging(workspace)
    ours = re.compile(r"(\.partial-)?(chunk-\d{7}|homes|plan)\.parquet")
    paths = sorted(path for path in old.glob("*") if ours.fullmatch(path.name))
    for path in paths:
        if not path.name.startswith("."):
            staging.save(path.stem, Staging._scan(path).collect())
        path.unlink()
    if paths and not any(old.iterdir()):
        old.rmdir()
