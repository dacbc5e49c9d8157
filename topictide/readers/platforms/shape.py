"""How a platform's JSON record is declared."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
import pyarrow as pa

from topictide.readers.paths import Columns, Record, as_string, dig
from topictide.readers.raw import KEPT, LISTS


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    fits: Callable[[Record], object]
    fields: Mapping[str, str | Callable[[Record], Any]]
    """For each of `raw.POSTS`, its paths, best first and parted by spaces, or a function of the record."""
    parts: Mapping[str, str] = field(default_factory=dict)
    """Short names for parts of the record, with which paths may start. The path `.` is the whole record."""
    kept: Mapping[str, str] = field(default_factory=dict)
    """The paths of what is kept unless the user says otherwise."""
    nested: tuple[str, ...] = ()
    """The paths of further posts inside the record, such as its replies."""
    ignores: Callable[[Record], object] | None = None
    """Tells a record that is no public post."""
    escaped: bool = False
    timed_by_id: bool = False

    def posts(self, records: Sequence[Any], rows: Sequence[int], keep: Sequence[str] | None) -> pl.DataFrame:
        """Pick the fields of records. `keep` holds paths, if the user has named any."""
        found = Columns(records)
        for name, paths in self.parts.items():
            found.name(name, [path.strip(".") for path in paths.split()])
        columns = {
            name: found.first(paths.split()) if isinstance(paths, str) else list(map(paths, records))
            for name, paths in self.fields.items()
        }
        columns |= {KEPT + name: found.first([path]) for name, path in self.kept.items() if keep is None}
        columns |= {KEPT + path: [dig(record, path) for record in records] for path in keep or ()}
        series = [
            (_lists if name in LISTS else strings)(values).alias(name)
            for name, values in columns.items()
            if values is not None
        ]
        return pl.DataFrame([pl.Series("row", rows, pl.Int64), *series]).with_columns(
            from_platform=True, platform_authors=True, escaped=self.escaped, timed_by_id=self.timed_by_id
        )


def strings(values: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int}:
        return pl.Series(values, dtype=pl.Int128, strict=False).cast(pl.String)
    return pl.Series(values if kinds <= {str} else list(map(as_string, values)), dtype=pl.String)


def _lists(values: Sequence[Any]) -> pl.Series:
    kind = pa.large_list(pa.large_string())
    try:
        lists = pa.array(values, kind)
    except (pa.ArrowException, OverflowError):  # some hold numbers
        lists = pa.array([items and list(map(as_string, items)) for items in values], kind)
    return pl.Series(lists).list.drop_nulls()


def has(*keys: str) -> Callable[[Record], bool]:
    wanted = frozenset(keys)
    return lambda record: record.keys() >= wanted
