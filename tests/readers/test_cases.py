"""Invented posts in the shapes of real exports, read with no options."""

import json
from pathlib import Path

import polars as pl
import pytest

CASES = Path(__file__).parents[1] / "cases"
CLOSED = "The harbour bridge is closed after the storm"
THREE = [
    CLOSED,
    "Ferry times change on Monday because of the storm",
    "No water in the north district tonight",
]
NOON = [f"2024-05-13T12:0{minute}:00" for minute in range(3)]
TOOT = "https://m.example/users/u0/statuses/112433000000000010"

EXPECTED = {
    "discord-sent.csv": {"times": ["2024-03-15T08:00:00"], "author": ["user0"]},
    "meta-content-library.csv": {"times": NOON, "author": ["550", "551"], "author_name": ["town0", "town1"]},
    "weibo-search.csv": {
        "times": ["2022-10-01T23:58:00", "2022-10-02T09:10:00"],
        "author_name": ["青石桥晚报", "小河边"],
        "text": ["今天城东的图书馆因为停电暂停开放"],
        "retweet_of": [None, "4800000000000011"],
        "like_count": [1, 0],
    },
    "time-dots.csv": {"times": ["2024-03-15T10:30:00", "2024-03-15T11:30:00"]},
    "tz-column.csv": {"times": ["2024-03-15T01:00:00", "2024-03-15T14:00:00", "2024-03-15T09:00:00"]},
    "old-years.csv": {"times": ["1961-01-20T00:00:00", "1963-11-22T00:00:00"]},
    "name-col.csv": {"author": ["guest0", "guest1"], "kept": ['{"name":"Hotel Alpha"}']},
    "jetstream-backdated.jsonl.gz": {"times": ["2024-05-13T12:00:00", "2024-05-13T12:00:07.200000"]},
    "mastodon-stream.jsonl": {"counts": (2, 0, 1), "reply_to": [None, TOOT]},
    "zeeschuimer-x.ndjson": {
        "id": ["1763489300000000011"],
        "times": ["2024-03-01T09:00:00"],
        "author": ["105", "109"],
        "author_name": ["heron", "sea_otter"],
    },
    "x-graphql-4cat.ndjson": {"times": NOON, "text": THREE, "author_name": ["user_0", "user_1"]},
    "jetstream-v2.jsonl": {
        "counts": (3, 0, 1),
        "author": ["did:plc:u0"],
        "notices": [("tweet", "at://did:plc:u0/app.bsky.feed.post/3k0")],
    },
    "bsky-threadview-replies.json": {"text": THREE[:2], "author_name": ["a.example", "b.example"]},
    "telegram-result.json": {
        "counts": (2, 0, 1),
        "id": ["telegram:1000000001/2"],
        "text": ["The harbour bridge is closed", "The bridge is open again"],
        "author": ["user105", "user109"],
        "times": ["2024-03-01T09:02:00", "2024-03-01T09:03:00"],
        "reply_to": [None, "telegram:1000000001/2"],
    },
    "RC_2024-05.zst": {"counts": (3, 0, 0)},
    "reddit-dump.ndjson": {
        "author": ["heron_9", None, None],
        "text": [
            "A question\nWhy has the swimming pool been closed since the boiler broke?",
            "Cycle lane approved",
            "Market moves to Sunday",
        ],
    },
    "reddit-title-body.csv": {
        "times": ["2021-02-27T04:33:45"],
        "text": [
            "Town council approves the new cycle lane",
            "The lane will help the school run",
            "Why is the swimming pool closed?\nDoes anyone know",
        ],
    },
    "yt-dlp.info.json": {
        "counts": (3, 0, 0),
        "text": ["The detour takes an hour"],
        "author": ["UCaaa0"],
        "reply_to": [None],
    },
    "youtube-threads.json": {"times": NOON, "text": THREE, "author": ["UC0"], "author_name": ["u0"]},
    "tiktok-research-videos.json": {"id": ["7368000000000000011"], "text": THREE, "author": ["u0"]},
    "mastodon-outbox.json": {"times": NOON, "text": THREE, "author": ["https://m.example/@a"]},
    "misskey-notes.json": {"text": [*THREE[:2], CLOSED], "retweet_of": [None, None, "9t0abcdefg"]},
    "archive": {
        "text": [
            "The harbour bridge is closed. " * 9
            + "Ferries will carry ambulances from the north quay until Friday."
        ],
        "author": ["900", "900"],
        "retweeted_author": [None, "901"],
    },
    "dotted-handle.csv": {"author": ["heron", "otter"]},
    "dotted-clock.csv": {"times": ["2015-02-24T11:35:00", "2015-02-23T09:05:00"]},
    "clock-before-date.csv": {
        "times": ["2020-07-14T22:05:00", "2019-09-09T13:40:00", "2020-03-06T16:15:00"],
        "text": ["Ferry operator cuts winter sailings\nFewer boats will run."],
    },
    "utf16.txt": {"counts": (5, 0, 0), "author": ["u0"]},
    "weibo-reposts.json": {
        "author": ["2000000001", "2000000002"],
        "source_id": ["zAaaaaaa0"],
        "reply_to": [None, "zAaaaaaa0"],
    },
}


@pytest.mark.parametrize("name", EXPECTED)
def test_the_first_posts(read, name):
    found = read(CASES / name)
    assert not found.rejected
    for field, expected in EXPECTED[name].items():
        values = found[field] if field in found.tweets else getattr(found, field)
        assert values[: len(expected)] == expected, field


