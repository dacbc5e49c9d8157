"""Read JSON records, each by its own shape: a platform's, or else a row of a table."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from topictide.readers.columns import Layout, MissingColumnError, choose
from topictide.readers.options import MAX_NESTING, MAX_RECORD_BYTES, RECORD_TOO_LARGE, ReadOptions
from topictide.readers.platforms import SHAPES, twitter_v1, unwrap
from topictide.readers.platforms.fields import Record, as_string, pick
from topictide.readers.raw import Notice, Post, Raw, post_schema
from topictide.readers.texts import without_surrogates


class _RejectedError(Exception):
    """The message is the reason."""


def nesting(data: bytes, openers: bytes, closers: bytes) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Return the positions of the brackets outside strings, and the depth after each."""
    codes = np.frombuffer(data.replace(b"\\\\", b"  ").replace(b'\\"', b"  "), np.uint8)
    positions = np.flatnonzero(np.logical_or.reduce([codes == bracket for bracket in openers + closers]))
    positions = positions[np.searchsorted(np.flatnonzero(codes == ord('"')), positions) % 2 == 0]
    return positions, np.cumsum(np.where(np.isin(codes[positions], list(openers)), 1, -1))


def read_records(
    records: list[bytes],
    line_of: Callable[[int], int],
    options: ReadOptions,
    owner: tuple[str | None, str | None],
    replaced: int,
) -> Raw:
    found = _Found(options, len(records))
    # Most of a v1.1 tweet is never used, and decoding straight into its struct skips all that.
    shortcut = not options.named and not options.keep
    decode_status = twitter_v1.DECODER.decode
    for row, record in enumerate(records):
        if shortcut and len(record) <= MAX_RECORD_BYTES:
            try:
                status = decode_status(record)
            except (msgspec.DecodeError, RecursionError):
                pass  # another shape, or a fault that the general path explains
            else:
                if status.text or status.full_text:
                    found.statuses[row] = status
                    continue
        if record.strip(b" \t\r\n,"):
            found.add(row, record)

    def locate(rows: list[int]) -> list[tuple[int, str]]:
        return [
            (line_of(row), records[row].decode().strip())
            if row < len(records)
            else (line_of(found.inner[row][0]), msgspec.json.encode(found.inner[row][1]).decode())
            for row in rows
        ]

    frame = found.frame()
    if any(owner):
        anonymous = pl.col("author").is_null() & pl.col("author_name").is_null()
        frame = frame.with_columns(
            pl.when(anonymous).then(pl.lit(value, pl.String)).otherwise(name).alias(name)
            for name, value in zip(("author", "author_name"), owner, strict=True)
        )
    return Raw(frame, locate, found.columns(), found.rejected, found.notices, replaced, fault=found.fault)


