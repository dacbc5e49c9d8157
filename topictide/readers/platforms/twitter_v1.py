"""Twitter's v1.1 API and streams, and the personal archives, whose tweets have the same fields."""

import msgspec

from topictide.readers.platforms.fields import Record, dig, pick
from topictide.readers.raw import AUTHOR, TWEET, Notice, Post

NAME = "Twitter v1.1"

_ERASURES = {
    "delete": (TWEET, "delete.status"),
    "status_withheld": (TWEET, "status_withheld"),
    "drop": (TWEET, "drop.status"),
    "user_delete": (AUTHOR, "user_delete"),
    "user_protect": (AUTHOR, "user_protect"),
    "user_suspend": (AUTHOR, "user_suspend"),
    "user_withheld": (AUTHOR, "user_withheld"),
}
_OTHER_NOTICES = {"limit", "scrub_geo", "warning", "disconnect", "friends", "undrop", "tweet_edit", "info"}
_OTHER_NOTICES |= {"user_undelete", "user_unprotect", "user_unsuspend"}


def read(record: Record) -> Post | Notice | None:
    if len(record.keys() - {"_id", "timestamp_ms"}) == 1:
        for name in record.keys() & _ERASURES:
            kinds, path = _ERASURES[name]
            return Notice(kinds, pick(record, f"{path}.id_str", f"{path}.id", f"{path}.user.id_str"))
        if not _OTHER_NOTICES.isdisjoint(record):
            return Notice()
    if "created_at" not in record or record.keys().isdisjoint(("text", "full_text")):
        return None
    if "id_str" not in record and dig(record, "user.screen_name") is None:
        return None
    if not isinstance(record.get("user") or {}, dict) or not record.keys().isdisjoint(_FLATTENED):
        return None
    texts = ("extended_tweet.full_text", "full_text", "text")
    return Post(
        id=pick(record, "id_str", "id"),
        time=pick(record, "created_at"),
        text=pick(record, *(f"retweeted_status.{text}" for text in texts), *texts),
        author=pick(record, "user.id_str", "user.id"),
        author_name=pick(record, "user.screen_name"),
        lang=pick(record, "lang"),
        retweet_of=pick(record, "retweeted_status.id_str", "retweeted_status.id"),
        reply_to=pick(record, "in_reply_to_status_id_str", "in_reply_to_status_id"),
        retweeted_author=pick(dig(record, "retweeted_status.user"), "id_str", "id", "screen_name"),
    )


# Fields that only a record reshaped into a table's row has.
_FLATTENED = ("screen_name", "user_id", "user_id_str", "username", "author", "from_user", "user_screen_name")


class _User(msgspec.Struct, gc=False):
    id_str: str
    screen_name: str


class _Extended(msgspec.Struct, gc=False):
    full_text: str


class _Text(msgspec.Struct, gc=False):
    id_str: str
    user: _User
    text: str | None = None
    full_text: str | None = None
    extended_tweet: _Extended | None = None


class Status(_Text, kw_only=True, gc=False):
    """A tweet exactly as the API writes it."""

    created_at: str
    lang: str | None = None
    retweeted_status: _Text | None = None
    in_reply_to_status_id_str: str | None = None
    in_reply_to_status_id: int | None = None


DECODER = msgspec.json.Decoder(Status)


def columns(statuses: list[Status]) -> dict[str, list[str | None]]:
    """Do what `read` does, a field at a time, which is far quicker. The tests hold the two equal."""
    originals = [status.retweeted_status for status in statuses]
    said = [status.retweeted_status or status for status in statuses]
    return {
        "id": [status.id_str for status in statuses],
        "time": [status.created_at for status in statuses],
        "text": [
            one.extended_tweet.full_text if one.extended_tweet else one.full_text or one.text for one in said
        ],
        "author": [status.user.id_str for status in statuses],
        "author_name": [status.user.screen_name for status in statuses],
        "lang": [status.lang for status in statuses],
        "retweet_of": [one.id_str if one else None for one in originals],
        "reply_to": [
            one.in_reply_to_status_id_str
            or (str(one.in_reply_to_status_id) if one.in_reply_to_status_id else None)
            for one in statuses
        ],
        "retweeted_author": [one.user.id_str if one else None for one in originals],
    }
