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

from graphstore.frames import without_null_columns
from graphstore.schema.tables import TIME, WORDS, Table

SMALL = 200
ROW_GROUP = 20_000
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
    wanted = conditions(table, where)
    frames = [rows.filter(True, *wanted).select(columns) for rows in _scan(table, parts, {*columns, *where})]
    return pl.concat(frames).collect() if frames else pl.DataFrame(schema=table.schema).select(columns)


def conditions(table: Table, where: Mapping[str, Collection[str]]) -> list[pl.Expr]:
    return [_holds(table, name, values) for name, values in where.items()]


def _holds(table: Table, name: str, values: Collection[str]) -> pl.Expr:
    among = pl.Series(list(values), dtype=pl.String).implode()
    if table.columns[name] == WORDS:
        return pl.col(name).list.eval(pl.element().is_in(among)).list.any()
    return pl.col(name).is_in(among)


def _scan(
    table: Table, parts: Sequence[tuple[int, bytes]], needed: Collection[str]
) -> Iterator[pl.LazyFrame]:
    stored = {name: dtype for name, dtype in table.columns.items() if name in needed or name in table.order}
    plain = {name: pl.Int64 if dtype == TIME else dtype for name, dtype in stored.items()}
    for large, group in groupby(parts, key=lambda part: part[1].startswith(PARQUET)):
        slots, blobs = zip(*group, strict=True)
        if large:
            # A part lacks its empty columns, and those that were declared since it was written.
            yield pl.scan_parquet(
                list(blobs), schema={**stored, "slot": TIME}, missing_columns="insert", extra_columns="ignore"
            )
        else:
            repeated = np.repeat(np.array(slots, np.int64), [blob.count(b"\n") for blob in blobs])
            rows = pl.read_ndjson(b"".join(blobs), schema=plain).with_columns(slot=repeated)
            yield rows.lazy().cast(pl.Schema({**stored, "slot": TIME}))
