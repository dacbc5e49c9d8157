"""Bluesky: Jetstream events, and the API's posts, feeds and repository records."""

from topictide.readers.platforms.fields import Record, dig, pick
from topictide.readers.raw import AUTHOR, TWEET, Notice, Post

_POSTS = "app.bsky.feed.post"


def read(record: Record) -> Post | Notice | None:
    if "did" in record and "kind" in record:
        return _event(record)
    view = record["post"] if isinstance(record.get("post"), dict) else record
    uri = view.get("uri")
    if not isinstance(uri, str) or not uri.startswith("at://"):
        return None
    if view.get("notFound") or view.get("blocked"):
        return Notice()
    if not isinstance(content := view.get("record") or view.get("value"), dict):
        return None
    if f"/{_POSTS}/" not in uri:
        return Notice()
    post = _post(uri, content, pick(view, "indexedAt", "indexed_at"))._replace(
        author_name=pick(view, "author.handle")
    )
    if dig(record, "reason.by") is None:
        return post
    return post._replace(
        id=pick(record, "reason.uri"),
        time=pick(record, "reason.indexedAt", "reason.indexed_at"),
        author=pick(record, "reason.by.did"),
        author_name=pick(record, "reason.by.handle"),
        retweet_of=uri,
        reply_to=None,
        retweeted_author=post.author,
    )


def _event(event: Record) -> Post | Notice:
    did, collection = pick(event, "did"), pick(event, "commit.collection")
    if pick(event, "account.status") in ("deleted", "takendown", "suspended", "deactivated"):
        return Notice(AUTHOR, did)
    uri = f"at://{did}/{collection}/{pick(event, 'commit.rkey')}"
    if pick(event, "commit.operation") == "delete" and collection in (_POSTS, "app.bsky.feed.repost"):
        return Notice(TWEET, uri)
    # A repost's event carries no text, so like a follow or a like it is not a post.
    if collection != _POSTS:
        return Notice()
    return _post(uri, dig(event, "commit.record"), pick(event, "time_us"))


def _post(uri: str, content: object, seen: str | None) -> Post:
    # The author's own app states the time, and some state the year 0.
    stated = pick(content, "createdAt", "created_at") or ""
    return Post(
        id=uri,
        time=stated if stated.startswith("20") else seen,
        text=pick(content, "text"),
        author=uri.split("/")[2],
        lang=pick(content, "langs.0"),
        reply_to=pick(content, "reply.parent.uri"),
        escaped=False,
    )
