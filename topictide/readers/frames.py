"""Cut and read tables that come as columns: data frames, Parquet files and workbooks."""

import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import msgspec
import polars as pl
import pyarrow as pa

from topictide.core.errors import TopictideError
from topictide.readers.columns import HEADER_ROWS, choose, find_header
from topictide.readers.hints import MissingColumnError
from topictide.readers.layout import Layout
from topictide.readers.options import ReadOptions
from topictide.readers.raw import Raw, joined
from topictide.readers.sample import SAMPLE_ROWS, Sample
from topictide.readers.sources import Source
from topictide.readers.texts import without_surrogates

_BYTES_PER_ROW = 200  # of a typical post


def as_polars(frame: Any) -> pl.DataFrame:
    """Take a polars, Arrow or pandas table."""
    if not hasattr(frame, "to_parquet"):
        return frame.collect() if isinstance(frame, pl.LazyFrame) else pl.DataFrame(frame)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns: dict[str, pl.Series] = {}
    for name, column in frame.items():
        try:
            series = pl.Series(pa.array(column, from_pandas=True))
        except (pa.ArrowException, UnicodeError, OverflowError):  # a pandas column may mix types
            values = zip(column, column.isna(), strict=True)
            series = pl.Series([None if gap else without_surrogates(str(value)) for value, gap in values])
        columns.setdefault(str(name), series)
    return pl.DataFrame(columns)


def cut_frame(frame: pl.DataFrame, options: ReadOptions, size: int) -> Iterator[Callable[[], Raw]]:
    frame = _flat(frame)
    layout = _layout(frame, options)
    return _slices(frame, layout, size, first_line=1)


def cut_parquet(source: Source, options: ReadOptions, size: int) -> Iterator[Callable[[], Raw]]:
    from pyarrow import parquet

    with source.open_seekable() as stream:
        try:
            file = parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            first = next(file.iter_batches(SAMPLE_ROWS), None)
            if first is None:
                return
            layout = _layout(_checked(first), options)
            needed = [
                name
                for name in first.schema.names
                if any(column == name or column.startswith(f"{name}.") for column in layout.columns)
            ]
            line = 1
            for rows in file.iter_batches(max(size // _BYTES_PER_ROW, 1), columns=needed, use_threads=False):
                yield from _slices(_checked(rows), layout, size, line)
                line += rows.num_rows
        except (pa.ArrowException, pl.exceptions.PolarsError, UnicodeError) as error:
            raise TopictideError(
                f"{source.name} is not a sound Parquet file ({error}).\nWrite it again."
            ) from error


def _checked(rows: pa.RecordBatch) -> pl.DataFrame:
    rows.validate(full=True)  # neither library checks that a file's strings are UTF-8
    return _flat(pl.DataFrame(rows))


def is_workbook(source: Source) -> bool:
    opening = source.opening()
    if not opening.startswith(b"PK\3\4"):
        return opening.startswith(b"\xd0\xcf\x11\xe0")
    with source.open_seekable() as stream, zipfile.ZipFile(stream) as archive:
        return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(archive.namelist())


def cut_workbook(source: Source, options: ReadOptions, size: int) -> Iterator[Callable[[], Raw]]:
    """Read every sheet that has the columns of posts."""
    import fastexcel

    with source.open() as stream:
        content = stream.read()
    skipped: dict[str, MissingColumnError] = {}
    found = []
    try:
        workbook = fastexcel.read_excel(content)
        for name in workbook.sheet_names:
            cells = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            top = [
                [(cell or "").strip() for cell in row] for row in cells.head(HEADER_ROWS + SAMPLE_ROWS).rows()
            ]
            if not any(map(any, top)):
                continue
            try:
                index, layout = find_header(top, options)
            except MissingColumnError as error:
                skipped[name] = error
                continue
            body = cells.slice(index + 1).with_row_index("line", index + 2)
            body = body.filter(pl.any_horizontal(pl.exclude("line").str.strip_chars() != ""))
            table = pl.DataFrame({column: body[:, 1 + top[index].index(column)] for column in layout.columns})
            found.append((table, layout, body["line"]))
    except fastexcel.FastExcelError as error:
        raise TopictideError(
            f"{source.name} cannot be opened as a workbook ({str(error).splitlines()[0]}).\n"
            "Save it again as xlsx or CSV, without a password."
        ) from error
    if skipped and not found:
        raise next(iter(skipped.values()))
    notes = tuple(f"The sheet {name!r} is skipped, as it lacks a text or a time column." for name in skipped)
    step = max(size // _BYTES_PER_ROW, 1)
    for table, layout, lines in found:
        for start in range(0, table.height, step):
            yield partial(_read, table.slice(start, step), layout, lines.slice(start, step), notes)


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Give the fields of nested records dotted names, such as user.screen_name."""

    def leaves(column: pl.Series) -> Iterator[pl.Series]:
        if column.dtype != pl.Struct:
            yield column
            return
        for inner in column.struct.unnest():
            yield from leaves(inner.alias(f"{column.name}.{inner.name}"))

    return pl.DataFrame({leaf.name: leaf for column in frame for leaf in leaves(column)})


def _strings(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Datetime:
        if column.dtype.time_zone:  # type: ignore[attr-defined]
            return column.dt.convert_time_zone("UTC").dt.strftime("%Y-%m-%dT%H:%M:%S%.6fZ")
        return column.dt.strftime("%Y-%m-%dT%H:%M:%S%.6f")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration, pl.Binary):
        return pl.Series(column.name, [_string(value) for value in column.to_list()], pl.String)
    return column.cast(pl.String)


def _string(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list):
        return msgspec.json.encode(value, enc_hook=str).decode()
    return None if value is None else without_surrogates(str(value))


def _layout(frame: pl.DataFrame, options: ReadOptions) -> Layout:
    rows = zip(*map(_strings, frame.head(SAMPLE_ROWS)), strict=True)
    return choose(Sample(frame.columns, rows, options), options)


def _slices(frame: pl.DataFrame, layout: Layout, size: int, first_line: int) -> Iterator[Callable[[], Raw]]:
    step = max(size // _BYTES_PER_ROW, 1)
    for start in range(0, frame.height, step):
        table = pl.DataFrame([_strings(frame[name].slice(start, step)) for name in layout.columns])
        lines = pl.int_range(first_line + start, first_line + start + table.height, eager=True)
        yield partial(_read, table, layout, lines, ())


def _read(table: pl.DataFrame, layout: Layout, lines: pl.Series, notes: tuple[str, ...]) -> Raw:
    def locate(rows: list[int]) -> list[tuple[int, str]]:
        return [(lines[row], msgspec.json.encode(table.row(row, named=True)).decode()) for row in rows]

    posts = joined([layout.posts(table, pl.int_range(table.height, eager=True))])
    return Raw(posts, locate, layout.describe(), notes=(*notes, *layout.notes), fault=layout.fault)
