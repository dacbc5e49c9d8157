"""Data frames as an Excel workbook, whose cells have types: ids keep their digits, and no text is run."""

import io
import tempfile
from collections.abc import Iterable
from typing import BinaryIO

import polars as pl
import polars.selectors as cs
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from topictide.core.progress import log

SHEET_ROWS = 1_048_575
"""What Excel allows below a header."""
CELL_CHARACTERS = 32_767
EXACT_BELOW = 10**15
"""Excel keeps 15 digits of a number."""
FIRST_YEAR = 1900
WIDTHS = {"text": 80, "label": 40}
OPTIONS = {
    "constant_memory": True,
    "use_zip64": True,
    "remove_timezone": True,
    "nan_inf_to_errors": True,
    "default_date_format": "yyyy-mm-dd hh:mm:ss",
}


def write_workbook(frames: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    """Write frames with the same columns and no lists. Rows that one sheet cannot hold go on to the next."""
    with tempfile.TemporaryDirectory(prefix="topictide-") as scratch:
        book = Workbook(content := io.BytesIO(), OPTIONS | {"tmpdir": scratch})
        sheet, used, cut = None, 0, 0
        for frame in frames:
            sheet = sheet or _new_sheet(book, frame)
            cut += sum(
                int((texts.str.len_chars() > CELL_CHARACTERS).sum()) for texts in frame.select(cs.string())
            )
            for row in _representable(frame).iter_rows():
                if used == SHEET_ROWS:
                    sheet, used = _new_sheet(book, frame), 0
                used += 1
                for column, value in enumerate(row):
                    (sheet.write_string if isinstance(value, str) else sheet.write)(used, column, value)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    file.write(content.getbuffer())
    if len(book.worksheets()) > 1:
        log.warning(
            "A sheet holds %s rows, so the table is on %s sheets.", f"{SHEET_ROWS:,}", len(book.worksheets())
        )
    if cut:
        log.warning("%s texts were cut to the %s characters of a cell.", f"{cut:,}", f"{CELL_CHARACTERS:,}")


def _new_sheet(book: Workbook, frame: pl.DataFrame) -> Worksheet:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for column, (name, dtype) in enumerate(frame.schema.items()):
        sheet.set_column(column, column, WIDTHS.get(name, 12 if dtype.is_numeric() else 22))
        sheet.write_string(0, column, name, bold)
    return sheet


def _representable(frame: pl.DataFrame) -> pl.DataFrame:
    """Turn into text the columns that Excel would spoil: long numbers, and times before its calendar starts."""
    long = [own.name for own in frame.select(cs.integer()) if (own.abs() >= EXACT_BELOW).any()]
    early = [own.name for own in frame.select(cs.datetime()) if (own.dt.year() < FIRST_YEAR).any()]
    return frame.with_columns(
        cs.by_name(long).cast(pl.String), cs.by_name(early).dt.to_string("%Y-%m-%d %H:%M:%S")
    )
