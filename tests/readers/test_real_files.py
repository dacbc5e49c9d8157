"""Each real file against an independent reading, by the standard library alone."""

import csv
import html
import io
import json
from collections import Counter
from datetime import UTC, datetime

import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

TWITTER = "%a %b %d %H:%M:%S %z %Y"


def content(path, encoding="utf-8"):
    return pa.input_stream(path).read().decode(encoding, "replace")


def words(texts):
    return Counter(" ".join(text.split()) for text in texts)


def moment(value, pattern):
    try:
        time = datetime.strptime(value, pattern) if pattern else datetime.fromisoformat(value)
    except ValueError:
        return None
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("name", "time", "pattern", "text", "options"),
    [
        ("events/boxing-2017", "created_at", None, "text", {}),
        ("events/football-atletifcb", "created_at", None, "text", {}),
        ("events/football-leiars", "created_at", None, "text", {}),
        ("events/football-swabou", "created_at", None, "text", {}),
        ("news/guardian-headlines", "Time", "%d-%b-%y", "Headlines", {}),
        ("formats/twint-ja", "created_at", "%Y-%m-%d %H:%M:%S UTC", "tweet", {}),
        ("formats/twarc", "created_at", None, None, {}),
        ("formats/rtweet", "created_at", None, None, {"encoding": "cp1252"}),
        ("formats/excel-resaved", "tweet_created", "%Y-%m-%d %H:%M:%S %z", None, {"replace_bad_bytes": True}),
    ],
)
def test_tables(read, data, name, time, pattern, text, options):
    path = data / f"{name}.csv.gz"
    rows = list(csv.DictReader(io.StringIO(content(path, options.get("encoding", "utf-8")))))
    times = [moment(row[time], pattern) for row in rows]
    found = read(path, **options)
    assert found.counts == (len(rows) - times.count(None), times.count(None), 0)
    assert Counter(found["time"]) == Counter(filter(None, times))
    if text:
        dated = (row[text] for row, when in zip(rows, times, strict=True) if when)
        assert words(found["text"]) == words(map(html.unescape, dated))


def test_bitcoin(read, data):
    path = data / "events/bitcoin-2018.csv.zst"
    ids = [row[0] for row in csv.reader(io.TextIOWrapper(pa.input_stream(path), "utf-8", newline=""))][1:]
    found = read(path)
    assert found.counts == (len(ids), 0, 0)
    assert sorted(found["id"]) == sorted(ids)


def test_excel_resaved_keeps_every_distinct_post(read, data):
    path = data / "formats/excel-resaved.csv.gz"
    rows = csv.DictReader(io.StringIO(content(path, "latin-1")))
    distinct = {(row["tweet_created"], row["name"], row["text"]) for row in rows}
    assert len(set(read(path, replace_bad_bytes=True)["id"])) == len(distinct)


def test_times_from_ids(read, data):
    path = data / "formats/crisislex-no-time.csv.gz"
    ids = [row[0] for row in csv.reader(io.StringIO(content(path)))][1:]
    expected = {name: ((int(name) >> 22) + 1288834974657) // 1000 for name in ids}
    found = read(path)
    assert {name: time.timestamp() for name, time in found.tweets.select("id", "time").rows()} == expected


def lines(path):
    """Return the records of a JSON Lines file, and the number of broken lines."""
    records, broken = [], 0
    for line in filter(str.strip, content(path).split("\n")):
        try:
            records.append(json.loads(line))
        except ValueError:
            broken += 1
    return records, broken


@pytest.mark.parametrize(
    "name", [*(f"events/stream-2013-0{part}.json.bz2" for part in range(3)), "formats/twitter-v1.json"]
)
def test_v1(read, data, name):
    records, broken = lines(data / name)
    tweets = [record for record in records if "text" in record]
    said = [tweet.get("retweeted_status", tweet) for tweet in tweets]
    found = read(data / name)
    assert found.counts == (len(tweets), broken, len(records) - len(tweets))
    assert len(found.notices) == sum("delete" in record for record in records)
    assert Counter(found.tweets.select("id", "author", "time").rows()) == Counter(
        (tweet["id_str"], tweet["user"]["id_str"], moment(tweet["created_at"], TWITTER)) for tweet in tweets
    )
    texts = (one["extended_tweet"]["full_text"] if "extended_tweet" in one else one["text"] for one in said)
    assert words(found["text"]) == words(map(html.unescape, texts))


@pytest.mark.parametrize(
    "name", ["brexit", "edited", "flat", "quoted_edit", "streaming_output_with_error", "two_tweets"]
)
def test_v2(read, data, name):
    path = data / f"formats/twitter-v2/{name}.jsonl.gz"
    records, broken = lines(path)
    pages = [record.get("data", record) for record in records]
    tweets = [tweet for page in pages for tweet in (page if isinstance(page, list) else [page])]
    found = read(path)
    assert found.counts == (len(tweets), broken, 0)
    assert found.tweets.select(pl.coalesce("source_id", "id"), "author").rows() == [
        (one["id"], one["author_id"]) for one in tweets
    ]
    assert all(found["author_name"])


def test_twarc_csv_gives_the_tweets_of_the_page_it_was_made_from(read, data):
    page, table = (read(data / "formats" / name) for name in ("twitter-v2/brexit.jsonl.gz", "twarc.csv.gz"))
    # The table leaves mentions to the text, and has only a retweet's own links.
    own, theirs = (
        one.tweets.sort("id").drop("kept", "mentions", "mention_names", "links") for one in (table, page)
    )
    assert_frame_equal(own, theirs)


def test_files_without_posts(read, data):
    counts, compliance = (
        data / f"formats/twitter-v2/{name}.jsonl.gz" for name in ("counts", "tweets_compliance")
    )
    assert read(counts).counts == (0, 0, sum(len(page["data"]) for page in lines(counts)[0]))
    assert {name for _, name in read(compliance).notices} == {one["id"] for one in lines(compliance)[0]}


@pytest.mark.parametrize("name", ["formats/snscrape.json.gz", "news/spanish-news-tweets.json.gz"])
def test_other_lines(read, data, name):
    found = read(data / name)
    assert (found["id"], found.rejected) == ([str(record["id"]) for record in lines(data / name)[0]], [])


@pytest.mark.parametrize(
    ("name", "text", "undated"),
    [
        ("events/prince-toronto.json.gz", lambda record: html.unescape(record["text"]), 0),
        ("formats/archive-tweets.js.gz", lambda record: html.unescape(record["tweet"]["full_text"]), 0),
        ("formats/bluesky-jetstream.json", lambda record: record["commit"]["record"]["text"], 0),
        ("formats/bluesky-api.json.gz", lambda record: record.get("post", record)["record"]["text"], 1),
        ("formats/mastodon.json", None, 0),
    ],
)
def test_arrays(read, data, name, text, undated):
    whole = content(data / name)
    records = json.loads(whole[whole.index("[") :])
    found = read(data / name)
    assert found.counts == (len(records) - undated, undated, 0)
    if text:
        assert words(found["text"]) <= words(map(text, records))
    else:
        assert found["id"] == [record["uri"] for record in records]
        assert not any("</" in text for text in found["text"])
