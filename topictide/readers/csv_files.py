"""Cut and read delimited text.

A regular expression finds where well-formed rows end, and Arrow parses those. Each irregular row is read
on its own, so one stray quote costs at most one row.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from statistics import median_high

import polars as pl
import pyarrow as pa
from pyarrow import csv

from topictide.readers.blocks import Block, Text
from topictide.readers.columns import HEADER_ROWS, find_header
from topictide.readers.hints import MissingColumnError
from topictide.readers.layout import Layout
from topictide.readers.options import MAX_RECORD_BYTES, RECORD_TOO_LARGE, ReadOptions
from topictide.readers.raw import Raw, joined
from topictide.readers.sample import SAMPLE_ROWS

_DELIMITERS = (b",", b"\t", b";", b"|")
_MAX_COLUMNS = 16_384  # as in Excel

_DOUBLED = rb'"[^"]*+(?:""[^"]*+)*+'
_BACKSLASHED = rb'"[^"\\]*+(?:\\[\s\S][^"\\]*+)*+'

Span = tuple[int, int]


@dataclass(frozen=True)
class Dialect:
    delimiter: bytes
    width: int = 1

    def _compile(self, pattern: bytes) -> re.Pattern[bytes]:
        return re.compile(pattern.replace(b",", re.escape(self.delimiter)))

    @cached_property
    def regular_row(self) -> re.Pattern[bytes]:
        # Many TSV files quote nothing, so a text may open with a quote that a later row seems to close.
        quoted = _DOUBLED.replace(b'[^"]', b'[^"\t]') if self.delimiter == b"\t" else _DOUBLED
        field = rb'(?:%s"|(?! *")[^,\r\n]*+)' % quoted
        not_blank = rb'(?![, "]*+\r*\n)'
        return self._compile(rb"%s%s(?:,%s){%d}+\r?\n" % (not_blank, field, field, self.width - 1))

    @cached_property
    def regular_rows(self) -> re.Pattern[bytes]:
        return re.compile(rb"(?:%s)*+" % self.regular_row.pattern)

    @cached_property
    def _field(self) -> re.Pattern[bytes]:
        return self._compile(rb'(?: *(%s)" *| *(%s)" *|([^,\n]*+))(,|\r*\n)' % (_DOUBLED, _BACKSLASHED))

    @cached_property
    def _open_quote(self) -> re.Pattern[bytes]:
        return re.compile(rb" *(?:%s|%s)\Z" % (_DOUBLED, _BACKSLASHED))

    def row(self, data: bytes, start: int, stop: int) -> tuple[list[bytes], int, str | None]:
        """Read any row: its fields, its end, and what is wrong with its quotes."""
        fields, fault, end = [], None, start
        while True:
            match = self._field.match(data, end, stop)
            assert match, "the data ends with a line break"
            doubled, backslashed, plain, after = match.groups()
            if doubled:
                fields.append(doubled[1:].replace(b'""', b'"'))
            elif backslashed:
                fields.append(backslashed[1:].replace(b'\\"', b'"'))
            else:
                fields.append(plain.rstrip(b"\r"))
                if plain.startswith(b'"') and plain.count(b'"') % 2 and self.delimiter != b"\t":
                    fault = "a quote is not closed"
            end = match.end()
            if after != self.delimiter:
                break
            if len(fields) > _MAX_COLUMNS:
                return fields, data.index(b"\n", end) + 1, f"the row has more than {_MAX_COLUMNS:,} fields"
        if self.delimiter == b"\t" and self.width > 1:
            lines = data[start : end - 1].split(b"\n")
            whole_lines = all(line.count(b"\t") == self.width - 1 for line in lines)
            if whole_lines and (len(lines) > 1 or len(fields) < self.width):
                return lines[0].rstrip(b"\r").split(b"\t"), start + len(lines[0]) + 1, None
        return fields, end, fault

    def runs_on(self, data: bytes, start: int, stop: int) -> bool:
        """Tell whether a row has a quote that is still open at `stop`."""
        while not self._open_quote.match(data, start, stop):
            match = self._field.match(data, start, stop)
            if not match or match[4] != self.delimiter:
                return False
            start = match.end()
        return True


def cut(text: Text, options: ReadOptions, size: int) -> Iterator[Callable[[], Raw]]:
    text.read_lines(0)
    while not text.ended and not text.pending.strip():
        text.read_lines(len(text.pending) + 1)
    if not text.pending.strip(b' \t\r\n,;|"'):
        return
    dialect, header, layout, end = _header(text.pending, options)
    text.take(end)
    while text.pending or not text.ended:
        text.read_lines(size)
        end, irregular = _scan(dialect, text.pending, text.ended)
        if end:
            yield partial(_read, text.take(end), irregular, dialect, header, layout)


def rows(data: bytes, delimiter: bytes) -> Iterator[tuple[list[str], int]]:
    """Yield the cells and the end of each row that is not empty."""
    dialect, end = Dialect(delimiter), 0
    while end < len(data):
        fields, end, _ = dialect.row(data, end, len(data))
        if any(field.strip() for field in fields):
            yield [field.decode().strip() for field in fields], end


def delimiters(data: bytes) -> list[bytes]:
    """List the delimiters, with the one that gives the widest typical row first."""

    def width(delimiter: bytes) -> int:
        return median_high([len(cells) for cells, _ in islice(rows(data, delimiter), HEADER_ROWS)] or [0])

    return sorted(filter(data[: 2**16].__contains__, _DELIMITERS), key=width, reverse=True) or [b","]


def _header(data: bytes, options: ReadOptions) -> tuple[Dialect, list[str], Layout, int]:
    """Find the delimiter and the row that together name the columns."""
    failures = []
    for delimiter in delimiters(data):
        table = list(islice(rows(data, delimiter), HEADER_ROWS + SAMPLE_ROWS))
        try:
            index, layout = find_header([[cell[:1000] for cell in cells] for cells, _ in table], options)
        except MissingColumnError as error:
            failures.append(error)
        else:
            header = [cell[:1000] for cell in table[index][0]]
            return Dialect(delimiter, len(header)), header, layout, table[index][1]
    raise failures[0]


def _scan(dialect: Dialect, data: bytes, ended: bool) -> tuple[int, list[Span]]:
    """Return where the last whole row ends, and where the irregular rows are."""
    irregular: list[Span] = []
    end, stop = 0, len(data)
    while True:
        regular = dialect.regular_rows.match(data, end, stop)
        assert regular, "the pattern also matches no rows"
        start = regular.end()
        if start == stop or (
            not ended and stop - start <= MAX_RECORD_BYTES and dialect.runs_on(data, start, stop)
        ):
            return start, irregular
        end = dialect.row(data, start, stop)[1]
        irregular.append((start, end))


def _read(block: Block, irregular: list[Span], dialect: Dialect, header: list[str], layout: Layout) -> Raw:
    """Read a block. Its irregular rows are numbered first, then its regular ones."""
    data = block.data
    positions = [header.index(name) for name in layout.columns]
    edges = [0, *(edge for span in irregular for edge in span), len(data)]
    runs = list(zip(edges[::2], edges[1::2], strict=True))

    mended, read, rejected = [], [], []
    for row, (start, end) in enumerate(irregular):
        fields, _, fault = dialect.row(data, start, end)
        if not any(field.strip() for field in fields):
            continue
        if end - start > MAX_RECORD_BYTES:
            fault = RECORD_TOO_LARGE
        elif not fault and any(field.strip() for field in fields[dialect.width :]):
            fault = f"the row has more fields than the header's {dialect.width}; a text may need quotes"
        if fault:
            rejected.append((row, fault))
        else:
            read.append(row)
            mended.append([fields[at].decode() if at < len(fields) else None for at in positions])
    table = pl.DataFrame(mended, dict.fromkeys(layout.columns, pl.String), orient="row")
    if regular := b"".join(data[start:end] for start, end in runs):
        parsed = _parse(regular, dialect, positions)
        parsed.columns = layout.columns
        table = table.vstack(parsed)
    numbers = pl.Series(read, dtype=pl.Int64).append(
        pl.int_range(len(irregular), len(irregular) + table.height - len(read), eager=True)
    )

    def locate(wanted: list[int]) -> list[tuple[int, str]]:
        spans = irregular + [row.span() for run in runs for row in dialect.regular_row.finditer(data, *run)]
        breaks = [match.end() for match in re.finditer(b"\n", data)]
        return [
            (block.line + bisect_right(breaks, start), data[start:end].decode().rstrip("\r\n"))
            for start, end in (spans[row] for row in wanted)
        ]

    posts = joined([layout.posts(table, numbers)])
    return Raw(posts, locate, layout.describe(), rejected, notes=layout.notes, fault=layout.fault)


def _parse(regular: bytes, dialect: Dialect, positions: list[int]) -> pl.DataFrame:
    wanted = [str(position) for position in positions]
    table = csv.read_csv(
        pa.BufferReader(regular),
        csv.ReadOptions(
            column_names=[str(position) for position in range(dialect.width)],
            use_threads=False,
            block_size=len(regular) + 1,
        ),
        csv.ParseOptions(delimiter=dialect.delimiter.decode(), newlines_in_values=True),
        csv.ConvertOptions(
            include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string()), check_utf8=False
        ),
    )
    return pl.DataFrame(table)