def relations(found):
    """Return each tweet's fields that point at others, leaving out the empty ones."""
    fields = found.tweets.select(pl.col("^.*_(of|to|author|name)$", "mentions", "mention_names", "links"))
    return [
        {name: value for name, value in row.items() if value} for row in fields.drop("author_name").to_dicts()
    ]


def test_a_v1_tweet_names_whom_it_answers_quotes_and_mentions(read, status):
    entities = {
        "user_mentions": [{"id_str": "8", "screen_name": "pier"}],
        "urls": [{"url": "https://t.co/a", "expanded_url": "https://a.example/tides"}],
    }
    tweet = status(
        2,
        in_reply_to_status_id_str="5",
        in_reply_to_user_id_str="8",
        in_reply_to_screen_name="pier",
        quoted_status=status(1),
        entities={"user_mentions": [], "urls": []},
        extended_tweet={"full_text": "All of it", "entities": entities},
        retweet_count=3,
        favorite_count=4,
    )
    found = read([tweet])
    assert relations(found) == [
        {
            "reply_to": "5",
            "replied_author": "8",
            "replied_name": "pier",
            "quote_of": "1",
            "quoted_author": "71",
            "quoted_name": "writer1",
            "mentions": ["8"],
            "mention_names": ["pier"],
            "links": ["https://a.example/tides"],
        }
    ]
    assert (found["retweet_count"], found["like_count"]) == ([3], [4])


def test_deleted_accounts_in_an_archive_are_not_one_author(read, status):
    people = [{"id_str": "-1", "screen_name": "gone"}, {"id_str": "8", "screen_name": "pier"}]
    found = read(
        [
            status(
                1,
                entities={"user_mentions": people},
                in_reply_to_user_id_str="-1",
                in_reply_to_screen_name="gone",
            )
        ]
    )
    assert (found["mentions"], found["replied_author"]) == ([["gone", "8"]], ["gone"])


def test_a_graphql_timeline_gives_its_retweets_and_long_posts(read):
    def tweet(number, **legacy):
        user = {
            "user_results": {"result": {"rest_id": f"7{number}", "legacy": {"screen_name": f"w{number}"}}}
        }
        fields = {"created_at": "Mon May 13 12:00:00 +0000 2024", "full_text": "Cut"}
        return {"rest_id": str(number), "core": user, "legacy": fields | legacy}

    long = tweet(1) | {"note_tweet": {"note_tweet_results": {"result": {"text": "Cut no more"}}}}
    retweet = tweet(2, retweeted_status_result={"result": {"tweet": long}})
    entries = [
        {"content": {"tweet_results": {"result": one}}} for one in (retweet, {"__typename": "TweetTombstone"})
    ]
    found = read([{"data": {"timeline": {"instructions": [{"entries": entries}]}}}])
    assert (found["text"], found.counts) == (["Cut no more"], (1, 0, 1))
    assert relations(found) == [{"retweet_of": "1", "retweeted_author": "71", "retweeted_name": "w1"}]


def test_jetstream_gives_replies_quotes_mentions_and_reposts(read):
    def event(collection, record):
        commit = {
            "operation": "create",
            "collection": f"app.bsky.feed.{collection}",
            "rkey": "k",
            "record": record,
        }
        return {"did": "did:plc:a", "time_us": 1715601600000000, "kind": "commit", "commit": commit}

    other = "at://did:plc:b/app.bsky.feed.post/1"
    post = {
        "text": "Look",
        "reply": {"parent": {"uri": other}},
        "embed": {"record": {"record": {"uri": other}}, "media": {"external": {"uri": "https://a.example"}}},
        "facets": [{"features": [{"did": "did:plc:c"}]}],
    }
    reply, repost = relations(read([event("post", post), event("repost", {"subject": {"uri": other}})]))
    assert repost == {"retweet_of": other, "retweeted_author": "did:plc:b"}
    assert (reply["replied_author"], reply["quote_of"]) == ("did:plc:b", other)
    assert (reply["mentions"], reply["links"]) == (["did:plc:c"], ["https://a.example"])


def test_replies_are_read_inside_youtube_threads_and_reddit_listings(read):
    def comment(name, **more):
        return {"id": name, "snippet": {"textDisplay": "A &amp;<br>B", "publishedAt": NOON[0], **more}}

    thread = {
        "snippet": {"topLevelComment": comment("a")},
        "replies": {"comments": [comment("a.b", parentId="a")]},
    }
    found = read([{"items": [thread]}])
    assert (found["text"], found["reply_to"]) == (["A &\nB"] * 2, [None, "a"])

    def listing(name, parent, replies):
        data = {"id": name, "parent_id": parent, "subreddit": "town", "created_utc": 1614400425, "body": name}
        return {
            "kind": "Listing",
            "data": {"children": [{"kind": "t1", "data": data | {"replies": replies}}]},
        }

    assert read([listing("a", "t3_p", listing("b", "t1_a", ""))])["reply_to"] == ["p", "a"]


def test_a_chat_is_read_whatever_its_size(read, monkeypatch):
    monkeypatch.setattr("topictide.readers.json_files.MAX_RECORD_BYTES", 100)
    chat = json.loads((CASES / "telegram-result.json").read_text())
    everything = {"about": "An export", "chats": {"list": [chat, chat | {"id": 2}]}}
    assert len(set(read(json.dumps(everything, indent=1), tiny_pieces=True)["id"])) == 4


def test_nested_posts_that_are_not_read_are_mentioned(read):
    post = {"time": NOON[0], "text": "Fog"}
    assert "'answers' are not read" in read([post | {"answers": [post]}]).notes
