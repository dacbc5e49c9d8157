import bz2
import gzip
import json
import re
from collections import Counter
from itertools import permutations

import polars as pl
import pytest

from graphstore.schema.authors import SHARES
from tests.fixtures.authors import START, slot_rows, status, table, write_conversation, write_statuses
from topictide.queries.authors.interactions import author_edges, interactions
from topictide.queries.authors.profiles import profiles


def edges(workspace):
    return interactions(workspace).select("source", "kind", "target").rows()


def ingested(workspace, *sources):
    for source in sources:
        workspace.ingest(source, slot="1h", jobs=1)
    return workspace


def test_a_platforms_fields_give_each_kind_of_edge_and_the_links(fresh, tmp_path):
    workspace = ingested(fresh(), write_conversation(tmp_path / "posts.jsonl"))
    assert edges(workspace) == [
        ("101", "mention", "104"),
        ("102", "retweet", "101"),
        ("102", "mention", "103"),
        ("102", "reply", "101"),
        ("103", "quote", "101"),
        ("103", "reply", "104"),
    ]
    assert sorted(author_edges(workspace).select("source", "kind", "target").rows()) == sorted(
        edges(workspace)
    )
    assert workspace.store.read(SHARES).select("author", "domain").rows() == [
        ("101", "harbour.example"),
        ("102", "harbour.example"),
    ]


def test_the_text_gives_the_edges_of_a_table(fresh):
    texts = {
        "RT @Heron: ask @vole": [("retweet", "heron")],
        "RT @stoat the ferry stops": [("retweet", "stoat")],
        "@heron @vole and @VOLE, yes": [("mention", "vole"), ("reply", "heron")],
        ".@vole.Then write to desk@harbour.example or https://blog.example/@stoat": [("mention", "vole")],
        "今日は@voleさんと": [("mention", "vole")],
        "ask @wren.bsky.social, @wren@birds.example or @vol…": [
            ("mention", "wren.bsky.social"),
            ("mention", "wren@birds.example"),
        ],
        "RT : a retweet that has lost its name @ 5": [],
    }
    posts = table(
        (0, "heron", "hello"), (0, "vole", "hello"), *((1, f"user{n}", text) for n, text in enumerate(texts))
    )
    found = edges(ingested(fresh(), posts))
    for number, expected in enumerate(texts.values()):
        assert [(kind, target) for source, kind, target in found if source == f"user{number}"] == expected


def test_links_in_a_text_lose_the_sentences_punctuation(fresh):
    text = (
        "See (https://a.example/x), http://WWW.b.example/Y_(z). Or https://c.exam… https://d.example/"
        + "x" * 9000
    )
    assert ingested(fresh(), table((0, "heron", text))).store.read(SHARES).select("url", "domain").rows() == [
        ("http://WWW.b.example/Y_(z)", "b.example"),
        ("https://a.example/x", "a.example"),
    ]


def test_a_handle_and_its_id_are_one_author_in_any_order(fresh, tmp_path):
    files = [
        write_conversation(tmp_path / "posts.jsonl"),
        table((300, "HERON", "@vole the ferry runs"), (360, "stoat", "RT @Wren: so it does")),
        table((420, "wren", "thanks @Otter")),
    ]
    first, *others = (ingested(fresh(), *order) for order in permutations(files))
    assert edges(first)[-3:] == [
        ("101", "reply", "103"),
        ("stoat", "retweet", "wren"),
        ("wren", "mention", "102"),
    ]
    for other in others:
        assert slot_rows(other) == slot_rows(first)
        assert other.check(jobs=1).is_empty()


def test_a_handle_that_two_ids_have_used_joins_neither(fresh, tmp_path):
    reused = status(9, 600, "otter", "a new name") | {"user": {"id_str": "102", "screen_name": "heron"}}
    files = [
        table((300, "heron", "the ferry runs")),
        write_conversation(tmp_path / "posts.jsonl"),
        write_statuses(tmp_path / "later.jsonl", reused),
    ]
    workspace = ingested(fresh(), *files)
    assert "heron" in workspace.table("tweets")["author"]
    assert slot_rows(workspace) == slot_rows(ingested(fresh(), *reversed(files)))


