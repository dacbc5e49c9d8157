"""Mastodon's statuses, whose content is HTML."""

import html
import re

import msgspec

from topictide.readers.platforms.fields import Record, pick
from topictide.readers.raw import TWEET, Notice, Post

# Servers sanitise the HTML, so every "<" that is left opens a tag.
_BREAK = re.compile(r"<br\s*/?>|</(?:p|li|blockquote|pre|h\d)>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")


def streamed(event: Record) -> object | None:
    """Return the status in an event of the streaming API."""
    if event.get("event") not in ("update", "status.update"):
        return None
    try:
        payload = event.get("payload")
        return msgspec.json.decode(payload) if isinstance(payload, str) else payload
    except (msgspec.DecodeError, RecursionError):
        return None  # the event is then rejected as having no text


def read(record: Record) -> Post | Notice | None:
    if record.get("event") == "delete" and "payload" in record:
        return Notice(TWEET, pick(record, "payload"))
    if "content" not in record or "uri" not in record or not isinstance(record.get("account"), dict):
        return None
    original = record.get("reblog") or record
    content = _TAG.sub("", _BREAK.sub("\n", pick(original, "content") or ""))
    return Post(
        # Ids are each server's own; only URIs name a status or an account everywhere.
        id=pick(record, "uri"),
        time=pick(record, "created_at"),
        text=f"{pick(original, 'spoiler_text') or ''}\n{html.unescape(content)}",
        author=pick(record, "account.url", "account.acct"),
        author_name=pick(record, "account.acct", "account.username"),
        lang=pick(original, "language"),
        retweet_of=pick(record, "reblog.uri"),
        reply_to=pick(record, "in_reply_to_id"),
        retweeted_author=pick(record, "reblog.account.url", "reblog.account.acct"),
        escaped=False,
    )
