"""snscrape's tweets, and those of twscrape, which copies its fields."""

from topictide.readers.platforms.fields import Record, dig, pick
from topictide.readers.raw import Post


def read(record: Record) -> Post | None:
    if "date" not in record or "conversationId" not in record or dig(record, "user.username") is None:
        return None
    return Post(
        id=pick(record, "id_str", "id"),
        time=pick(record, "date"),
        text=pick(record, "retweetedTweet.rawContent", "retweetedTweet.content", "rawContent", "content"),
        author=pick(record, "user.id"),
        author_name=pick(record, "user.username"),
        lang=pick(record, "lang"),
        retweet_of=pick(record, "retweetedTweet.id"),
        reply_to=pick(record, "inReplyToTweetId"),
        retweeted_author=pick(record, "retweetedTweet.user.id", "retweetedTweet.user.username"),
    )
