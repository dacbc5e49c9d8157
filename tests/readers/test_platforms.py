import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

NOON = "2021-09-22T12:00:00.000Z"
LONG = "1440647108640342017"


def test_a_retweet_has_the_originals_full_text_and_its_own_author_and_time(read, status):
    original = status(1, "Cut sh…", extended_tweet={"full_text": "Cut short &amp; restored &amp;lt;"})
    retweet = status(
        2, "RT @writer1: Cut…", retweeted_status=original, created_at="Wed Aug 01 00:00:00 +0000 2018"
    )
    found = read([retweet])
    assert found.times == ["2018-08-01T00:00:00"]
    assert found.tweets[:, :11].drop("time").to_dicts() == [
        {
            "id": "2",
            "source_id": None,
            "author": "72",
            "author_name": "writer2",
            "text": "Cut short & restored &lt;",
            "source_lang": "en",
            "retweet_of": "1",
            "reply_to": None,
            "kept": None,
            "retweeted_author": "71",
        }
    ]


texts = st.text(min_size=1, max_size=20)
optional = {"full_text": texts, "extended_tweet": st.fixed_dictionaries({"full_text": texts})}
replies = {
    "in_reply_to_status_id": st.none() | st.integers(1, 10**18),
    "in_reply_to_status_id_str": st.just("5"),
}


@given(
    st.fixed_dictionaries({"text": texts}, optional=optional | replies),
    st.none() | st.fixed_dictionaries({"text": texts}, optional=optional),
)
def test_the_quick_v1_path_equals_the_general_one(read, status, fields, original):
    record = status(1, **fields, retweeted_status=original and status(2, **original))
    general = read([record], keep=("source",))  # keeping a field needs the whole record
    assert read([record]).tweets.drop("kept").equals(general.tweets.drop("kept"))


def test_notices_are_ignored_and_name_what_to_erase(read):
    found = read(
        [
            {"delete": {"status": {"id": 5, "id_str": "5", "user_id": 9}}},
            {"limit": {"track": 12}},
            {"user_delete": {"id": 9}},
            {"scrub_geo": {"user_id": 9}},
            {"id": "77", "action": "delete", "created_at": NOON, "reason": "suspended"},
            {"id": LONG, "action": "delete", "created_at": NOON, "reason": "deleted"},
            {"id": LONG, "action": "delete", "created_at": NOON, "reason": "scrub_geo"},
            {"data": {"delete": {"tweet": {"id": "6", "author_id": "9"}, "event_at": NOON}}},
            {"meta": {"result_count": 0}},
            {
                "did": "did:plc:a",
                "kind": "commit",
                "commit": {"operation": "delete", "collection": "app.bsky.feed.post", "rkey": "k"},
            },
            {
                "did": "did:plc:a",
                "kind": "commit",
                "commit": {"operation": "create", "collection": "app.bsky.feed.like"},
            },
            {"did": "did:plc:a", "kind": "account", "account": {"active": False, "status": "deleted"}},
            {"event": "delete", "payload": "8"},
        ]
    )
    assert found.counts == (0, 0, 13)
    assert found.notices == [
        ("tweet", "5"),
        ("author", "9"),
        ("author", "77"),
        ("tweet", LONG),
        ("author", LONG),
        ("tweet", "6"),
        ("tweet", "at://did:plc:a/app.bsky.feed.post/k"),
        ("author", "did:plc:a"),
        ("tweet", "8"),
    ]


def test_v2_pages_streams_and_flattened_tweets_agree(read):
    user, original = {"id": "7", "username": "ferry"}, {"id": "1", "text": "All of it", "author_id": "8"}
    reference = {"type": "retweeted", "id": "1"}
    tweet = {
        "id": "2",
        "text": "RT @pier: All…",
        "author_id": "7",
        "created_at": NOON,
        "referenced_tweets": [reference],
    }
    includes = {"users": [user], "tweets": [original]}
    flat = tweet | {"author": user, "referenced_tweets": [reference | original]}
    found = read([{"data": [tweet], "includes": includes}, {"data": tweet, "includes": includes}, flat])
    fields = found.tweets.select("id", "author", "author_name", "text", "retweet_of", "retweeted_author")
    assert fields.rows() == [("2", "7", "ferry", "All of it", "1", "8")] * 3


def test_a_v2_tweet_without_a_time_takes_it_from_its_id(read):
    number = (1_632_312_000_500 - 1_288_834_974_657) << 22
    page = {"data": [{"id": str(number), "text": "Bare"}], "meta": {"result_count": 1}}
    assert read([page]).times == ["2021-09-22T12:00:00"]


