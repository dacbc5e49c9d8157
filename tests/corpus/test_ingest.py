import json
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import astuple
from itertools import combinations, permutations

import polars as pl
import pytest

from graphstore.schema import corpus
from graphstore.schema.corpus import COOCCURS, OCCURS, USED
from tests.samples import assert_same, platform_id, posts
from topictide import TopictideError


def graph(workspace):
    return [workspace.store.read(table).rows() for table in corpus.TABLES]


def test_the_slot_graph_equals_a_plain_count(fresh, told):
    workspace = fresh()
    workspace.ingest(told.head(300), slot="1h")
    used, pairs, occurs = Counter(), Counter(), Counter()
    for slot, author, words in workspace.table("tweets").select("slot", "author", "words").rows():
        used.update((slot, author, word) for word in words)
        pairs.update((slot, *pair) for pair in combinations(sorted(set(words)), 2))
        occurs.update((slot, word) for word in set(words))
    read = workspace.store.read
    assert {row[:3]: row[3] for row in read(USED).rows()} == used
    assert {row[:3]: row[3] for row in read(COOCCURS).rows()} == pairs
    assert {row[:2]: row[2] for row in read(OCCURS).select("slot", "word", "tweets").rows()} == occurs


def test_the_word_graph_takes_no_room_and_answers_any_question(fresh, told):
    workspace = fresh()
    workspace.ingest(told.head(300), slot="1h")
    with closing(sqlite3.connect(workspace.config.store_file)) as connection:
        stored = {name for (name,) in connection.execute("SELECT name FROM graph_parts")}
    assert "OCCURS" in stored and stored.isdisjoint({"USED", "COOCCURS"})
    for table, column in ((USED, "author"), (USED, "word"), (COOCCURS, "other")):
        every = workspace.store.read(table)
        slot, value = every.select("slot", column).row(-1)
        wanted = every.filter(pl.col(column) == value)
        assert workspace.store.read(table, where={column: [value]}).equals(wanted)
        assert workspace.store.read(table, slots=[slot], where={column: [value]}).equals(
            wanted.filter(slot=slot)
        )


def test_ids_that_are_rounded_only_late_in_a_file_merge_nothing(fresh, tmp_path):
    """The start of the file is plain, so it is first read on trust."""
    sound = [f"{platform_id(n)[:-1]}7,2021-10-12T12:00Z,a{n},Harbour fire {'x' * 200}" for n in range(1000)]
    rounded = [f"1447894000000000000,2021-10-12T12:{n % 60:02}Z,b{n},Ferry delay {n}" for n in range(200)]
    path = tmp_path / "joined.csv"
    path.write_text(
        "\n".join(["id,time,author,text", *sound, "1,never,c,No time", *rounded]), encoding="utf-8"
    )
    workspace = fresh()
    counts = workspace.ingest(path, slot="1h")
    assert (counts.read, counts.stored, counts.rejected) == (1201, 1200, 1)
    assert "1447894000000000000" not in workspace.table("tweets")["key"]


def test_words_of_a_long_document_co_occur_only_nearby(fresh):
    workspace = fresh()
    workspace.ingest(posts((0, "a", "harbour " + "granite " * 80 + "meadow")), lang="en")
    assert workspace.store.read(COOCCURS).select("word", "other").rows() == [
        ("granite", "harbour"),
        ("granite", "meadow"),
    ]


def test_every_record_is_counted_once(fresh, tmp_path):
    lines = [
        json.dumps(
            {
                "id_str": platform_id(n),
                "created_at": "Tue Oct 12 12:00:00 +0000 2021",
                "text": "harbour fire",
                "user": {"id_str": "7", "screen_name": "a7"},
            }
        )
        for n in (1, 2, 2)
    ]
    path = tmp_path / "stream.jsonl"
    path.write_text(
        "\n".join([*lines, '{"delete": {"status": {"id_str": "9"}}}', '{"id_str": "broken']) + "\n"
    )
    workspace = fresh()
    assert astuple(workspace.ingest(path)) == (5, 2, 1, 1, 1, 0)
    assert astuple(workspace.ingest(path)) == (5, 0, 3, 1, 1, 0)
    (rejected,) = (workspace.folder / "rejected").iterdir()
    assert [json.loads(line)["line"] for line in rejected.read_text().splitlines()] == [5]


def test_overlapping_files_in_any_order_give_one_graph(fresh):
    """The three disagree on a tweet's time, and so its slot, on its text, and on what is kept with it."""
    ids = [platform_id(n) for n in range(3)]
    files = [
        (posts((5, "a", "harbour fire"), (70, "b", "toxic rain"), id=ids[:2], party=["x", "y"]), "party"),
        (
            posts((10, "b", "toxic rain tonight"), (130, "c", "meadow"), id=ids[1:], region=["n", "s"]),
            "region",
        ),
        (posts((200, "c", "meadow"), (65, "c", "meadow"), id=ids[2:] * 2), ()),
    ]
    graphs = []
    for order in permutations(files):
        workspace = fresh()
        assert sum(workspace.ingest(frame, slot="1h", keep=keep).stored for frame, keep in order) == 3
        assert workspace.check().is_empty()
        graphs.append(graph(workspace))
    assert all(other == graphs[0] for other in graphs)
    tweets = workspace.table("tweets")
    assert tweets.select(pl.col("slot").dt.hour(), "text", "party", "region").rows() == [
        (12, "harbour fire", "x", None),
        (12, "toxic rain tonight", "y", "n"),
        (13, "meadow", None, "s"),
    ]


