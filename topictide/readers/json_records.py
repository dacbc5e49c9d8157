"""Read JSON records, each by its own shape: a platform's, or else a row of a table."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import msgspec
import polars as pl

from topictide.readers.columns import choose
from topictide.readers.hints import MissingColumnError
from topictide.readers.options import MAX_DOCUMENT_BYTES, ReadOptions
from topictide.readers.paths import INVALID, Record, as_string, decode, pick
from topictide.readers.platforms import Found, is_posts, twitter, unwrap
from topictide.readers.platforms.shape import Shape, strings
from topictide.readers.raw import Notice, Raw, joined
from topictide.readers.sample import SAMPLE_ROWS, Sample

_DEEPEST_NAME = 8
_TRIES = 50  # records that may fail as v1.1 tweets before any has been one


def first_rows(records: list[bytes]) -> list[Record]:
    """Return a file's first rows, from which every piece of it chooses the same columns."""
    found = (one for record in records[:SAMPLE_ROWS] for one in _unwrapped(record))
    rows = (dict(_flat(record)) for kind, record in found if kind is None and isinstance(record, dict))
    return list(islice(rows, SAMPLE_ROWS))


@contextmanager
def _without_collection() -> Iterator[None]:
    """Records hold no cycles, and looking for some among them takes as long as decoding them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collection()
def read_records(
    records: list[bytes], line_of: Callable[[int], int], first: list[Record], options: ReadOptions
) -> Raw:
    statuses = twitter.V1.posts(() if options.named or options.kept else _statuses(records), None)
    done = set(statuses["row"].to_list())
    inner: list[tuple[int, object]] = []  # each record of a page has a row of its own, after the last
    groups: defaultdict[Shape | None, dict[int, Record]] = defaultdict(dict)

    def locate(rows: list[int]) -> list[tuple[int, str]]:
        own = ((row, None) if row < len(records) else inner[row - len(records)] for row in rows)
        return [
            (line_of(row), (records[row] if record is None else msgspec.json.encode(record)).decode().strip())
            for row, record in own
        ]

    raw = Raw(pl.DataFrame(), locate, dict(options.named))
    for row, data in enumerate(records):
        if row in done or not data.strip(b" \t\r\n,"):
            continue
        found = _unwrapped(data)
        for kind, record in found:
            own_row = row
            if len(found) > 1:
                own_row = len(records) + len(inner)
                inner.append((row, record))
            if isinstance(kind, Notice):
                raw.notices.append(kind)
            elif isinstance(record, dict):
                groups[kind][own_row] = record
            else:
                reason = record if isinstance(record, _Fault) else "the record is not a JSON object"
                raw.rejected.append((own_row, str(reason)))

    frames = [_overridden(shape, own, options) for shape, own in groups.items() if shape]
    formats = [shape.name for shape in groups if shape]
    if done:
        frames.append(statuses)
        formats.insert(0, twitter.V1.name)
    if table := groups.get(None):
        frames += _table(table, first, options, raw)
    if formats := [*formats, *filter(None, [raw.columns.get("format")])]:
        raw.columns = {"format": ""} | raw.columns | {"format": ", ".join(dict.fromkeys(formats))}
    raw.posts = joined(frames)
    return raw


def _statuses(records: list[bytes]) -> Iterator[tuple[int, Any]]:
    """Decode the records that are v1.1 tweets just as the API writes them, which is far quicker."""
    any_found, decode_status = False, twitter.V1_DECODER.decode
    for row, record in enumerate(records):
        if row > _TRIES and not any_found:
            break
        try:
            status: Any = decode_status(record)
        except (msgspec.DecodeError, RecursionError):
            continue  # another shape, or a fault that `_unwrapped` explains
        if (
            status.id_str
            and status.user
            and status.user.id_str
            and status.created_at
            and (status.text or status.full_text)
        ):
            any_found = True
            yield row, status


class _Fault(str):
    """Why some bytes are no record."""


def _unwrapped(data: bytes) -> list[Found]:
    if len(data) > MAX_DOCUMENT_BYTES:
        return [(None, _Fault(f"the record is larger than the limit of {MAX_DOCUMENT_BYTES // 2**20:,} MiB"))]
    try:
        value = decode(data)
        return [(None, _Fault("the record is not valid JSON"))] if value is INVALID else unwrap(value)
    except RecursionError:
        return [(None, _Fault("the record is nested beyond the limit"))]


def _overridden(shape: Shape, records: dict[int, Record], options: ReadOptions) -> pl.DataFrame:
    """Read a platform's records, with any paths that the user has named in place of the usual ones."""
    posts = joined([shape.posts(records.items(), options.kept if options.keep else None)])
    for role, path in options.named.items():
        named = pl.lit(strings([pick(record, path) or None for record in records.values()]))
        differs = named.is_not_null() & named.ne_missing(pl.col(role))
        changes = {role: pl.coalesce(named, role)}
        if role == "id":
            changes["from_platform"] = ~differs
        if role == "author":
            changes["author_name"] = pl.when(differs).then(named).otherwise("author_name")
        posts = posts.with_columns(**changes)
    return posts


def _table(
    records: dict[int, Record], first: list[Record], options: ReadOptions, raw: Raw
) -> list[pl.DataFrame]:
    """Read the records of no known shape as one table, and enter in `raw` what became of them."""
    rows = [dict(_flat(one)) if dict in map(type, one.values()) else one for one in records.values()]
    first = first or rows[:SAMPLE_ROWS]
    header = list({name: None for row in (*first, *rows) for name in row})
    cells = ([as_string(row.get(name)) for name in header] for row in first)
    try:
        layout = choose(Sample(header, cells, options), options, sparse=True)
    except MissingColumnError as error:
        raw.fault = str(error)
        raw.rejected += [(row, f"the record {str(error).partition('. ')[0]}") for row in records]
        return []
    lists = sorted(
        {name for row in rows for name, value in row.items() if type(value) is list and is_posts(value)}
    )
    nested = (
        f"The posts inside each record's {name!r} are not read. Save them as records of their own."
        for name in lists
    )
    raw.columns, raw.notes, raw.fault = layout.describe(), (*layout.notes, *nested), layout.fault
    table = pl.DataFrame({name: strings([row.get(name) for row in rows]) for name in layout.columns})
    return [layout.posts(table, pl.Series(list(records)))]


def _flat(record: Record, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Give nested fields dotted names. MongoDB's wrappers, such as {"$date": …}, stand for their value."""
    for name, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < _DEEPEST_NAME:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            is_wrapper = prefix and name.startswith("$") and len(record) == 1
            yield (prefix[:-1] if is_wrapper else prefix + name), value
