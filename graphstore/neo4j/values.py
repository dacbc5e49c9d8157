"""Columns on their way to and from the server.

A column travels as one list, which costs both sides far less than a map for each row. Times travel as text
and numbers, and the server builds them. That gives them the offset Z, as `datetime('…Z')` in a query has:
Cypher holds the same instant in a zone named UTC to be a different value.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import polars as pl
import pyarrow as pa
from polars._typing import PolarsDataType

from graphstore.schema.tables import TIME, WORDS

CYPHER = "CYPHER 5"
TIME_FORMAT = "%Y-%m-%dT%H:%M:%S%.fZ"


def versioned(query: str) -> str:
    """Name the version of Cypher, since a server may default to a later one."""
    return f"{CYPHER} {query}"


def planned_once(query: str, parameters: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Prepare a query that names its indexes or its nodes, so that one plan serves it for good.

    Planning costs more than a small write. The server would plan again whenever the graph has grown, and for
    each size of each list among the parameters, unless those are inside a map.
    """
    return versioned("replan=skip " + query.replace("$", "$given.")), {"given": dict(parameters)}


def sent(column: pl.Series) -> list[Any]:
    return (column.dt.to_string(TIME_FORMAT) if column.dtype == TIME else column).to_list()


def sent_slots(slots: Iterable[datetime]) -> list[str]:
    return sent(pl.Series(sorted(set(slots)), dtype=TIME))


def stored(expression: str, dtype: PolarsDataType) -> str:
    """Return the Cypher that turns a value that was sent into the value to store."""
    return f"datetime({expression})" if dtype == TIME else expression


def returned(expression: str, dtype: PolarsDataType) -> str:
    """Return the Cypher that turns a stored value into one for `received`."""
    if isinstance(dtype, pl.List) and dtype != WORDS:  # the bulk importer leaves out an empty list of numbers
        return f"coalesce({expression}, [])"
    if dtype != TIME:
        return expression
    # Before 1970, `epochSeconds` rounds the wrong way.
    return f"{expression}.epochMillis * 1000 + {expression}.microsecond % 1000"


def received(name: str, values: list[Any], dtype: PolarsDataType) -> pl.Series:
    if isinstance(dtype, pl.List):  # polars would build a series for each row
        return pl.Series(name, pa.array(values, pl.Series(dtype=dtype).to_arrow().type))
    return pl.Series(name, values, pl.Int64).cast(TIME) if dtype == TIME else pl.Series(name, values, dtype)
