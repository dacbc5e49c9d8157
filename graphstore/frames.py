"""Operations on columns that storing and analysing share, each written so that copies and nulls cost little."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

SEPARATOR = "\x1f"
"""No word holds it."""


def coded(values: pl.Series) -> tuple[NDArray[np.int32], pl.Series]:
    """Return each text's place among the distinct texts, or −1 for a null, and those texts in any order."""
    codes = values.cast(pl.Categorical(pl.Categories.random())).to_physical()
    places = codes.cast(pl.Int32).fill_null(-1).to_numpy(writable=True)
    return places, values.gather(firsts(places, places.max(initial=-1) + 1))


def numbered(values: pl.Series) -> tuple[NDArray[np.int32], pl.Series]:
    """Do as `coded` does, with the distinct texts sorted."""
    places, distinct = coded(values)
    order = distinct.arg_sort().to_numpy()
    ranks = np.full(len(order) + 1, -1, np.int32)
    ranks[order] = np.arange(len(order))
    return ranks[places], distinct.gather(order)


def firsts(places: NDArray[np.int32], count: int) -> NDArray[np.int64]:
    """Return where each of `count` numbers first occurs. A −1 is passed over."""
    first = np.full(count + 1, len(places))
    np.minimum.at(first, places, np.arange(len(places)))
    return first[:-1]


def flattened(lists: pl.Series) -> tuple[NDArray[np.int64], pl.Series]:
    """Return the row of each element of some lists, and the elements."""
    lengths = lists.list.len().fill_null(0).to_numpy()
    return np.repeat(np.arange(len(lists)), lengths), lists.explode(empty_as_null=False, keep_nulls=False)


def distinct_lists(words: pl.Series) -> tuple[NDArray[np.int32], pl.Series]:
    """Return each list's place among the distinct lists of words, and those lists in any order."""
    places, distinct = coded(words.list.join(SEPARATOR).fill_null(""))
    return places, words.gather(firsts(places, len(distinct)))


def as_lists(rows: NDArray, elements: pl.Series, count: int) -> pl.Series:
    """Undo `flattened`, for `count` rows."""
    pairs = pl.DataFrame({"row": pl.Series(rows).set_sorted(), "element": elements})
    found = pairs.group_by("row", maintain_order=True).agg("element")
    places = np.full(count, found.height)
    places[found["row"].to_numpy()] = np.arange(found.height)
    return found["element"].append(pl.Series([[]], dtype=pl.List(elements.dtype))).gather(places)


def without_null_columns(rows: pl.DataFrame, keep: tuple[str, ...] = ()) -> pl.DataFrame:
    """Most files fill few of a tweet's columns, and an empty one costs as much to write or send as a full one."""
    return pl.DataFrame(
        [own for own in rows.get_columns() if own.null_count() < len(own) or own.name in keep]
    )


def with_null_columns(rows: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Undo `without_null_columns`. polars keeps each added column as a single value."""
    present = set(rows.columns)
    absent = (pl.lit(None, dtype).alias(name) for name, dtype in schema.items() if name not in present)
    return rows.with_columns(absent)[schema.names()]
