"""Operations on columns that storing and analysing share, each written so that copies and nulls cost little."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

SEPARATOR = "\x1f"
"""No word holds it."""


def coded(values: pl.Series) -> tuple[NDArray[np.int32], pl.Series]:
    """Return each text's place among the distinct texts, or −1 for a null, and those texts in any order."""
    categories = pl.Categories.random()
    codes = values.cast(pl.Categorical(categories))
    places = codes.to_physical().cast(pl.Int32).fill_null(-1).to_numpy(writable=True)
    return places, categories.to_series().head(places.max(initial=-1) + 1).alias(values.name)


def numbered(values: pl.Series) -> tuple[NDArray[np.int32], pl.Series]:
    """Do as `coded` does, with the distinct texts sorted."""
    places, distinct = coded(values)
    order = distinct.arg_sort().to_numpy()
    ranks = np.full(len(order) + 1, -1, np.int32)
    ranks[order] = np.arange(len(order))
    return ranks[places], distinct.gather(order)


def firsts(places: NDArray[np.int32], count: int) -> NDArray[np.int64]:
    """Return where each of `count` numbers first occurs."""
    first = np.full(count, len(places))
    np.minimum.at(first, places, np.arange(len(places)))
    return first


def flattened(lists: pl.Series) -> tuple[NDArray[np.int64], pl.Series]:
    """Return the row of each element of some lists, and the elements."""
    lengths = lists.list.len().fill_null(0).to_numpy()
    return np.repeat(np.arange(len(lists)), lengths), lists.explode(empty_as_null=False, keep_nulls=False)


def as_lists(rows: NDArray, elements: pl.Series, count: int) -> pl.Series:
    """Undo `flattened`, for `count` rows."""
    pairs = pl.DataFrame({"row": pl.Series(rows).set_sorted(), "element": elements})
    found = pairs.group_by("row", maintain_order=True).agg("element")
    places = np.full(count, found.height)
    places[found["row"].to_numpy()] = np.arange(found.height)
    return found["element"].append(pl.Series([[]], dtype=pl.List(elements.dtype))).gather(places)


def without_null_columns(rows: pl.DataFrame, keep: tuple[str, ...] = ()) -> pl.DataFrame:
    """Most files fill few of a tweet's columns, and an empty one costs as much to write or send as a full one."""
    nulls = zip(rows.columns, rows.null_count().row(0), strict=True)
    return rows.drop([name for name, count in nulls if count == rows.height and name not in keep])


def with_null_columns(rows: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Undo `without_null_columns`. polars keeps each added column as a single value."""
    present = set(rows.columns)
    absent = (pl.lit(None, dtype).alias(name) for name, dtype in schema.items() if name not in present)
    return rows.with_columns(absent)[schema.names()]
