"""Telegram, Reddit, YouTube, TikTok and Weibo."""

import re
from typing import Any

from topictide.readers.paths import Record, dig, objects, pick
from topictide.readers.platforms.shape import Shape
from topictide.readers.texts import from_html


def telegram_chat(chat: Record) -> list[Record] | None:
    """Tell each message its chat, within which alone its number means anything."""
    messages = objects(chat.get("messages"))
    if "type" not in chat or not messages or messages[0].get("type") not in ("message", "service"):
        return None
    own = {"id": chat.get("id", chat.get("name")), "name": chat.get("name")}
    return [message | {"telegram_chat": own} for message in messages]


def _telegram_id(key: str) -> Any:
    def name(message: Record) -> str | None:
        # A reply to a message of another chat names that chat as in "channel123".
        other = key != "id" and re.sub(r"\D", "", pick(message, "reply_to_peer_id") or "")
        return (
            f"telegram:{other or message['telegram_chat']['id']}/{message[key]}" if key in message else None
        )

    return name


def _styled(message: Record) -> str | None:
    if not isinstance(parts := message.get("text"), list):
        return pick(message, "text")
    return "".join(part if isinstance(part, str) else pick(part, "text") or "" for part in parts)


TELEGRAM = Shape(
    "Telegram Desktop",
    "telegram_chat",
    fields={
        "id": _telegram_id("id"),
        "time": "date_unixtime date",  # `date` is by the exporter's own clock
        "edited": "edited_unixtime",
        "text": _styled,
        "author": "from_id",
        "author_name": "from",
        "reply_to": _telegram_id("reply_to_message_id"),
        "retweeted_author": "forwarded_from_id",
        "retweeted_name": "forwarded_from",
        "links": lambda message: [
            pick(part, "href", "text")
            for part in objects(message.get("text"))
            if part.get("type") in ("link", "text_link")
        ],
    },
    kept={"chat": "telegram_chat.name"},
    ignores=lambda message: message.get("type") != "message",
)

REDDIT = Shape(
    "Reddit",
    "subreddit created_utc body|selftext",
    fields={
        "id": "id",
        "time": "created_utc",
        "edited": lambda record: record.get("edited") or None,
        "title": "title",
        "text": "body selftext",
        "author_name": "author",
        "reply_to": "parent_id",
        "quote_of": "crosspost_parent",
        "links": lambda record: [pick(record, "url")] if record.get("is_self") is False else None,
        "like_count": "score",
    },
    kept={"subreddit": "subreddit"},
    nested=("replies", "comments"),
    escaped=True,
)


def _updated(comment: Record) -> str | None:
    time = pick(comment, "snippet.updatedAt")
    return None if time == pick(comment, "snippet.publishedAt") else time


YOUTUBE = Shape(
    "YouTube",
    "snippet",
    fits=lambda record: dig(record, "snippet.textDisplay|textOriginal") is not None,
    fields={
        "id": "id",
        "time": "snippet.publishedAt",
        "edited": _updated,
        "text": lambda comment: (
            pick(comment, "snippet.textOriginal") or from_html(pick(comment, "snippet.textDisplay"))
        ),
        "author": "snippet.authorChannelId.value",
        "author_name": "snippet.authorDisplayName",
        "reply_to": "snippet.parentId",
        "like_count": "snippet.likeCount",
    },
    kept={"video": "snippet.videoId"},
)


def yt_dlp_comments(video: Record) -> list[Record] | None:
    comments = objects(video.get("comments"))
    if not comments or "parent" not in comments[0] or "title" not in video:
        return None
    return [comment | {"yt_dlp_video": video.get("id")} for comment in comments]


YT_DLP = Shape(
    "yt-dlp",
    "yt_dlp_video",
    fields={
        "id": "id",
        "time": "timestamp",
        "text": "text",
        "author": "author_id",
        "author_name": "author",
        "reply_to": "parent",
        "like_count": "like_count",
    },
    kept={"video": "yt_dlp_video"},
)

TIKTOK = Shape(
    "TikTok",
    "create_time|createTime video_description|video_id|desc video_description|text|desc",
    fields={
        "id": "id",
        "time": "create_time createTime",
        "text": "video_description text desc",
        "author": "author.id",
        "author_name": "username author.uniqueId",
        "reply_to": "parent_comment_id",
        "retweet_count": "share_count stats.shareCount",
        "like_count": "like_count stats.diggCount",
        "follower_count": "authorStats.followerCount",
    },
    kept={"video": "video_id", "region": "region_code"},
)


def _weibo_text(status: Record) -> str | None:
    """A repost with no words of its own gets the original's."""
    text = pick(status, "longText.longTextContent", "text_raw") or from_html(pick(status, "text"))
    original = status.get("retweeted_status")
    bare = text in ("", "转发微博", "轉發微博", "Repost")
    return _weibo_text(original) if bare and isinstance(original, dict) and "text" in original else text


WEIBO = Shape(
    "Weibo",
    "mid reposts_count created_at user",
    fields={
        "id": "idstr id mid",
        "time": "created_at",
        "text": _weibo_text,
        "author": "user.idstr user.id",
        "author_name": "user.screen_name",
        "retweet_of": "retweeted_status.idstr retweeted_status.id",
        "retweeted_author": "retweeted_status.user.id",
        "retweeted_name": "retweeted_status.user.screen_name",
        "retweet_count": "reposts_count",
        "like_count": "attitudes_count",
        "follower_count": "user.followers_count",
    },
)
