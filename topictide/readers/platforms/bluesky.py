"""Bluesky: Jetstream's events, and the API's posts, feeds, threads and repository records."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

import polars as pl

from topictide.readers.paths import Record, dig, pick
from topictide.readers.platforms.shape import Shape
from topictide.readers.raw import AUTHORS, TWEETS, Notice

_POSTS, _REPOSTS = "app.bsky.feed.post", "app.bsky.feed.repost"

_CONTENT = {
    "text": "content.text",
    "lang": "content.langs.0",
    "reply_to": "content.reply.parent.uri",
    "quote_of": "content.embed.record.uri content.embed.record.record.uri",
    "mentions": "content.facets.*.features.0.did",
    "links": "content.facets.*.features.0.uri",
    "card": "content.embed.external.uri content.embed.media.external.uri",
}
"""The fields of a post's own record."""


def _account(uri: pl.Expr) -> pl.Expr:
    return uri.str.extract("^at://([^/]+)")


_QUOTED = pl.when(pl.col("quote_of").str.contains(_POSTS, literal=True)).then("quote_of")  # or else a feed
_DERIVED = {
    "replied_author": _account(pl.col("reply_to")),
    "quote_of": _QUOTED,
    "quoted_author": _account(_QUOTED),
    "mentions": pl.col("mentions").fill_null([]),
    "links": pl.concat_list(pl.col("links").fill_null([]), "card")
    .list.drop_nulls()
    .list.unique(maintain_order=True),
}


def _commit(event: Record) -> Record:
    """The second version of Jetstream writes a commit's fields in the event itself."""
    return event["commit"] if isinstance(event.get("commit"), dict) else event


def _writes_post(event: Record) -> bool:
    commit = _commit(event)
    return commit.get("collection") in (_POSTS, _REPOSTS) and commit.get("operation") != "delete"


EVENT = Shape(
    "Bluesky Jetstream",
    "did commit|collection",
    fits=_writes_post,
    parts={"commit": _commit, "content": "commit.record"},
    fields={
        "author": "did",
        "collection": "commit.collection",
        "rkey": "commit.rkey",
        "operation": "commit.operation",
        "time": "time_us time content.createdAt",  # the author's own app may write any date
        "retweet_of": "content.subject.uri",
        **_CONTENT,
    },
    derived={
        "id": pl.format("at://{}/{}/{}", "author", "collection", "rkey"),
        "retweeted_author": _account(pl.col("retweet_of")),
        "edited": pl.when(pl.col("operation") == "update").then("time"),
        **_DERIVED,
    },
)


def _view(record: Record) -> Record:
    return record["post"] if isinstance(record.get("post"), dict) else record


def _content(record: Record) -> Any:
    return _view(record).get("record") or _view(record).get("value")


def _is_view(record: Record) -> bool:
    return str(_view(record).get("uri")).startswith("at://") and isinstance(_content(record), dict)


def _time(record: Record) -> str | None:
    """Trust the time that the author's app states only within a day of when the network saw the post."""
    stated = pick(_content(record), "createdAt", "created_at") or ""
    seen = pick(_view(record), "indexedAt", "indexed_at")
    with suppress(ValueError, TypeError):
        if abs(datetime.fromisoformat(stated) - datetime.fromisoformat(seen or "")) > timedelta(days=1):
            return seen
    return stated if stated.startswith("20") else seen


_PARTS = {"view": "post .", "content": "view.record view.value"}
_COUNTS = {
    "retweet_count": "view.repostCount view.repost_count",
    "like_count": "view.likeCount view.like_count",
}

REPOST = Shape(
    "Bluesky",
    "post reason",
    fits=lambda record: dig(record, "reason.by") is not None and _is_view(record),
    parts=_PARTS,
    fields={
        "id": "reason.uri",
        "time": "reason.indexedAt reason.indexed_at",
        "author": "reason.by.did",
        "author_name": "reason.by.handle",
        "retweet_of": "view.uri",
        "retweeted_name": "view.author.handle",
        **{name: _CONTENT[name] for name in ("text", "lang", "links", "card")},
        **_COUNTS,
    },
    derived={"retweeted_author": _account(pl.col("retweet_of")), "links": _DERIVED["links"]},
)

VIEW = Shape(
    "Bluesky",
    "uri|post",
    fits=_is_view,
    parts=_PARTS,
    fields={
        "id": "view.uri",
        "time": _time,
        "author_name": "view.author.handle",
        "replied_name": "reply.parent.author.handle",
        "quoted_name": "view.embed.record.author.handle view.embed.record.record.author.handle",
        **_CONTENT,
        **_COUNTS,
    },
    derived={"author": _account(pl.col("id")), **_DERIVED},
    nested=("parent", "replies"),
    ignores=lambda record: f"/{_POSTS}/" not in _view(record)["uri"],
)


def message(record: Record) -> Any:
    """Open the envelope of Jetstream's second version."""
    return record.get("payload") if record.get("$type") == "message" else None


def notice(record: Record) -> Notice | None:
    if "did" not in record or not ("kind" in record or "jetstream" in str(record.get("$type"))):
        hidden = _view(record).get("notFound") or _view(record).get("blocked")
        return Notice() if hidden and "uri" in _view(record) else None
    if pick(record, "account.status") in ("deleted", "takendown", "suspended", "deactivated"):
        return Notice(AUTHORS, pick(record, "did"))
    collection, rkey = map(_commit(record).get, ("collection", "rkey"))
    return (
        Notice(TWEETS, f"at://{record['did']}/{collection}/{rkey}")
        if collection in (_POSTS, _REPOSTS)
        else Notice()
    )
