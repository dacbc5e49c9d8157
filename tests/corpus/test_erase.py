import json
import sqlite3
from contextlib import closing
from dataclasses import astuple

import polars as pl
import pytest

from graphstore.schema import corpus
from tests.samples import assert_same, platform_id, posts
from topictide import TopictideError, Workspace

SECRET = "zanzibarquokka"


def status(number, author, text, original=None):
    user = {"id_str": str(len(author)), "screen_name": author}
    tweet = {
        "id_str": platform_id(number),
        "created_at": f"Tue Oct 12 {12 + number}:00:00 +0000 2021",
        "text": text,
        "user": user,
    }
    return tweet | ({"retweeted_status": original} if original else {})


@pytest.fixture
def stream(tmp_path):
    """An author's tweet, a retweet of it, a retweet of one that was never collected, and a broken line."""
    own, unseen = (
        status(1, "Wren_Secret", f"{SECRET} harbour fire"),
        status(0, "Wren_Secret", f"{SECRET} meadow"),
    )
    records = [own, status(2, "bob", "RT …", own), status(3, "bob", "RT …", unseen)]
    path = tmp_path / "stream.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records) + json.dumps(own)[:-9] + "\n")
    return path


@pytest.mark.parametrize("author", ["11", "@wren_secret"])
def test_erasing_an_author_equals_never_having_held_them(fresh, told, stream, author):
    workspace, never = fresh(), fresh()
    typed = posts((200, "carol", f"RT @Wren_Secret: {SECRET} rain"))
    workspace.run(told, stream, typed, slot="1h")
    workspace.analyze("other", exclude_authors="wren_secret", since="2021-10-12T21:00")
    workspace.analyze()
    assert astuple(workspace.erase(authors=author, dry_run=True)) == (1, 3, 3)
    assert SECRET.encode() in b"".join(
        path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file()
    )
    assert astuple(workspace.erase(authors=author)) == (1, 3, 3)

    never.run(told, slot="1h")
    assert_same(workspace, never)
    assert all(workspace.store.read(table).equals(never.store.read(table)) for table in corpus.TABLES)
    with closing(sqlite3.connect(workspace.config.store_file)) as file:
        blobs = [
            blob for (blob,) in file.execute("SELECT bytes FROM graph_blobs") if blob.startswith(b"PAR1")
        ]
    contents = [pl.read_parquet(blob).write_json().encode() for blob in blobs]
    contents += [path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file()]
    assert not any(
        word in content.lower() for content in contents for word in (SECRET.encode(), b"wren_secret")
    )

    assert astuple(workspace.ingest(stream, typed)) == (5, 0, 0, 1, 0, 4)


def test_notices_erase_a_tweet_and_its_retweets_only(fresh, stream, tmp_path):
    workspace = fresh()
    workspace.ingest(stream, posts((200, "carol", f"RT @wren_secret: {SECRET} harbour fire")), slot="1h")
    (notices := tmp_path / "notices.jsonl").write_text(
        json.dumps({"delete": {"status": {"id_str": platform_id(1)}}})
    )
    assert astuple(workspace.erase(notices=notices)) == (1, 2, 3)
    assert workspace.table("tweets")["id"].to_list() == [platform_id(3)]
    with pytest.raises(TopictideError, match="no delete or compliance notices"):
        workspace.erase(notices=stream)


def test_erasing_everything_leaves_a_sound_workspace(fresh):
    workspace = fresh()
    workspace.run(posts((0, "a", "harbour fire"), id=["1"]))
    workspace.erase(tweets="1")
    assert (
        workspace.topics().is_empty()
        and workspace.table("tweets").is_empty()
        and workspace.check().is_empty()
    )


def test_a_short_user_id_is_erased_only_where_it_names_one_author(tmp_path):
    def forum(*names):
        rows = posts(*((minute, name, f"A post of {name}") for minute, name in enumerate(names)))
        return rows.rename({"author": "username"}).with_columns(user_id=pl.int_range(7, 7 + len(names)))

    with Workspace(tmp_path) as workspace:
        workspace.ingest(forum("ann", "bo"), jobs=1)
        workspace.ingest(forum("cy"), jobs=1)
        with pytest.raises(TopictideError, match="7~ann, 7~cy"):
            workspace.erase(authors="7", jobs=1)
        assert workspace.erase(authors=["8", "7~cy"], jobs=1).tweets == 2
        assert workspace.table("tweets")["author_name"].to_list() == ["ann"]


def test_erasing_an_id_spares_other_accounts_with_its_handle(fresh):
    def account(id, minute, handle="maria"):
        return (
            posts((minute, handle, f"Post {minute}"))
            .rename({"author": "username"})
            .with_columns(user_id=pl.lit(id))
        )

    workspace = fresh()
    workspace.ingest(account("11111111", 0), account("22222222", 1), account("33333333", 2, "bo"), jobs=1)
    assert astuple(workspace.erase(authors=["11111111", "33333333"], jobs=1))[:2] == (2, 0)
    later = workspace.ingest(
        account("44444444", 3, "bo"), posts((4, "Bo", "No id")), account("11111111", 5), jobs=1
    )
    assert (later.stored, later.suppressed) == (1, 2)
    assert workspace.table("tweets")["author"].to_list() == ["22222222", "44444444"]
    assert workspace.erase(authors="maria", jobs=1).tweets == 1
    workspace.ingest(account("703983138725191681", 6, "cy"), account("703983138725191683", 7, "cy"), jobs=1)
    assert workspace.erase(authors="703983138725191681", jobs=1).tweets == 2