def test_a_reply_finds_the_author_of_a_tweet_that_is_stored_later(fresh):
    reply = table((100, "otter", "surely not")).with_columns(id=pl.lit("b2"), reply_to=pl.lit("a1"))
    workspace = ingested(fresh(), reply)
    assert edges(workspace) == []
    ingested(workspace, table((0, "heron", "the ferry stops")).with_columns(id=pl.lit("a1")))
    assert edges(workspace) == [("otter", "reply", "heron")]


@pytest.mark.parametrize("name", ["@QuietZQ", "104"])
def test_erasing_an_author_who_never_posted_leaves_no_trace(fresh, tmp_path, name):
    files = [
        write_conversation(tmp_path / "posts.jsonl"),
        table((300, "stoat", "@Quietzq and @quietzq_fan, see https://x.com/quietzq/status/1")),
    ]
    workspace = ingested(fresh(), *files)
    workspace.analyze(jobs=1)
    assert workspace.erase(authors=name, jobs=1).tweets == 0
    erased = slot_rows(workspace)
    assert not re.search(r"quietzq\b|'104'", str([erased, profiles(workspace).rows()]), re.IGNORECASE)
    assert not re.search(rb"quietzq\b", workspace.config.store_file.read_bytes(), re.IGNORECASE)
    assert workspace.table("tweets").height == 6
    assert ("stoat", "mention", "quietzq_fan") in edges(workspace)
    assert slot_rows(ingested(workspace, *files)) == erased
    assert workspace.check(jobs=1).is_empty()


def test_erasing_an_author_takes_the_edges_to_them_too(fresh, tmp_path):
    workspace = ingested(fresh(), write_conversation(tmp_path / "posts.jsonl"))
    workspace.erase(authors="heron", jobs=1)
    assert edges(workspace) == [("102", "mention", "103"), ("103", "reply", "104")]
    assert sorted(profiles(workspace)["name"]) == ["Vole", "otter", "quietzq"]
    assert workspace.store.read(SHARES, slots=[START]).is_empty()


def scan_table(path):
    for text in pl.read_csv(path, infer_schema=False)["text"]:
        if re.match(r"RT ?@\w", text):
            yield "retweet"
            continue
        names = re.findall(r"(?<![A-Za-z0-9_])@(\w++)(?!…)", re.sub(r"https?://[!-~]+", " ", text))
        replies = bool(re.match(r"@\w", text))
        yield from ["reply"] * replies + ["mention"] * (len({name.lower() for name in names}) - replies)


def scan_stream(path):
    tweets = {
        one["id"]: one
        for one in map(json.loads, filter(bytes.strip, bz2.decompress(path.read_bytes()).splitlines()))
        if "text" in one
    }
    for tweet in tweets.values():
        if "retweeted_status" in tweet:
            yield "retweet"
            continue
        answered = {tweet["in_reply_to_user_id"]} - {None}
        named = {user["id"] for user in tweet["entities"]["user_mentions"]}
        yield from ["reply"] * len(answered) + ["mention"] * len(named - answered)


def scan_pages(path):
    for page in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        included = {tweet["id"] for tweet in page["includes"]["tweets"]}
        for tweet in page["data"]:
            kinds = {one["type"]: one["id"] for one in tweet.get("referenced_tweets", ())}
            if "retweeted" in kinds:
                yield "retweet"
                continue
            answered = {tweet.get("in_reply_to_user_id")} - {None}
            named = {user["id"] for user in tweet.get("entities", {}).get("mentions", ())}
            yield from ["quote"] * (kinds.get("quoted") in included)
            yield from ["reply"] * len(answered) + ["mention"] * len(named - answered)


@pytest.mark.parametrize(
    ("file", "scan"),
    [
        ("labelled/gop-debate.csv.gz", scan_table),
        ("camps/congress-2017.csv.gz", scan_table),
        ("events/stream-2013-00.json.bz2", scan_stream),
        ("formats/twitter-v2/brexit.jsonl.gz", scan_pages),
    ],
)
def test_edges_of_real_files_equal_a_plain_scan(fresh, data, file, scan):
    workspace = ingested(fresh(), data / file)
    assert Counter(interactions(workspace)["kind"]) == Counter(scan(data / file))