def test_row_numbers_of_two_files_merge_nothing_and_come_back_as_written(fresh):
    workspace = fresh()
    workspace.ingest(posts((0, "a", "harbour fire"), id=["007"]), posts((0, "b", "toxic rain"), id=["007"]))
    workspace.analyze()
    assert (
        workspace.table("tweets")["id"].to_list()
        == workspace.table("assignments")["tweet"].to_list()
        == ["007"] * 2
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no posts|empty"),
        ("body,user\nharbour fire,a\n", "--time"),
        ("time,text\n2021-10-12,fire\nsoon,rain\nlater,wind\n", "rejected 2 of 3"),
    ],
)
def test_a_bad_file_stores_nothing_of_the_command(fresh, tmp_path, content, message):
    (tmp_path / "bad.csv").write_text(content)
    workspace = fresh()
    with pytest.raises(TopictideError, match=message):
        workspace.ingest(posts((0, "a", "harbour fire")), tmp_path / "bad.csv")
    assert not workspace.slot_sizes() and not (workspace.folder / ".topictide-staging").exists()


def test_the_width_is_kept_until_a_rebuild(fresh, told):
    workspace, direct = fresh(), fresh()
    workspace.ingest(told, slot="30m")
    workspace.analyze()
    with pytest.raises(TopictideError, match="rebuild --slot 3h"):
        workspace.ingest(told, slot="3h")
    workspace.rebuild(slot="3h", tz="Asia/Kolkata")
    direct.ingest(told, slot="3h", tz="Asia/Kolkata")
    direct.analyze()
    assert graph(workspace) == graph(direct)
    assert_same(workspace, direct)


def test_word_lists_apply_to_all_slots_at_a_rebuild_and_not_before(fresh):
    workspace = fresh()
    workspace.ingest(posts((0, "a", "harbour blaze")), slot="1h", lang="en")
    (workspace.folder / "synonyms.txt").write_text("fire, blaze\n")
    (workspace.folder / "stopwords.txt").write_text("harbour\n")
    workspace.ingest(posts((90, "a", "harbour blaze")), lang="en")
    assert workspace.table("tweets")["words"].to_list() == [["harbour", "blaze"]] * 2
    workspace.rebuild()
    assert workspace.table("tweets")["words"].to_list() == [["fire"]] * 2


def test_a_dry_run_shows_the_reading_and_creates_nothing(fresh, told):
    workspace = fresh()
    shown = workspace.preview(told)
    assert shown["files"]["posts"].item() == told.height
    assert shown["languages"]["lang"][0] == "en" and shown["tweets"]["words"].list.len().min() > 0
    assert not workspace.folder.exists()


def test_a_trial_on_a_sample_does_not_decide_the_width(fresh, told):
    workspace, at_once = fresh(), fresh()
    rows = told.select("time", "author", "text")
    workspace.run(rows.gather_every(rows.height // 20), jobs=1)
    first = workspace.calendar.width
    for own in (workspace, at_once):
        own.ingest(rows, jobs=1)
    at_once.analyze(jobs=1)
    assert first != workspace.calendar.width == at_once.calendar.width
    assert_same(workspace, at_once)
    assert workspace.check().is_empty()


@pytest.mark.parametrize("settled_by", ["ingest", "rebuild", "edit"])
def test_a_width_that_the_user_has_settled_stays(fresh, told, settled_by):
    workspace, rows = fresh(), told.select("time", "author", "text")
    workspace.run(rows.gather_every(rows.height // 20), slot="1d" if settled_by == "ingest" else None, jobs=1)
    if settled_by == "rebuild":
        workspace.rebuild(slot="1d", jobs=1)
    if settled_by == "edit":
        workspace.label(workspace.lineages()["lineage"][0], "Mine")
    width = workspace.calendar.width
    workspace.ingest(rows, jobs=1)
    assert workspace.calendar.width == width


def test_exported_tweets_are_read_back_with_their_ids_and_handles(fresh, tmp_path):
    first, second = fresh(), fresh()
    tweets = posts((0, "ana", "Harbour fire"), (1, "bo", "Ferry delay")).rename({"author": "username"})
    first.ingest(tweets.with_columns(user_id=pl.Series(["11111111", "22222222"])))
    first.table("tweets").drop("words", "hashtags").write_csv(tmp_path / "exported.csv")
    second.ingest(tmp_path / "exported.csv")
    assert second.table("tweets").select("author", "author_name").rows() == [
        ("11111111", "ana"),
        ("22222222", "bo"),
    ]


def test_a_name_that_ends_in_a_tilde_is_one_author_in_any_order(fresh):
    tweets = posts((0, "Martz~", "Harbour fire"), (1, "bo", "Ferry delay"))
    for rows in (tweets, tweets.reverse()):
        workspace = fresh()
        workspace.ingest(rows)
        assert workspace.table("tweets")["author"].to_list() == ["Martz~", "bo"]
