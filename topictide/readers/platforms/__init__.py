"""The shapes of platforms' JSON records, and the pages and envelopes around them.

To add a format, declare a `Shape` and list it in `SHAPES`. Its records are found at any depth.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from topictide.readers.names import names_text
from topictide.readers.paths import Record, dig
from topictide.readers.platforms import bluesky, fediverse, others, twitter
from topictide.readers.platforms.shape import Shape
from topictide.readers.raw import Notice

SHAPES = (
    others.TELEGRAM,
    others.YT_DLP,
    others.WEIBO,
    twitter.V1,
    twitter.V2,
    twitter.GRAPHQL,
    twitter.SNSCRAPE,
    bluesky.EVENT,
    bluesky.REPOST,
    bluesky.VIEW,
    fediverse.MASTODON,
    fediverse.OUTBOX,
    fediverse.MISSKEY,
    others.REDDIT,
    others.YOUTUBE,
    others.TIKTOK,
)
"""The first that fits a record reads it."""

_PAGES = ("data", "statuses", "results", "tweets", "posts", "feed", "items", "records", "messages", "videos")

Found = tuple[Shape | Notice | None, Any]
"""What a record is, and the record. None stands for a row of a table."""


def unwrap(value: object) -> list[Found]:
    """List the records in a value: itself, or those of the page or envelope that it is."""
    if isinstance(value, list):
        return [found for item in value for found in unwrap(item)]
    if not isinstance(value, dict):
        return [(None, value)]
    if (known := _known(value)) is not None:
        return known
    if _has_text(value):
        return [(None, value)]
    pages = (value[name] for name in _PAGES if isinstance(value.get(name), list))
    page = next((page for page in pages if all(isinstance(item, dict) for item in page)), None)
    return unwrap(page) if page is not None else list(_inside(value)) or [(None, value)]


@lru_cache(maxsize=4096)
def _by_keys(keys: tuple[str, ...]) -> tuple[list[Shape], list[str]]:
    """Return the shapes that a record with these keys may have, and the keys that name a text."""
    present = set(keys)
    shapes = [one for one in SHAPES if all(present.intersection(key.split("|")) for key in one.keys.split())]
    return shapes, [key for key in keys if names_text([key], titles=False)]


def _has_text(record: Record) -> bool:
    return any(isinstance(record[key], str) for key in _by_keys(tuple(record))[1])


def _known(record: Record) -> list[Found] | None:
    for shape in _by_keys(tuple(record))[0]:
        if not shape.fits or shape.fits(record):
            found: list[Found] = [(Notice() if shape.ignores and shape.ignores(record) else shape, record)]
            for path in shape.nested:
                if isinstance(inner := dig(record, path), list | dict):
                    found += unwrap(inner)
            return found
    if _has_text(record):
        return None
    for read in (twitter.notice, bluesky.notice, fediverse.notice):
        if (notice := read(record)) is not None:
            return [(notice, record)]
    for opened in _ENVELOPES:
        if (inner := opened(record)) is not None:
            return unwrap(inner)
    return None


def _inside(value: object) -> Iterator[Found]:
    """Search a record that is no post for platforms' records, and for lists of rows that have a text."""
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        if isinstance(inner, dict) and (known := _known(inner)) is not None:
            yield from known
        elif is_posts(inner):
            yield from unwrap(inner)
        else:
            yield from _inside(inner)


def is_posts(value: object) -> bool:
    """Tell a list of records that each have a text and a time."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and names_text(first, timed=True)


def _captured(record: Record) -> Any:
    """Open what Zeeschuimer puts around each item, and a personal archive around each tweet."""
    if "source_platform" in record and "data" in record:
        return record["data"]
    return record["tweet"] if len(record) == 1 and isinstance(record.get("tweet"), dict) else None


def _pandas_rows(table: Record) -> list[Record] | None:
    """Read what DataFrame.to_json writes by default, and with orient="split" or "index"."""
    if isinstance(names := table.get("columns"), list) and isinstance(rows := table.get("data"), list):
        if all(isinstance(row, list) for row in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    elif len(table) > 1 and all(isinstance(column, dict) for column in table.values()):
        first, *rest = (column.keys() for column in table.values())
        if first and all(key.isdigit() for key in first) and all(keys == first for keys in rest):
            return [{name: column[key] for name, column in table.items()} for key in first]
        if all(is_posts([row]) for row in table.values()):
            return list(table.values())
    return None


_ENVELOPES = (
    bluesky.message,
    fediverse.streamed,
    others.telegram_chat,
    others.yt_dlp_comments,
    _captured,
    _pandas_rows,
    twitter.v2_page,
)
