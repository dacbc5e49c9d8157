"""Pick values from a record whose fields may be absent or of any type."""

from typing import Any

import msgspec

Record = dict[str, Any]


def dig(record: object, path: str) -> Any:
    """Follow a dotted path, in which a number is a place in a list."""
    if isinstance(record, dict) and path in record:
        return record[path]
    for step in path.split("."):
        if isinstance(record, dict):
            record = record.get(step)
        elif isinstance(record, list) and step.isdecimal() and int(step) < len(record):
            record = record[int(step)]
        else:
            return None
    return record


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
