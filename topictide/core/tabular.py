"""Data frames as CSV, JSON and Parquet, the same way for files and for standard output."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

from topictide.core.errors import TopictideError
from topictide.core.files import replacing

FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
NUMBER = r"^-\d+(\.\d+)?$"


def iso_times(frame: pl.DataFrame) -> pl.DataFrame:
    """Write times as ISO 8601 in UTC, with a fraction of a second only where there is one."""
    return frame.with_columns(cs.datetime().dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ"))


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """Flatten a frame for CSV. A quote mark goes before any text that a spreadsheet would run."""
    frame = iso_times(frame).with_columns(cs.list().cast(pl.List(pl.String)).list.join(" "))

    def quoted(text: pl.Expr) -> pl.Expr:
        return (
            pl.when(text.str.contains(FORMULA) & ~text.str.contains(NUMBER)).then("'" + text).otherwise(text)
        )

    texts = [
        quoted(pl.nth(place)).alias(name)
        for place, (name, dtype) in enumerate(frame.schema.items())
        if dtype == pl.String
    ]
    header = (
        pl.DataFrame({"name": frame.columns}, {"name": pl.String}).select(quoted(pl.col("name"))).to_series()
    )
    return frame.with_columns(texts).rename(dict(zip(frame.columns, header, strict=True)))


def to_csv(frame: pl.DataFrame) -> str:
    return spreadsheet_safe(frame).write_csv()


def to_json(frame: pl.DataFrame) -> str:
    return iso_times(frame).write_json()


def _write_csv(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    for place, frame in enumerate(frames):
        spreadsheet_safe(frame).write_csv(file, include_header=place == 0)


def _write_jsonl(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    for frame in frames:
        iso_times(frame).write_ndjson(file)


def _write_parquet(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    first = next(frames).to_arrow()
    with ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for frame in frames:
            writer.write_table(frame.to_arrow())


WRITERS = {".csv": _write_csv, ".jsonl": _write_jsonl, ".parquet": _write_parquet}


def write_table(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Write one or more frames with the same columns, in the format that the file's ending names."""
    if not (write := WRITERS.get(path.suffix.lower())):
        raise TopictideError(f"The ending of {path.name} names no format.\nEnd it in {', '.join(WRITERS)}.")
    with replacing(path) as partial, partial.open("wb") as file:
        write(iter(frames), file)