class _Found:
    """What the records of one piece have turned out to be."""

    def __init__(self, options: ReadOptions, rows: int) -> None:
        self.options = options
        self.inner: dict[int, tuple[int, object]] = {}
        """Each record of a page has a row of its own, after the last: the page's row, and the record."""
        self._rows = rows
        self.statuses: dict[int, twitter_v1.Status] = {}
        self.posts: list[tuple[Any, ...]] = []
        self.notices: list[Notice] = []
        self.rejected: list[tuple[int, str]] = []
        self.formats: dict[str, None] = {}
        self.fault: str | None = None
        self._tables: defaultdict[Layout, list[list[Any]]] = defaultdict(list)
        self._layouts: dict[tuple[str, ...], tuple[list[str], list[list[Any]]] | str] = {}

    def add(self, row: int, data: bytes) -> None:
        try:
            records = list(unwrap(_decode(data)))
        except _RejectedError as reason:
            self.rejected.append((row, str(reason)))
            return
        for record in records:
            own_row = row
            if len(records) > 1:
                own_row = self._rows + len(self.inner)
                self.inner[own_row] = (row, record)
            try:
                self._add_record(own_row, record)
            except _RejectedError as reason:
                self.rejected.append((own_row, str(reason)))

    def _add_record(self, row: int, record: object) -> None:
        if not isinstance(record, dict):
            raise _RejectedError("the record is not a JSON object")
        for name, read in SHAPES:
            if (found := read(record)) is None:
                continue
            if isinstance(found, Notice):
                self.notices.append(found)
                return
            named = {
                role: value for role, path in self.options.named.items() if (value := pick(record, path))
            }
            if named:
                found = _overridden(found, named)
            if found.text is None:
                raise _RejectedError("there is no text")
            self.formats[name] = None
            self.posts.append(
                (row, *found, *(pick(record, path) for path in dict.fromkeys(self.options.keep)))
            )
            return
        self._add_row(row, dict(_flat(record)))

    def _add_row(self, row: int, cells: Record) -> None:
        header = tuple(cells)
        if header not in self._layouts:
            try:
                sample = [as_string(cell) for cell in cells.values()]
                layout = choose(header, self.options, sample, sparse=True)
                self._layouts[header] = (layout.columns, self._tables[layout])
                self.fault = self.fault or layout.fault
            except MissingColumnError as error:
                self._layouts[header] = f"the record {str(error).partition('. ')[0]}"
                self.fault = self.fault or str(error)
        if isinstance(chosen := self._layouts[header], str):
            raise _RejectedError(chosen)
        columns, rows = chosen
        rows.append([row, *(as_string(cells.get(column)) for column in columns)])

    def frame(self) -> pl.DataFrame:
        schema = post_schema(self.options.keep)
        columns = zip(*self.posts, strict=True) if self.posts else None
        frames = [pl.DataFrame(columns and dict(zip(schema, columns, strict=True)), schema)]
        if self.statuses:
            fields: dict[str, list[Any]] = {
                "row": list(self.statuses),
                **twitter_v1.columns(list(self.statuses.values())),
            }
            series = [pl.Series(name, values, schema[name]) for name, values in fields.items()]
            flags = [name for name in schema if name not in fields]
            series += [
                pl.Series(name, np.full(len(self.statuses), Post._field_defaults[name])) for name in flags
            ]
            frames.append(pl.DataFrame(series))
        for layout, rows in self._tables.items():
            numbers, *cells = zip(*rows, strict=True)
            table = pl.DataFrame(
                dict(zip(layout.columns, cells, strict=True)), dict.fromkeys(layout.columns, pl.String)
            )
            frames.append(layout.posts(table, pl.Series(numbers)))
        filled = [frame for frame in frames if frame.height] or frames[:1]
        return pl.concat(filled).sort("row") if len(filled) > 1 else filled[0]

    def columns(self) -> dict[str, str]:
        tables = [layout.describe() for layout in self._tables]
        quick = [twitter_v1.NAME] if self.statuses else []
        formats = dict.fromkeys([*quick, *self.formats, *(table["format"] for table in tables)])
        return (
            (tables[0] if tables else self.options.named) | {"format": ", ".join(formats)} if formats else {}
        )


def _overridden(post: Post, named: dict[str, Any]) -> Post:
    if "id" in named and named["id"] != post.id:
        named["from_platform"] = False
    if "author" in named and named["author"] != post.author:
        named["author_name"] = named["author"]
    return post._replace(**named)


def _decode(data: bytes) -> object:
    if len(data) > MAX_RECORD_BYTES:
        raise _RejectedError(RECORD_TOO_LARGE)
    if (
        len(data) > 2 * MAX_NESTING
        and data.count(b"{") + data.count(b"[") > MAX_NESTING
        and nesting(data, b"{[", b"}]")[1].max(initial=0) > MAX_NESTING
    ):
        raise _RejectedError(f"the record is nested deeper than the limit of {MAX_NESTING} levels")
    try:
        return msgspec.json.decode(data)
    except msgspec.DecodeError:
        pass
    # Python and JavaScript also write NaN, lone surrogates and control characters, which msgspec refuses.
    try:
        value = json.loads(
            data.decode().strip("\ufeff\x1e, \t\r\n"), strict=False, parse_constant=lambda _: None
        )
    except ValueError:
        raise _RejectedError("the record is not valid JSON") from None
    return json.loads(without_surrogates(json.dumps(value, ensure_ascii=False)))


def _flat(record: Record, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Give nested fields dotted names. MongoDB's wrappers, such as {"$date": …}, stand for their value."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield (
                (prefix[:-1] if prefix and name.startswith("$") and len(record) == 1 else prefix + name),
                value,
            )
