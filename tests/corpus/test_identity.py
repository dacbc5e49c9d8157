"""Which records are one post, and which ids are one author."""

import logging
from hashlib import blake2b
from itertools import permutations
from pathlib import Path

import polars as pl
import pytest

from tests.samples import NOON, platform_id, posts
from topictide.corpus.merging import merge
from topictide.corpus.old_ids import adopted
from topictide.corpus.suppression import Suppression, fingerprints
from topictide.readers import ReadOptions, batches, expand

CASES = Path(__file__).parents[1] / "cases"


def records(*sources):
    return pl.concat(batch.tweets for source in expand(sources) for batch in batches(source, ReadOptions()))


@pytest.mark.parametrize(
    ("names", "tweets", "authors"),
    [
        (["comments-post-id.csv"], 60, 60),
        (["same-day-answers.csv"] * 2, 42, 0),
        (["rows-a.csv", "rows-b.csv"], 20, 20),
        (["forum-a.csv", "forum-b.csv"], 40, 10),
    ],
)
def test_posts_and_authors_are_counted(names, tweets, authors):
    merged = merge(records(*(CASES / name for name in names)))
    assert (merged.height, merged["author"].drop_nulls().n_unique()) == (tweets, authors)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mastodon-edit.jsonl", "Correction: the bridge is only closed"),
        ("v2-edits.jsonl", "The harbour bridge is closed after the storm!!"),
    ],
)
def test_an_edited_post_has_its_latest_text_and_its_first_time(name, text):
    versions = records(CASES / name)
    for order in (versions, versions.sort("edited", descending=True, nulls_last=True)):
        assert merge(order).select("text", "time").rows() == [(text, versions["time"].min())]


def test_one_id_joins_only_records_of_one_author_and_text_in_any_order():
    rows = [
        (0, "ann", "RT @pier: Fog at se…"),
        (0, "ann", "Fog at sea"),
        (1, "bob", "Fog at sea"),
        (2, "ann", "Sun"),
    ]
    files = [records(posts(row, id=[platform_id(1)])) for row in rows]
    whole = merge(pl.concat(files))
    assert whole.select("author", "text").rows() == [
        ("ann", "Fog at sea"),
        ("bob", "Fog at sea"),
        ("ann", "Sun"),
    ]
    for order in list(permutations(files))[::5]:
        stored = order[0]
        for file in (*order[1:], *order):
            stored = merge(pl.concat([stored, file]))
        assert stored.select("time", "author").rows() == whole.select("time", "author").rows()


def test_a_renamed_author_does_not_split_a_tweet():
    own = str((int(NOON.timestamp()) * 1000 - 1_288_834_974_657) << 22)
    assert merge(records(posts((0, "Ann", "Fog"), (0, "Ann at sea", "Fog"), id=[own] * 2))).height == 1


def test_nameless_users_of_two_files_are_two_authors():
    one, other = (posts((0, "x", text)).drop("author").with_columns(user_id=1) for text in ("Fog", "Sun"))
    assert records(one, other, one)["author"].n_unique() == 2


def test_erasure_follows_the_post_and_the_person_and_not_their_numbers(fresh):
    workspace = fresh()
    workspace.ingest(
        *(CASES / name for name in ("rows-a.csv", "forum-a.csv", "forum-b.csv", "mastodon-stream.jsonl"))
    )
    key = workspace.table("tweets").filter(author="user15")["key"].item()
    gone = workspace.erase(tweets=key, authors="alpha1", notices=CASES / "mastodon-delete.jsonl")
    assert (gone.tweets, gone.retweets) == (6, 0)
    again = workspace.ingest(CASES / "rows-b.csv", CASES / "mastodon-stream.jsonl")
    assert (again.stored, again.suppressed) == (0, 2)
    assert "bravo1" in workspace.table("tweets")["author_name"]


def test_format_1_ids_are_recognised_when_a_file_is_read_again():
    table = posts(
        (0, "ann", "Fog"), (0, "ann", "Fog"), (1, "bob", "Sun"), id=["5", "9", "11"], title=["A", "B", "C"]
    )
    staged = records(table)
    old = []
    for time, author, text, own, _ in table.rows():
        content = f"{int(time.timestamp()) * 10**6}\0{author}\0{text}\0{own}"
        old.append(f"{time:%Y%m%dT%H%M%S}-{blake2b(content.encode(), digest_size=8).hexdigest()}")
    stored = staged.with_columns(id=pl.Series(old), text=table["text"])
    assert adopted(staged, stored)["id"].to_list() == old
    renumbered = records(table.drop("title").with_columns(id=pl.Series(["1", "2", "3"])))
    assert sorted(adopted(renumbered, stored)["id"]) == sorted(old)
    erased = Suppression(frozenset(fingerprints("tweet", old[2:])), from_format_1=True)
    assert erased.admitted(staged)["author"].to_list() == ["ann", "ann"]


def test_ingest_says_what_it_used_and_keeps_numbers_as_numbers(fresh, caplog):
    workspace = fresh()
    table = posts(
        (0, "a", "harbour fire"), (1, "b", "toxic rain"), age=["31", "NA"], code=["007", "1"], x=["1", "2"]
    )
    with caplog.at_level(logging.INFO, "topictide"):
        workspace.ingest(table.drop("author"))
    assert "time: time, text: text, kept: age code x" in caplog.text and "no authors" in caplog.text
    workspace.ingest(posts((2, "c", "meadow"), x=[0.5]))
    kept = workspace.table("tweets").select("age", "code", "x")
    assert kept.rows() == [(31, "007", 1.0), (None, "1", 2.0), (None, None, 0.5)]


def test_far_off_tweets_are_reported_and_set_no_dates(fresh, caplog):
    workspace = fresh()
    workspace.ingest(CASES / "outlier.csv")
    workspace.analyze()
    assert "1970-01-01, 2099-12-31" in caplog.text
    status, lineages = workspace.status().workspace, workspace.lineages()
    dates = [*status["first"], *status["last"], *lineages["start"], *lineages["end"]]
    assert ({date.year for date in dates}, status["tweets"].item()) == ({2024}, 602)
