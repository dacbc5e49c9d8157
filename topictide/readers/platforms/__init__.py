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
    elif not isinstance(value, dict) or not value.keys().isdisjoint(_TEXTS):
        yield value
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
