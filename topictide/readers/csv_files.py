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

from topictide.readers.columns import Layout, MissingColumnError, find_header
from topictide.readers.decoding import Block, Text
from topictide.readers.options import MAX_RECORD_BYTES, RECORD_TOO_LARGE, ReadOptions
from topictide.readers.raw import Raw

_DELIMITERS = (b",", b"\t", b";", b"|")
_HEADER_ROWS = 50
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
    replaced = text.take(end).replaced
    while text.pending or not text.ended:
        text.read_lines(size)
        end, irregular = _scan(dialect, text.pending, text.ended)
        if end:
            block = text.take(end)
            block, replaced = Block(block.data, block.line, block.replaced + replaced), 0
            yield partial(_read, block, irregular, dialect, header, layout)


def _header(data: bytes, options: ReadOptions) -> tuple[Dialect, list[str], Layout, int]:
    """Find the delimiter and the row that together name the columns."""

    def rows(delimiter: bytes) -> Iterator[tuple[list[str], int]]:
        dialect, end = Dialect(delimiter), 0
        while end < len(data):
            fields, end, _ = dialect.row(data, end, len(data))
            if any(field.strip() for field in fields):
                yield [field[:1000].decode(errors="ignore").strip() for field in fields], end

    tables = {delimiter: list(islice(rows(delimiter), _HEADER_ROWS)) for delimiter in _DELIMITERS}
    failures = []
    # The delimiter that gives the widest typical row comes first, and so explains a failure.
    for delimiter in sorted(tables, key=lambda one: -_typical_width(tables[one])):
        try:
            index, layout = find_header([fields for fields, _ in tables[delimiter]], options)
        except MissingColumnError as error:
            failures.append(error)
        else:
            header, end = tables[delimiter][index]
            return Dialect(delimiter, len(header)), header, layout, end
    raise failures[0]


def _typical_width(rows: list[tuple[list[str], int]]) -> int:
    return median_high(len(fields) for fields, _ in rows) if rows else 0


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

    mended, rows, rejected = [], [], []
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
            rows.append(row)
            mended.append([fields[at].decode() if at < len(fields) else None for at in positions])
    table = pl.DataFrame(mended, dict.fromkeys(layout.columns, pl.String), orient="row")
    if regular := b"".join(data[start:end] for start, end in runs):
        parsed = _parse(regular, dialect, positions)
        parsed.columns = layout.columns
        table = table.vstack(parsed)
    numbers = pl.Series(rows, dtype=pl.Int64).append(
        pl.int_range(len(irregular), len(irregular) + table.height - len(rows), eager=True)
    )

    def locate(wanted: list[int]) -> list[tuple[int, str]]:
        spans = irregular + [row.span() for run in runs for row in dialect.regular_row.finditer(data, *run)]
        breaks = [match.end() for match in re.finditer(b"\n", data)]
        return [
            (block.line + bisect_right(breaks, start), data[start:end].decode().rstrip("\r\n"))
            for start, end in (spans[row] for row in wanted)
        ]

    posts = layout.posts(table, numbers)
    return Raw(posts, locate, layout.describe(), rejected, replaced=block.replaced, fault=layout.fault)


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
