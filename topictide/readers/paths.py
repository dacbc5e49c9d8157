"""Decode JSON, and pick values from records whose fields may be absent or of any type.

A path is keys joined by dots. A number is a place in a list, `*` is every item of a list, and the last key
may list alternatives: `entities.user_mentions.*.id_str|id`.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

import msgspec

Record = dict[str, Any]

INVALID = object()

# Python and JavaScript write these, though JSON has no such numbers and UTF-8 no half characters.
_NOT_NUMBER = re.compile(rb'("[^"\\]*+(?:\\.[^"\\]*+)*+")|NaN|-?Infinity')
_SURROGATE = re.compile(rb"\\(?:(\\|u[dD][89abAB]..\\u[dD][c-fC-F]..)|u[dD][89a-fA-F]..)")


def decode(data: bytes) -> Any:
    """Return the value, or INVALID."""
    if b"NaN" in data or b"Infinity" in data:
        data = _NOT_NUMBER.sub(lambda match: match[1] or b"null", data)
    if b"\\" in data:
        data = _SURROGATE.sub(lambda match: match[0] if match[1] else rb"\ufffd", data)
    try:
        return msgspec.json.decode(data.strip(b"\x1e,; \t\r\n").removeprefix("\ufeff".encode()))
    except msgspec.DecodeError:
        return INVALID


def dig(record: object, path: str) -> Any:
    if isinstance(record, dict) and path in record:
        return record[path]
    step, _, rest = path.partition(".")
    if step == "*":
        items = record if isinstance(record, list) else None
        return items and [value for item in items if (value := dig(item, rest) if rest else item) is not None]
    if "|" in step:
        return next((value for key in step.split("|") if (value := dig(record, key)) is not None), None)
    if isinstance(record, dict):
        record = record.get(step)
    elif isinstance(record, list) and step.isdecimal() and int(step) < len(record):
        record = record[int(step)]
    else:
        return None
    return dig(record, rest) if rest and record is not None else record


def as_string(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, dict) and len(value) == 1 and next(iter(value)).startswith("$"):
        return as_string(next(iter(value.values())))  # MongoDB's {"$numberLong": …} and {"$date": …}
    return msgspec.json.encode(value).decode()


def pick(record: object, *paths: str) -> str | None:
    """Return the value at the first path that has one."""
    for path in paths:
        if (value := dig(record, path)) is not None:
            return as_string(value)
    return None


def objects(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


class Columns:
    """Follows paths through many records at once, which is several times as fast as `dig` on each.

    The records are dictionaries, or else all of a type from `struct`.
    """

    def __init__(self, records: Sequence[Any]) -> None:
        self.size = len(records)
        self._structs = bool(records) and isinstance(records[0], msgspec.Struct)
        self._found: dict[str, tuple[Sequence[int], Sequence[Any]]] = {"": (range(self.size), records)}

    def name(self, name: str, values: Sequence[Any]) -> None:
        """Let later paths start with `name`, which stands for these values."""
        self._found[name] = self._present(range(self.size), values)

    def first(self, paths: Iterable[str]) -> Sequence[Any] | None:
        """Return each record's value at the first path that has one, or None if no record has any."""
        found = []
        for path in paths:
            rows, values = self._at(path)
            if rows:
                found.append((rows, values))
            if len(rows) == self.size:
                break
        if not found:
            return None
        column = list(found.pop()[1]) if len(found[-1][0]) == self.size else [None] * self.size
        for rows, values in reversed(found):
            for row, value in zip(rows, values, strict=True):
                column[row] = value
        return column

    def _at(self, path: str) -> tuple[Sequence[int], Sequence[Any]]:
        """Return the rows that have a value at the path, and those values."""
        if path not in self._found:
            parent, each, inner = path.partition(".*.")
            if each:
                rows, lists = self._at(parent)
                self._found[path] = rows, self._each(lists, inner)
            else:
                parent, _, step = path.rpartition(".")
                rows, values = self._at(parent)
                self._found[path] = self._present(rows, self._step(values, step))
        return self._found[path]

    def _step(self, values: Sequence[Any], step: str) -> list[Any]:
        if self._structs:
            return list(map(attrgetter(step), values))
        if step.isdecimal():
            at = int(step)
            return [value[at] if type(value) is list and at < len(value) else None for value in values]
        return [value.get(step) if type(value) is dict else None for value in values]

    def _each(self, lists: Sequence[Any], path: str) -> list[Sequence[Any]]:
        filled = [(at, items) for at, items in enumerate(lists) if items and type(items) is list]
        values = Columns([item for _, items in filled for item in items]).first(path.split("|"))
        found: list[Sequence[Any]] = [()] * len(lists)
        start = 0
        for at, items in filled if values else ():
            found[at] = values[start : (start := start + len(items))]  # type: ignore[index]
        return found

    @staticmethod
    def _present(rows: Sequence[int], values: Sequence[Any]) -> tuple[Sequence[int], Sequence[Any]]:
        places = [at for at, value in enumerate(values) if value is not None] if not all(values) else None
        if places is None or len(places) == len(rows):
            return (rows if values else ()), values
        return [rows[at] for at in places], [values[at] for at in places]


@lru_cache
def struct(paths: tuple[str, ...]) -> type[msgspec.Struct]:
    """Make a type that holds these paths alone. Decoding into it skips the rest of a record."""
    below: dict[str, list[str]] = {}
    for path in paths:
        step, _, rest = path.partition(".")
        for key in step.split("|"):
            below.setdefault(key, []).extend(filter(None, [rest]))

    def kind(rests: list[str]) -> Any:
        if not rests:
            return str | int
        if rests[0].startswith("*."):
            return list[struct(tuple(rest[2:] for rest in rests))]  # type: ignore[misc]
        return struct(tuple(rests))

    fields = [(key, kind(rests) | None, None) for key, rests in below.items()]
    return msgspec.defstruct("Fields", fields, gc=False)
