"""A change to the graph, as a value that can be kept on the server and applied again."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import polars as pl
from msgspec import msgpack

from graphstore.schema.tables import Table
from graphstore.store import Part


@dataclass(frozen=True)
class Change:
    """Take a run's rows out of use, put a draft's in their place, and write parts. Each step is optional."""

    parts: Sequence[Part] = ()
    run: str | None = None
    slots: Sequence[datetime] | None = None
    """The slots of `run` that are replaced. None stands for all of the run's rows."""
    draft: str | None = None

    def encode(self) -> bytes:
        parts = [
            ({table.name: _bytes(rows) for table, rows in part.rows.items()}, part.slot, part.run)
            for part in self.parts
        ]
        return msgpack.encode([parts, self.run, self.slots, self.draft])

    @classmethod
    def decode(cls, encoded: bytes, tables: Sequence[Table]) -> Change:
        named = {table.name: table for table in tables}
        parts, run, slots, draft = msgpack.decode(encoded)
        decoded = [
            Part({named[name]: pl.read_ipc(io.BytesIO(rows)) for name, rows in own.items()}, *place)
            for own, *place in parts
        ]
        return cls(decoded, run, slots, draft)


def _bytes(rows: pl.DataFrame) -> bytes:
    return rows.write_ipc(None, compression="zstd").getvalue()
