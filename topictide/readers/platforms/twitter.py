"""Twitter and X: the v1.1 and v2 APIs, personal archives, the site's own GraphQL records, and snscrape."""

from collections.abc import Callable
from typing import Any

import msgspec

from topictide.readers.paths import Record, dig, objects, pick, struct
from topictide.readers.platforms.shape import Shape
from topictide.readers.raw import AUTHORS, TWEETS, Notice

# Fields that only a record reshaped into a table's row has.
_FLATTENED = ("screen_name", "user_id", "user_id_str", "username", "author", "from_user", "user_screen_name")
_USER_ERASURES = ("user_delete", "user_protect", "user_suspend", "user_withheld")
_TWEET_ERASURES = ("delete", "drop", "status_withheld", "withheld")
_OTHER_NOTICES = {"limit", "scrub_geo", "warning", "disconnect", "friends", "undrop", "tweet_edit", "info"}
_OTHER_NOTICES |= {"user_undelete", "user_unprotect", "user_unsuspend"}


def _is_v1(record: Record) -> bool:
    user = record.get("user") or {}
    named = isinstance(user, dict) and ("id_str" in record or user.get("screen_name") is not None)
    return named and record.keys().isdisjoint(_FLATTENED)


V1 = Shape(
    "Twitter v1.1",
    "created_at text|full_text",
    fits=_is_v1,
    parts={"said": "retweeted_status .", "shown": "said.extended_tweet said"},
    fields={
        "id": "id_str id",
        "time": "created_at",
        "text": "shown.full_text said.text text",
        "author": "user.id_str user.id",
        "author_name": "user.screen_name",
        "lang": "lang",
        "retweet_of": "retweeted_status.id_str retweeted_status.id",
        "retweeted_author": "retweeted_status.user.id_str retweeted_status.user.id",
        "retweeted_name": "retweeted_status.user.screen_name",
        "reply_to": "in_reply_to_status_id_str in_reply_to_status_id",
        "replied_author": "in_reply_to_user_id_str in_reply_to_user_id",
        "replied_name": "in_reply_to_screen_name",
        "quote_of": "quoted_status_id_str quoted_status.id_str",
        "quoted_author": "quoted_status.user.id_str",
        "quoted_name": "quoted_status.user.screen_name",
        "mentions": "shown.entities.user_mentions.*.id_str|id|screen_name",
        "mention_names": "shown.entities.user_mentions.*.screen_name|id_str|id",
        "links": "shown.entities.urls.*.expanded_url|url",
        "retweet_count": "said.retweet_count",
        "like_count": "said.favorite_count",
        "follower_count": "user.followers_count",
        "first_id": "edit_history.initial_tweet_id edit_info.edit.initialTweetId",
    },
    escaped=True,
)


def _whole_paths(shape: Shape, path: str) -> list[str]:
    start, _, rest = path.partition(".")
    if start not in shape.parts:
        return [path]
    starts = (whole for part in str(shape.parts[start]).split() for whole in _whole_paths(shape, part))
    return [f"{whole}.{rest}".strip(".") for whole in starts]


_V1_PATHS = (path for paths in V1.fields.values() for path in str(paths).split())
V1_DECODER = msgspec.json.Decoder(struct(tuple(one for path in _V1_PATHS for one in _whole_paths(V1, path))))
"""Most of a v1.1 tweet is never used, and this skips all that."""


def _referenced(kind: str) -> Callable[[Record], Record | None]:
    def reference(record: Record) -> Record | None:
        references = objects(record["referenced_tweets"]) if "referenced_tweets" in record else ()
        return next((one for one in references if one.get("type") == kind), None)

    return reference


def _said(record: Record) -> Record:
    original = _referenced("retweeted")(record)
    return original if original and "text" in original else record


V2 = Shape(
    "Twitter v2",
    "id text edit_history_tweet_ids|referenced_tweets|public_metrics|reply_settings|__twarc",
    parts={
        **{kind: _referenced(kind) for kind in ("retweeted", "replied_to", "quoted")},
        "said": _said,
        "entities": "said.note_tweet.entities said.entities",
    },
    fields={
        "id": "id",
        "time": "created_at",
        "text": "said.note_tweet.text said.text",
        "author": "author_id author.id",
        "author_name": "author.username username",
        "lang": "lang",
        "retweet_of": "retweeted.id",
        "retweeted_author": "retweeted.author_id retweeted.author.id",
        "retweeted_name": "retweeted.author.username",
        "reply_to": "replied_to.id",
        "replied_author": "in_reply_to_user_id",
        "replied_name": "in_reply_to_user.username",
        "quote_of": "quoted.id",
        "quoted_author": "quoted.author_id quoted.author.id",
        "quoted_name": "quoted.author.username",
        "mentions": "entities.mentions.*.id|username",
        "mention_names": "entities.mentions.*.username|id",
        "links": "entities.urls.*.expanded_url|url",
        "retweet_count": "said.public_metrics.retweet_count",
        "like_count": "said.public_metrics.like_count",
        "follower_count": "author.public_metrics.followers_count",
        "first_id": "edit_history_tweet_ids.0",
    },
    escaped=True,
    timed_by_id=True,
)

