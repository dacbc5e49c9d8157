"""How a platform's JSON record is declared."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import polars as pl
import pyarrow as pa

from topictide.readers.paths import Columns, Record, as_string, dig
from topictide.readers.raw import KEPT, LISTS, POSTS

_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    keys: str
    """The keys that each of its records has. `a|b` stands for either."""
    fields: Mapping[str, str | Callable[[Record], Any]]
    """For each of `raw.POSTS`, its paths, best first and parted by spaces, or a function of the record."""
    fits: Callable[[Record], object] | None = None
    """A further test, where the keys do not settle it."""
    parts: Mapping[str, str | Callable[[Record], Any]] = field(default_factory=dict)
    """Short names for parts of the record, with which paths may start. The path `.` is the whole record."""
    derived: Mapping[str, pl.Expr] = field(default_factory=dict)
    """Fields that are computed from the others, which may have any names."""
    kept: Mapping[str, str] = field(default_factory=dict)
    """The paths of what is kept unless the user says otherwise."""
    nested: tuple[str, ...] = ()
    """The paths of further posts inside the record, such as its replies."""
    ignores: Callable[[Record], object] | None = None
    """Tells a record that is no public post."""
    escaped: bool = False
    timed_by_id: bool = False

    def columns(self, records: Sequence[Any], keep: Sequence[str] | None) -> dict[str, Sequence[Any] | None]:
        """Pick the fields of records. `keep` holds paths, if the user has named any."""
        found = Columns(records)

        def values(paths: str | Callable[[Record], Any]) -> Sequence[Any] | None:
            if callable(paths):
                return list(map(paths, records))
            return found.first(path.strip(".") for path in paths.split())

        for name, paths in self.parts.items():
            found.name(name, values(paths) or ())
        columns = {name: values(paths) for name, paths in self.fields.items()}
        columns |= {KEPT + name: found.first([path]) for name, path in self.kept.items() if keep is None}
        return columns | {KEPT + path: [dig(record, path) for record in records] for path in keep or ()}

    def posts(self, records: Iterable[tuple[int, Any]], keep: Sequence[str] | None) -> pl.DataFrame:
        """Read records, each with its row. A few at a time stay in the processor's cache."""
        rows: list[int] = []
        columns: defaultdict[str, list[Any]] = defaultdict(list)
        records = iter(records)
        while some := dict(islice(records, _AT_ONCE)):
            for name, values in self.columns(list(some.values()), keep).items():
                if values is not None:
                    columns[name] += [None] * (len(rows) - len(columns[name]))
                    columns[name] += values
            rows += some
        series = [_series(name, own + [None] * (len(rows) - len(own))) for name, own in columns.items()]
        posts = pl.DataFrame([pl.Series("row", rows, pl.Int64), *series])
        if self.derived:
            absent = (
                pl.lit(None, POSTS.get(name, pl.String)).alias(name)
                for name in self.fields
                if name not in posts
            )
            posts = (
                posts.with_columns(absent)
                .with_columns(**self.derived)
                .drop(self.fields.keys() - POSTS.keys())
            )
        return posts.with_columns(
            from_platform=True, platform_authors=True, escaped=self.escaped, timed_by_id=self.timed_by_id
        )


def _series(name: str, values: Sequence[Any]) -> pl.Series:
    return (_lists(values) if name in LISTS else strings(values)).alias(name)


def strings(values: Sequence[Any]) -> pl.Series:
    try:
        return pl.Series(values, dtype=pl.String)
    except TypeError:
        if set(map(type, values)) <= {int, type(None)}:
            return pl.Series(values, dtype=pl.Int128, strict=False).cast(pl.String)
        return pl.Series(list(map(as_string, values)), dtype=pl.String)


def _lists(values: Sequence[Any]) -> pl.Series:
    kind = pa.large_list(pa.large_string())
    try:
        lists = pa.array(values, kind)
    except (pa.ArrowException, OverflowError):  # some hold numbers
        lists = pa.array([items and list(map(as_string, items)) for items in values], kind)
    return pl.Series(lists).list.drop_nulls()
