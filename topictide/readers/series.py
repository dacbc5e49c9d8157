"""Series files: a column of times, and one or more columns of numbers."""

import sys
from typing import Any

import polars as pl

from graphstore.schema.tables import TIME
from topictide.core.errors import TopictideError
from topictide.core.options import Texts, listed
from topictide.readers import ReadOptions, expand
from topictide.readers.blocks import Text
from topictide.readers.csv_files import delimiters, rows
from topictide.readers.options import DateOrder
from topictide.readers.survey import Survey
from topictide.readers.times import looks_like_time, parse_times

TIME_NAMES = [
    "time",
    "date",
    "datetime",
    "timestamp",
    "slot",
    "day",
    "week",
    "month",
    "year",
    "t",
    "fecha",
    "日時",
    "日付",
]
MISSING = ("", "na", "n/a", "#n/a", "#div/0!", "nan", "null", "none", "-", ".")
COMPACT_DATE = r"^(1[5-9]|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$"
GROUPED = r"^-?\d{1,3}(,\d{3})+(\.\d+)?$"


def read_series(
    source: Any,
    *,
    time: str | None = None,
    columns: Texts = (),
    tz: str = "UTC",
    date_order: DateOrder | None = None,
    encoding: str = "utf-8",
) -> pl.DataFrame:
    """Read a CSV file or a data frame, in order of time.

    The first column is `time`: UTC datetimes, or Float64 for plain numbers. The others are Float64, with a
    null for each empty cell: those that `columns` names, or else all that hold numbers.
    """
    options, columns = ReadOptions(tz=tz, date_order=date_order, encoding=encoding), listed(columns)
    name, cells = read_cells(source, options)
    known = f"Its columns are: {', '.join(cells.columns)}."
    if absent := [column for column in (time, *columns) if column and column not in cells.columns]:
        raise TopictideError(f"{name} has no column {absent[0]!r}.\n{known}")
    lowered = {column.lower(): column for column in cells.columns}
    time = time or next((lowered[usual] for usual in TIME_NAMES if usual in lowered), cells.columns[0])
    # pandas and R write their row numbers under an empty name.
    candidates = columns or [column for column in cells.columns if column not in (time, "")]
    values = [own for column in candidates if (own := read_numbers(name, cells[column])).count()]
    if not values or len(values) < len(columns):
        raise TopictideError(f"{name} needs a column of times and a column of numbers.\n{known}")
    values = [own.alias("value") if own.name == "time" else own for own in values]
    return pl.DataFrame([read_times(name, cells[time], options), *values]).sort("time", maintain_order=True)


def read_cells(source: Any, options: ReadOptions | None = None) -> tuple[str, pl.DataFrame]:
    """Return the source's name, and its cells as text."""
    found, *others = expand(source)
    if others:
        raise TopictideError(f"{source} holds several files.\nName one of them.")
    if isinstance(found.content, pl.DataFrame):
        cells = found.content.select(pl.exclude(pl.List, pl.Struct).cast(pl.String))
    else:
        text = Text(found, options or ReadOptions())
        text.read_lines(sys.maxsize)
        cells = _table(found.name, text.pending)
    if cells.is_empty():
        raise TopictideError(f"{found.name} has no rows.\nIt needs a header, and a row or more below it.")
    return found.name, cells.select(pl.all().str.strip_chars().fill_null(""))


def _table(name: str, data: bytes) -> pl.DataFrame:
    delimiter = delimiters(data)[0].decode()
    table = [cells for cells, _ in rows(data, delimiter.encode())]
    if not table:
        return pl.DataFrame()
    # A title above the header fills only the first cell of its row.
    header, *body = table[next((at for at, row in enumerate(table) if any(row[1:])), 0) :]
    if looks_like_time(header[0]) or not _numbers(pl.Series(header)).has_nulls():
        raise TopictideError(f"{name} has no header.\nAdd a first line such as time,value.")
    if twice := [column for column in header if column and header.count(column) > 1]:
        raise TopictideError(f"{name} has two columns named {twice[0]!r}.\nRename one.")
    if long := [row for row in body if any(row[len(header) :])]:
        raise TopictideError(
            f"{name} has more fields than its header in the row {delimiter.join(long[0])[:80]!r}.\n"
            "Put quotes around any value that holds the delimiter."
        )
    places = {column: header.index(column) for column in header}
    cells = pl.DataFrame(
        {column: [row[at] if at < len(row) else "" for row in body] for column, at in places.items()},
        dict.fromkeys(places, pl.String),
    )
    # Spreadsheets part fields with semicolons where the comma is the decimal mark.
    return cells.select(pl.all().str.replace(r"^(-?\d+),(\d+)$", "$1.$2")) if delimiter == ";" else cells


def _numbers(cells: pl.Series) -> pl.Series:
    cells = cells.str.normalize("NFKC")
    plain = cells.str.replace_all(",", "").zip_with(cells.str.contains(GROUPED), cells)
    numbers = plain.str.strip_suffix("%").cast(pl.Float64, strict=False)
    return numbers.set(~numbers.is_finite().fill_null(False), None)


def read_numbers(name: str, cells: pl.Series) -> pl.Series:
    """Return a column's numbers. A column that is mostly words has none."""
    numbers = _numbers(cells)
    faults = cells.filter(numbers.is_null() & ~cells.str.to_lowercase().is_in(MISSING))
    if len(faults) > numbers.count():
        return numbers.clear(len(numbers))
    if len(faults):
        raise TopictideError(
            f"{name} has {faults[0][:40]!r} among the numbers of its column {cells.name!r}.\n"
            "Correct it, or leave the cell empty."
        )
    return numbers


def read_times(name: str, cells: pl.Series, options: ReadOptions) -> pl.Series:
    numbers = _numbers(cells)
    if numbers.count() > numbers.null_count() and not cells.str.contains(COMPACT_DATE).all():
        times = numbers
    else:
        survey = Survey()
        survey.add_times(cells)
        days = cells.str.replace(r"^(\d{4})[-/](\d\d?)$", "$1-$2-01")
        for quarter in range(4):
            days = days.str.replace(rf"^(\d{{4}})[- ]?[Qq]{quarter + 1}$", f"$1-{3 * quarter + 1}-01")
        times = parse_times(days, options.tz, survey.settle(name, options.date_order).date_order).cast(TIME)
    if times.has_nulls():
        raise TopictideError(
            f"{name} has {cells.filter(times.is_null())[0][:40]!r} in its column of times, {cells.name!r}.\n"
            "Give each row a date or a plain number, or name another column with --time."
        )
    return times.alias("time")
