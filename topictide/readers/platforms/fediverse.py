"""Mastodon's statuses and archives, and Misskey's notes."""

import html
import re
from typing import Any

from topictide.readers.paths import Record, decode, dig, objects, pick
from topictide.readers.platforms.shape import Shape
from topictide.readers.raw import TWEETS, Notice
from topictide.readers.texts import from_html

_ANCHOR = re.compile(r'<a [^>]*?href="([^"]*)"[^>]*>(?![#@])')  # mentions and hashtags are links too
_ACCOUNT = re.compile(r"(https?://[^/]+)/users/([^/]+)")


def _links(content: str | None) -> list[str]:
    return [html.unescape(url) for url in _ANCHOR.findall(content or "")]


def _content(status: Record) -> str | None:
    return pick(status, "reblog.content", "content")


# Numbers are each server's own. Only URIs name a status or an account everywhere.
MASTODON = Shape(
    "Mastodon",
    "content uri account",
    fits=lambda record: isinstance(record.get("account"), dict),
    parts={"said": "reblog .", "quoted": "quote.quoted_status quote"},
    fields={
        "id": "uri",
        "local_id": "id",
        "time": "created_at",
        "edited": "said.edited_at",
        "title": "said.spoiler_text",
        "text": lambda status: from_html(_content(status)),
        "author": "account.url account.acct",
        "author_name": "account.acct account.username",
        "lang": "said.language",
        "retweet_of": "reblog.uri",
        "retweeted_author": "reblog.account.url",
        "retweeted_name": "reblog.account.acct",
        "reply_to": "in_reply_to_id",
        "replied_author": lambda status: _answered(status, "url"),
        "replied_name": lambda status: _answered(status, "acct"),
        "quote_of": "quoted.uri",
        "quoted_author": "quoted.account.url",
        "quoted_name": "quoted.account.acct",
        "mentions": "said.mentions.*.url|acct",
        "mention_names": "said.mentions.*.acct|url",
        "links": lambda status: _links(_content(status)),
        "retweet_count": "said.reblogs_count",
        "like_count": "said.favourites_count",
        "follower_count": "account.followers_count",
    },
    ignores=lambda status: status.get("visibility") == "direct",
)


def _answered(status: Record, key: str) -> str | None:
    number = status.get("in_reply_to_account_id")
    people = (status["account"], *objects(status.get("mentions"))) if number else ()
    return next((pick(one, key) for one in people if one.get("id") == number), None)


def _profile(uri: object) -> str | None:
    """Name the account in an actor's or a status's URI as the API does."""
    found = _ACCOUNT.match(uri) if isinstance(uri, str) else None
    return f"{found[1]}/@{found[2]}" if found else None


def _handle(uri: object) -> str | None:
    found = _ACCOUNT.match(uri) if isinstance(uri, str) else None
    return f"{found[2]}@{found[1].partition('//')[2]}" if found else None


def _boosted(activity: Record) -> str | None:
    return pick(activity, "object.id", "object") if activity["type"] == "Announce" else None


def _mentions(activity: Record) -> list[Record]:
    return [tag for tag in objects(dig(activity, "object.tag")) if tag.get("type") == "Mention"]


def _is_direct(activity: Record) -> bool:
    audience = f"{pick(activity, 'to', 'object.to') or ''}{pick(activity, 'cc', 'object.cc') or ''}"
    return bool(audience) and "Public" not in audience and "/followers" not in audience


OUTBOX = Shape(
    "Mastodon archive",
    "actor object type id",
    fields={
        "id": lambda activity: pick(activity, "id" if _boosted(activity) else "object.id"),
        "time": "published object.published",
        "edited": "object.updated",
        "title": "object.summary",
        "text": lambda activity: from_html(pick(activity, "object.content")) or "",
        "author": lambda activity: _profile(activity["actor"]) or activity["actor"],
        "author_name": lambda activity: _handle(activity["actor"]),
        "retweet_of": _boosted,
        "retweeted_author": lambda activity: _profile(_boosted(activity)),
        "reply_to": "object.inReplyTo",
        "replied_author": lambda activity: _profile(dig(activity, "object.inReplyTo")),
        "quote_of": "object.quote object.quoteUri",
        "mentions": lambda activity: [
            _profile(tag.get("href")) or tag.get("name") for tag in _mentions(activity)
        ],
        "mention_names": lambda activity: [
            (pick(tag, "name") or "").lstrip("@") for tag in _mentions(activity)
        ],
        "links": lambda activity: _links(pick(activity, "object.content")),
        "retweet_count": "object.shares.totalItems",
        "like_count": "object.likes.totalItems",
    },
    ignores=lambda activity: activity["type"] not in ("Create", "Update", "Announce") or _is_direct(activity),
)


def _renoted(*paths: str, quoting: bool) -> Any:
    """A renote with words of its own is a quote."""
    return lambda note: pick(note, *paths) if (note.get("text") is not None) == quoting else None


def _misskey_handle(note: Record) -> str | None:
    return "@".join(filter(None, (pick(note, "user.username"), pick(note, "user.host")))) or None


MISSKEY = Shape(
    "Misskey",
    "createdAt renoteId replyId",
    fields={
        "id": "id",
        "time": "createdAt",
        "title": "cw",
        "text": lambda note: pick(note, "text", "renote.text") or "",
        "author": "userId user.id",
        "author_name": _misskey_handle,
        "retweet_of": _renoted("renoteId", quoting=False),
        "retweeted_author": _renoted("renote.userId", quoting=False),
        "quote_of": _renoted("renoteId", quoting=True),
        "quoted_author": _renoted("renote.userId", quoting=True),
        "reply_to": "replyId",
        "replied_author": "reply.userId",
        "mentions": lambda note: dig(note, "mentions.*"),
        "retweet_count": "renoteCount",
        "like_count": "reactionCount",
    },
    ignores=lambda note: note.get("visibility") == "specified",
)


def streamed(event: Record) -> Any:
    """Return the status in an event of Mastodon's streaming API."""
    if event.get("event") not in ("update", "status.update"):
        return None
    payload = event.get("payload")
    status = decode(payload.encode()) if isinstance(payload, str) else payload
    return status if isinstance(status, dict) else None


def notice(event: Record) -> Notice | None:
    if "payload" not in event or event.get("event") in (None, "update", "status.update"):
        return None
    return Notice(TWEETS, pick(event, "payload")) if event["event"] == "delete" else Notice()
