"""What `GraphStore` promises, on both stores."""

import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from graphstore.embedded import EmbeddedStore
from graphstore.schema import TABLES
from graphstore.schema.corpus import OCCURS, TWEET, USED
from graphstore.schema.tables import TIME
from graphstore.schema.topics import ABOUT, BECOMES, HAS_WORD, LINEAGE, PART_OF, TOPIC
from graphstore.store import Part
from tests.graphstore.rows import (
    FIRST,
    SECOND,
    THIRD,
    assert_holds,
    frame,
    lineage_part,
    random_parts,
    slot_part,
    topic_part,
    tweets,
    with_slot,
)


@pytest.fixture(params=["embedded", "neo4j"])
def store(request, tmp_path):
    if request.param == "embedded":
        with closing(EmbeddedStore(tmp_path / "store.sqlite")) as opened:
            opened.create()
            yield opened
    else:
        with request.getfixturevalue("servers").open_graph() as opened:
            yield opened


@pytest.fixture
def analysed(store):
    """Two slots, and a run `main` with one topic in each."""
    store.write([slot_part(FIRST, {"1": "ann", "2": "bo"}), slot_part(SECOND, {"3": "ann"})])
    store.write([topic_part("~main", FIRST, "old", ["1", "2"]), topic_part("~main", SECOND, "old", ["3"])])
    store.publish("~main", "main", [FIRST, SECOND], lineage_part("main", [FIRST, SECOND]))
    return store


def ids(store, table=TWEET, column="id", **request):
    return store.read(table, **request)[column].to_list()


def test_every_declared_table_comes_back_as_it_was_written(store):
    parts = random_parts(TABLES, [FIRST, SECOND])
    store.write(parts)
    assert_holds(store, TABLES, parts)


def test_every_declared_table_can_be_replaced_and_dropped(store):
    store.write(random_parts(TABLES, [FIRST, SECOND]))
    parts = random_parts(TABLES, [FIRST, SECOND], seed=1)
    store.write(parts)
    store.write(parts)
    assert_holds(store, TABLES, parts)
    store.drop_run("main")
    store.drop_slots([FIRST, SECOND])
    for table in TABLES:
        if table.by_slot or table.by_run:
            assert_frame_equal(store.read(table, run="main"), pl.DataFrame(schema=table.schema))


def test_awkward_values_survive(store):
    texts = ["", "'}) DETACH DELETE n //", 'a"b\\c\n\t\x00', "地震🌊", "$run `x`", "x" * 100_000, None]
    slot = datetime(1790, 1, 1, tzinfo=UTC)
    rows = frame(
        TWEET,
        id=[f"{number}'`" for number in range(len(texts))],
        time=[slot + timedelta(microseconds=123_457 * number) for number in range(len(texts))],
        text=texts,
        words=[[], [""], None, ["a,b", "地震"], [], [], []],
    )
    store.write([Part({TWEET: rows}, slot)])
    assert_frame_equal(store.read(TWEET, slots=[slot]), with_slot(rows, slot))


def test_rows_come_by_slot_then_in_order_with_the_columns_asked_for(store):
    store.write([slot_part(SECOND, {"1": "ann"}), slot_part(FIRST, {"9": "bo", "3": "ann"})])
    assert store.read(TWEET, columns=["author", "slot"]).rows() == [
        ("bo", FIRST),
        ("ann", FIRST),
        ("ann", SECOND),
    ]
    assert store.read(TWEET, columns=["slot"], slots=[SECOND]).rows() == [(SECOND,)]
    assert ids(store, slots=[SECOND, THIRD, FIRST, SECOND]) == ["9", "3", "1"]
    assert ids(store, slots=[]) == []


@pytest.mark.parametrize("slots", [None, [FIRST], [FIRST, SECOND, THIRD], []])
def test_where_equals_a_filter(analysed, slots):
    for table, where in [
        (TWEET, {"id": ["3", "1", "1", "missing"]}),
        (TWEET, {"author": ["ann"]}),
        (TWEET, {"text": ["post 2"]}),
        (TWEET, {"id": []}),
        (TWEET, {"author": ["bo"], "id": ["1", "2"]}),
        (USED, {"author": ["ann"]}),
        (USED, {"word": ["quake"], "author": ["bo"]}),
        (OCCURS, {"word": ["quake"]}),
        (ABOUT, {"tweet": ["3"]}),
        (HAS_WORD, {"topic": ["05:00"]}),
        (TOPIC, {"id": ["05:00"]}),
        (PART_OF, {"lineage": ["story"]}),
        (LINEAGE, {"id": ["story"]}),
    ]:
        everything = analysed.read(table, run="main", slots=slots)
        expected = everything.filter(pl.col(name).is_in(values) for name, values in where.items())
        assert_frame_equal(analysed.read(table, run="main", slots=slots, where=where), expected)


@pytest.mark.parametrize(
    ("sought", "found"), [(["fire"], ["1", "2"]), (["oil", "rain"], ["2", "5"]), (["fir"], []), ([], [])]
)
def test_where_keeps_lists_that_hold_any_of_the_words(store, sought, found):
    words = pl.Series([["fire"], ["oil", "fire"], [], None, ["rain"]])
    rows = tweets(FIRST, dict.fromkeys("12345", "ann")).with_columns(words=words)
    store.write([Part({TWEET: rows}, FIRST)])
    assert ids(store, where={"words": sought}) == found
    assert store.read(TWEET)["words"].to_list() == words.to_list()


