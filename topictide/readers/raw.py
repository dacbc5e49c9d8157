"""What every format hands over: each post's fields as the strings that the file holds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import WORDS

_STORED = list(TWEET.columns)
COLUMNS = _STORED[: _STORED.index("lang")]
"""The columns of a tweet that come from the user's files."""
RECORD = pl.Schema({name: TWEET.columns[name] for name in COLUMNS})
PEOPLE = {"author": "author_name"} | {
    f"{who}_author": f"{who}_name" for who in ("retweeted", "replied", "quoted")
}
"""Each column that names a person, and the column of that person's handle."""
LISTS = ("mentions", "mention_names", "links")
COUNTS = ("retweet_count", "like_count", "follower_count")
FLAGS = (
    "from_platform",  # the record has a platform's own shape, so its id is that platform's, however short
    "platform_authors",  # its user ids are a platform's, however short
    "escaped",  # the text may hold HTML entities
    "timed_by_id",  # a missing time may be taken from a Twitter id
)
KEPT = "kept:"
"""Starts the name of each of the user's own columns."""

_OTHERS = ("title", "lang", "first_id")  # `first_id` is that of an edited tweet's first version
POSTS = pl.Schema(
    {
        "row": pl.Int64,
        **{name: WORDS if name in LISTS else pl.String for name in (*COLUMNS, *_OTHERS)},
        **dict.fromkeys(FLAGS, pl.Boolean),
    }
)


def joined(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """Put posts in the order of their rows, with every column of `POSTS`."""
    frames = [frame for frame in frames if frame.height]
    posts = pl.concat([pl.DataFrame(schema=POSTS), *frames], how="diagonal", rechunk=len(frames) > 1)
    return posts.sort("row") if len(frames) > 1 else posts


TWEETS, AUTHORS = ("tweet",), ("author",)


class Notice(NamedTuple):
    """A record that is not a post. With an id, it asks for that to be erased."""

    kinds: tuple[str, ...] = ()
    """What the id may name: "tweet", "author" or both."""
    id: str | None = None


@dataclass
class Raw:
    """One piece of a file."""

    posts: pl.DataFrame
    """Has the columns of `POSTS`, and those that are kept."""
    locate: Callable[[list[int]], list[tuple[int, str]]]
    """Finds the line and the record of rows. Only rejected rows need this, so it may be slow."""
    columns: dict[str, str]
    rejected: list[tuple[int, str]] = field(default_factory=list)
    """Row and reason."""
    notices: list[Notice] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    fault: str | None = None
    """What to tell the user if the file turns out to give no tweet for want of a column."""