# A tweet whose replies are limited stands one level down, under `tweet`.
GRAPHQL = Shape(
    "X GraphQL",
    "legacy",
    fits=lambda record: dig(record, "legacy.full_text") is not None,
    parts={
        "original": "legacy.retweeted_status_result.result.tweet legacy.retweeted_status_result.result",
        "quoted": "quoted_status_result.result.tweet quoted_status_result.result",
        "said": "original .",
        "note": "said.note_tweet.note_tweet_results.result",
        "entities": "note.entity_set said.legacy.entities",
        "user": "core.user_results.result",
        "relayed": "original.core.user_results.result",
        "cited": "quoted.core.user_results.result",
    },
    fields={
        "id": "rest_id legacy.id_str",
        "time": "legacy.created_at",
        "text": "note.text said.legacy.full_text legacy.full_text",
        "author": "legacy.user_id_str user.rest_id",
        "author_name": "user.core.screen_name user.legacy.screen_name",
        "lang": "legacy.lang",
        "retweet_of": "original.rest_id",
        "retweeted_author": "original.legacy.user_id_str relayed.rest_id",
        "retweeted_name": "relayed.core.screen_name relayed.legacy.screen_name",
        "reply_to": "legacy.in_reply_to_status_id_str",
        "replied_author": "legacy.in_reply_to_user_id_str",
        "replied_name": "legacy.in_reply_to_screen_name",
        "quote_of": "legacy.quoted_status_id_str quoted.rest_id",
        "quoted_author": "quoted.legacy.user_id_str cited.rest_id",
        "quoted_name": "cited.core.screen_name cited.legacy.screen_name",
        "mentions": "entities.user_mentions.*.id_str|screen_name",
        "mention_names": "entities.user_mentions.*.screen_name|id_str",
        "links": "entities.urls.*.expanded_url|url",
        "retweet_count": "said.legacy.retweet_count",
        "like_count": "said.legacy.favorite_count",
        "follower_count": "user.legacy.followers_count",
        "first_id": "edit_control.initial_tweet_id",
    },
    escaped=True,
)

# twscrape copies its fields.
SNSCRAPE = Shape(
    "snscrape",
    "conversationId date user",
    fits=lambda record: dig(record, "user.username"),
    parts={"said": "retweetedTweet ."},
    fields={
        "id": "id_str id",
        "time": "date",
        "text": "said.rawContent said.content",
        "author": "user.id",
        "author_name": "user.username",
        "lang": "lang",
        "retweet_of": "retweetedTweet.id",
        "retweeted_author": "retweetedTweet.user.id",
        "retweeted_name": "retweetedTweet.user.username",
        "reply_to": "inReplyToTweetId",
        "replied_author": "inReplyToUser.id",
        "replied_name": "inReplyToUser.username",
        "quote_of": "quotedTweet.id",
        "quoted_author": "quotedTweet.user.id",
        "quoted_name": "quotedTweet.user.username",
        "mentions": "said.mentionedUsers.*.id|username",
        "mention_names": "said.mentionedUsers.*.username|id",
        "links": lambda record: dig(record, "outlinks.*") or dig(record, "links.*.url"),
        "retweet_count": "said.retweetCount",
        "like_count": "said.likeCount",
        "follower_count": "user.followersCount",
    },
    escaped=True,
)


def v2_page(page: Record) -> list[Record] | None:
    """Put a page's users and referenced tweets into its tweets, as twarc does."""
    data = page.get("data")
    tweets: list[Any] = data if isinstance(data, list) else [data]
    if (
        "text" in page
        or not tweets
        or not all(isinstance(one, dict) and one.keys() >= {"id", "text"} for one in tweets)
    ):
        return None
    users = {pick(user, "id"): user for user in objects(dig(page, "includes.users"))}
    included = {pick(tweet, "id"): tweet for tweet in objects(dig(page, "includes.tweets"))}
    for tweet in (*included.values(), *tweets):
        for role in ("author", "in_reply_to_user"):
            if user := users.get(pick(tweet, f"{role}_id")):
                tweet[role] = user
    for tweet in tweets:
        if "includes" in page or dig(page, "meta.result_count") or "matching_rules" in page:
            tweet.setdefault("referenced_tweets", [])
        for reference in objects(tweet.get("referenced_tweets")):
            reference.update(included.get(pick(reference, "id"), {}))
    return tweets


def notice(record: Record) -> Notice | None:
    """Read what a stream or a compliance job says that is not a tweet."""
    if "action" in record and "id" in record and "reason" in record:
        return _batch_compliance(record)
    event = record.get("data")
    streamed = isinstance(event, dict) and len(event) == 1 and dig(*event.values(), "event_at")  # type: ignore[call-arg]
    event = record["data"] if streamed else record
    if len(names := event.keys() - {"_id", "timestamp_ms"}) == 1:
        [name] = names
        details = event[name] if isinstance(event[name], dict) else {}
        target = details.get("status") or details.get("tweet") or details.get("user") or details
        if name in _USER_ERASURES or name in _TWEET_ERASURES:
            return Notice(AUTHORS if name in _USER_ERASURES else TWEETS, pick(target, "id_str", "id"))
        if streamed or name in _OTHER_NOTICES:
            return Notice()
    counts = "tweet_count" in record and "start" in record
    empty_page = "data" not in record and ("errors" in record or dig(record, "meta.result_count") == 0)
    gone = record.get("__typename") in ("TweetTombstone", "TweetUnavailable")
    return Notice() if counts or empty_page or gone else None


def _batch_compliance(record: Record) -> Notice:
    """Read a line of a job's results, which does not say whether the job listed tweets or users."""
    if record["action"] != "delete" or record["reason"] == "scrub_geo":
        return Notice()
    name = pick(record, "id") or ""
    if len(name) > 11:  # long ids come from one sequence, so at most one of the two exists
        return Notice(TWEETS + AUTHORS, name)
    # Tweets have had long ids since November 2010, and users only since 2016.
    return Notice(AUTHORS if (pick(record, "created_at") or "") > "2010-11-05" else TWEETS, name)