def test_locate(analysed):
    found = analysed.locate(pl.Series(["3", "missing", "1", "1"]))
    assert found.sort("id").rows() == [("1", FIRST), ("3", SECOND)]
    assert analysed.locate(pl.Series([], dtype=pl.String)).schema == {"id": pl.String, "slot": TIME}


def test_writing_replaces_only_the_given_tables_of_the_given_slot(analysed):
    used = analysed.read(USED)
    analysed.write([Part({TWEET: tweets(FIRST, {"2": "bo", "4": "cy"})}, FIRST)])
    assert ids(analysed) == ["2", "4", "3"]
    assert analysed.locate(pl.Series(["1"])).is_empty()
    assert_frame_equal(analysed.read(USED), used)


def test_a_rewritten_tweet_keeps_its_topics(analysed):
    about = analysed.read(ABOUT, run="main")
    analysed.write([slot_part(FIRST, {"0": "cy", "1": "dee", "2": "bo"})])
    assert_frame_equal(analysed.read(ABOUT, run="main"), about)
    assert ids(analysed, where={"author": ["ann"]}) == ["3"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_tweet_moves_to_another_slot_in_either_order(analysed, order):
    for part in [slot_part(FIRST, {"2": "bo"}), slot_part(SECOND, {"1": "ann", "3": "ann"})][::order]:
        analysed.write([part])
    assert analysed.read(TWEET, columns=["id", "slot"]).rows() == [("2", FIRST), ("1", SECOND), ("3", SECOND)]
    assert analysed.locate(pl.Series(["1"])).rows() == [("1", SECOND)]


def test_a_draft_is_unseen_until_it_is_published(analysed):
    stamp = analysed.stamp()
    analysed.write([topic_part("~main", FIRST, "new", ["2"])])
    assert ids(analysed, TOPIC, "label", run="main") == ["old", "old"]
    assert analysed.stamp() == stamp

    whole = lineage_part("main", [FIRST, SECOND])
    analysed.publish("~main", "main", [FIRST], whole)
    assert analysed.stamp() != stamp
    assert ids(analysed, TOPIC, "label", run="main") == ["new", "old"]
    assert ids(analysed, HAS_WORD, "word", run="main") == ["new", "old"]
    assert ids(analysed, ABOUT, "tweet", run="main") == ["2", "3"]
    assert ids(analysed, TOPIC, run="~main") == []
    for table, rows in whole.rows.items():
        assert_frame_equal(analysed.read(table, run="main"), rows)


def test_a_slot_that_the_draft_lacks_becomes_empty(analysed):
    analysed.publish("~main", "main", [FIRST], lineage_part("main", [SECOND]))
    assert ids(analysed, ABOUT, "tweet", run="main") == ["3"]
    assert ids(analysed, BECOMES, "source", run="main") == []


def test_publishing_leaves_the_tables_that_it_is_not_given(analysed):
    analysed.publish("~main", "main", [], Part({BECOMES: BECOMES.empty()}, run="main"))
    assert ids(analysed, PART_OF, "lineage", run="main") == ["story", "story"]
    assert ids(analysed, BECOMES, "source", run="main") == []


def test_runs_are_apart_though_their_ids_are_the_same(analysed):
    analysed.write([topic_part("other", FIRST, "else", ["1"]), lineage_part("other", [FIRST])])
    analysed.drop_run("main")
    assert ids(analysed, TOPIC, "label", run="main") == ids(analysed, LINEAGE, run="main") == []
    assert ids(analysed, HAS_WORD, "word", run="other") == ["else"]
    assert ids(analysed, PART_OF, "topic", run="other") == ["05:00"]
    assert ids(analysed) == ["1", "2", "3"]


def test_dropping_a_slot_leaves_other_slots_and_the_topics(analysed):
    analysed.drop_slots([FIRST, THIRD])
    assert ids(analysed) == ["3"]
    assert ids(analysed, USED, "slot") == [SECOND]
    assert ids(analysed, HAS_WORD, "word", run="main") == ["old", "old"]


def test_many_small_parts(store):
    slots = [FIRST + timedelta(hours=number) for number in range(300)]
    store.write([slot_part(slot, {str(number): "ann"}) for number, slot in enumerate(slots)])
    assert ids(store, OCCURS, "slot", where={"word": ["quake"]}) == slots


def test_a_reader_finds_a_part_wholly_old_or_wholly_new(store):
    versions = [slot_part(FIRST, {f"{name}{n}": f"{name}{n}" for n in range(400)}) for name in "ab"]
    store.write(versions[:1])
    writer = threading.Thread(target=lambda: [store.write([part]) for part in versions[::-1] * 2])
    writer.start()
    seen = []
    while writer.is_alive():
        seen.append(store.read(USED, slots=[FIRST]).drop("slot"))
    writer.join()
    assert all(any(rows.equals(part.rows[USED]) for part in versions) for rows in seen)
