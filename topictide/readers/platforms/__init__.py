"""The shapes of platforms' JSON records.

A shape is a function from a record to a `Post`, to a `Notice`, or to None if the record is not of that
shape. To add a format, write one and list it in `SHAPES`.
"""

from collections.abc import Callable, Iterator

from topictide.readers.platforms import bluesky, mastodon, snscrape, twitter_v1, twitter_v2
from topictide.readers.platforms.fields import Record
from topictide.readers.raw import Notice, Post

SHAPES: list[tuple[str, Callable[[Record], Post | Notice | None]]] = [
    (twitter_v1.NAME, twitter_v1.read),
    ("Twitter v2", twitter_v2.read),
    ("snscrape", snscrape.read),
    ("Bluesky", bluesky.read),
    ("Mastodon", mastodon.read),
]

_LISTS = ("data", "statuses", "results", "tweets", "posts", "feed", "items", "records", "messages")
_TEXTS = ("text", "full_text", "content", "body")


def unwrap(value: object) -> Iterator[object]:
    """Yield the records in an API's page of results, or else the value itself."""
    if isinstance(value, list):
        for item in value:
            yield from unwrap(item)
    elif not isinstance(value, dict) or _is_bare(value):
        yield value
    elif (rows := _pandas_rows(value)) is not None:
        yield from rows
    elif (tweets := twitter_v2.flatten(value)) is not None:
        yield from tweets
    elif isinstance(value.get("tweet"), dict) and len(value) == 1:  # a personal archive
        yield value["tweet"]
    elif (status := mastodon.streamed(value)) is not None:
        yield status
    else:
        pages = (value[name] for name in _LISTS if isinstance(value.get(name), list))
        page = next((page for page in pages if all(isinstance(item, dict) for item in page)), None)
        yield from [value] if page is None else unwrap(page)


def _is_bare(record: Record) -> bool:
    return "delete" in record or any(isinstance(record.get(name), str) for name in _TEXTS)


def _pandas_rows(table: Record) -> list[Record] | None:
    """Read what DataFrame.to_json writes by default, and with orient="split"."""
    if isinstance(names := table.get("columns"), list) and isinstance(rows := table.get("data"), list):
        if all(isinstance(row, list) for row in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    elif len(table) > 1 and all(isinstance(column, dict) for column in table.values()):
        first, *others = (column.keys() for column in table.values())
        if first and all(key.isdigit() for key in first) and all(keys == first for keys in others):
            return [{name: column[key] for name, column in table.items()} for key in first]
    return None
