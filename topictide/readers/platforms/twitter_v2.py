"""Twitter's v2 API and twarc2: pages, streams, flattened tweets and compliance records."""

from typing import Any

from topictide.readers.platforms.fields import Record, dig, pick
from topictide.readers.raw import AUTHOR, TWEET, Notice, Post

_MARKS = ("edit_history_tweet_ids", "referenced_tweets", "public_metrics", "reply_settings", "__twarc")
_STREAMED_ERASURES = {
    "delete": (TWEET, "tweet.id"),
    "withheld": (TWEET, "tweet.id"),
    "drop": (TWEET, "tweet.id"),
    "user_delete": (AUTHOR, "user.id"),
    "user_protect": (AUTHOR, "user.id"),
    "user_suspend": (AUTHOR, "user.id"),
    "user_withheld": (AUTHOR, "user.id"),
}


def _objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def flatten(page: Record) -> list[Any] | None:
    """Put a page's users and quoted tweets into its tweets, as twarc does. None if it is not a page."""
    data = page.get("data")
    items = data if isinstance(data, list) else [data]
    tweets = _objects(items)
    if not tweets or len(tweets) < len(items) or not all("id" in item and "text" in item for item in tweets):
        return None
    users = {pick(user, "id"): user for user in _objects(dig(page, "includes.users"))}
    included = {pick(tweet, "id"): tweet for tweet in _objects(dig(page, "includes.tweets"))}
    for tweet in tweets:
        if author := users.get(pick(tweet, "author_id")):
            tweet["author"] = author
        if "includes" in page or dig(page, "meta.result_count") or "matching_rules" in page:
            tweet.setdefault("referenced_tweets", [])
        for reference in _objects(tweet.get("referenced_tweets")):
            reference.update(included.get(pick(reference, "id"), {}))
    return tweets


def read(record: Record) -> Post | Notice | None:
    if "text" not in record:
        return _notice(record)
    if "id" not in record or record.keys().isdisjoint(_MARKS):
        return None
    references = {pick(one, "type"): one for one in _objects(record.get("referenced_tweets"))}
    texts = ("note_tweet.text", "text")
    return Post(
        id=pick(record, "id"),
        time=pick(record, "created_at"),
        text=pick(references.get("retweeted"), *texts) or pick(record, *texts),
        author=pick(record, "author_id", "author.id"),
        author_name=pick(record, "author.username", "username"),
        lang=pick(record, "lang"),
        retweet_of=pick(references.get("retweeted"), "id"),
        reply_to=pick(references.get("replied_to"), "id"),
        retweeted_author=pick(references.get("retweeted"), "author_id", "author.id", "author.username"),
        timed_by_id=True,
    )


def _notice(record: Record) -> Notice | None:
    if "action" in record and "id" in record and "reason" in record:
        return _batch_compliance(record)
    if isinstance(event := record.get("data"), dict) and len(event) == 1:
        [(name, details)] = event.items()
        if dig(details, "event_at"):
            kinds, path = _STREAMED_ERASURES.get(name, ((), "id"))
            return Notice(kinds, pick(details, path))
    counts = "tweet_count" in record and "start" in record
    empty_page = "data" not in record and ("errors" in record or dig(record, "meta.result_count") == 0)
    return Notice() if counts or empty_page else None


def _batch_compliance(record: Record) -> Notice:
    """Read a line of a job's results, which does not say whether the job listed tweets or users."""
    if record["action"] != "delete" or record["reason"] == "scrub_geo":
        return Notice()
    name = pick(record, "id") or ""
    if len(name) > 11:  # long ids come from one sequence, so at most one of the two exists
        return Notice(TWEET + AUTHOR, name)
    # Tweets have had long ids since November 2010, and users only since 2016.
    return Notice(AUTHOR if (pick(record, "created_at") or "") > "2010-11-05" else TWEET, name)
