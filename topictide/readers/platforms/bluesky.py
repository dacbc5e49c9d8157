"""Bluesky: Jetstream's events, and the API's posts, feeds, threads and repository records."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from topictide.readers.paths import Record, dig, objects, pick
from topictide.readers.platforms.shape import Shape
from topictide.readers.raw import AUTHORS, TWEETS, Notice

_POSTS, _REPOSTS = "app.bsky.feed.post", "app.bsky.feed.repost"


def _account(uri: str | None) -> str | None:
    return uri.split("/")[2] if uri and uri.startswith("at://") else None


def _content_fields(content: Callable[[Record], Any]) -> Mapping[str, Callable[[Record], Any]]:
    """The fields of a post's own record, which `content` finds."""

    def link(*paths: str) -> Callable[[Record], str | None]:
        return lambda record: uri if f"/{_POSTS}/" in (uri := pick(content(record), *paths) or "") else None

    def facets(record: Record, key: str) -> list[Any]:
        features = dig(content(record), "facets.*.features") or ()
        return [one[key] for own in features for one in objects(own) if key in one]

    def links(record: Record) -> list[Any]:
        card = pick(content(record), "embed.external.uri", "embed.media.external.uri")
        inline = facets(record, "uri")
        return inline if card is None or card in inline else [*inline, card]

    reply, quote = link("reply.parent.uri"), link("embed.record.uri", "embed.record.record.uri")
    return {
        "reply_to": reply,
        "replied_author": lambda record: _account(reply(record)),
        "quote_of": quote,
        "quoted_author": lambda record: _account(quote(record)),
        "mentions": lambda record: facets(record, "did"),
        "links": links,
    }


def _commit(event: Record) -> Record:
    """The second version of Jetstream writes a commit's fields in the event itself."""
    return event["commit"] if isinstance(event.get("commit"), dict) else event


def _uri(event: Record) -> str:
    return f"at://{event['did']}/{_commit(event).get('collection')}/{_commit(event).get('rkey')}"


def _seen(event: Record) -> str | None:
    # The author's own app writes `createdAt`, and may write any date.
    return pick(event, "time_us", "time", "commit.record.createdAt")


def _reposted(event: Record) -> str | None:
    return pick(_commit(event), "record.subject.uri")


EVENT = Shape(
    "Bluesky Jetstream",
    lambda event: (
        "did" in event
        and _commit(event).get("collection") in (_POSTS, _REPOSTS)
        and _commit(event).get("operation") != "delete"
    ),
    parts={"content": "commit.record record"},
    fields={
        "id": _uri,
        "time": _seen,
        "text": "content.text",
        "author": "did",
        "lang": "content.langs.0",
        "retweet_of": "content.subject.uri",
        "retweeted_author": lambda event: _account(_reposted(event)),
        "edited": lambda event: _seen(event) if _commit(event).get("operation") == "update" else None,
        **_content_fields(lambda event: _commit(event).get("record")),
    },
)


def _view(record: Record) -> Record:
    return record["post"] if isinstance(record.get("post"), dict) else record


def _content(record: Record) -> Any:
    return _view(record).get("record") or _view(record).get("value")


def _is_view(record: Record) -> bool:
    if "uri" not in record and "post" not in record:
        return False
    return bool(_account(pick(_view(record), "uri"))) and isinstance(_content(record), dict)


def _time(record: Record) -> str | None:
    """Trust the time that the author's app states only within a day of when the network saw the post."""
    stated = pick(_content(record), "createdAt", "created_at") or ""
    seen = pick(_view(record), "indexedAt", "indexed_at")
    with suppress(ValueError, TypeError):
        if abs(datetime.fromisoformat(stated) - datetime.fromisoformat(seen or "")) > timedelta(days=1):
            return seen
    return stated if stated.startswith("20") else seen


_PARTS = {"view": "post .", "content": "view.record view.value"}
_CONTENT = _content_fields(_content)
_SAID = {
    "text": "content.text",
    "lang": "content.langs.0",
    "retweet_count": "view.repostCount view.repost_count",
    "like_count": "view.likeCount view.like_count",
}

REPOST = Shape(
    "Bluesky",
    lambda record: "reason" in record and dig(record, "reason.by") is not None and _is_view(record),
    parts=_PARTS,
    fields={
        "id": "reason.uri",
        "time": "reason.indexedAt reason.indexed_at",
        "author": "reason.by.did",
        "author_name": "reason.by.handle",
        "retweet_of": "view.uri",
        "retweeted_author": lambda record: _account(pick(_view(record), "uri")),
        "retweeted_name": "view.author.handle",
        "links": _CONTENT["links"],
        **_SAID,
    },
)

VIEW = Shape(
    "Bluesky",
    _is_view,
    parts=_PARTS,
    fields={
        "id": "view.uri",
        "time": _time,
        "author": lambda record: _account(pick(_view(record), "uri")),
        "author_name": "view.author.handle",
        "replied_name": "reply.parent.author.handle",
        "quoted_name": "view.embed.record.author.handle view.embed.record.record.author.handle",
        **_SAID,
        **_CONTENT,
    },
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
    return (
        Notice(TWEETS, _uri(record)) if _commit(record).get("collection") in (_POSTS, _REPOSTS) else Notice()
    )
