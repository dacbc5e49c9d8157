"""A part's rows as bytes.

Large parts are Parquet. Small ones are JSON Lines, because thousands of those join into one buffer and
parse in one call, while each Parquet file has a fixed cost in time and space.
"""

import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, islice

import numpy as np
import polars as pl
from msgspec import json
from polars._typing import PolarsDataType

from graphstore.frames import without_null_columns
from graphstore.schema.tables import TIME, WORDS, Table

SMALL = 200
ROW_GROUP = 20_000
STREAMED_BYTES = 300_000
"""With fewer, polars' streaming engine takes longer to start than the reading does."""
PARQUET = b"PAR1"
_JSON = json.Encoder()


def encode(parts: Sequence[tuple[int, pl.DataFrame]]) -> list[bytes]:
    """Return the bytes of parts of one table, each a slot in microseconds and its rows."""
    small = [rows for _, rows in parts if 0 < rows.height <= SMALL]
    records = _records(pl.concat(small)) if small else iter(())
    return [
        _JSON.encode_lines(islice(records, rows.height)) if rows.height <= SMALL else _parquet(rows, slot)
        for slot, rows in parts
    ]


def _records(rows: pl.DataFrame) -> Iterator[dict[str, object]]:
    columns = [(column.to_physical() if column.dtype == TIME else column).to_list() for column in rows]
    names = rows.columns
    return (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def _parquet(rows: pl.DataFrame, slot: int) -> bytes:
    buffer = io.BytesIO()
    # With its slot inside, each file needs no step of its own when many are read.
    rows = without_null_columns(rows).hstack([pl.Series("slot", np.full(rows.height, slot)).cast(TIME)])
    rows.write_parquet(buffer, row_group_size=ROW_GROUP, compression_level=1, statistics=False)
    return buffer.getvalue()


def decode(
    table: Table,
    parts: Sequence[tuple[int, bytes]],
    columns: Sequence[str],
    where: Mapping[str, Collection[str]],
) -> pl.DataFrame:
    """Join parts, each a slot in microseconds and its bytes, into the rows that `where` keeps."""
    if not parts:
        return pl.DataFrame(schema=table.schema).select(columns)
    wanted, needed = conditions(table, where), {*columns, *where, *table.order}
    stored = {name: dtype for name, dtype in table.columns.items() if name in needed}
    groups = [
        (large, list(own)) for large, own in groupby(parts, key=lambda part: part[1].startswith(PARQUET))
    ]
    if len(groups) == 1 and not groups[0][0]:
        rows = _read_lines(parts, stored)
        return (rows.filter(wanted) if wanted else rows)[list(columns)]
    scans = (
        _scan_parquet(own, stored) if large else _read_lines(own, stored).lazy() for large, own in groups
    )
    whole = pl.concat(rows.filter(True, *wanted).select(columns) for rows in scans)
    return whole.collect(
        engine="auto" if sum(len(blob) for _, blob in parts) > STREAMED_BYTES else "in-memory"
    )


def conditions(table: Table, where: Mapping[str, Collection[str]]) -> list[pl.Expr]:
    return [_holds(table, name, values) for name, values in where.items()]


def _holds(table: Table, name: str, values: Collection[str]) -> pl.Expr:
    among = pl.Series(list(values), dtype=pl.String).implode()
    if table.columns[name] == WORDS:
        return pl.col(name).list.eval(pl.element().is_in(among)).list.any()
    return pl.col(name).is_in(among)


def _scan_parquet(parts: Sequence[tuple[int, bytes]], stored: Mapping[str, PolarsDataType]) -> pl.LazyFrame:
    # A part lacks its empty columns, and those that were declared since it was written.
    return pl.scan_parquet(
        [blob for _, blob in parts],
        schema={**stored, "slot": TIME},
        missing_columns="insert",
        extra_columns="ignore",
    )


def _read_lines(parts: Sequence[tuple[int, bytes]], stored: Mapping[str, PolarsDataType]) -> pl.DataFrame:
    slots, blobs = zip(*parts, strict=True)
    plain = {name: pl.Int64 if dtype == TIME else dtype for name, dtype in stored.items()}
    if len(lines := b"".join(blobs)) > STREAMED_BYTES:
        rows = pl.read_ndjson(lines, schema=plain)
    else:
        rows = pl.read_json(b"[%b]" % lines[:-1].replace(b"\n", b","), schema=plain)
    repeated = np.repeat(np.array(slots, np.int64), [blob.count(b"\n") for blob in blobs])
    columns = {name: rows[name].cast(TIME) if dtype == TIME else rows[name] for name, dtype in stored.items()}
    return pl.DataFrame(columns | {"slot": pl.Series(repeated).cast(TIME)})
