"""Data frames as CSV, JSON, Parquet and Excel, the same way for files and for standard output."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

from topictide.core.errors import TopictideError
from topictide.core.files import output_file, replacing

FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
NUMBER = r"^-\d+(\.\d+)?$"
CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
"""What can move a terminal's cursor or turn its line around, other than a tab or a new line."""
KEY_COLUMNS = 3
"""No input begins with as many of the columns of one of our tables."""


def iso_times(frame: pl.DataFrame) -> pl.DataFrame:
    """Write times as ISO 8601 in UTC, with a fraction of a second only where there is one."""
    return frame.with_columns(cs.datetime().dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ"))


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(cs.list().cast(pl.List(pl.String)).list.join(" "))


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """Flatten a frame for CSV. A quote mark goes before any text that a spreadsheet would run."""
    frame = _flat(iso_times(frame))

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
    """Return CSV for standard output, which may be a terminal, so control characters become spaces."""
    # They go before the check for formulas, which one of them could hide.
    plain = _flat(frame).with_columns(
        cs.string().str.replace_all(r"\r\n", "\n").str.replace_all(CONTROL, " ")
    )
    return re.sub(CONTROL, " ", spreadsheet_safe(plain).write_csv())


def to_json(frame: pl.DataFrame) -> str:
    """Return JSON for standard output, with every control character escaped."""
    return re.sub(CONTROL, lambda found: f"\\u{ord(found[0]):04x}", iso_times(frame).write_json())


def _write_csv(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    for place, frame in enumerate(frames):
        spreadsheet_safe(frame).write_csv(content := io.BytesIO(), include_header=place == 0)
        file.write(content.getbuffer())


def _write_jsonl(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    for frame in frames:
        iso_times(frame).write_ndjson(content := io.BytesIO())
        file.write(content.getbuffer())


def _write_parquet(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    first = next(frames).to_arrow()
    with ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for frame in frames:
            writer.write_table(frame.to_arrow())


def _write_xlsx(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    from topictide.core.workbook import write_workbook

    write_workbook(map(_flat, frames), file)


# Polars does not say why a write failed, as on a full disk, so it is only ever given memory to write to.
WRITERS = {".csv": _write_csv, ".jsonl": _write_jsonl, ".parquet": _write_parquet, ".xlsx": _write_xlsx}


def write_table(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Write one or more frames with the same columns, in the format that the file's ending names."""
    if not (write := WRITERS.get(path.suffix.lower())):
        raise TopictideError(f"The ending of {path.name} names no format.\nEnd it in {', '.join(WRITERS)}.")
    first = next(frames := iter(frames))
    with (
        output_file(path, lambda old: _is_table_of(old, first.columns), editable=True) as partial,
        partial.open("wb") as file,
    ):
        write(chain([first], frames), file)


def _is_table_of(path: Path, columns: list[str]) -> bool:
    """Tell whether a file is an earlier export of a table, to which no column has been added."""
    readers: dict[str, Callable[..., pl.DataFrame]] = {
        ".csv": pl.read_csv,
        ".jsonl": pl.read_ndjson,
        ".parquet": pl.read_parquet,
    }
    if not (read := readers.get(path.suffix.lower())):
        return False
    try:
        with path.open("rb") as file:
            old = read(file if read is pl.read_parquet else io.BytesIO(file.readline()), n_rows=1).columns
    except pl.exceptions.PolarsError:
        return False
    same_start = len(old) >= KEY_COLUMNS and old[:KEY_COLUMNS] == columns[:KEY_COLUMNS]
    return same_start and set(old) <= set(columns)


def write_parquet(frame: pl.DataFrame, path: Path, *, row_group_size: int) -> None:
    """Write a working file of topictide's own, quickly and whole."""
    frame.write_parquet(content := io.BytesIO(), compression="lz4", row_group_size=row_group_size)
    with replacing(path) as partial:
        partial.write_bytes(content.getbuffer())