def test_one_bad_tweet_of_a_page_is_rejected_alone(read, status):
    found = read([status(1), {"statuses": [status(2), status(3, created_at="soon")]}])
    [(line, _, record)] = found.rejected
    assert (found["id"], line, json.loads(record)["id"]) == (["1", "2"], 2, 3)


def test_shapes_may_be_mixed_in_one_file(read, status):
    scraped = {
        "id": 3,
        "date": NOON,
        "content": "Scraped",
        "conversationId": 3,
        "user": {"id": 4, "username": "gull"},
    }
    found = read([status(1), scraped, {"when": 1, "time": NOON, "body": "A row", "user": {"id": 50000000}}])
    assert found.tweets.select("text", "author").sort("text").rows() == [
        ("A row", "50000000"),
        ("Scraped", "4"),
        ("The harbour lights are on", "71"),
    ]


def test_bluesky_events_posts_and_reposts(read):
    uri = "at://did:plc:a/app.bsky.feed.post/k"
    record = {"text": "Write &amp; for and", "createdAt": NOON, "langs": ["pt-BR"]}
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "k", "record": record}
    view = {"uri": uri, "author": {"did": "did:plc:a", "handle": "a.example"}, "record": record}
    reason = {"by": {"did": "did:plc:b", "handle": "b.example"}, "indexedAt": "2021-09-23T00:00:00Z"}
    found = read(
        [
            {"did": "did:plc:a", "kind": "commit", "commit": commit},
            {"feed": [{"post": view}, {"post": view, "reason": reason}]},
        ]
    )
    assert found["id"][:2] == [uri, uri] != found["id"][1:]
    assert found["text"] == ["Write &amp; for and"] * 3
    assert found["source_lang"] == ["pt"] * 3
    assert found.tweets.select("author", "retweet_of", "retweeted_author").row(2) == (
        "did:plc:b",
        uri,
        "did:plc:a",
    )
    assert found.times[2] == "2021-09-23T00:00:00"


def test_mastodon_html_becomes_text(read):
    content = '<p>Tide <a href="https://a.example/tags/x">#<span>tables</span></a><br>1 &lt; 2 &amp;amp;</p><p>End</p>'
    account = {"acct": "ann", "url": "https://a.example/@ann"}
    toot = {
        "id": "1",
        "uri": "https://a.example/users/ann/statuses/1",
        "created_at": NOON,
        "content": content,
        "account": account,
    }
    boost = toot | {"uri": "https://b.example/2", "content": "", "reblog": toot, "account": {"acct": "bob"}}
    found = read([toot, {"event": "update", "payload": json.dumps(boost)}])
    assert found["text"] == ["Tide #tables\n1 < 2 &amp;\nEnd"] * 2
    assert found["author"] == [account["url"], "bob"]
    assert found["retweet_of"] == [None, toot["uri"]]


def test_a_post_that_is_only_a_picture_is_still_a_tweet(read, status):
    assert read([status(1, "")]).counts == (1, 0, 0)


@pytest.mark.parametrize(
    ("stated", "expected"),
    [("und", None), ("qme", None), ("zh-TW", "zh"), ("in", "id"), ("JA", "ja"), (None, None)],
)
def test_languages(read, status, stated, expected):
    assert read([status(1, lang=stated)])["source_lang"] == [expected]
    assert read([status(1, lang=stated)], lang="es-MX")["source_lang"] == ["es"]


def test_options_reach_into_a_platforms_record(read, status):
    record = status(1, place={"country": "Japan"}, translated="Other words")
    found = read([record, status(2)], keep=("place.country",), text="translated", author="user.screen_name")
    assert found["kept"] == ['{"place.country":"Japan"}', '{"place.country":null}']
    assert found["text"] == ["Other words", "The harbour lights are on"]
    assert found["author"] == ["writer1", "writer2"]


def test_mongodb_wrappers_stand_for_their_values(read, status):
    date = {"$date": NOON}
    found = read([status(1, created_at=date), {"id": {"$numberLong": LONG}, "time": date, "text": "A row"}])
    assert (found["id"], found.times) == (["1", LONG], ["2021-09-22T12:00:00"] * 2)


FIELDS = """id id_str text full_text created_at user data includes users tweets referenced_tweets type delete status
did kind commit record uri post reason by content account reblog event payload date conversationId action meta
columns retweeted_status public_metrics $date time 0""".split()  # noqa: SIM905
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from([NOON, "at://", "update", "retweeted", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=6),
    max_leaves=12,
)


@given(
    st.lists(
        st.dictionaries(st.sampled_from(FIELDS), values, min_size=1, max_size=12), min_size=1, max_size=5
    )
)
def test_records_of_any_make_never_crash(read, status, records):
    found = read([status(1), *records, *(status(2) | record for record in records)])
    assert found["id"].count("1") >= 1
    assert all(found["id"]) and all(found["time"])
