"""What every format hands over: each post's fields as the strings that the file holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl


class Post(NamedTuple):
    id: str | None
    time: str | None
    text: str | None
    author: str | None = None
    author_name: str | None = None
    lang: str | None = None
    retweet_of: str | None = None
    reply_to: str | None = None
    retweeted_author: str | None = None
    """The original's user id, or else its handle."""
    from_platform: bool = True
    """The record has a platform's own shape, so its id is that platform's, however short."""
    escaped: bool = True
    """The text may hold HTML entities."""
    timed_by_id: bool = False
    """A missing time may be taken from a Twitter id."""


TWEET, AUTHOR = ("tweet",), ("author",)


class Notice(NamedTuple):
    """A record that is not a post. With an id, it asks for that to be erased."""

    kinds: tuple[str, ...] = ()
    """What the id may name: "tweet", "author" or both."""
    id: str | None = None


def kept_column(name: str) -> str:
    return f"kept:{name}"


def post_schema(keep: Sequence[str]) -> dict[str, type[pl.DataType]]:
    fields = {name: pl.Boolean if kind is bool else pl.String for name, kind in Post.__annotations__.items()}
    return {"row": pl.Int64, **fields, **{kept_column(name): pl.String for name in keep}}


@dataclass
class Raw:
    """One piece of a file."""

    posts: pl.DataFrame
    """Has the columns of `post_schema`."""
    locate: Callable[[list[int]], list[tuple[int, str]]]
    """Finds the line and the record of rows. Only rejected rows need this, so it may be slow."""
    columns: dict[str, str]
    rejected: list[tuple[int, str]] = field(default_factory=list)
    """Row and reason."""
    notices: list[Notice] = field(default_factory=list)
    replaced: int = 0
    notes: tuple[str, ...] = ()
    fault: str | None = None
    """What to tell the user if the file turns out to give no tweet for want of a column."""
